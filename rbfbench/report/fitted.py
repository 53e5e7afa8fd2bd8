"""The best run on one data set, with the rows that it is judged on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from rbfbench.model.model import Model
from rbfbench.report.style import Plot, plain
from rbfbench.report.view import View
from rbfbench.results.ranking import best_trial

_MOST_ROWS = 2000


@dataclass(frozen=True)
class Fitted:
    title: str  # of the data set; empty when there is only one
    method: str  # its place on the other axes; empty when there are none
    model: Model  # the delivered one
    sample: pd.DataFrame
    parts: list[tuple[Model, pd.DataFrame]]  # each fold's model and the rows that judge it
    held_out: bool  # else those are its training rows

    @property
    def rows_are(self) -> str:
        return "held-out rows" if self.held_out else "training rows"

    @property
    def origin(self) -> str:
        """The end of a caption."""
        return f" From the best run, with {self.method}." if self.method else ""

    def named(self, plot: Plot) -> Plot:
        """A figure of this model, saying which of the study's it is."""
        plot.figure.axes[0].set_title(plain(self.method))
        return replace(plot, caption=plot.caption + self.origin)

    @cached_property
    def actual(self) -> pd.DataFrame:
        return pd.concat([rows[model.encoding.target_names] for model, rows in self.parts])

    @cached_property
    def predicted(self) -> np.ndarray:
        """(rows, targets)"""
        values = [m.predict(rows, warn=False).reshape(len(rows), -1) for m, rows in self.parts]
        return np.concatenate(values)


def best_of(view: View, title: str, combinations: list[int]) -> Fitted | None:
    """Chosen as the study chooses its models, so never by a test score."""
    bests = [best for number in combinations if (best := view.results.best(number)) is not None]
    if (found := best_trial([best.to_dict() for best in bests])) is None:
        return None
    best = bests[found[0]]
    sample = view.results.sample(best["combination"])
    done = view.finished(best["combination"])
    folds = [view.record(key) for key in done["trial"][done["run"] == best["run"]]]
    parts = [(fold.model, sample[sample.index.isin(fold.test_rows)]) for fold in folds]
    parts = [(model, rows) for model, rows in parts if len(rows)]
    held_out, record = bool(parts), view.record(best["trial"])
    if not held_out:
        parts = [(record.model, sample[sample.index.isin(record.train_rows)])]
    if not len(parts[0][1]):
        return None
    parts = [(model, thinned(rows, _MOST_ROWS // len(parts))) for model, rows in parts]
    refitted = view.results.model() if view.results.manifest.refit else None
    method = view.describe(best["combination"], view.without(view.data_axes))
    return Fitted(title, method, refitted or record.model, sample, parts, held_out)


def thinned(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    return rows.sample(max(1, most), random_state=0) if len(rows) > most else rows
