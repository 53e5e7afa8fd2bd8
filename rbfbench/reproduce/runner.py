"""Running papers, one after another, into one folder."""

from collections.abc import Iterator
from pathlib import Path

from rbfbench.config.keys import ReportSettings
from rbfbench.report import style
from rbfbench.reproduce import bookkeeping, bugmann1998, chai2018, pinter2010, polat2008, scorecard
from rbfbench.reproduce.checks import Score
from rbfbench.reproduce.session import Request, Session
from rbfbench.reproduce.vachkov2014 import experiments as vachkov2014
from rbfbench.study import Observer, keep_workers

# By the name of the paper's folder in experiments/papers.
_PAPERS = {
    "bugmann": bugmann1998.run,
    "hbiacm": chai2018.run,
    "pinter": pinter2010.run,
    "polat": polat2008.run,
    "vachkov": vachkov2014.run,
}


def reproduce(
    names: list[str], out: Path, request: Request, observer: Observer
) -> Iterator[tuple[str, list[Score]]]:
    """Yield each paper's name and scores as soon as its files are written."""
    sessions = [Session(name, out / name, request, observer) for name in names]
    wanted = {
        "quick": request.quick,
        "overrides": list(request.overrides),
        "coil": request.coil and request.coil.name,
    }
    with (
        bookkeeping.claimed(out, names),
        keep_workers(),
        style.applied(ReportSettings(pdf=request.pdf)),
    ):
        for session in sessions:
            asked = bookkeeping.begin(session.folder, wanted, observer.note)
            _PAPERS[session.name](session)
            scores, paper, page = session.scores(), session.paper, session.page
            page.answer[:0] = filter(None, [paper.citation, paper.note])
            page.answer.append(f"Run: {bookkeeping.describe(asked)}.")
            scorecard.write_paper(session.folder, page, scorecard.Scorecard(session.name, scores))
            bookkeeping.finish(session.folder, asked, scores)
            scorecard.write_overall(out, bookkeeping.scored(out))
            yield session.name, scores
