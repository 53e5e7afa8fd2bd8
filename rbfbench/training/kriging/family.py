"""A family of covariances, as a vector of parameters with a normal prior."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats, Ints, take_columns
from rbfbench.core.samples import Column, Samples
from rbfbench.model.covariance import Covariance, Term
from rbfbench.model.transforms import Transform

JITTER = 1e-14  # the least noise, as a share of the variance; float64 can factor no less


class Prior(NamedTuple):
    """A normal prior on several parameters, which may also move together."""

    own_deviation: float
    common_deviation: float = 0.0


_LOG_WIDTHS = Prior(1.5, 2.0)
_LOG_VARIANCES = Prior(1.0, 4.0)
_LOG_RIDGE, _TYPICAL_LOG_RIDGE = Prior(8.0), -5.0
_POWERS = Prior(1.0)  # around 1, which changes nothing
_HELD_POWERS = Prior(0.1)
_NORMALIZING = np.linspace(-1, 2, 13)


class Part(NamedTuple):
    """One term of a covariance, or with `additive` a term for each input."""

    basis: str
    additive: bool = False
    width: float = 1.0  # the typical one, relative to the distance between rows
    variance: float = 1.0  # the typical one, relative to the first part's


@dataclass(frozen=True)
class Form:
    """What the covariances of a family have in common."""

    parts: tuple[Part, ...]
    powers: bool = False  # a Box-Cox power for each input that may have one
    normalizes: bool = False  # the powers stay near those that make the inputs normal
    target_power: bool = False
    noise_free: bool = False  # the ridge is 0, so it cannot call hard targets noise
    shared_width: bool = False  # one for all inputs, which then have no powers
    bias: bool = True
    linear: bool = False


class Point(NamedTuple):
    """What a parameter vector stands for."""

    x: Floats  # the standardized inputs, after their powers
    x_slopes: Floats  # the derivatives of those that have a power, by it
    y: Floats
    y_slopes: Floats | None  # likewise
    target_power: float
    parts: list[tuple[Floats, Floats]]  # the inverse width along each of x, and the variances
    ridge: float


class Family:
    """The covariances of one form on given samples.

    A parameter vector `theta` holds, under the slices of these names, the logarithms of each
    part's `widths` and `variances` and of the `ridge`, then the `powers` and the `target_power`.
    The first part's variance is 1.
    """

    def __init__(self, form: Form, samples: Samples) -> None:
        self.form, self.samples = form, samples
        spreads = samples.spreads()
        self.inputs = np.flatnonzero(spreads) if spreads.any() else np.arange(1)
        x = take_columns(samples.x, tuple(self.inputs.tolist()))
        self.scales = np.where(spreads, spreads, 1.0)[self.inputs]
        if form.shared_width:
            self.scales[:] = math.sqrt(np.mean(self.scales**2))
        self._x = x - x.mean(axis=0)
        self._x /= self.scales
        if form.shared_width and x.shape[1] > len(x):  # the same distances, in fewer columns
            self._x = np.multiply(*principal_components(self._x))

        may_have_powers = form.powers and samples.inputs and not form.shared_width
        zeros = [
            origin(x[:, at], samples.inputs[k]) if may_have_powers else None
            for at, k in enumerate(self.inputs)
        ]
        self.powered = np.flatnonzero([zero is not None for zero in zeros])
        self._zeros = [zero for zero in zeros if zero is not None]
        self.scales[self.powered] = 1.0  # a transform standardizes its column
        self._log_x = _centered_logs(x[:, self.powered] - self._zeros)
        if form.target_power:
            above = samples.y - (origin(samples.y[:, 0], samples.targets[0]) or 0.0)
            self.log_y, self._y_unit = _centered_logs(above), np.exp(np.log(above).mean())
        self._x = np.ascontiguousarray(self._x)
        self._lay_out()

    def _lay_out(self) -> None:
        means: list[float] = []
        priors: list[tuple[slice, Prior]] = []

        def add(count: int, mean: float, prior: Prior) -> slice:
            priors.append((slice(len(means), len(means) + count), prior))
            means.extend([mean] * count)
            return priors[-1][0]

        inputs, self.widths, self.variances = len(self.inputs), [], []
        for number, part in enumerate(self.form.parts):
            terms = inputs if part.additive else 1
            width = math.log(part.width * math.sqrt(inputs / terms))
            self.widths.append(add(1 if self.form.shared_width else inputs, width, _LOG_WIDTHS))
            variance = math.log(part.variance / terms)
            self.variances.append(add(terms if number else 0, variance, _LOG_VARIANCES))
        self.ridge = add(int(not self.form.noise_free), _TYPICAL_LOG_RIDGE, _LOG_RIDGE)
        self.powers = add(len(self.powered), 1.0, _HELD_POWERS if self.form.normalizes else _POWERS)
        if self.form.normalizes:
            means[self.powers] = _normalizing_powers(self._log_x[:: 1 + len(self.samples) // 2000])
        self.target_power = add(int(self.form.target_power), 1.0, _POWERS)
        self.typical, covariance = np.array(means), np.zeros((len(means), len(means)))
        for at, (own, common) in priors:
            covariance[at, at] = own**2 * np.eye(at.stop - at.start) + common**2
        self.precision = np.linalg.inv(covariance)

    def at(self, theta: Floats) -> Point:
        x, x_slopes = self._x, self._log_x
        if len(self.powered):
            x = x.copy()
            x[:, self.powered], x_slopes = _standardized(*_box_cox(self._log_x, theta[self.powers]))
        y, y_slopes, power = self.samples.y, None, 1.0
        if self.form.target_power:  # in units that make a power of 1 a mere shift
            (power,), curves = (
                theta[self.target_power],
                _box_cox(self.log_y, theta[self.target_power]),
            )
            y, y_slopes = (self._y_unit * curve for curve in curves)
        elif self.samples.classification and y.shape[1] == 2:  # the second class repeats the first
            y = y[:, :1]
        sizes, ones = np.exp(theta), np.ones(x.shape[1])
        parts = [
            (ones / sizes[widths], sizes[variances] if number else ones[:1])
            for number, (widths, variances) in enumerate(
                zip(self.widths, self.variances, strict=True)
            )
        ]
        return Point(x, x_slopes, y, y_slopes, power, parts, sizes[self.ridge].sum())

    def standardized(self, theta: Floats, variance: float = 1.0) -> tuple[Covariance, Floats]:
        """A member of the family as it sees the standardized inputs, and those inputs. That is all
        it takes to predict rows of the samples, and quicker to build than `covariance`."""
        point = self.at(theta)
        return self._member(point, np.arange(point.x.shape[1]), 1.0, variance), point.x

    def covariance(self, theta: Floats, variance: float = 1.0) -> Covariance:
        """The member whose first part has this variance, on the inputs of the samples."""
        x = self.samples.x
        transforms: list[Transform | None] = [None] * x.shape[1]
        powered = zip(self.inputs[self.powered], theta[self.powers], self._zeros, strict=True)
        for k, power, zero in powered:
            transforms[k] = Transform.fitted(x[:, k], power, zero)
        member = self._member(self.at(theta), self.inputs, self.scales, variance)
        return replace(member, transforms=tuple(transforms) if self._zeros else ())

    def _member(
        self, point: Point, inputs: Ints, scales: Floats | float, variance: float
    ) -> Covariance:
        terms = []
        for part, (inverse_widths, shares) in zip(self.form.parts, point.parts, strict=True):
            widths = (scales / np.resize(inverse_widths, len(inputs))).reshape(len(shares), -1)
            columns = inputs.reshape(widths.shape).tolist()
            terms += [
                Term(part.basis, tuple(columns[i]), widths[i], variance * share)
                for i, share in enumerate(shares.tolist())
            ]
        jitter = JITTER * sum(term.variance for term in terms)
        return Covariance(tuple(terms), float(variance * point.ridge + jitter))


def origin(values: Floats, column: Column) -> float | None:
    """Where a power of this column starts: at its own zero if it is positive, else somewhat below
    its values. None if it may have no power, or has too few values for one to matter."""
    low, high = values.min(), values.max()
    if not column.free or not ((low < values) & (values < high)).any():
        return None
    return float(column.zero if low > column.zero else low - (values.mean() - low) / 2)


def principal_components(x: Floats) -> tuple[Floats, Floats]:
    """U and s of the singular value decomposition, without what is only rounding error.

    They come from the smaller Gram matrix, which is several times quicker.
    """
    wide = x.shape[1] > len(x)
    squares, vectors = np.linalg.eigh(x @ x.T if wide else x.T @ x)
    kept = squares > 1e-13 * squares.max(initial=0)
    sizes = np.sqrt(squares[kept])
    return (vectors[:, kept] if wide else x @ (vectors[:, kept] / sizes)), sizes


def _centered_logs(values: Floats) -> Floats:
    logs = np.log(values)
    return logs - logs.mean(axis=0)


def _normalizing_powers(logs: Floats) -> Floats:
    """For each column the likeliest under a normal distribution (Box and Cox 1964, eq. 8)."""
    curves, _ = _box_cox(logs - logs.mean(axis=0), _NORMALIZING[:, None, None])
    return _NORMALIZING[curves.var(axis=1).argmin(axis=0)]


def _box_cox(logs: Floats, powers: Floats) -> tuple[Floats, Floats]:
    """`(u^power - 1) / power` from `log(u)`, and its derivative by the power."""
    powers = np.where(abs(powers) < 1e-6, 1e-6, powers)
    curve = np.expm1(powers * logs) / powers
    return curve, logs * curve + (logs - curve) / powers


def _standardized(curve: Floats, slope: Floats) -> tuple[Floats, Floats]:
    """Columns at mean 0 and standard deviation 1, and their derivatives but for a constant."""
    rows = len(curve)
    curve = curve - curve.sum(axis=0) / rows
    spread = np.sqrt(np.vecdot(curve.T, curve.T) / rows)
    curve /= spread
    return curve, (slope - curve * (np.vecdot(curve.T, slope.T) / rows)) / spread
