"""The point of a region at which a model best meets a goal."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.use import global_search
from rbfbench.use.goal import Goal, best_of, excess
from rbfbench.use.region import Region

_STARTS = 24
_ROUNDS = 10  # of the augmented Lagrangian method
_MARGIN = 1e-5  # descents aim this far inside a limit, so that they end on its right side


def best_point(goal: Goal, region: Region, candidates: Floats) -> Floats:
    """The best point that descents from the best candidates find, with any level of a category."""
    search = _AugmentedLagrangian(goal, region, np.ones(len(goal.outputs)))
    spread = search.terms(candidates).std(axis=0)
    search.spread = np.where(spread > 0, spread, 1.0)
    best = search.improved(candidates)
    while len(others := region.with_other_levels(best)):
        both = np.array([best, search.improved(others)])
        if best_of(search.terms(both)) == 0 or (both[0] == both[1])[~region.is_number].all():
            break
        best = both[1]
    return best


@dataclass
class _AugmentedLagrangian:
    """Descents that keep the limits (Nocedal and Wright, 2006, section 17.4)."""

    goal: Goal
    region: Region
    spread: Floats  # of each term over the region

    def terms(self, points: Floats) -> Floats:
        x = self.region.encoded(points.reshape(-1, points.shape[-1]))
        terms = self.goal.terms(x) / self.spread
        return terms.reshape(*points.shape[:-1], -1)

    def improved(self, candidates: Floats) -> Floats:
        terms, weight = self.terms(candidates), 30.0
        reached = [candidates[[best_of(terms)]]]
        merit = terms[:, 0] + weight * excess(terms)
        points = global_search.starts(self.region, candidates, merit, _STARTS)
        multipliers = np.zeros((len(points), terms.shape[1] - 1))
        for _ in range(_ROUNDS):
            cost, slope = (partial(f, multipliers, weight) for f in (self._cost, self._slope))
            points, _ = global_search.descend(cost, slope, points, self.region, 100, 1e-12)
            reached.append(points)
            before, multipliers = (
                multipliers,
                _next_multipliers(self.terms(points), multipliers, weight),
            )
            if (np.abs(multipliers - before) < weight * _MARGIN / 2).all():
                break
            weight *= 4
        every = np.concatenate(reached)
        return every[best_of(self.terms(every))]

    def _cost(self, multipliers: Floats, weight: float, points: Floats) -> Floats:
        terms = self.terms(points)
        return (
            terms[..., 0]
            + (_next_multipliers(terms, multipliers, weight) ** 2).sum(axis=-1) / 2 / weight
        )

    def _slope(self, multipliers: Floats, weight: float, points: Floats) -> Floats:
        x, shares = self.region.encoded(points), np.ones((len(points), len(self.spread)))
        if self.goal.limits:
            shares[:, 1:] = _next_multipliers(self.terms(points), multipliers, weight)
        slopes = np.einsum("rt,rtk->rk", shares / self.spread, self.goal.slopes(x))
        return self.region.along_coordinates(points, x, slopes)


def _next_multipliers(terms: Floats, multipliers: Floats, weight: float) -> Floats:
    return np.maximum(multipliers + weight * (terms[..., 1:] + _MARGIN), 0)
