"""From a user's columns to the numbers that a network sees, and back."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from itertools import accumulate
from typing import Any, Literal

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.errors import InputError
from rbfbench.core.settings import suggest
from rbfbench.model.columns import (
    NA_WORDS,
    Labels,
    Values,
    filled_down,
    label,
    spellings,
    tidy,
    typed,
)
from rbfbench.model.transforms import Transform, applied, slopes, undo_slopes, undone


class Cause(StrEnum):
    """Why a value makes its row's prediction doubtful. The text follows the column's name."""

    OUTSIDE = "outside the training range"
    UNSEEN = "has an unseen category"
    MISSING = "missing"


# The scale of an input that has no effect. It stands for infinity, which JSON lacks.
IGNORED_SCALE = 1e30


@dataclass(frozen=True)
class Number:
    """A numeric column, scaled as `(value - offset) / scale` after its transform, if any."""

    name: str
    offset: float
    scale: float
    low: float  # the range of the training rows
    high: float
    fill: float  # in place of a missing value: the training median
    kind: Literal["number"] = "number"
    transform: Transform | None = None  # one that `dataset.transform` names

    @property
    def width(self) -> int:
        return 1

    def values(self, column: Any) -> Floats:
        try:
            if hasattr(column, "to_numpy"):  # pandas has missing values of its own
                column = column.to_numpy(na_value=np.nan, dtype=np.float64)
            return np.atleast_1d(np.asarray(column, np.float64))
        except (TypeError, ValueError) as error:
            raise InputError(f"The column '{self.name}' must hold numbers: {error}") from None

    def problems(self, values: Any) -> dict[Cause, np.ndarray]:
        outside = (values < self.low) | (values > self.high)
        return {Cause.OUTSIDE: outside, Cause.MISSING: np.isnan(values)}


@dataclass(frozen=True)
class Category:
    """A text column. The network sees `vectors[i]` for `levels[i]`, and otherwise `fill`."""

    name: str
    levels: tuple[str, ...]
    vectors: tuple[tuple[float, ...], ...]
    fill: tuple[float, ...]  # the mean vector of the training rows
    kind: Literal["category"] = "category"

    @property
    def width(self) -> int:
        return len(self.fill)

    def spellings(self) -> dict[str, str]:
        """The level that each text means."""
        return spellings(self.levels)

    def values(self, column: Any) -> Labels:
        labels = column if isinstance(column, Labels) else Labels.of(np.atleast_1d(column))
        if set(self.levels).issuperset(labels.levels):
            return labels
        labels = labels.respelled(self.levels)
        gaps = {text for text in labels.levels if text.lower() in NA_WORDS} - set(self.levels)
        return Labels.named(labels.codes, ["" if text in gaps else text for text in labels.levels])

    def encode(self, values: Any) -> Floats:
        return np.array([*self.vectors, self.fill])[values.positions(self.levels)]

    def nearest(self, encoded: Floats) -> Labels:
        if not self.levels:
            return Labels(np.full(len(encoded), -1), ())
        vectors = np.array(self.vectors)
        return Labels(
            (2 * encoded @ vectors.T - (vectors**2).sum(axis=1)).argmax(axis=1), self.levels
        )

    def problems(self, values: Any) -> dict[Cause, np.ndarray]:
        missing = values.codes < 0
        unseen = (values.positions(self.levels) < 0) & ~missing
        return {Cause.UNSEEN: unseen, Cause.MISSING: missing}


@dataclass(frozen=True)
class Classes:
    """A target with one network output per label."""

    name: str
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Reading:
    """How the training file was read, so that new files are read alike."""

    missing: tuple[str, ...] = ()  # the user's own marks for a missing value
    fill_down: tuple[str, ...] = ()  # columns whose gaps take the value above
    image: tuple[int, int, int] | None = None  # height, width and channels

    @property
    def missing_numbers(self) -> list[float]:
        numbers = []
        for mark in self.missing:
            with suppress(ValueError):
                numbers.append(float(mark))
        return [number for number in numbers if not np.isnan(number)]

    def applied(self, name: str, values: Values) -> Values:
        """A column as it would have been read from a file."""
        if self.missing and isinstance(values, Labels):
            kept = ["" if text in self.missing else text for text in values.levels]
            values = Labels.named(values.codes, kept)
        elif self.missing:
            values = np.where(np.isin(values, self.missing_numbers), np.nan, values)
        return filled_down(values) if name in self.fill_down else values


class _Scaling:
    """Numeric columns as arrays, so that a wide table is scaled in a few steps."""

    def __init__(self, columns: Sequence[Number]) -> None:
        fields = np.array([(c.offset, c.scale, c.fill, c.low, c.high) for c in columns])
        self.offset, self.scale, self.fill, self.low, self.high = fields.reshape(-1, 5).T.copy()
        self.names = [column.name for column in columns]
        transforms = tuple(column.transform for column in columns)
        self.transforms = transforms if any(transforms) else ()
        self._divisor = np.where(self.scale == IGNORED_SCALE, np.inf, self.scale)
        self._changes_nothing = not self.offset.any() and (self.scale == 1).all()

    def apply(self, raw: np.ndarray) -> Floats:
        """A C-ordered matrix with gaps filled: `raw` itself, if that needs no change."""
        if self.transforms:
            filled = np.where(np.isnan(raw), self.fill, raw).astype(np.float64)
            with np.errstate(invalid="ignore"):  # an infinite value is refused below
                raw = np.where(np.isinf(raw), raw, applied(self.transforms, filled))
        if self._changes_nothing and np.isfinite(raw).all():
            return np.require(raw, np.float64, ["C", "W", "E"])
        x = np.subtract(raw, self.offset, order="C", dtype=np.float64)
        if not np.isfinite(x).all():
            if (infinite := np.isinf(x).any(axis=0)).any():
                name = self.names[infinite.argmax()]
                raise InputError(f"The column '{name}' holds an infinite value; remove it.")
            np.copyto(x, self.fill - self.offset, where=np.isnan(x))
        x /= self._divisor
        return x

    def undo(self, x: Floats) -> Floats:
        return undone(self.transforms, x * self.scale + self.offset)


@dataclass(frozen=True)
class Encoding:
    """The columns of a model: how each is read, scaled and transformed."""

    inputs: tuple[Number | Category, ...]
    targets: tuple[Number, ...] = ()  # for regression
    classes: Classes | None = None  # for classification
    reading: Reading = field(default_factory=Reading)

    @property
    def input_names(self) -> list[str]:
        return [column.name for column in self.inputs]

    @property
    def target_names(self) -> list[str]:
        return [self.classes.name] if self.classes else [column.name for column in self.targets]

    @property
    def width(self) -> int:
        """The number of network inputs."""
        return sum(column.width for column in self.inputs)

    @property
    def outputs(self) -> int:
        return len(self.classes.labels) if self.classes else len(self.targets)

    @cached_property
    def only_numbers(self) -> bool:
        return all(isinstance(column, Number) for column in self.inputs)

    @property
    def numbers(self) -> list[Number]:
        return [column for column in self.inputs if isinstance(column, Number)]

    @cached_property
    def input_slices(self) -> list[slice]:
        """Where each input lies among the network inputs."""
        ends = zip(self.inputs, accumulate(column.width for column in self.inputs), strict=True)
        return [slice(end - column.width, end) for column, end in ends]

    @cached_property
    def number_positions(self) -> list[int]:
        """Where each of `numbers` lies among the network inputs."""
        pairs = zip(self.inputs, self.input_slices, strict=True)
        return [part.start for column, part in pairs if isinstance(column, Number)]

    @cached_property
    def of_signals(self) -> "Encoding":
        """For a dynamic model: the targets are inputs too, and a missing one stays missing."""
        targets = (replace(target, fill=np.nan) for target in self.targets)
        return replace(self, inputs=(*self.inputs, *targets))

    def input_slopes(self, x: Floats) -> Floats:
        """The derivative of each encoded number by its raw value, at the encoded rows `x`."""
        scaling = self._input_scaling
        return slopes(scaling.transforms, scaling.undo(x[:, self.number_positions])) / scaling.scale

    def target_slopes(self, outputs: Floats) -> Floats:
        """The derivative of `decode`, for regression."""
        scaling = self._target_scaling
        transformed = outputs * scaling.scale + scaling.offset
        return undo_slopes(scaling.transforms, transformed) * scaling.scale

    def error_units(self, y: Floats) -> list[float]:
        """What an RMSE of 1 on these scaled targets is in each one's own units. Under a transform
        this holds to first order, for errors that are alike in all rows."""
        if not any(target.transform for target in self.targets):
            return [target.scale for target in self.targets]
        return np.sqrt(np.mean(self.target_slopes(y) ** 2, axis=0)).tolist()

    def encode(self, data: Any) -> Floats:
        """Network inputs from a DataFrame or dict (by name) or from an array (by position)."""
        if self.only_numbers:
            return self._input_scaling.apply(self._matrix(data))
        pairs = list(zip(self.inputs, self._columns(data), strict=True))
        raw = np.array([values for column, values in pairs if isinstance(column, Number)])
        ready = iter(self._input_scaling.apply(raw.reshape(len(raw), len(pairs[0][1])).T).T)
        parts = [next(ready) if isinstance(c, Number) else c.encode(values) for c, values in pairs]
        return np.ascontiguousarray(np.column_stack(parts))

    def read(self, data: Any) -> Any:
        """New rows, with their gaps found and filled down as in the training file."""
        if self.only_numbers and not (self.reading.missing or self.reading.fill_down):
            return self._matrix(data)
        pairs = zip(self.input_names, self._columns(data), strict=True)
        return {name: self.reading.applied(name, values) for name, values in pairs}

    def encode_targets(self, targets: Mapping[str, Values]) -> Floats:
        if self.classes:
            positions = Labels.of(targets[self.classes.name]).positions(self.classes.labels)
            return (positions[:, None] == np.arange(self.outputs)).astype(np.float64)
        return self._target_scaling.apply(np.array([targets[t.name] for t in self.targets]).T)

    def decode(self, outputs: Floats) -> np.ndarray:
        """Labels, (rows,), or the targets in their own units, (rows, targets)."""
        if self.classes:
            return np.array(typed(self.classes.labels))[outputs.argmax(axis=1)]
        return self._target_scaling.undo(outputs)

    def decode_inputs(self, x: Floats) -> dict[str, Values]:
        """The inverse of `encode`. A category gets the level of the nearest vector."""
        numbers = iter(self._input_scaling.undo(x[:, self.number_positions]).T)
        parts = (x[:, part] for part in self.input_slices)
        return {
            column.name: next(numbers) if isinstance(column, Number) else column.nearest(part)
            for column, part in zip(self.inputs, parts, strict=True)
        }

    def suspect_columns(self, data: Any) -> Iterable[tuple[Number | Category, Values]]:
        """The inputs that may have `problems` in rows from `read`, with their values."""
        if not self._is_matrix(data):
            return zip(self.inputs, self._columns(data), strict=True)
        rows = self._rows(data)
        usual = (rows >= self._input_scaling.low) & (rows <= self._input_scaling.high)
        suspects: Iterable[int] = [] if usual.all() else np.flatnonzero(~usual.all(axis=0))
        return [(self.inputs[k], rows[:, k].astype(np.float64)) for k in suspects]

    @cached_property
    def _input_scaling(self) -> _Scaling:
        return _Scaling(self.numbers)

    @cached_property
    def _target_scaling(self) -> _Scaling:
        return _Scaling(self.targets)

    def _matrix(self, data: Any) -> np.ndarray:
        """Rows whose inputs are all numbers, as (rows, inputs)."""
        return self._rows(data) if self._is_matrix(data) else np.array(self._columns(data)).T

    def _is_matrix(self, data: Any) -> bool:
        return isinstance(data, np.ndarray) and data.dtype.kind in "fiu" and self.only_numbers

    def _columns(self, data: Any) -> list[Values]:
        if hasattr(data, "keys"):
            given = data.keys()  # iterating over a Series, as one row of a frame is, gives values
            keys = {key: key for key in given}
            if not all(name in keys for name in self.input_names):
                keys = {spell(label(key)): key for spell in (tidy, str) for key in given}
            for name in self.input_names:
                if name not in keys:
                    raise InputError(f"The model needs a column '{name}'; {suggest(name, keys)}")
            columns = [column.values(data[keys[column.name]]) for column in self.inputs]
            if len(set(map(len, columns))) > 1:
                raise InputError("The model's input columns must be equally long.")
            return columns
        rows = self._rows(data)
        return [column.values(rows[:, k]) for k, column in enumerate(self.inputs)]

    def _rows(self, data: Any) -> np.ndarray:
        rows = data if isinstance(data, np.ndarray) else np.array(data, object)
        if rows.ndim == 1:
            rows = rows[:, None] if len(self.inputs) == 1 else rows[None]
        if rows.ndim != 2 or rows.shape[1] != len(self.inputs):
            raise InputError(
                f"The model needs rows of {len(self.inputs)} inputs, not {rows.shape}."
            )
        return rows
