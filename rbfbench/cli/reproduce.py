"""reproduce."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from rbfbench.cli import options, terminal
from rbfbench.core.errors import InputError

if TYPE_CHECKING:
    from rbfbench.reproduce.scorecard import Scorecard


def reproduce(
    paper: Annotated[
        str | None,
        Argument(
            metavar="[PAPER]", help="vachkov, pinter, hbiacm, bugmann or polat; all by default."
        ),
    ] = None,
    quick: Annotated[
        bool, Option("--quick", help="Fewer runs, so more checks stay undecided.")
    ] = False,
    coil: Annotated[
        Path | None,
        Option("--coil", metavar="PATH", help="Your copy of COIL-100: a folder or an .npz."),
    ] = None,
    out: options.Out = None,
    jobs: options.Jobs = None,
    overrides: options.Overrides = None,
    fresh: options.Fresh = False,
    scheduler: options.Scheduler = None,
    pdf: options.Pdf = False,
) -> None:
    """Rerun a paper's experiments, and score them against its numbers and claims."""
    from rbfbench.config.config import RUNS_FOLDER
    from rbfbench.reproduce import paper as papers

    names = papers.names() if paper is None else [papers.known(paper)]
    if coil is not None and not coil.exists():
        raise InputError(f"--coil {coil} does not exist; give a folder of COIL images or an .npz")
    out = out or RUNS_FOLDER / ("reproduce-quick" if quick else "reproduce")

    from rbfbench.cli.display import Display
    from rbfbench.reproduce import runner, scorecard
    from rbfbench.reproduce.session import Request
    from rbfbench.study import Options

    how = Options(jobs, fresh, scheduler)
    request = Request(quick, pdf, coil and coil.resolve(), tuple(overrides or ()), how)
    scored = {}
    with Display(brief=True) as display:
        for name, scores in runner.reproduce(names, out, request, display):
            scored[name] = scores
            _show(scorecard.Scorecard(name, scores))
    counts = {name: scorecard.counts(scores) for name, scores in scored.items()}
    terminal.table(
        ["paper", *counts[names[0]]], [[name, *found.values()] for name, found in counts.items()]
    )
    terminal.say(f"\nResults are in {out}: the scorecard, and a report.html for each paper", "bold")
    misses = [(name, s) for name, scores in scored.items() for s in scores if not s.expected]
    for name, score in misses:
        why = score.reason and score.reason.evidence
        terminal.error(f"{name}: {score.what}. {why}", "Not reproduced")
    if misses:
        raise typer.Exit(1)


def _show(card: "Scorecard") -> None:
    terminal.say(f"\nScorecard of {card.name}", "bold")
    terminal.say(" ".join(card.opening()))
    for table in card.tables():
        terminal.say(f"\n{table.caption}", "bold")
        terminal.table(table.header, [[text for text, _ in row] for row in table.rows])
    terminal.say("")
