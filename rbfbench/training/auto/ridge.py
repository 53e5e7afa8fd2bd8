"""The candidates with no units: ridge regression, and a constant."""

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.samples import Samples
from rbfbench.model.groups import GroupSum
from rbfbench.model.network import Network
from rbfbench.training.auto.candidate import Candidate
from rbfbench.training.auto.folds import Validation
from rbfbench.training.kriging.family import principal_components
from rbfbench.training.selection import Structure

_PENALTIES = 10 ** np.arange(2, -12.1, -1 / 3)  # relative to the largest squared singular value


class Ridge(Candidate):
    def __init__(self, validation: Validation) -> None:
        super().__init__(Structure("linear"), validation)

    def on_folds(self) -> list[GroupSum]:
        return [*map(ridge, self.validation.training)]

    @property
    def units(self) -> int:
        return 0

    def on_all_rows(self) -> GroupSum:
        return ridge(self.validation.sample)


class Constant(Candidate):
    """The mean. In a blend it shrinks the others, where the folds show that they overfit."""

    def __init__(self, validation: Validation) -> None:
        super().__init__(Structure("constant"), validation)

    def on_folds(self) -> list[GroupSum]:
        return [*map(_mean, self.validation.training)]

    @property
    def units(self) -> int:
        return 0

    def on_all_rows(self) -> GroupSum:
        return _mean(self.validation.everything)


def _mean(samples: Samples) -> GroupSum:
    return _without_units(samples, np.average(samples.y, axis=0, weights=samples.weights), None)


def _without_units(samples: Samples, bias: Floats, slopes: Floats | None) -> GroupSum:
    centers, weights = np.empty((0, samples.x.shape[1])), np.empty((0, len(bias)))
    return GroupSum.of(
        Network("simplified", centers, np.ones((1, 1)), weights, bias, linear=slopes)
    )


def ridge(samples: Samples) -> GroupSum:
    """Ridge regression, with the penalty of the least leave-one-out error.

    The penalty measures the slopes on standardized inputs or, if that does better, in the inputs'
    own units. Those suit a spectrum, whose empty channels standardizing would amplify.
    """
    weights = samples.row_weights
    x_mean, y_mean = (weights @ values / weights.sum() for values in (samples.x, samples.y))
    roots, varies = np.sqrt(weights)[:, None], np.ptp(samples.x, axis=0) > 0
    x, y = (samples.x - x_mean) * roots, (samples.y - y_mean) * roots
    own_units = np.array([column.scale for column in samples.inputs] or 1.0)
    scalings = 1 / np.where(varies, samples.x.std(axis=0), np.inf), varies * own_units
    fits = [(*_by_leave_one_out(x * each, y, weights), each) for each in scalings]
    _, slopes, scaling = min(fits, key=lambda fit: fit[0])
    slopes *= scaling[:, None]
    return _without_units(samples, y_mean - x_mean @ slopes, slopes)


def _by_leave_one_out(x: Floats, y: Floats, weights: Floats) -> tuple[float, Floats]:
    """The least sum of squared errors over the penalties, and its slopes, for centered columns."""
    left, sizes = principal_components(x)
    along, squared = left.T @ y, sizes[:, None] ** 2
    penalties = _PENALTIES * squared.max(initial=0)
    kept = squared / (squared + penalties)  # (components, penalties)
    free = np.maximum(1 - np.square(left) @ kept - (weights / weights.sum())[:, None], 1e-9)
    errors = np.zeros(len(penalties))
    for m in range(y.shape[1]):
        errors += np.square((y[:, [m]] - left @ (kept * along[:, [m]])) / free).sum(axis=0)
    errors[free.mean(axis=0) < 1e-6] = np.inf  # all but interpolated, where this is 0 / 0
    return errors.min(), x.T @ (left @ (along / (squared + penalties[errors.argmin()])))
