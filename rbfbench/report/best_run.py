"""The best run on one problem, with the rows that it is scored on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np
import pandas as pd

from rbfbench.core.arrays import Floats
from rbfbench.model.model import Model
from rbfbench.model.uncertainty import LEVEL
from rbfbench.report.dynamics import is_dynamic
from rbfbench.report.predictions import ClassPredictions, Predictions, subsample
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
        Each fold's model and the rows of `sample` that it is scored on.
    scored_rows : int
        How many rows the run is scored on, in the whole data set.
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
    scored_rows: int
    held_out: bool
    order: pd.Series | None

    @property
    def rows_name(self) -> str:
        return "held-out rows" if self.held_out else "training rows"

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The rows of all folds."""
        return pd.concat([rows for _, rows in self.folds])

    @cached_property
    def encoded(self) -> list[tuple[Model, Floats, slice]]:
        """For each fold: its model, all of `rows` as that sees them, and where its own lie."""
        ends = accumulate(len(rows) for _, rows in self.folds)
        return [
            (model, model.encoded(self.rows, warn=False), slice(end - len(rows), end))
            for (model, rows), end in zip(self.folds, ends, strict=True)
        ]

    @cached_property
    def predictions(self) -> Sequence[Predictions | ClassPredictions]:
        """One for each target. Rows are numbered from 1."""
        encoding, rows = self.model.encoding, self.rows
        inputs = rows.filter(encoding.input_names).set_axis(rows.index + 1)
        parts = [(model, x[own]) for model, x, own in self.encoded]
        if encoding.classes is not None:
            name, labels = encoding.classes.name, self.labels
            scores = np.vstack([self.respond(model, x) for model, x in parts])
            return [ClassPredictions(name, rows[name].to_numpy(), labels, scores, inputs)]
        predicted = np.vstack([self.respond(model, x) for model, x in parts]).T
        lower = upper = [None] * len(encoding.targets)
        if not any(model.why_no_intervals for model, _ in parts):
            ends = [list(map(m.encoding.decode, m.bounds_of(x, LEVEL))) for m, x in parts]
            lower, upper = np.concatenate(ends, axis=1).transpose(0, 2, 1)
        order = None if self.order is None else self.order.loc[rows.index]
        return [
            Predictions(
                name, rows[name].to_numpy(float), predicted[k], inputs, lower[k], upper[k], order
            )
            for k, name in enumerate(encoding.target_names)
        ]

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The classes of all its models, since a fold may have trained without one."""
        every = [model.encoding.classes for model in (self.model, *(m for m, _ in self.folds))]
        return tuple(dict.fromkeys(label for own in every if own for label in own.labels))

    def respond(self, model: Model, x: Floats) -> Floats:
        """For encoded rows, one of its models' predictions by target, or scores by `labels`."""
        outputs = model.sum.predict(x)
        if (classes := model.encoding.classes) is None:
            return model.encoding.decode(outputs)
        scores = np.zeros((len(x), len(self.labels)))
        scores[:, list(map(self.labels.index, classes.labels))] = model.scores_of(outputs)
        return scores


def best_run(view: View, combinations: list[int]) -> BestRun | None:
    """Chosen as the study chooses its models, so never by a test score. None if none has one."""
    if (best := view.results.best_among(combinations)) is None:
        return None
    if is_dynamic(view, number := int(best["combination"])):  # its rows cannot be taken alone
        return None
    sample, done = view.sample(number), view.finished(number)
    records = [view.record(key) for key in done["trial"][done["run"] == best["run"]]]
    folds = [(r.model, sample[sample.index.isin(r.test_rows)]) for r in records if r.model]
    folds = [(model, rows) for model, rows in folds if len(rows)]
    held_out, scored = bool(folds), sum(len(record.test_rows) for record in records)
    own, saved = view.record(best["trial"]), view.saved_record(number)
    assert own.model and saved and saved.model
    if not held_out:
        rows = subsample(sample[sample.index.isin(own.train_rows)], _MOST_TRAINING_ROWS)
        folds, scored = [(own.model, rows)], len(own.train_rows)
    if not len(folds[0][1]):
        return None
    return BestRun(
        combination=number,
        method=view.describe(number, view.without(view.data_axes)),
        model=saved.model,
        sample=sample,
        data_rows=view.entries[number].data.rows,
        folds=folds,
        scored_rows=scored,
        held_out=held_out,
        order=_order(view, number),
    )


def _order(view: View, combination: int) -> pd.Series | None:
    name = view.entries[combination].settings.get("dataset.order")
    order = view.results.sample_order(combination) if name else None
    if order is None:
        return None
    return order.rename(f"place in the order of {name}" if order.dtype.kind == "i" else name)
