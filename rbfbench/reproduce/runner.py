"""Running papers, one after another, into one folder."""

import importlib
from collections.abc import Iterator
from pathlib import Path

from rbfbench.config.keys import ReportSettings
from rbfbench.report import style
from rbfbench.reproduce import folder, scorecard
from rbfbench.reproduce.checks import Score
from rbfbench.reproduce.session import Request, Session
from rbfbench.study import Observer, keep_workers


def reproduce(
    names: list[str], out: Path, request: Request, observer: Observer
) -> Iterator[tuple[str, list[Score]]]:
    """Yield each paper's name and scores as soon as its files are written."""
    sessions = [Session(name, out / name, request, observer) for name in names]
    asked = {
        "quick": request.quick,
        "overrides": list(request.overrides),
        "coil": request.coil and request.coil.name,
    }
    with folder.claimed(out, names), keep_workers(), style.applied(ReportSettings(pdf=request.pdf)):
        for session in sessions:
            folder.begin(session.folder, asked)
            importlib.import_module(f"rbfbench.reproduce.{session.name}").run(session)
            scores, paper = session.scores(), session.paper
            session.page.answer += filter(None, [paper.citation, paper.note])
            session.page.answer.append(f"Run: {folder.describe(asked)}.")
            scorecard.write_paper(session.folder, session.page, scores)
            folder.finish(session.folder, asked, scores)
            scorecard.write_overall(out, folder.scored(out))
            yield session.name, scores
