"""How far a model's prediction of one target may be off."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np

from rbfbench.core.arrays import Floats, row_parts
from rbfbench.core.errors import InputError
from rbfbench.model.covariance import Covariance, cholesky
from rbfbench.model.groups import GroupSum

LEVEL = 0.9  # the share of measurements that an interval holds, unless another is asked for
_CHUNK_CELLS = 500_000
_MOST_WHITENED = 50  # inputs; a wider table is only scaled, to keep the model file small
_SUPPORTED = 0.99  # the share of training rows within `reach` of an anchor


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """The kriging standard deviation, calibrated on held-out rows.

    Methods take encoded inputs `x`. Deviations are on the scale on which the groups are summed.
    Only the anchors are stored; their matrix is factored again when it is first needed.

    Parameters
    ----------
    covariance : Covariance
    anchors : array of shape (anchors, inputs)
        Where the target is known: some training rows, or the means of groups of them.
    factor : float
        Puts 90 % of the held-out errors within 1.645 deviations, as for a normal distribution.
    noisiness : GroupSum or None
        The logarithm of a further factor that follows the local size of the errors. Its inputs are
        `x` and then the prediction.
    levels, quantiles : arrays of shape (levels,)
        The share of errors that lie within so many deviations.
    whitening : array of shape (inputs, inputs), or (inputs,) for its diagonal
        Takes transformed inputs to coordinates in which the training rows spread evenly.
    reach : float
        In those coordinates, how far nearly all training rows lie from the nearest other anchor.
    set_aside : array of shape (rows, inputs)
        Training rows that were left out as outliers, if the model holds training inputs.
    """

    covariance: Covariance
    anchors: Floats
    factor: float = 1.0
    noisiness: GroupSum | None = None
    levels: Floats | None = None
    quantiles: Floats | None = None
    whitening: Floats | None = None
    reach: float = 0.0
    set_aside: Floats | None = None

    def deviation(self, x: Floats, predicted: Floats) -> Floats:
        """The standard deviation of the error, noise included, given the predictions (rows,)."""
        deviation = np.hypot(self.noise_free_deviation(x), self.noise_deviation)
        if self.noisiness is None:
            return deviation
        return deviation * np.exp(self.noisiness.summed(np.column_stack([x, predicted]))[:, 0])

    @property
    def noise_deviation(self) -> float:
        """The part that no further run would remove."""
        return self.factor * self.covariance.noise**0.5

    def noise_free_deviation(self, x: Floats) -> Floats:
        """The part that comes from lack of data: small at the anchors, and growing between them."""
        step, explained = max(1, _CHUNK_CELLS // len(self.anchors)), np.empty(len(x))
        for part in row_parts(len(x), step):
            whitened = self._whitened(self.covariance.seen(x[part]))
            explained[part] = np.einsum("ij,ij->j", whitened, whitened)
        return self.factor * np.sqrt(np.maximum(self.covariance.variance - explained, 0))

    def noise_free_slopes(self, x: Floats) -> Floats:
        """The derivative of `noise_free_deviation`, for a few rows: (rows, inputs)."""
        from scipy.linalg import solve_triangular

        (anchors, factor), whitened = self._factored, self._whitened(self.covariance.seen(x))
        left = self.covariance.variance - np.einsum("ij,ij->j", whitened, whitened)
        weights = solve_triangular(factor, whitened, "T", lower=True, check_finite=False)
        weights *= -self.factor / np.sqrt(np.where(left > 0, left, np.inf))
        return np.einsum("iik->ik", self.covariance.units(anchors, weights).summed_gradient(x))

    def noise_free_covariance(self, a: Floats, b: Floats) -> Floats:
        """Of the errors at two sets of rows: (len(a), len(b))."""
        a, b = self.covariance.seen(a), self.covariance.seen(b)
        explained = self._whitened(a).T @ self._whitened(b)
        return self.factor**2 * (self.covariance.between(a, b) - explained)

    def given(self, x: Floats) -> "Uncertainty":
        """What would be left once these rows had been run too."""
        return replace(self, anchors=np.vstack([self.anchors, x]))

    def with_reach(self, x: Floats) -> "Uncertainty":
        """With the `whitening` and the `reach` of these training rows."""
        measured = replace(self, whitening=_whitening(self.covariance.seen(x)))
        distances = measured._distances(x[:: 1 + len(x) * len(self.anchors) // _CHUNK_CELLS])
        others = np.sort(distances, axis=1)[:, :2].max(axis=1)  # the nearest is a row's own
        return replace(measured, reach=float(np.quantile(others, _SUPPORTED, method="higher")))

    def supports(self, x: Floats) -> np.ndarray:
        """Whether each row lies as near to the training rows as those do to each other.

        The deviation cannot tell: it ignores an input that only seemed to have no effect, because
        it always moved with another.
        """
        return self._distances(x).min(axis=1) <= self.reach

    def _distances(self, x: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        whitening = np.ones(x.shape[1]) if self.whitening is None else self.whitening
        times = np.matmul if whitening.ndim == 2 else np.multiply
        return cdist(*(times(self.covariance.seen(rows), whitening) for rows in (x, self.anchors)))

    def half_width(self, level: float) -> float:
        """How many deviations either side of a prediction hold this share of the targets."""
        if not 0 < level < 1:
            raise InputError(f"The level must lie between 0 and 1, such as 0.9, not {level:g}.")
        normal = NormalDist().inv_cdf((1 + level) / 2)
        if self.levels is None or self.quantiles is None:
            return normal
        # Beyond the levels that the held-out rows can tell, the tail is a normal distribution's.
        known = float(np.clip(level, self.levels[0], self.levels[-1]))
        quantile = float(np.interp(known, self.levels, self.quantiles))
        return quantile * normal / NormalDist().inv_cdf((1 + known) / 2)

    def _whitened(self, seen: Floats) -> Floats:
        from scipy.linalg import solve_triangular

        anchors, factor = self._factored
        between = self.covariance.between(seen, anchors).T
        return solve_triangular(factor, between, lower=True, overwrite_b=True, check_finite=False)

    @cached_property
    def _factored(self) -> tuple[Floats, Floats]:
        anchors = self.covariance.seen(self.anchors)
        matrix = self.covariance.between(anchors, anchors)
        matrix[np.diag_indices(len(anchors))] += self.covariance.noise
        return anchors, cholesky(matrix)


def _whitening(rows: Floats) -> Floats:
    """For Mahalanobis distances. The fewer the rows, the less their correlations count."""
    count, inputs = rows.shape
    extents = np.ptp(rows, axis=0)
    scales = 1 / np.where(extents > 0, extents, 1.0)
    if inputs > _MOST_WHITENED:
        return scales
    shares = (rows - rows.mean(axis=0)) * scales
    variances, axes = np.linalg.eigh(shares.T @ shares / count)
    ridge = (1e-3 + (inputs / count) ** 2) / 12  # 1/12 is the variance of a uniform input
    return scales[:, None] * axes / np.sqrt(variances + ridge)
