"""Scores as tables and pages: each paper's own, and one over all papers."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import get_args

import pandas as pd

from rbfbench.core.files import write_atomic
from rbfbench.report.page import Page, Section
from rbfbench.report.tables import ReportTable, markdown_text
from rbfbench.reproduce.checks import Score, Verdict

KNOWN, UNEXPECTED = "known misses", "unexpected misses"


def table(scores: list[Score]) -> pd.DataFrame:
    return pd.DataFrame([asdict(score) for score in scores]).drop(columns="expected")


def counts(scores: list[Score]) -> dict[str, int]:
    """How many checks earned each verdict, with the misses told apart."""
    misses = {True: KNOWN, False: UNEXPECTED}
    found = Counter(
        misses[score.expected] if score.verdict == "not reproduced" else score.verdict
        for score in scores
    )
    kinds = [verdict for verdict in get_args(Verdict) if verdict != "not reproduced"]
    return {kind: found[kind] for kind in (*kinds, KNOWN, UNEXPECTED)}


def in_brief(scores: list[Score]) -> str:
    found = ", ".join(f"{kind}: {count}" for kind, count in counts(scores).items() if count)
    return f"{len(scores)} checks; {found}."


def write_paper(folder: Path, page: Page, scores: list[Score]) -> None:
    """The scorecard's files, report.html, and a README.md that shows the same in a repository."""
    card = ReportTable("scorecard", "Scorecard", table(scores))
    card.write(folder)
    page.answer.insert(0, in_brief(scores))
    page.warnings += [f"{s.what}: not reproduced. {s.reason}" for s in scores if not s.expected]
    shown = ReportTable(card.name, card.caption, card.frame.drop(columns="check"))
    page.sections.insert(0, Section("", items=[shown]))
    page.write(folder)
    items = [item for section in page.sections for item in section.items]
    parts = [
        f"# {markdown_text(page.title)}",
        *map(markdown_text, page.answer),
        *(each.markdown().rstrip() for each in items if isinstance(each, ReportTable)),
        *(
            f"![{each.name}](figures/{each.name}.png)\n\n{markdown_text(each.caption)}"
            for each in items
            if not isinstance(each, ReportTable)
        ),
    ]
    write_atomic(folder / "README.md", "\n\n".join(parts) + "\n")


def write_overall(folder: Path, papers: dict[tuple[str, str], list[Score]]) -> None:
    """`papers` is keyed by each paper's name and the kind of run that scored it."""
    brief = pd.DataFrame(
        [{"paper": name, "run": run, **counts(scores)} for (name, run), scores in papers.items()]
    )
    every = pd.concat(
        {key: table(scores) for key, scores in papers.items()}, names=["paper", "run"]
    )
    tables = [
        ReportTable("overview", "Checks by verdict", brief),
        ReportTable("scorecard", "Scorecard of all papers", every.reset_index(["paper", "run"])),
    ]
    answer = in_brief([score for scores in papers.values() for score in scores])
    Page("Reproductions", [answer], sections=[Section("", items=[*tables])]).write(
        folder, tables=""
    )
