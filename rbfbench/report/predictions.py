"""What a model predicted for labelled rows, beside what was measured there."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from rbfbench.core.arrays import Floats, Ints, random_rows
from rbfbench.core.metrics import rare_class
from rbfbench.model.columns import Labels
from rbfbench.model.transforms import spans_decades

Rows = TypeVar("Rows", pd.DataFrame, np.ndarray)


@dataclass(frozen=True, eq=False)
class Predictions:
    """One numeric target, in its own units.

    Parameters
    ----------
    target : str
    actual, predicted : array of shape (rows,)
    inputs : DataFrame
        The rows' inputs, indexed by the numbers that readers know the rows by.
    lower, upper : array of shape (rows,), optional
        The ends of the 90 % interval.
    order : Series, optional
        Each row's time or place in time, as numbers or dates, under the name of its axis.
    """

    target: str
    actual: Floats
    predicted: Floats
    inputs: pd.DataFrame
    lower: Floats | None = None
    upper: Floats | None = None
    order: pd.Series | None = None

    @cached_property
    def relative(self) -> bool:
        """Whether its errors are best read in percent, and its values on a logarithmic axis."""
        return suits_logarithms(self.actual)

    @cached_property
    def errors(self) -> Floats:
        """Predicted less actual values; in percent of the actual ones if `relative`."""
        errors = self.predicted - self.actual
        return 100 * errors / self.actual if self.relative else errors

    @property
    def half_width(self) -> float | None:
        """The median half-width of the intervals, in the units of `errors`; None without any."""
        if self.lower is None or self.upper is None:
            return None
        half = (self.upper - self.lower) / 2
        return float(np.median(100 * half / self.actual if self.relative else half))

    @property
    def error_words(self) -> str:
        return "error (%)" if self.relative else "error"


@dataclass(frozen=True, eq=False)
class ClassPredictions:
    """A target of classes.

    Parameters
    ----------
    target : str
    actual : array of shape (rows,)
        Labels, among which may be some that the model never saw.
    labels : tuple of str
        The model's classes.
    scores : array of shape (rows, labels)
    inputs : DataFrame
        As for `Predictions`.
    """

    target: str
    actual: np.ndarray
    labels: tuple[str, ...]
    scores: Floats
    inputs: pd.DataFrame

    @cached_property
    def classes(self) -> list[str]:
        """The model's labels, then those that it never saw."""
        return list(dict.fromkeys([*self.labels, *Labels.of(self.actual).pruned().levels]))

    @cached_property
    def codes(self) -> Ints:
        """Each row's actual class, as a position in `classes`."""
        return Labels.of(self.actual).positions(self.classes)

    @cached_property
    def rare(self) -> int | None:
        """The position of the label that is rare, if one is."""
        counts = np.bincount(self.codes, minlength=len(self.labels))[: len(self.labels)]
        return rare_class(counts) if counts.any() else None


def suits_logarithms(values: Floats) -> bool:
    """Whether they span decades, with their median nearer the middle on a logarithmic scale."""
    if not spans_decades(values):
        return False
    low, median, high = np.percentile(values, (10, 50, 90))
    return bool(median - np.sqrt(low * high) < (low + high) / 2 - median)


def subsample(rows: Rows, most: int) -> Rows:
    """All rows, or the same random `most` of them on every call."""
    return rows.take(random_rows(len(rows), max(1, most)), axis=0)


def subsample_note(shown: int, total: int) -> str:
    """The end of a caption."""
    return f" A random {shown:,} of the {total:,} rows are shown." * (shown < total)
