"""A study as a report sees it: its problems, the methods that it compares, and their scores."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from pydantic import ValidationError

from rbfbench.config.keys import ReportSettings
from rbfbench.core.errors import InputError
from rbfbench.core.metrics import rare_class
from rbfbench.model.model import Model
from rbfbench.report.formatting import same_precision
from rbfbench.report.summary import higher_is_better, parse_score
from rbfbench.report.vocabulary import setting_words
from rbfbench.results import Entry, Record, Results

if TYPE_CHECKING:
    from rbfbench.report.style import Plot

# Combination numbers by two labels: the panel or table row, then the series or table column.
Grid = dict[str, dict[str, int]]

TIE_DIGITS = 7  # scores that agree this far differ only by rounding

_DATA_AXES = ("dataset", "dataset.name", "dataset.path", "dataset.sheet")
_METHOD_AXES = (
    "method",
    *(f"{key}{part}" for key in ("optimizer", "placement", "baseline") for part in ("", ".name")),
)
_CONDITION_AXES = ("dataset.train_rows", "dataset.noise", "dataset.points", "dataset.test")
_SELF_EXPLAINING = (
    *_DATA_AXES,
    *_METHOD_AXES,
    "dataset.target",
    "network.variant",
    "network.basis",
)


class View:
    """The combinations of a study, by their numbers, and the role of each axis.

    Attributes
    ----------
    axes : list of str
        Those that have several values.
    data_axes : list of str
        Those that change the problem, so that scores along them cannot be compared.
    conditions : list of str
        Those that make a problem easier or harder, such as the noise. No value of them is "best".
    words : dict
        Each axis in words.
    """

    def __init__(self, results: Results, summary: pd.DataFrame) -> None:
        self.results = results
        self.summary = summary
        self.entries = results.combinations
        try:
            self.options = ReportSettings.model_validate(results.manifest.report)
        except ValidationError as error:
            raise InputError(
                f"The report options in {results.directory / 'manifest.json'} are damaged. "
                "Run the study again; its trials are reused."
            ) from error
        self.axes = [axis for axis in results.axes if len(self.values(axis)) > 1]
        # Any axis may change the problem: a method can name a data set or a target of its own.
        problems = list(map(_problem, self.entries))
        self.data_axes = [a for a in self.axes if a in _DATA_AXES or self.changes(a, problems)]
        self.conditions = [a for a in self.without(self.data_axes) if a in _CONDITION_AXES]
        self.words = setting_words(results.axes)
        self._records: dict[str, Record] = {}
        self._samples: dict[str, pd.DataFrame] = {}
        self._rare: dict[tuple[object, ...], bool] = {}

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

    def given(self, combination: int, key: str) -> list[Any]:
        """The values in force at a dotted key or below it, as for each column of `dataset.lags`."""
        settings = self.entries[combination].settings.items()
        return [v for name, v in settings if f"{name}.".startswith(f"{key}.") and v is not None]

    def without(self, axes: Sequence[str]) -> list[str]:
        return [axis for axis in self.axes if axis not in axes]

    @cached_property
    def numeric_axes(self) -> list[str]:
        """Those to plot scores against, the longest first: numbers, and perhaps `auto`."""
        axes = self.without([*self.data_axes, *_METHOD_AXES, "strategy"])
        numeric = [axis for axis in axes if sum(map(is_number, self.values(axis))) > 1]
        return sorted(numeric, key=lambda axis: -len(self.values(axis)))

    @cached_property
    def compared_axes(self) -> list[str]:
        """The axes whose values are tested against each other; none in a plain sweep."""
        if methods := [axis for axis in self.without(self.data_axes) if axis in _METHOD_AXES]:
            return methods
        settings = self.without([*self.data_axes, *self.conditions])
        if self.options.control is not None:
            return settings or self.conditions
        return settings if self.data_axes else []

    @cached_property
    def series_axes(self) -> list[str]:
        """Those whose values share a panel as curves: the compared ones, or else the longest."""
        settings = self.without(self.data_axes)
        return self.compared_axes or sorted(settings, key=lambda axis: -len(self.values(axis)))[:1]

    def label(self, combination: int, axes: Sequence[str]) -> str:
        labels = self.entries[combination].labels
        return ", ".join(
            str(labels[axis]) if axis in _SELF_EXPLAINING else f"{self.words[axis]} {labels[axis]}"
            for axis in axes
        )

    def describe(self, combination: int, axes: Sequence[str]) -> str:
        """`label` without the swept values that the combination was not trained with."""
        unused = self.entries[combination].unused
        return self.label(combination, [axis for axis in axes if axis not in unused])

    def grid(self, series: Sequence[str]) -> Grid:
        """Series along these axes, in a panel for each value of the others."""
        grid: Grid = {}
        others = self.without(series)
        for number in range(len(self.entries)):
            grid.setdefault(self.label(number, others), {})[self.label(number, series)] = number
        return grid

    @cached_property
    def problems(self) -> Grid:
        """A panel per data set, holding all of its combinations."""
        return self.grid(self.without(self.data_axes))

    @cached_property
    def _finished(self) -> dict[int, pd.DataFrame]:
        return _finished_by_combination(self.results.trials)

    @cached_property
    def _finished_runs(self) -> dict[int, pd.DataFrame]:
        return _finished_by_combination(self.results.runs)

    @property
    def any_finished(self) -> bool:
        return bool(self._finished_runs)

    def has_runs(self, combination: int) -> bool:
        """Whether any of its runs finished."""
        return combination in self._finished_runs

    def finished(self, combination: int) -> pd.DataFrame:
        """Its rows of trials.csv that did not fail."""
        found = self._finished.get(combination)
        return self.results.trials.iloc[:0] if found is None else found

    def scores(self, combination: int, metric: str) -> pd.Series:
        """One for each finished run, by the run's number."""
        done = self._finished_runs.get(combination)
        if done is None or metric not in done:
            return pd.Series(dtype=float)
        return pd.Series(done[metric].to_numpy(float), done["run"].to_numpy())

    def repeats_itself(self, combination: int, metric: str) -> bool:
        """Whether several runs had the same rows and gave the same score: one observation."""
        mean, sd = (self.value(combination, f"{metric}_{part}") for part in ("mean", "sd"))
        if not sd <= abs(mean) * 10.0**-TIE_DIGITS:
            return False
        splits: dict[int, set[tuple[bytes, bytes]]] = {}
        for run, key in self.finished(combination)[["run", "trial"]].itertuples(index=False):
            record = self.record(key)
            rows = record.train_rows.tobytes(), record.test_rows.tobytes()
            splits.setdefault(run, set()).add(rows)
        return len(set(map(frozenset, splits.values()))) == 1

    def record(self, key: str) -> Record:
        if key not in self._records:
            self._records[key] = self.results.record(key)
        return self._records[key]

    def saved_record(self, combination: int) -> Record | None:
        """The trial behind its saved model: the refit on all rows, or else its best."""
        refit = self.results.manifest.refit
        if refit is not None and refit.combination == combination and refit.error is None:
            return self.record(refit.trial)
        best = self.results.best(combination)
        return None if best is None else self.record(best["trial"])

    def sample(self, combination: int) -> pd.DataFrame:
        name = self.results.manifest.combinations[combination].sample
        if name not in self._samples:
            self._samples[name] = self.results.sample(combination)
        return self._samples[name]

    def value(self, combination: int, column: str) -> float:
        """A cell of the summary; NaN if nothing measured it."""
        values = self._columns.get(column)
        return math.nan if values is None else float(values[combination])

    def mean(self, combination: int, column: str) -> float:
        """The mean over its runs of a column of trials.csv."""
        return self.value(combination, f"{column}_mean")

    @cached_property
    def _columns(self) -> dict[str, np.ndarray]:
        return {str(name): values.to_numpy() for name, values in self.summary.items()}

    def means_and_sds(self, combinations: Sequence[int], metric: str) -> list[str]:
        """`mean ± s.d.` of each, to one precision. Runs that all agree have no ±."""
        means, sds = (
            np.array([self.value(n, f"{metric}_{part}") for n in combinations])
            for part in ("mean", "sd")
        )
        return same_precision(means, np.where(sds > np.abs(means) * 10.0**-TIE_DIGITS, sds, np.nan))

    def mean_and_sd(self, combination: int, metric: str) -> str:
        return self.means_and_sds([combination], metric)[0]

    def metric(self, combinations: Sequence[int]) -> str:
        """The column that these are judged by: `report.metric` if all have it, else the usual."""
        return self.measured(combinations, self.options.metric) or self.usual_metric(combinations)

    def usual_metric(self, combinations: Sequence[int]) -> str:
        """The RMSE, the accuracy or, with a rare class, the average precision."""
        score = "accuracy" if self.entries[combinations[0]].data.classification else "rmse"
        suited = "average_precision" if self._has_rare_class(combinations[0]) else None
        found = self.measured(combinations, suited) or self.measured(combinations, score)
        return found or f"train_{score}"

    def scored_on(self, combination: int) -> Literal["test", "train"]:
        """The side of the split that its usual score is taken on."""
        score = parse_score(self.usual_metric([combination]))
        return "test" if score and score.rows == "test" else "train"

    def measured(self, combinations: Sequence[int], score: str | None) -> str | None:
        """The score's column if all that finished have it, on the test rows if possible."""
        done = [number for number in combinations if number in self._finished_runs]
        for column in (f"test_{score}", f"train_{score}", score) if score and done else ():
            if not any(math.isnan(self.mean(number, column)) for number in done):
                return column
        return None

    def _has_rare_class(self, combination: int) -> bool:
        data = self.entries[combination].data
        key = _problem(self.entries[combination])
        if data.classification and key not in self._rare:
            counts = self.sample(combination)[data.targets[0]].value_counts().to_numpy()
            judged = counts[counts > 1]  # a single row cannot be both learned and scored
            self._rare[key] = len(judged) > 1 and rare_class(judged) is not None
        return self._rare.get(key, False)

    def loss(self, combination: int, metric: str) -> float:
        """The mean score, signed so that lower is better."""
        mean = self.mean(combination, metric)
        return -mean if higher_is_better(metric) else mean

    def for_target(self, combination: int, metric: str, target: str) -> str:
        """The column of one target's score."""
        score = parse_score(metric)
        several = len(self.entries[combination].data.targets) > 1
        return f"{metric}_{target}" if several and score and not score.target else metric

    def error_unit(self, combination: int, model: Model) -> float:
        """What turns a scaled RMSE into a reported one, or with several targets into its bound."""
        entry = self.entries[combination]
        if entry.data.classification or _scaled(entry) or transforms_targets(model):
            return 1.0
        return max(target.scale for target in model.encoding.targets)


MorePlots = Callable[[View], "list[Plot]"]


def _finished_by_combination(rows: pd.DataFrame) -> dict[int, pd.DataFrame]:
    return dict(iter(rows[rows["status"] == "ok"].groupby("combination")))


def _problem(entry: Entry) -> tuple[object, ...]:
    units = entry.settings.get("dataset.scale", "scaled") if _scaled(entry) else None
    return entry.data.name, tuple(entry.data.targets), entry.data.classification, units


def _scaled(entry: Entry) -> bool:
    return not entry.data.classification and entry.settings.get("dataset.errors") == "scaled"


def transforms_targets(model: Model) -> bool:
    """Whether training saw a logarithm or a power of a target, and took its errors on that."""
    return any(model.sum.transforms) or any(target.transform for target in model.encoding.targets)


def is_number(label: object) -> bool:
    return type(label) in (int, float)
