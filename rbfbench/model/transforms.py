"""The one definition of the log and power transforms. Prediction and every exporter read it.

They are the family of Box and Cox (1964), eq. 1: `(u^power - 1) / power`, and `log(u)` for power 0.
"""

import math
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from rbfbench.core.arrays import Floats, row_parts
from rbfbench.core.errors import InputError
from rbfbench.core.expression import NUMPY, Expression, exp, log, maximum, minimum, variable
from rbfbench.core.samples import Column

_LOG_BELOW = 1e-6  # a smaller power is the logarithm; its own formula would cancel
_MOST_EXPONENT = 700  # exp overflows from 709.8
_CACHED_CELLS = 32_000  # at once, so that the steps of a formula stay in the cache
_FLOOR = 1e-3  # the lowest prediction of a target, as a share of its lowest training value


@dataclass(frozen=True)
class Transform:
    """`t = (box_cox(u) - offset) / scale`, where `u = (value - zero) / unit`.

    Where `u` leaves `[low, high]`, the curve goes on along its tangent. So every value has a finite
    image, and undoing a power cannot blow up. Undoing never gives a `u` below `low`, so a positive
    target stays positive.

    Examples
    --------
    >>> Transform(power=0.0, low=0.01, high=100.0).apply(np.array([1.0, 10.0])).round(3)
    array([0.   , 2.303])
    """

    power: float
    low: float
    high: float
    zero: float = 0.0
    unit: float = 1.0
    offset: float = 0.0
    scale: float = 1.0

    def __post_init__(self) -> None:
        finite = all(map(math.isfinite, (self.power, self.high, self.zero, self.offset)))
        if not (finite and 0 < self.low <= self.high and self.unit > 0 and self.scale > 0):
            raise ValueError("a transform needs finite numbers, and a positive range and scales")
        if (abs(self.power) + 1) * max(-math.log(self.low), math.log(self.high)) > _MOST_EXPONENT:
            raise InputError(f"The power {self.power:g} overflows on a column of this range.")

    @classmethod
    def fitted(
        cls,
        values: Floats,
        power: float,
        zero: float = 0.0,
        *,
        target: bool = False,
        reach: float = 2.0,
    ) -> "Transform":
        """The transform that gives these values mean 0 and standard deviation 1.

        Parameters
        ----------
        values : array of shape (rows,)
            A training column. At least one value must lie above `zero`.
        power : float
            0 for the logarithm.
        zero : float
            The origin of the power, on the scale of `values`.
        target : bool
            Whether it will be undone. A target's curve reaches much nearer to `zero`.
        reach : float
            The curve is exact up to this factor beyond the values.
        """
        above = values[values > zero] - zero
        unit = float(np.exp(np.log(above).mean()))
        low = float(above.min()) / unit * (_FLOOR if target else 1 / reach)
        plain = cls(float(power), low, float(above.max()) / unit * reach, float(zero), unit)
        mapped = plain.apply(values)
        spread = float(mapped.std()) if np.ptp(values) else 1.0
        return replace(plain, offset=float(mapped.mean()), scale=spread or 1.0)

    def apply(self, values: Floats) -> Floats:
        return self.forward(values)

    def undo(self, transformed: Floats) -> Floats:
        return self.inverse(transformed)

    def slope(self, values: Floats) -> Floats:
        """The derivative of `apply`."""
        return _slope(values, *self.numbers)

    def undo_slope(self, transformed: Floats) -> Floats:
        """The derivative of `undo`, which is 0 where that stays at its floor."""
        above_floor = transformed * self.scale + self.offset > self._ends[0]
        return above_floor / self.slope(self.undo(transformed))

    @property
    def numbers(self) -> tuple[float, ...]:
        """Its fields, in order."""
        return self.power, self.low, self.high, self.zero, self.unit, self.offset, self.scale

    @property
    def is_logarithm(self) -> bool:
        return abs(self.power) < _LOG_BELOW

    @cached_property
    def forward(self) -> Expression:
        return _forward(self.is_logarithm, *self.numbers)

    @cached_property
    def inverse(self) -> Expression:
        t = unscaled(variable("x"), self.offset, self.scale)
        inside = minimum(maximum(t, self._ends[0]), self._ends[1])
        if not self.is_logarithm:  # rounding may take 1 + power * t to 0 at an end
            least = min(self.low**self.power, self.high**self.power)
            inside = log(maximum(1 + self.power * inside, least)) / self.power
        tangent = maximum(t - self._ends[1], 0) * self.high ** (1 - self.power)
        return unscaled(exp(inside) + tangent, self.zero, self.unit)

    @cached_property
    def _ends(self) -> list[float]:
        logs = math.log(self.low), math.log(self.high)
        return [_box_cox(end, None if self.is_logarithm else self.power, math.exp) for end in logs]


Transforms = tuple[Transform | None, ...]  # one per column; or empty, if no column has one


def spans_decades(values: Floats) -> bool:
    """Whether they are positive, and differ at least thirtyfold."""
    return bool(0 < 30 * values.min() <= values.max())


def logarithms(values: Floats, columns: tuple[Column, ...], target: bool = False) -> Transforms:
    """What `transform: auto` means where no powers are learned.

    A free column gets the logarithm if it is positive, spans over two decades, and is likelier
    under a log-normal than under a normal distribution.
    """
    found: list[Transform | None] = [None] * len(columns)
    for k, column in enumerate(columns):
        if not column.free:
            continue
        above = values[:, k] - column.zero
        if above.max() / 100 > above.min() > 0:
            logs = np.log(above)
            if np.exp(logs.mean()) * logs.std() < above.std():
                found[k] = Transform.fitted(values[:, k], 0.0, column.zero, target=target)
    return tuple(found) if any(found) else ()


def scaled(x: Expression, offset: float, scale: float) -> Expression:
    """`(x - offset) / scale`, without the steps that change nothing."""
    x = x - offset if offset else x
    return x if scale == 1 else x / scale


def unscaled(x: Expression, offset: float, scale: float) -> Expression:
    """The inverse of `scaled`."""
    x = x if scale == 1 else x * scale
    return x + offset if offset else x


def applied(transforms: Transforms, columns: Floats) -> Floats:
    """Each column of a matrix under its transform."""
    return _together(_apply, transforms, columns, columns)


def slopes(transforms: Transforms, columns: Floats) -> Floats:
    """The derivative of each cell of `applied`."""
    return _together(lambda _, *given: _slope(*given), transforms, columns, np.ones_like(columns))


def undone(transforms: Transforms, columns: Floats) -> Floats:
    """The inverse of `applied`."""
    return _by_column(Transform.undo, transforms, columns, columns)


def undo_slopes(transforms: Transforms, columns: Floats) -> Floats:
    """The derivative of each cell of `undone`."""
    return _by_column(Transform.undo_slope, transforms, columns, np.ones_like(columns))


def _box_cox(log_u: Any, power: Any, exponential: Any) -> Any:
    return log_u if power is None else (exponential(power * log_u) - 1) / power


def _forward(logarithm: bool, *numbers: Any) -> Expression:
    """The formula, from a transform's `numbers` or from variables in their place."""
    power, low, high, zero, unit, offset, scale = numbers
    u = scaled(variable("x"), zero, unit)
    inside = minimum(maximum(u, low), high)
    tangent = (u - inside) * exp((power - 1) * log(inside))
    curve = _box_cox(log(inside), None if logarithm else power, exp)
    return scaled(curve + tangent, offset, scale)


def _slope(values: Floats, *numbers: Any) -> Floats:
    power, low, high, zero, unit, _, scale = numbers
    return np.clip((values - zero) / unit, low, high) ** (power - 1) / (unit * scale)


_NAMES = [field.name for field in fields(Transform)]
_GENERAL = {logarithm: _forward(logarithm, *map(variable, _NAMES)) for logarithm in (False, True)}


def _apply(logarithm: bool, values: Floats, *numbers: Floats) -> Floats:
    return _GENERAL[logarithm](values, NUMPY, **dict(zip(_NAMES, numbers, strict=True)))


def _together(formula: Any, transforms: Transforms, columns: Floats, others: Floats) -> Floats:
    """Evaluate `formula` once for all columns of logarithms, and once for all those of powers."""
    if not any(transforms):
        return others
    result = np.array(others, np.float64, order="C")
    for logarithm in (False, True):
        own = {k: t for k, t in enumerate(transforms) if t and t.is_logarithm == logarithm}
        if own:
            at, numbers = np.array([*own]), np.array([t.numbers for t in own.values()]).T[..., None]
            for rows in row_parts(len(columns), 1 + _CACHED_CELLS // len(own)):
                result[rows, at] = formula(logarithm, columns[rows].T[at], *numbers).T
    return result


def _by_column(method: Any, transforms: Transforms, columns: Floats, others: Floats) -> Floats:
    if not any(transforms):
        return others
    result = np.array(others, np.float64, order="C")
    for k, transform in enumerate(transforms):
        if transform:
            result[:, k] = method(transform, columns[:, k])
    return result
