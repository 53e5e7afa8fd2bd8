"""A cost over a box: all that a population optimizer needs to know."""

from collections.abc import Callable

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.errors import TrainingError
from rbfbench.training.objective.bounds import Box
from rbfbench.training.objective.ledger import Ledger


class Search:
    """Minimize `function`, which maps points (P, D) to costs (P,), within `limits`.

    `region` is a finite part of the limits, in which to start and to size steps. `start` is the
    placed network, if there is one. The result is whatever the ledger has kept.
    """

    def __init__(
        self,
        function: Callable[[Floats], Floats],
        limits: Box,
        region: Box,
        ledger: Ledger,
        start: Floats | None = None,
    ) -> None:
        self.function = function
        self.limits = limits
        self.region = region
        self.ledger = ledger
        self.start = start

    def feasible(self, points: Floats) -> Floats:
        """Copies of the points (P, D), moved within the limits and any other constraints."""
        return self.limits.clip(points)

    def costs(self, points: Floats) -> Floats:
        """The cost of each point, counted against the budget.

        Each is first made feasible, and a cost that is not finite is inf.
        """
        points = self.feasible(points[: self.ledger.remaining])
        costs = self.function(points) if len(points) else np.empty(0)
        costs = np.where(np.isfinite(costs), costs, np.inf)
        best = points[costs.argmin()] if len(points) else None
        self.ledger.record(best, costs.min(initial=np.inf), len(points))
        return costs

    def gradient(self, point: Floats) -> tuple[float, Floats]:
        """The cost at a point inside the limits, and its gradient."""
        raise TrainingError("there is no gradient here; it needs `project: false`")
