"""The runs that are most worth doing next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import erfcx, log_ndtr

from rbfbench.core.arrays import Floats
from rbfbench.model.model import Model
from rbfbench.model.uncertainty import Uncertainty
from rbfbench.use import global_search
from rbfbench.use.goal import Goal, excess
from rbfbench.use.region import Region

_STARTS = 8
_COMPARED = 1500  # points, among which the most informative are chosen
_REPEAT = 1e-3  # a point this near to a finished run repeats it
_STEP = 1e-6  # relative, for differences
_LAST_RESORT = 1e3  # added to the cost of a point that is too near to another


def promising(
    model: Model,
    goal: Goal,
    region: Region,
    runs: Floats,
    outliers: Floats,
    candidates: Floats,
    count: int,
) -> Floats:
    """Points of the highest expected improvement (Jones, Schonlau and Welch, 1998), times the
    chance of keeping the limits.

    Each point counts as run, with its predicted result, before the next is chosen (the kriging
    believer of Ginsbourger, Le Riche and Carraro, 2010). They also keep apart by half the spacing
    that all runs would have on a grid, and as far from the `outliers`, which were run but taught
    the model nothing.
    """
    spacing = (len(runs) + count) ** (-1 / max(1, region.movable.sum())) / 2
    known = [model.uncertainty[output] for output in goal.outputs]
    chosen = runs[:0]
    for _ in range(count):
        done = np.vstack([region.nearest_inside(runs), chosen])
        terms = goal.terms(region.encoded(done))
        best = terms[excess(terms) == 0, 0].min(initial=np.inf)
        shunned = [(runs, _REPEAT), (np.vstack([outliers, chosen]), spacing)]
        acquisition = _Acquisition(goal, region, known, best, shunned)
        starts = global_search.starts(region, candidates, acquisition.cost(candidates), _STARTS)
        points, costs = global_search.descend(
            acquisition.cost, acquisition.slope, starts, region, 25, 1e-3
        )
        chosen = np.vstack([chosen, points[costs.argmin()]])
        known = [each.given(region.encoded(chosen[-1:])) for each in known]
    return chosen


@dataclass(frozen=True)
class _Acquisition:
    """The expected improvement times the chance of keeping the limits, as a cost."""

    goal: Goal
    region: Region
    uncertainty: Sequence[Uncertainty]  # for each term of the goal
    best: float  # so far; infinite if no run keeps the limits
    shunned: Sequence[tuple[Floats, float]]  # points, and the distance to keep from them

    def cost(self, points: Floats) -> Floats:
        flat = points.reshape(-1, points.shape[-1])
        costs = self._cost_of(*self._gains_and_deviations(self.region.encoded(flat)))
        for others, distance in self.shunned:
            costs += _LAST_RESORT * (self.region.distances(flat, others) < distance).any(axis=1)
        return costs.reshape(points.shape[:-1])

    def slope(self, points: Floats) -> Floats:
        """The chain rule, with differences for the cost's slopes along each gain and deviation."""
        x = self.region.encoded(points)
        gains, deviations = self._gains_and_deviations(x)
        cost, slopes = self._cost_of(gains, deviations), np.zeros_like(x)
        by_input = self.goal.slopes(x)
        for k, (each, step) in enumerate(
            zip(self.uncertainty, np.eye(gains.shape[1]), strict=True)
        ):
            up, wider = _STEP * (abs(gains[:, k]) + deviations[:, k]), _STEP * deviations[:, k]
            by_gain = (self._cost_of(gains + np.outer(up, step), deviations) - cost) / up
            by_deviation = (self._cost_of(gains, deviations + np.outer(wider, step)) - cost) / wider
            slopes += by_deviation[:, None] * each.noise_free_slopes(x)
            slopes -= by_gain[:, None] * by_input[:, k]
        return self.region.along_coordinates(points, x, slopes)

    def _gains_and_deviations(self, x: Floats) -> tuple[Floats, Floats]:
        """By how much the target beats the best run, and each limit is kept; and how surely."""
        gains = -self.goal.terms(x)
        gains[:, 0] += self.best if np.isfinite(self.best) else 0.0
        deviations = np.column_stack([each.noise_free_deviation(x) for each in self.uncertainty])
        return gains, np.maximum(deviations, 1e-12)

    def _cost_of(self, gains: Floats, deviations: Floats) -> Floats:
        logarithm = log_ndtr(gains[:, 1:] / deviations[:, 1:]).sum(axis=1)
        if np.isfinite(self.best):
            logarithm += log_expected_improvement(gains[:, 0], deviations[:, 0])
        return -np.arcsinh(logarithm)  # tames its enormous range


def log_expected_improvement(gain: Floats, deviation: Floats) -> Floats:
    """The logarithm of `E[max(0, gain + deviation * normal)]`, accurate where that underflows
    (Ament and others, 2023, eq. 9)."""
    z = gain / deviation
    far = np.abs(z)
    # At -|z| it is the density times 1 - |z| times Mills' ratio, which tends to 1 / z².
    share = 1 - far * np.sqrt(np.pi / 2) * erfcx(far / np.sqrt(2))
    share = np.where(far < 1e4, share, 1 / (1 + z**2))
    tail = np.log(share / np.sqrt(2 * np.pi)) - z**2 / 2
    with np.errstate(divide="ignore"):
        return np.log(deviation) + np.logaddexp(tail, np.log(np.maximum(z, 0)))


def informative(model: Model, goal: Goal, region: Region, candidates: Floats, count: int) -> Floats:
    """Points that each most reduce the targets' variance over the region, given those before
    (Cohn, 1996). With limits, it is the part of the region that is predicted to keep them."""
    terms = goal.terms(region.encoded(candidates))
    order = np.argsort(excess(terms), kind="stable")
    kept = max(np.count_nonzero(excess(terms) == 0), 2 * count)
    points = candidates[order[: min(kept, _COMPARED)]]
    x = region.encoded(points)
    covariances = [each.noise_free_covariance(x, x) for each in model.uncertainty]
    # Each target counts by its share of unexplained variance, so a well-known one has little say.
    priors = [each.factor**2 * each.covariance.variance or 1.0 for each in model.uncertainty]
    chosen: list[int] = []
    for _ in range(min(count, len(points))):
        variances = [
            np.maximum(c.diagonal(), 0) + each.noise_deviation**2 + 1e-12 * prior
            for c, each, prior in zip(covariances, model.uncertainty, priors, strict=True)
        ]
        gains = np.zeros(len(points))
        for covariance, variance, prior in zip(covariances, variances, priors, strict=True):
            gains += np.einsum("ij,ij->i", covariance, covariance) / variance / prior
        gains[(region.distances(points, points[chosen]) < _REPEAT).any(axis=1)] = -np.inf
        chosen.append(k := int(gains.argmax()))
        for covariance, variance in zip(covariances, variances, strict=True):
            covariance -= np.outer(covariance[k], covariance[k] / variance[k])
    return points[chosen]
