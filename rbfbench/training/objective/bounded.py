"""A network's cost as population optimizers and plugins see it: one box and one start for all."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.training.objective.bounds import Box, population_ranges
from rbfbench.training.objective.network_cost import Objective
from rbfbench.training.objective.search import Search

if TYPE_CHECKING:
    from rbfbench.training.objective.compiled import CompiledCost


class BoundedSearch(Search):
    """The objective within finite limits, unless `bounds.weights` is `free`.

    Parameters
    ----------
    objective : Objective
    from_placed : bool
        Whether the search starts at the placed network, if there is one.
    start_range : (low, high), optional
        A range that the user has asked to start in, which the weights' default box then holds.

    Attributes
    ----------
    parts : dict of slices
        Where a point holds each array that is tuned.
    default_ranges : dict of Box
        The ranges that were taken from the data, by array.
    """

    def __init__(
        self,
        objective: Objective,
        from_placed: bool,
        start_range: tuple[float, float] | None = None,
    ) -> None:
        task, network = objective.task, objective.task.network
        self.objective, self.constraints = objective, task.constraints
        parts = {name: getattr(network.layout, name) for name in network.arrays}
        self.parts = {
            name: slice(part.start - objective.first, part.stop - objective.first)
            for name, part in parts.items()
            if part.start >= objective.first
        }
        start = objective.start if from_placed else None
        ranges = population_ranges(network, task.samples, task.bounds, holds_own=start is not None)
        self.default_ranges = {name: ranges[name] for name in self.parts if name in ranges}
        for name, ends in self.default_ranges.items():
            if start_range is not None and name != "widths":
                low, high = start_range
                self.default_ranges[name] = Box(ends.low.clip(max=low), ends.high.clip(min=high))
        if "simplex" in self.constraints.weights:
            ones = np.ones(network.weights.size)
            self.default_ranges["weights"] = Box(0 * ones, ones)
        box = Box(objective.region.low.copy(), objective.region.high.copy())
        for name, ends in self.default_ranges.items():
            box.low[self.parts[name]], box.high[self.parts[name]] = ends.low, ends.high
        limits = Box(box.low.copy(), box.high.copy())
        if task.bounds.weights == "free":
            coefficients = slice(self.parts["weights"].start, None)
            limits.low[coefficients], limits.high[coefficients] = -np.inf, np.inf
        super().__init__(objective.function, limits, box, objective.ledger)
        self.start = None if start is None else self.feasible(self._in_order(start)[None])[0]

    def _in_order(self, point: Floats) -> Floats:
        """Units that are wholly free can be renumbered to meet `ordered` at no cost."""
        if "ordered" not in self.constraints.weights or self.objective.task.strategy < 3:
            return point
        network = self.objective.network_at(point)
        order = np.argsort(-network.weights[:, 0], kind="stable")
        for array in network.centers, network.widths, network.weights:
            array[:] = array[order] if len(array) == network.units else array
        return network.flatten()

    def feasible(self, points: Floats) -> Floats:
        points = self.limits.clip(points)
        if self.constraints.weights:
            weights = points[:, self.parts["weights"]]
            matrices = weights.reshape(len(points), *self.objective.task.network.weights.shape)
            weights[:] = self.constraints.repair(matrices).reshape(weights.shape)
        return points

    @cached_property
    def compiled(self) -> "CompiledCost | None":
        """The cost as kernels call it; None under constraints, whose repair is NumPy's."""
        from rbfbench.training.objective.compiled import CompiledCost

        return None if self.constraints.weights else CompiledCost(self.objective.batch, self.limits)

    def costs(self, points: Floats) -> Floats:
        points, compiled = points[: self.ledger.remaining], self.compiled
        if compiled is None or not len(points) or not compiled.suits_one_call(len(points)):
            return super().costs(points)
        costs, cheapest = compiled(points)
        cost = costs[cheapest]
        best = self.limits.clip(points[cheapest]) if cost < self.ledger.best_cost else None
        self.ledger.record(best, cost, len(points))
        return costs

    def gradient(self, point: Floats) -> tuple[float, Floats]:
        return self.objective.gradient(point)
