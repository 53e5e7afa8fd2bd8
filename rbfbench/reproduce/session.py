"""One paper's reproduction in progress: its studies, tables, figures and measurements."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from rbfbench import config
from rbfbench.core import shipped
from rbfbench.report import style
from rbfbench.report.page import Page, Section
from rbfbench.report.tables import ReportTable
from rbfbench.reproduce import paper
from rbfbench.reproduce.checks import Check, Score, judge
from rbfbench.results import Results
from rbfbench.study import Observer, Options, run_study


@dataclass(frozen=True)
class Request:
    """What the user asked of a reproduction."""

    quick: bool = False
    pdf: bool = False
    coil: Path | None = None  # the user's copy of the COIL images
    overrides: tuple[str, ...] = ()  # KEY=VALUE, for every study
    options: Options = field(default_factory=Options)


class Session:
    def __init__(self, name: str, folder: Path, request: Request, observer: Observer) -> None:
        self.name = name
        self.paper = paper.read(name)
        self.folder = folder
        self.request = request
        self.quick = request.quick
        self._figures, self._tables = Section("Figures"), Section("Tables")
        self.page = Page(self.paper.title, sections=[self._figures, self._tables])
        self.checks: dict[str, Check] = {}
        self._observer = observer
        self._measured: dict[str, float] = {}
        self._trials = self._failed = 0
        for key, check in self.paper.checks.items():
            self.add(key, check)

    def study(self, name: str, overrides: Sequence[str] = (), label: str | None = None) -> Results:
        """Run the paper's `<name>.yaml`, or else the shipped config of that name.

        Its trials go to studies/<label or name>, so give a label to run one config twice.
        """
        own = shipped.PAPERS / self.name / f"{name}.yaml"
        quick = self.paper.quick.get(name, []) if self.quick else []
        settings = config.load(
            own if own.exists() else shipped.CONFIGS / f"{name}.yaml",
            overrides=[*quick, *overrides, *self.request.overrides],
        )
        out = self.folder / "studies" / (label or name)
        options = replace(self.request.options, figures=False)
        outcome = run_study(settings, out, options, self._observer)
        self._trials += len(outcome.results.trials)
        self._failed += outcome.failed
        return outcome.results

    def table(self, name: str, caption: str, frame: pd.DataFrame) -> None:
        self._tables.items.append(ReportTable(name, caption, frame))

    def figure(self, name: str, caption: str, figure: Figure) -> None:
        self._figures.items.append(style.Plot(name, caption, figure))

    def add(self, key: str, check: Check) -> None:
        """A check beyond those of paper.yaml, such as one for each cell of a table in its data."""
        self.checks[key] = check.when_quick() if self.quick else check

    def measure(self, key: str, value: float) -> None:
        """Give a check its value. One that gets none, and is not skipped, is not reproduced."""
        if key not in self.checks:
            raise KeyError(f"{self.name} has no check {key!r}")
        self._measured[key] = float(value)

    def skip(self, key: str, reason: str) -> None:
        self.checks[key] = self.checks[key].model_copy(update={"skip": reason})

    def scores(self) -> list[Score]:
        scores = [judge(key, check, self._measured.get(key)) for key, check in self.checks.items()]
        if self._failed:
            check = Check(what=f"Failed trials, of {self._trials}", at_most=0)
            scores.append(judge("failed_trials", check, self._failed))
        return scores
