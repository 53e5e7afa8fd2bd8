"""Variable projection: a search over the units alone, their weights solved inside the cost."""

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.training.objective.bounded import BoundedSearch
from rbfbench.training.objective.search import Search


class ProjectedSearch(Search):
    """Points are the objective's without the coefficients (strategies 2 and 3).

    Each counts as one evaluation, and the ledger keeps the best with its weights.
    """

    def __init__(self, bounded: BoundedSearch) -> None:
        from rbfbench.training.objective.descent import descent_for

        objective = bounded.objective
        self._scaled = objective.scaled
        self._solve_coefficients = descent_for(objective).solve_coefficients
        units = slice(self._scaled.layout.weights.start - objective.first)
        self._weights = objective.limits.clip(np.zeros_like(objective.limits.low))[units.stop :]
        start = None if bounded.start is None else bounded.start[units]
        limits, region = bounded.limits[units], bounded.region[units]
        super().__init__(self.costs, limits, region, objective.ledger, start)

    def costs(self, points: Floats) -> Floats:
        scaled, costs = self._scaled, np.full(len(points), np.inf)
        for i, point in enumerate(self.limits.clip(points)):
            q = scaled.from_point(np.append(point, self._weights))
            loss = self._solve_coefficients(q) if np.isfinite(q).all() else np.inf
            scaled.record(q, loss, 1)
            costs[i] = scaled.to_cost(loss)
        return costs
