"""A study as a report sees it: its problems, its contenders, and what they are scored by."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from rbfbench.model.model import Model
from rbfbench.report.summary import higher_is_better
from rbfbench.report.tables import spread
from rbfbench.results import Entry, Record, Results

# Combination numbers by two labels: the panel or table row, then the series or table column.
Grid = dict[str, dict[str, int]]

_DATA_AXES = ("dataset", "dataset.name", "dataset.path", "dataset.sheet")
_METHOD_AXES = ("method", "optimizer", "optimizer.name", "placement", "placement.name")
_SELF_EXPLAINING = (*_DATA_AXES, *_METHOD_AXES, "dataset.target", "network.variant")
_WORDS = {"rmse": "RMSE", "mae": "MAE", "r2": "R²", "f1": "F1", "auc": "AUC", "train": "training"}


class View:
    def __init__(self, results: Results, summary: pd.DataFrame) -> None:
        self.results = results
        self.summary = summary
        self.entries = results.combinations
        self.options: dict[str, Any] = results.manifest.report
        self.axes = [axis for axis in results.axes if len(self.values(axis)) > 1]
        # Any axis may change the problem: a method can name a data set or a target of its own.
        problems = list(map(_problem, self.entries))
        self.data_axes = [a for a in self.axes if a in _DATA_AXES or self.changes(a, problems)]
        self._records: dict[str, Record] = {}

    def changes(self, axis: str, values: Sequence[object]) -> bool:
        """Whether these values, one per combination, differ anywhere along this axis alone."""
        seen: dict[tuple[Any, ...], object] = {}
        for entry, value in zip(self.entries, values, strict=True):
            others = tuple(label for name, label in entry.labels.items() if name != axis)
            if seen.setdefault(others, value) != value:
                return True
        return False

    def values(self, axis: str) -> list[Any]:
        return list(dict.fromkeys(entry.labels[axis] for entry in self.entries))

    def without(self, axes: Sequence[str | None]) -> list[str]:
        return [axis for axis in self.axes if axis not in axes]

    @cached_property
    def swept(self) -> str | None:
        """The axis to plot errors against: numbers, and perhaps a word such as `auto`."""
        numeric = [
            axis
            for axis in self.without([*self.data_axes, *_METHOD_AXES, "strategy"])
            if sum(map(is_number, self.values(axis))) > 1
        ]
        return max(numeric, key=lambda axis: len(self.values(axis)), default=None)

    @cached_property
    def contenders(self) -> list[str]:
        """The axes whose values are tested against each other; none in a plain sweep."""
        if methods := [axis for axis in self.without(self.data_axes) if axis in _METHOD_AXES]:
            return methods
        asked = self.data_axes or self.options.get("control") is not None
        return self.without(self.data_axes) if asked else []

    def label(self, combination: int, axes: Sequence[str]) -> str:
        labels = self.entries[combination].labels
        return ", ".join(
            str(labels[axis])
            if axis in _SELF_EXPLAINING
            else f"{axis.rpartition('.')[2]} {labels[axis]}"
            for axis in axes
        )

    def describe(self, combination: int, axes: Sequence[str]) -> str:
        """`label` without the swept values that the combination was not trained with."""
        unused = self.entries[combination].unused
        return self.label(combination, [axis for axis in axes if axis not in unused])

    def error_unit(self, combination: int, model: Model) -> float:
        """What turns a scaled RMSE into a reported one, or with several targets into its bound."""
        entry = self.entries[combination]
        if entry.data.classification or _scaled(entry):
            return 1.0
        return max(target.scale for target in model.encoding.targets)

    def grid(self, series: Sequence[str]) -> Grid:
        """Series along these axes, in a panel for each value of the others."""
        grid: Grid = {}
        for number in range(len(self.entries)):
            panel = grid.setdefault(self.label(number, self.without(series)), {})
            panel[self.label(number, series)] = number
        return grid

    @cached_property
    def problems(self) -> Grid:
        """A panel per data set, holding all of its combinations."""
        return self.grid(self.without(self.data_axes))

    @cached_property
    def _finished(self) -> dict[int, pd.DataFrame]:
        trials = self.results.trials
        return dict(iter(trials[trials["status"] == "ok"].groupby("combination")))

    @property
    def any_finished(self) -> bool:
        return bool(self._finished)

    def finished(self, combination: int) -> pd.DataFrame:
        found = self._finished.get(combination)
        return self.results.trials.iloc[:0] if found is None else found

    def record(self, key: str) -> Record:
        if key not in self._records:
            self._records[key] = self.results.record(key)
        return self._records[key]

    def value(self, combination: int, column: str) -> float:
        """A cell of the summary; NaN if nothing measured it."""
        return float(self.summary[column].iat[combination] if column in self.summary else "nan")

    def spread(self, combination: int, metric: str) -> str:
        return spread(*(self.value(combination, f"{metric}_{part}") for part in ("mean", "sd")))

    def metric(self, combinations: Sequence[int]) -> str:
        """What these are judged by: the test score if all have one, else the training score."""
        score = "accuracy" if self.entries[combinations[0]].data.classification else "rmse"
        done = [number for number in combinations if number in self._finished]
        tested = done and all(pd.notna(self.value(n, f"test_{score}_mean")) for n in done)
        return f"{'test' if tested else 'train'}_{score}"

    def scores(self, combination: int, metric: str) -> pd.Series:
        done = self.finished(combination)
        return done[metric].astype(float) if metric in done else pd.Series(dtype=float)

    def loss(self, combination: int, metric: str) -> float:
        """The mean score, signed so that lower is better."""
        mean = self.value(combination, f"{metric}_mean")
        return -mean if higher_is_better(metric) else mean


def _problem(entry: Entry) -> tuple[object, ...]:
    units = entry.settings.get("dataset.scale", "scaled") if _scaled(entry) else None
    return entry.data.name, entry.data.targets, entry.data.classification, units


def _scaled(entry: Entry) -> bool:
    return not entry.data.classification and entry.settings.get("dataset.errors") == "scaled"


def is_number(label: object) -> bool:
    return type(label) in (int, float)


def words(metric: str) -> str:
    """`test_rmse` as `test RMSE`."""
    return " ".join(_WORDS.get(part, part) for part in metric.split("_"))
