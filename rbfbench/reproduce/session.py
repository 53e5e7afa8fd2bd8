"""One paper's reproduction in progress: its studies, tables, figures and measurements."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from rbfbench import config
from rbfbench.config import Config
from rbfbench.core import shipped
from rbfbench.model.model import Model
from rbfbench.report import style
from rbfbench.report.page import Page, Section
from rbfbench.report.tables import ReportTable
from rbfbench.reproduce import paper
from rbfbench.reproduce.checks import Check, Reason, Score, judge
from rbfbench.reproduce.measurement import Measurement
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
    """What a paper's module trains, draws and measures with."""

    def __init__(self, name: str, folder: Path, request: Request, observer: Observer) -> None:
        self.name = name
        self.paper = paper.read(name)
        self.folder = folder
        self.request = request
        self.quick = request.quick
        self._figures, self._tables = Section("Figures"), Section("Tables")
        self.page = Page(self.paper.title, sections=[self._figures, self._tables])
        self.checks = dict(self.paper.checks)
        self._observer = observer
        self._measured: dict[str, Measurement] = {}
        self._trials = self._failed = 0

    def config(self, name: str, overrides: Sequence[str] = (), label: str | None = None) -> Config:
        """The paper's `<name>.yaml`, or else the shipped config of that name, overridden."""
        own = shipped.PAPERS / self.name / f"{name}.yaml"
        quick = self.paper.quick.get(label or name, []) if self.quick else []
        return config.load(
            own if own.exists() else shipped.CONFIGS / f"{name}.yaml",
            overrides=[*overrides, *quick, *self.request.overrides],
        )

    def study(self, name: str, overrides: Sequence[str] = (), label: str | None = None) -> Results:
        """Run that config. Its trials go to studies/<label or name>, so a label runs it twice."""
        settings = self.config(name, overrides, label)
        out = self.folder / "studies" / (label or name)
        options = replace(self.request.options, figures=False)
        outcome = run_study(settings, out, options, self._observer)
        self._trials += len(outcome.results.trials)
        self._failed += outcome.failed
        return outcome.results

    def table(self, name: str, caption: str, frame: pd.DataFrame) -> None:
        if not frame.empty:  # as when every trial failed, which the scorecard tells
            self._tables.items.append(ReportTable(name, caption, frame))

    def figure(self, name: str, caption: str, figure: Figure) -> None:
        self._figures.items.append(style.Plot(name, caption, figure))

    def remark(self, text: str) -> None:
        """Tell the user now, and the readers of the paper's page."""
        self._observer.note(text)
        self.page.answer.append(text)

    def measure(self, key: str, value: Measurement, check: Check | None = None) -> None:
        """Give a check its value. One that gets none, and is not skipped, is not reproduced.

        Pass the `check` if paper.yaml has none of this key, as for each cell of a table.
        """
        self.checks[key] = check or self.checks[key]
        self._measured[key] = value

    def skip(self, key: str, reason: Reason) -> None:
        self.checks[key] = self.checks[key].model_copy(update={"skip": reason})

    def scores(self) -> list[Score]:
        scores = [judge(key, check, self._measured.get(key)) for key, check in self.checks.items()]
        if self._failed:
            what = f"Failed trials, of {self._trials}"
            check = Check(what=what, topic="failed trials", kind="target", at_most=0)
            scores.append(judge("failed_trials", check, Measurement.exact(self._failed)))
        return scores


def model_of(results: Results, trial: str) -> Model:
    """The model of a finished trial. Only a baseline has none, and no paper trains one."""
    model = results.record(trial).model
    assert model is not None
    return model
