"""The candidates that fit only coefficients: a constant, ridge and logistic regression."""

from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize

from rbfbench.core.arrays import Floats, Ints, random_rows, softmax
from rbfbench.core.samples import Samples
from rbfbench.model.covariance import cholesky
from rbfbench.model.groups import GroupSum
from rbfbench.model.network import Network
from rbfbench.training.auto.candidate import Candidate
from rbfbench.training.auto.folds import Validation
from rbfbench.training.auto.probabilities import TYPICAL_TEMPERATURE, log_loss
from rbfbench.training.kriging.family import principal_components
from rbfbench.training.kriging.solve import merged
from rbfbench.training.selection import Structure

_RIDGES = 10 ** np.arange(2, -12.1, -1 / 3)  # relative to the largest squared singular value
_LOGISTIC_PENALTIES = 10 ** np.arange(2, -2.1, -2 / 3)
_LOGISTIC_UNITS, _JITTER = 128, 1e-8
_RESPONSE_SCALE = 10.0  # at which the same penalties suit units as suit inputs
_BIAS_PENALTY = 1e-3  # keeps the bias of a class that a fold lacks finite
_TYPICAL_CURVATURE = 0.05  # of a row's log loss, p (1 - p)


class Constant(Candidate):
    """The mean. In a blend it shrinks the others, where the folds show that they overfit."""

    def __init__(self, validation: Validation) -> None:
        super().__init__(Structure("constant"), validation)

    def on_folds(self) -> list[GroupSum]:
        return [self._mean(self.validation.sample, rows) for rows, _ in self.validation.splits]

    def on_all_rows(self) -> GroupSum:
        return self._mean(self.validation.everything, slice(None))

    @staticmethod
    def _mean(samples: Samples, rows: Ints | slice) -> GroupSum:
        mean = np.average(samples.y[rows], axis=0, weights=samples.row_weights[rows])
        return _without_units(samples, mean, None)


class Ridge(Candidate):
    """Ridge regression, with the penalty of the least leave-one-out error.

    The penalty measures the slopes on standardized inputs or, if that does better, in the inputs'
    own units. Those suit a spectrum, whose empty channels standardizing would amplify.
    """

    def __init__(self, validation: Validation) -> None:
        super().__init__(Structure("linear"), validation)
        sample = validation.sample
        standard = _standardizing(sample)
        own_units = (standard > 0) * np.array([column.scale for column in sample.inputs] or 1.0)
        both = (_Components(sample, scaling) for scaling in (standard, own_units))
        fits = ((*each.ridge(slice(None)), each) for each in both)
        _, self._coefficients, self._components = min(fits, key=lambda fit: fit[0])

    def on_folds(self) -> list[GroupSum]:
        components = self._components
        return [components.model(components.ridge(rows)[1]) for rows, _ in self.validation.splits]

    def on_all_rows(self) -> GroupSum:
        return self._components.model(self._coefficients)


class Logistic(Candidate):
    """Multinomial logistic regression. Its penalty falls for as long as the held-out loss does."""

    STRUCTURE = Structure("linear")

    def __init__(self, validation: Validation) -> None:
        super().__init__(self.STRUCTURE, validation)
        sample, held, splits = validation.sample, validation.held, validation.splits
        self._components = components = self._features(sample)
        self._fits = [np.zeros((components.design.shape[1], sample.y.shape[1]))] * len(splits)
        lowest = np.inf
        for penalty in _LOGISTIC_PENALTIES:
            starts = zip(splits, self._fits, strict=True)
            fits = [components.logistic(rows, penalty, start) for (rows, _), start in starts]
            pairs = zip(splits, fits, strict=True)
            logits = np.vstack([components.design[rows] @ fit for (_, rows), fit in pairs])
            if (loss := log_loss(softmax(logits), held.y, held.row_weights)) > lowest:
                break
            lowest, self._penalty, self._fits = loss, penalty, fits

    def on_folds(self) -> list[GroupSum]:
        return [*map(self._model, self._fits)]

    def on_all_rows(self) -> GroupSum:
        return self._model(self._components.logistic(slice(None), self._penalty, self._fits[0]))

    def _features(self, sample: Samples) -> "_Components":
        return _Components(sample, _standardizing(sample))

    def _model(self, coefficients: Floats) -> GroupSum:
        """On the scale of the other candidates, which are fitted to 0 and 1."""
        return self._components.model(TYPICAL_TEMPERATURE * coefficients)


class KernelLogistic(Logistic):
    """Logistic regression on wide Gaussian units at some of the rows (Zhu and Hastie 2005).

    Least squares leaves ripples where a class is rare, so this ranks such rows far better.
    """

    STRUCTURE = Structure("logistic", ("gaussian",))

    @property
    def units(self) -> int:
        return self._whitened.units

    def _features(self, sample: Samples) -> "_Components":
        """Whitened, so that the penalty is the norm of the kernel's own space."""
        x, spreads = merged(sample).x, sample.spreads()
        centers = x[random_rows(len(x), _LOGISTIC_UNITS)]
        widths = np.where(spreads, spreads, 1.0)[None] * np.sqrt(x.shape[1])
        identity = np.eye(len(centers))
        units = Network("classical", centers, widths, identity)
        factor = cholesky(units.predict(centers) + _JITTER * identity)
        whitening = solve_triangular(factor, identity, lower=True)
        self._whitened = replace(units, weights=np.ascontiguousarray(whitening.T))
        responses = replace(sample, x=self._whitened.predict(sample.x))
        return _Components(responses, np.full(len(centers), _RESPONSE_SCALE))

    def _model(self, coefficients: Floats) -> GroupSum:
        line = super()._model(coefficients).groups[0].network
        weights = self._whitened.weights @ line.arrays["linear"]
        return GroupSum.of(replace(self._whitened, weights=weights, bias=line.bias))


class _Components:
    """Linear fits on the principal components of scaled inputs.

    A penalty on their slopes is one on the inputs' own, and a wide table has far fewer of them.
    Coefficients have a row for the bias, and then one for each component.
    """

    def __init__(self, samples: Samples, scaling: Floats) -> None:
        self._samples, self._scaling = samples, scaling
        self._scaled = samples.x - samples.x_statistics.mean
        self._scaled *= scaling
        self._left, self._sizes = principal_components(self._scaled)
        self.design = np.column_stack([np.ones(len(samples)), self._left * self._sizes])

    def model(self, coefficients: Floats) -> GroupSum:
        slopes = self._scaled.T @ (self._left @ (coefficients[1:] / self._sizes[:, None]))
        slopes *= self._scaling[:, None]
        bias = coefficients[0] - self._samples.x_statistics.mean @ slopes
        return _without_units(self._samples, bias, slopes)

    def ridge(self, rows: Ints | slice) -> tuple[float, Floats]:
        """For one target: the least leave-one-out error over the ridges, and its coefficients."""
        x, y = self.design[rows, 1:], self._samples.y[rows]
        shares = self._samples.row_weights[rows] / self._samples.row_weights[rows].sum()
        x_mean, y_mean, roots = shares @ x, shares @ y, np.sqrt(shares)[:, None]
        x, y = (x - x_mean) * roots, (y - y_mean) * roots
        left, sizes = principal_components(x)
        along, squared = left.T @ y, sizes[:, None] ** 2
        ridges = _RIDGES * squared.max(initial=0)
        kept = squared / (squared + ridges)  # (components, ridges)
        free = np.maximum(1 - np.square(left) @ kept - shares[:, None], 1e-9)
        errors = np.square((y - left @ (kept * along)) / free).sum(axis=0)
        errors[free.mean(axis=0) < 1e-6] = np.inf  # all but interpolated, where this is 0 / 0
        slopes = x.T @ (left @ (along / (squared + ridges[errors.argmin()])))
        return errors.min(), np.vstack([y_mean - x_mean @ slopes, slopes])

    def logistic(self, rows: Ints | slice, penalty: float, start: Floats) -> Floats:
        """The coefficients with the least log loss plus `penalty / 2` times the squared slopes."""
        x, y, weights = self.design[rows], self._samples.y[rows], self._samples.row_weights[rows]
        penalties = np.append(_BIAS_PENALTY, np.full(len(self._sizes), penalty))[:, None]
        # The components are orthogonal, so this scaling makes the problem about round.
        scales = (_TYPICAL_CURVATURE * (weights @ np.square(x))[:, None] + penalties) ** -0.5

        def loss(point: Floats) -> tuple[float, Floats]:
            coefficients = point.reshape(start.shape) * scales
            probabilities, pull = softmax(x @ coefficients), penalties * coefficients
            gradient = x.T @ (weights[:, None] * (probabilities - y)) + pull
            value = log_loss(probabilities, y, weights) + np.vdot(pull, coefficients) / 2
            return value, (gradient * scales).ravel()

        options = {"maxiter": 50, "ftol": 1e-4}
        found = minimize(loss, (start / scales).ravel(), (), "L-BFGS-B", True, options=options)
        return found.x.reshape(start.shape) * scales


def _standardizing(samples: Samples) -> Floats:
    """The factor that gives each input a standard deviation of 1; 0 for a constant one."""
    low, high, _, std = samples.x_statistics
    return 1 / np.where(high > low, std, np.inf)


def _without_units(samples: Samples, bias: Floats, slopes: Floats | None) -> GroupSum:
    centers, weights = np.empty((0, samples.x.shape[1])), np.empty((0, len(bias)))
    return GroupSum.of(
        Network("simplified", centers, np.ones((1, 1)), weights, bias, linear=slopes)
    )
