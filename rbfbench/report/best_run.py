"""The best run on one problem, with the rows that it is judged on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rbfbench.model.model import Model
from rbfbench.report.predictions import LEVEL, ClassPredictions, Predictions, thinned
from rbfbench.report.view import View

_MOST_TRAINING_ROWS = 2000


@dataclass(frozen=True, eq=False)
class BestRun:
    """A run's models and rows.

    Attributes
    ----------
    combination : int
    method : str
        Its place on the axes that do not change the problem; empty when there are none.
    model : Model
        The one that was saved, which may have been trained again on all rows.
    sample : DataFrame
        The results folder's copy of the data, indexed by position.
    data_rows : int
        The size of the data set, which may exceed that of its copy.
    folds : list of (Model, DataFrame)
        Each fold's model and the rows of `sample` that judge it.
    judged_rows : int
        How many rows judge the run, in the whole data set.
    held_out : bool
        Otherwise those are its training rows.
    order : Series or None
        Each row's place in time, for ordered data.
    """

    combination: int
    method: str
    model: Model
    sample: pd.DataFrame
    data_rows: int
    folds: list[tuple[Model, pd.DataFrame]]
    judged_rows: int
    held_out: bool
    order: pd.Series | None

    @property
    def rows_are(self) -> str:
        return "held-out rows" if self.held_out else "training rows"

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The rows of all folds."""
        return pd.concat([rows for _, rows in self.folds])

    @cached_property
    def predictions(self) -> Sequence[Predictions | ClassPredictions]:
        """One for each target. Rows are numbered from 1."""
        encoding, rows = self.model.encoding, self.rows
        inputs = rows.filter(encoding.input_names).set_axis(rows.index + 1)
        if encoding.classes is not None:
            name, scores = encoding.classes.name, self._class_scores()
            labels = tuple(scores.columns)
            return [
                ClassPredictions(name, rows[name].to_numpy(), labels, scores.to_numpy(), inputs)
            ]
        predicted = np.vstack([m.predict(r, warn=False).reshape(len(r), -1) for m, r in self.folds])
        lower = upper = [None] * len(encoding.targets)
        if self.held_out and not any(model.why_no_intervals for model, _ in self.folds):
            ends = [_interval(model, part) for model, part in self.folds]
            lower, upper = np.concatenate(ends, axis=1).transpose(0, 2, 1)
        order = None if self.order is None else self.order.loc[rows.index]
        return [
            Predictions(name, rows[name].to_numpy(float), own, inputs, low, high, order)
            for name, own, low, high in zip(
                encoding.target_names, predicted.T, lower, upper, strict=True
            )
        ]

    def _class_scores(self) -> pd.DataFrame:
        """A fold may have trained without one of the classes."""
        parts = [
            pd.DataFrame(class_scores(model, model.encoded(rows, warn=False)), columns=labels)
            for model, rows in self.folds
            if model.encoding.classes and (labels := list(model.encoding.classes.labels))
        ]
        return pd.concat(parts).fillna(0.0)


def _interval(model: Model, rows: pd.DataFrame) -> list[np.ndarray]:
    bounds = model.bounds_of(model.encoded(rows, warn=False), LEVEL)
    return [model.encoding.decode(bound) for bound in bounds]


def class_scores(model: Model, x: np.ndarray) -> np.ndarray:
    """`Model.scores` of rows that are already encoded."""
    return model.scores_of(model.sum.predict(x))


def best_run(view: View, combinations: list[int]) -> BestRun | None:
    """Chosen as the study chooses its models, so never by a test score. None if none has one."""
    if (best := view.results.best_among(combinations)) is None:
        return None
    number = int(best["combination"])
    sample, done = view.sample(number), view.finished(number)
    records = [view.record(key) for key in done["trial"][done["run"] == best["run"]]]
    folds = [(r.model, sample[sample.index.isin(r.test_rows)]) for r in records if r.model]
    folds = [(model, rows) for model, rows in folds if len(rows)]
    held_out, judged = bool(folds), sum(len(record.test_rows) for record in records)
    own, saved = view.record(best["trial"]), view.saved_record(number)
    assert own.model and saved and saved.model
    if not held_out:
        rows = thinned(sample[sample.index.isin(own.train_rows)], _MOST_TRAINING_ROWS)
        folds, judged = [(own.model, rows)], len(own.train_rows)
    if not len(folds[0][1]):
        return None
    return BestRun(
        combination=number,
        method=view.describe(number, view.without(view.data_axes)),
        model=saved.model,
        sample=sample,
        data_rows=view.entries[number].data.rows,
        folds=folds,
        judged_rows=judged,
        held_out=held_out,
        order=_order(view, number),
    )


def _order(view: View, combination: int) -> pd.Series | None:
    name = view.entries[combination].settings.get("dataset.order")
    if name in view.sample(combination):
        return view.sample(combination)[name]
    ranks = view.results.sample_order(combination) if name else None
    return None if ranks is None else ranks.rename(f"place in the order of {name}")
