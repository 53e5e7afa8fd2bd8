"""The inputs among which `optimize` may choose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.errors import InputError
from rbfbench.core.settings import suggest
from rbfbench.model.columns import Labels, Values, label
from rbfbench.model.encoding import Category, Encoding, Number


class _Span(NamedTuple):
    """A number's range, as a coordinate from 0 to 1. With arrays for fields, that of several."""

    low: Any
    high: Any
    log_ratio: Any  # of its ends if the coordinate is logarithmic, and otherwise 0

    @classmethod
    def of(cls, column: Number, low: float, high: float) -> "_Span":
        """It is logarithmic if the training rows were spread evenly over decades."""
        middles = np.sqrt(max(0.0, column.low * column.high)), (column.low + column.high) / 2
        skewed = column.fill - middles[0] < (middles[1] - middles[0]) / 4
        return cls(low, high, np.log(high / low) if skewed and 0 < 100 * low < high else 0.0)

    def values(self, shares: Floats) -> Floats:
        """For several ranges, and a column of `shares` for each."""
        found, logs = shares * (self.high - self.low), self.log_ratio > 0
        found += self.low
        found[:, logs] = self.low[logs] * np.exp(self.log_ratio[logs] * shares[:, logs])
        np.copyto(found, self.high, where=shares == 1)  # rounding must not leave the range
        return found

    def slopes(self, shares: Floats) -> Floats:
        return np.where(self.log_ratio, self.values(shares) * self.log_ratio, self.high - self.low)

    def shares(self, values: Floats) -> Floats:
        if self.log_ratio:
            return np.log(np.maximum(values / self.low, 1e-300)) / self.log_ratio
        return (values - self.low) / (self.high - self.low or np.inf)


@dataclass(frozen=True)
class Region:
    """A range for each number and some levels for each category.

    A point has a coordinate for each input: from 0 to 1 for a number, and the position among
    the model's levels for a category.
    """

    encoding: Encoding
    choices: tuple[_Span | list[int], ...]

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

    @cached_property
    def _spans(self) -> _Span:
        return _Span(*np.reshape([c for c in self.choices if isinstance(c, _Span)], (-1, 3)).T)

    @cached_property
    def _levels(self) -> dict[int, list[int]]:
        """Of each category, by its coordinate."""
        return {k: choice for k, choice in enumerate(self.choices) if isinstance(choice, list)}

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
        numbers = iter(self._spans.values(points[:, self.is_number]).T)
        return {
            column.name: next(numbers)
            if isinstance(column, Number)
            else Labels(cells.astype(np.int64), column.levels)
            for column, cells in zip(self.encoding.inputs, points.T, strict=True)
        }

    def encoded(self, points: Floats) -> Floats:
        rows = self.rows(points) if self._levels else self._spans.values(points)
        return self.encoding.encode(rows)

    def points(self, rows: Mapping[str, Values]) -> Floats:
        """The inverse of `rows`. They may lie outside the region."""
        columns = [
            values.codes if isinstance(values, Labels) else choice.shares(values)  # type: ignore[union-attr]
            for choice, values in zip(self.choices, rows.values(), strict=True)
        ]
        return np.column_stack(columns).astype(np.float64)

    def nearest_inside(self, points: Floats) -> Floats:
        inside = np.clip(points, 0, 1) * self.movable
        for k, levels in self._levels.items():
            inside[:, k] = np.where(np.isin(points[:, k], levels), points[:, k], levels[0])
        return inside

    def with_other_levels(self, point: Floats) -> Floats:
        """The points that differ from this one in one category."""
        changes = [
            (k, level)
            for k, levels in self._levels.items()
            for level in levels
            if level != point[k]
        ]
        others = np.tile(point, (len(changes), 1))
        for other, (k, level) in zip(others, changes, strict=True):
            other[k] = level
        return others

    def along_coordinates(self, points: Floats, x: Floats, slopes: Floats) -> Floats:
        """Slopes along the encoded inputs `x`, as slopes along the coordinates of the points."""
        chained = slopes[:, self.encoding.number_positions] * self.encoding.input_slopes(x)
        found = np.zeros_like(points)
        found[:, self.is_number] = chained * self._spans.slopes(points[:, self.is_number])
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


def _levels(column: Category, given: Sequence[Any] | None) -> list[int]:
    if given is None:
        return list(range(len(column.levels))) or [-1]
    texts = [label(level) for level in given]
    positions = column.values(np.array(texts, object)).positions(column.levels)
    if (positions < 0).any() or not texts:
        unknown = texts[positions.argmin()] if texts else ""
        raise InputError(
            f"The model never saw '{unknown}' in '{column.name}'; "
            f"{suggest(unknown, column.levels[:50])}"
        )
    return np.unique(positions).tolist()
