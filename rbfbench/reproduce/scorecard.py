"""Scores as sentences, tables and pages: each paper's own, and one over all papers."""

from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from typing import get_args

import pandas as pd

from rbfbench.core.files import write_atomic, write_csv
from rbfbench.core.wording import listed
from rbfbench.report.formatting import cell
from rbfbench.report.page import Page, Section
from rbfbench.report.tables import ReportTable, markdown_text
from rbfbench.reproduce.checks import SUCCESSES, Kind, Reason, Score, Verdict
from rbfbench.reproduce.estimate import LEVEL

_APART: dict[Kind, str] = {"target": "our own targets", "construction": "by construction"}
_INTERVAL = f"{100 * LEVEL:g} % interval"


def counts(scores: list[Score]) -> dict[str, int | str]:
    """The paper's claims and numbers by verdict; then how many of the other checks were met."""
    claims = [score for score in scores if score.kind == "paper"]
    found = Counter(score.verdict for score in claims)
    row: dict[str, int | str] = {}
    for verdict in get_args(Verdict):
        if verdict != "met":
            row[verdict] = found[verdict]
        if verdict == "not reproduced":
            missed = [score for score in claims if score.verdict == verdict]
            row["of those, within one s.d."] = sum(bool(score.within_sd) for score in missed)
    for kind, title in _APART.items():
        met = [s.verdict == "met" for s in scores if s.kind == kind and s.tolerance]
        row[title] = f"{sum(met)} of {len(met)}" if met else ""
    return row | {"unexpected misses": sum(not score.expected for score in scores)}


class Scorecard:
    """One paper's scores. A row refers to its reason by the number of a note."""

    def __init__(self, name: str, scores: list[Score]) -> None:
        self.name, self.scores = name, scores
        self._claims = [score for score in scores if score.kind == "paper"]
        self._reasons: list[Reason] = []
        for score in sorted(
            scores, key=lambda s: (s.kind != "paper", s.verdict != "not reproduced")
        ):
            if score.reason is not None and score.reason not in self._reasons:
                self._reasons.append(score.reason)

    def opening(self) -> list[str]:
        """Three sentences on the paper's claims: what was reproduced, what was not, and why."""
        held = self._topics(*SUCCESSES) or "none of the paper's results"
        others = {
            "We did not reproduce": self._topics("not reproduced"),
            "the runs cannot tell about": self._topics("cannot tell"),
            "we did not judge": self._topics("not comparable", "skipped"),
        }
        rest = [f"{words} {topics}" for words, topics in others.items() if topics]
        if not self._topics("not reproduced"):
            rest.insert(0, "No judged result was missed")
        causes: dict[str, list[str]] = {}
        for reason in self._reasons:
            if any(score.reason == reason for score in self._claims):
                causes.setdefault(reason.cause, []).append(self._note(reason))
        why = "; ".join(f"{cause} (note {', '.join(notes)})" for cause, notes in causes.items())
        return [
            f"We reproduced {held}.",
            f"{'; '.join(rest)}.",
            f"That is because {why or 'every interval lies within its limit'}.",
        ]

    def _topics(self, *verdicts: Verdict) -> str:
        every = Counter(score.topic for score in self._claims)
        found = Counter(score.topic for score in self._claims if score.verdict in verdicts)
        phrases = [
            topic if count == every[topic] else f"{topic} ({count} of {every[topic]} checks)"
            for topic, count in found.items()
        ]
        return listed(phrases, most=len(phrases))

    def _note(self, reason: Reason | None) -> str:
        return "" if reason is None else str(self._reasons.index(reason) + 1)

    def tables(self) -> list[ReportTable]:
        """For readers. The paper's results stand apart from our targets and from the rest."""
        means = [score for score in self._claims if score.within_sd is not None]
        others = [score for score in self._claims if score.within_sd is None]
        parts = {
            "claims": ("The paper's claims and numbers", others),
            "means": ("The paper's means, by the standard errors of both means", means),
            "targets": ("Our own targets, which are not the paper's", self._of("target")),
            "construction": ("Checks that hold by construction", self._of("construction")),
        }
        frames = {part: (text, self._shown(own)) for part, (text, own) in parts.items() if own}
        if notes := [{"note": self._note(r), "reason": r.evidence} for r in self._reasons]:
            frames["notes"] = "Notes", pd.DataFrame(notes)
        return [ReportTable(f"{self.name}_{part}", *table) for part, table in frames.items()]

    def _of(self, kind: Kind) -> list[Score]:
        return [score for score in self.scores if score.kind == kind]

    def _shown(self, scores: list[Score]) -> pd.DataFrame:
        frame = pd.DataFrame(
            {
                "what": s.what,
                "published": cell(s.published),
                "ours": cell(s.ours),
                _INTERVAL: "" if s.low is None else f"{cell(s.low)} to {cell(s.high)}",
                "runs": cell(s.runs),
                "limit": s.tolerance,
                "standard errors apart": "" if s.within_sd is None else f"{s.standard_errors:.1f}",
                "within one s.d.": {True: "yes", False: "no", None: ""}[s.within_sd],
                "verdict": s.verdict + " (unexpected)" * (not s.expected),
                "note": self._note(s.reason),
            }
            for s in scores
        )
        if scores[0].within_sd is not None:
            frame = frame.rename(columns={"limit": "its scatter"})
        return frame.loc[:, (frame != "").any()]

    def frame(self) -> pd.DataFrame:
        """For programs: a row per check. A note's text stands in the first row that has it."""
        frame = pd.DataFrame(map(asdict, self.scores)).drop(columns=["topic", "reason"])
        frame["runs"] = frame["runs"].astype("Int64")
        frame["note"] = [self._note(score.reason) for score in self.scores]
        texts = pd.Series([score.reason.evidence if score.reason else "" for score in self.scores])
        return frame.assign(reason=texts.mask(frame["note"].duplicated(), ""))


def write_paper(folder: Path, page: Page, card: Scorecard) -> None:
    """The scorecard's files, report.html, and a README.md that shows the same in a repository."""
    opening, section = " ".join(card.opening()), Section("Scorecard", items=[*card.tables()])
    write_csv(folder / "scorecard.csv", card.frame())
    _write_scorecard(folder, [replace(section, title="", text=[opening])])
    page.answer.insert(0, opening)
    page.warnings += [f"{s.what}: not reproduced." for s in card.scores if not s.expected]
    page.sections.insert(0, section)
    page.write(folder)
    head = [f"# {markdown_text(page.title)}", *map(markdown_text, page.answer)]
    write_atomic(folder / "README.md", "\n\n".join([*head, _markdown(page.sections)]))


def write_overall(folder: Path, papers: dict[tuple[str, str], list[Score]]) -> None:
    """`papers` is keyed by each paper's name and the kind of run that scored it."""
    cards = {key: Scorecard(key[0], scores) for key, scores in papers.items()}
    rows = [{"paper": name, "run": run, **counts(scores)} for (name, run), scores in papers.items()]
    caption = "The papers' claims and numbers by verdict, and how many other checks were met"
    overview = ReportTable("overview", caption, pd.DataFrame(rows))
    every = pd.concat({key: card.frame() for key, card in cards.items()}, names=["paper", "run"])
    write_csv(folder / "scorecard.csv", every.reset_index(["paper", "run"]))
    sections = [Section(c.name, [" ".join(c.opening())], [*c.tables()]) for c in cards.values()]
    first = Section("", items=[overview])
    _write_scorecard(folder, [first, *sections])
    openings = [replace(section, items=[]) for section in sections]
    where = "Each paper's folder has a report.html with its checks, tables and figures."
    Page("Reproductions", [where], sections=[first, *openings]).write(folder, tables="")


def _write_scorecard(folder: Path, sections: list[Section]) -> None:
    write_atomic(folder / "scorecard.md", _markdown(sections))
    floats = []
    for section in sections:
        first, *others = (item for item in section.items if isinstance(item, ReportTable))
        first = replace(first, caption=" ".join([*section.text, first.caption]))
        floats += [table.latex() for table in (first, *others)]
    write_atomic(folder / "scorecard.tex", "\\clearpage\n".join(floats))


def _markdown(sections: list[Section]) -> str:
    parts = []
    for section in sections:
        parts += [f"## {markdown_text(section.title)}"] if section.title else []
        parts += map(markdown_text, section.text)
        for item in section.items:
            if isinstance(item, ReportTable):
                parts.append(item.markdown().rstrip())
            else:
                parts += [f"![{item.name}](figures/{item.name}.png)", markdown_text(item.caption)]
    return "\n\n".join(parts) + "\n"
