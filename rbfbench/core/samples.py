"""The numbers that training sees."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats, Ints, random_rows, row_parts

_CACHED_CELLS = 32_768


class ColumnStatistics(NamedTuple):
    low: Floats
    high: Floats
    mean: Floats
    std: Floats


@dataclass(frozen=True)
class Column:
    """What one column of `Samples.x` or `Samples.y` stands for."""

    number: bool = True  # a measured number, as against a part of a category's code
    zero: float = 0.0  # where the raw value 0 lies: raw = (value - zero) * scale
    scale: float = 1.0
    free: bool = False  # whether training may choose a transform for it


@dataclass(frozen=True)
class Samples:
    """Encoded, scaled and finite training rows, as C-contiguous float64."""

    x: Floats  # (rows, inputs)
    y: Floats  # (rows, outputs); one-hot for classes
    classification: bool = False
    groups: Ints | None = None  # rows of one group stay on one side of any split
    order: Ints | None = None  # ranks; the last rows by rank are the ones held out
    inputs: tuple[Column, ...] = ()  # one for each column of x; if empty, none is free
    targets: tuple[Column, ...] = ()  # likewise for y
    weights: Floats | None = None  # positive, with mean 1: how much each row's squared error counts
    inputs_recur: bool = False  # whether new rows mostly have the inputs of a training row

    def __len__(self) -> int:
        return len(self.x)

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def is_dependent(self) -> bool:
        """Whether rows come in groups or in an order."""
        return self.groups is not None or self.order is not None

    def mean_square(self, errors: Floats) -> float:
        """Over rows and outputs, with the rows' weights."""
        return float(np.vecdot(errors, errors) @ self.row_weights / errors.size)

    @cached_property
    def x_statistics(self) -> ColumnStatistics:
        """Taken on transposed parts, since NumPy is slow to reduce a narrow matrix by column."""
        x, step = self.x, max(32, _CACHED_CELLS // max(1, self.x.shape[1]))
        low, high, sums, squares = x[0], x[0], 0.0, 0.0
        for rows in row_parts(len(x), step):
            part = x[rows].T.copy()
            low, high = np.minimum(low, part.min(axis=1)), np.maximum(high, part.max(axis=1))
            part -= x[0, :, None]  # so that a large mean cancels no digits
            sums, squares = sums + part.sum(axis=1), squares + np.vecdot(part, part)
        shift = sums / len(x)
        std = np.sqrt(np.maximum(squares / len(x) - shift**2, 0))
        return ColumnStatistics(low, high, x[0] + shift, std)

    def spreads(self) -> Floats:
        """Each input's standard deviation, raised where a few rows lie far out; 0 if constant."""
        low, high, _, std = self.x_statistics
        return np.maximum(std, 0.15 * (high - low))

    def take(self, rows: Ints) -> "Samples":
        return replace(
            self,
            x=self.x[rows],
            y=self.y[rows],
            groups=None if self.groups is None else self.groups[rows],
            order=None if self.order is None else self.order[rows],
            weights=None if self.weights is None else self.weights[rows],
        )

    def of_target(self, target: int) -> "Samples":
        """The same rows with one column of `y`."""
        one = slice(target, target + 1)
        return replace(self, y=np.ascontiguousarray(self.y[:, one]), targets=self.targets[one])

    def at_most(self, rows: int, rng: np.random.Generator) -> "Samples":
        """A random part of the rows, in their order."""
        return self if len(self) <= rows else self.take(random_rows(len(self), rows, rng))
