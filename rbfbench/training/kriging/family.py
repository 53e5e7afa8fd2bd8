"""A family of covariances, as a vector of parameters with a normal prior."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.samples import Column, Samples
from rbfbench.model.covariance import Covariance, Term
from rbfbench.model.transforms import Transform

JITTER = 1e-13  # the least noise, as a share of the variance; float64 can factor no less


class Prior(NamedTuple):
    """A normal prior on several parameters, which may also move together."""

    own_deviation: float
    common_deviation: float = 0.0


_LOG_WIDTHS = Prior(1.5, 2.0)
_LOG_VARIANCES = Prior(2.0, 3.0)
_LOG_RIDGE, _TYPICAL_LOG_RIDGE = Prior(8.0), -5.0
_POWERS = Prior(1.0)  # around 1, which changes nothing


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
    target_power: bool = False
    shared_width: bool = False  # one for all inputs, which then have no powers
    bias: bool = True
    linear: bool = False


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
        x, self.scales = samples.x[:, self.inputs], np.where(spreads, spreads, 1.0)[self.inputs]
        if form.shared_width:
            self.scales[:] = math.sqrt(np.mean(self.scales**2))
        self._x = (x - x.mean(axis=0)) / self.scales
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
            above = samples.y - origin(samples.y[:, 0], samples.targets[0])
            self.log_y, self._y_unit = _centered_logs(above), np.exp(np.log(above).mean())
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
        self.ridge = add(1, _TYPICAL_LOG_RIDGE, _LOG_RIDGE)
        self.powers = add(len(self.powered), 1.0, _POWERS)
        self.target_power = add(int(self.form.target_power), 1.0, _POWERS)
        self.typical, covariance = np.array(means), np.zeros((len(means), len(means)))
        for at, (own, common) in priors:
            covariance[at, at] = own**2 * np.eye(at.stop - at.start) + common**2
        self.precision = np.linalg.inv(covariance)

    def x(self, theta: Floats) -> tuple[Floats, Floats]:
        """The standardized inputs, and the derivatives of the `powered` ones by their powers."""
        if not len(self.powered):
            return self._x, self._log_x
        curve, slope = _box_cox(self._log_x, theta[self.powers])
        rows = len(curve)
        curve -= curve.sum(axis=0) / rows
        spread = np.sqrt((curve * curve).sum(axis=0) / rows)
        curve /= spread
        x = self._x.copy()
        x[:, self.powered] = curve
        return x, (slope - curve * ((curve * slope).sum(axis=0) / rows)) / spread

    def y(self, theta: Floats) -> tuple[Floats, Floats | None]:
        """The targets, and with a power their derivatives by it."""
        y = self.samples.y
        if self.form.target_power:
            curve, slope = _box_cox(self.log_y, theta[self.target_power])
            return (
                self._y_unit * curve,
                self._y_unit * slope,
            )  # so that a power of 1 is only a shift
        return (y[:, :1] if self.samples.classification and y.shape[1] == 2 else y), None

    def part_variances(self, theta: Floats) -> list[Floats]:
        return [np.ones(1), *(np.exp(theta[at]) for at in self.variances[1:])]

    def covariance(self, theta: Floats, variance: float = 1.0) -> Covariance:
        """The member of the family whose first part has this variance."""
        x, inputs = self.samples.x, self.inputs.tolist()
        transforms: list[Transform | None] = [None] * x.shape[1]
        for at, zero, power in zip(self.powered, self._zeros, theta[self.powers], strict=True):
            transforms[inputs[at]] = Transform.fitted(x[:, inputs[at]], power, zero)
        terms = []
        for part, at, shares in zip(
            self.form.parts, self.widths, self.part_variances(theta), strict=True
        ):
            widths = (np.exp(theta[at]) * self.scales).reshape(len(shares), -1)
            own = np.reshape(inputs, widths.shape).tolist()
            terms += [
                Term(part.basis, tuple(own[i]), widths[i], variance * share)
                for i, share in enumerate(shares.tolist())
            ]
        noise = variance * math.exp(theta[self.ridge][0])
        noise += JITTER * sum(term.variance for term in terms)
        return Covariance(tuple(terms), noise, tuple(transforms) if self._zeros else ())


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
    kept = squares > 1e-13 * squares[-1]
    sizes = np.sqrt(squares[kept])
    return (vectors[:, kept] if wide else x @ (vectors[:, kept] / sizes)), sizes


def _centered_logs(values: Floats) -> Floats:
    logs = np.log(values)
    return logs - logs.mean(axis=0)


def _box_cox(logs: Floats, powers: Floats) -> tuple[Floats, Floats]:
    """`(u^power - 1) / power` from `log(u)`, and its derivative by the power."""
    powers = np.where(abs(powers) < 1e-6, 1e-6, powers)
    curve = np.expm1(powers * logs) / powers
    return curve, logs * curve + (logs - curve) / powers
