"""The inputs among which `optimize` may choose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.errors import InputError
from rbfbench.core.settings import suggest
from rbfbench.model.columns import Labels, Values, label
from rbfbench.model.encoding import Category, Encoding, Number


@dataclass(frozen=True)
class _Span:
    """A number's range, as a coordinate from 0 to 1."""

    low: float
    high: float
    logarithmic: bool

    @classmethod
    def of(cls, column: Number, low: float, high: float) -> "_Span":
        """It is logarithmic if the training rows were spread evenly over decades."""
        middles = np.sqrt(max(0.0, column.low * column.high)), (column.low + column.high) / 2
        skewed = column.fill - middles[0] < (middles[1] - middles[0]) / 4
        return cls(low, high, bool(skewed and 0 < 100 * low < high))

    def values(self, shares: Floats) -> Floats:
        if self.logarithmic:
            inside = self.low * (self.high / self.low) ** shares
        else:
            inside = self.low + (self.high - self.low) * shares
        return np.where(shares == 1, self.high, inside)  # rounding must not leave the range

    def slopes(self, shares: Floats) -> Floats:
        if self.logarithmic:
            return self.values(shares) * np.log(self.high / self.low)
        return np.full_like(shares, self.high - self.low)

    def shares(self, values: Floats) -> Floats:
        if self.logarithmic:
            return np.log(np.maximum(values / self.low, 1e-300)) / np.log(self.high / self.low)
        return (values - self.low) / (self.high - self.low or np.inf)


@dataclass(frozen=True)
class Region:
    """A range for each number and some levels for each category.

    A point has a coordinate for each input: from 0 to 1 for a number, and the position among
    the model's levels for a category.
    """

    encoding: Encoding
    choices: tuple[_Span | tuple[int, ...], ...]

    @classmethod
    def of(
        cls,
        encoding: Encoding,
        within: Mapping[str, Sequence[Any]] | None = None,
        fix: Mapping[str, Any] | None = None,
    ) -> "Region":
        """The training range, but for the inputs that are given other bounds or a value."""
        within, fix = within or {}, fix or {}
        for name in (*within, *fix):
            if name not in encoding.input_names:
                raise InputError(
                    f"The model has no input '{name}'; {suggest(name, encoding.input_names[:50])}"
                )
            if name in within and name in fix:
                raise InputError(f"'{name}' has both --fix and --within; keep one.")
        given = {name: (value, value) for name, value in fix.items()} | dict(within)
        choices = (
            _span(c, given.get(c.name)) if isinstance(c, Number) else _levels(c, given.get(c.name))
            for c in encoding.inputs
        )
        return cls(encoding, tuple(choices))

    @cached_property
    def is_number(self) -> np.ndarray:
        return np.array([isinstance(choice, _Span) for choice in self.choices])

    @cached_property
    def movable(self) -> np.ndarray:
        """Which coordinates are numbers that are not fixed."""
        return np.array([isinstance(c, _Span) and c.low < c.high for c in self.choices])

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """A Latin hypercube."""
        shares = (
            rng.permuted(np.tile(np.arange(count) + 0.5, (len(self.choices), 1)), axis=1) / count
        )
        columns = [
            share * moves if isinstance(c, _Span) else np.take(c, (share * len(c)).astype(int))
            for c, share, moves in zip(self.choices, shares, self.movable, strict=True)
        ]
        return np.column_stack(columns).astype(np.float64)

    def rows(self, points: Floats) -> dict[str, Values]:
        """The points in the inputs' own units."""
        return {
            column.name: choice.values(cells)
            if isinstance(choice, _Span)
            else Labels(cells.astype(np.int64), getattr(column, "levels", ()))
            for column, choice, cells in zip(
                self.encoding.inputs, self.choices, points.T, strict=True
            )
        }

    def encoded(self, points: Floats) -> Floats:
        return self.encoding.encode(self.rows(points))

    def points(self, rows: Mapping[str, Values]) -> Floats:
        """The inverse of `rows`. They may lie outside the region."""
        columns = [
            values.codes if isinstance(values, Labels) else choice.shares(values)  # type: ignore[union-attr]
            for choice, values in zip(self.choices, rows.values(), strict=True)
        ]
        return np.column_stack(columns).astype(np.float64)

    def nearest_inside(self, points: Floats) -> Floats:
        inside = np.clip(points, 0, 1) * self.movable
        for k, levels in enumerate(self.choices):
            if isinstance(levels, tuple):
                inside[:, k] = np.where(np.isin(points[:, k], levels), points[:, k], levels[0])
        return inside

    def with_other_levels(self, point: Floats) -> Floats:
        """The points that differ from this one in one category."""
        changes = [
            (k, level)
            for k, levels in enumerate(self.choices)
            if isinstance(levels, tuple)
            for level in levels
            if level != point[k]
        ]
        others = np.tile(point, (len(changes), 1))
        for other, (k, level) in zip(others, changes, strict=True):
            other[k] = level
        return others

    def along_coordinates(self, points: Floats, x: Floats, slopes: Floats) -> Floats:
        """Slopes along the encoded inputs `x`, as slopes along the coordinates of the points."""
        spans = [choice for choice in self.choices if isinstance(choice, _Span)]
        chained = slopes[:, self.encoding.number_positions] * self.encoding.input_slopes(x)
        found = np.zeros_like(points)
        for k, span, column in zip(np.flatnonzero(self.is_number), spans, chained.T, strict=True):
            found[:, k] = column * span.slopes(points[:, k])
        return found

    def distances(self, a: Floats, b: Floats) -> Floats:
        """Between two sets of points. Another level is as far as a number's whole range."""
        p, q = a[:, self.is_number], b[:, self.is_number]
        squares = (p * p).sum(axis=1)[:, None] + (q * q).sum(axis=1) - 2 * p @ q.T
        for k in np.flatnonzero(~self.is_number):
            squares += a[:, k, None] != b[:, k]
        return np.sqrt(np.maximum(squares, 0))


def _span(column: Number, given: Sequence[Any] | None) -> _Span:
    if given is None:
        return _Span.of(column, column.low, column.high)
    try:
        ends = zip(given, (column.low, column.high), strict=True)
        low, high = (trained if end is None else float(end) for end, trained in ends)
    except (TypeError, ValueError):
        low = high = np.nan
    if not (np.isfinite([low, high]).all() and low <= high):
        raise InputError(
            f"'{column.name}' is a number. Give it one, or a range from low to high such as "
            f"{column.name}={column.low:g}..{column.high:g}."
        )
    return _Span.of(column, low, high)


def _levels(column: Category, given: Sequence[Any] | None) -> tuple[int, ...]:
    if given is None:
        return tuple(range(len(column.levels))) or (-1,)
    texts = [label(level) for level in given]
    positions = column.values(np.array(texts, object)).positions(column.levels)
    if (positions < 0).any() or not texts:
        unknown = texts[positions.argmin()] if texts else ""
        raise InputError(
            f"The model never saw '{unknown}' in '{column.name}'; "
            f"{suggest(unknown, column.levels[:50])}"
        )
    return tuple(np.unique(positions).tolist())
