"""The batch cost in the form that other kernels call."""

from functools import cached_property
from typing import Any

import numpy as np

from rbfbench.core import cores
from rbfbench.core.arrays import Floats
from rbfbench.kernels.cost import sum_squares
from rbfbench.kernels.evolve import Evaluator, score
from rbfbench.kernels.generation import new_generation
from rbfbench.kernels.indirect import address_of, specialized
from rbfbench.training.objective.batch import BatchCost
from rbfbench.training.objective.bounds import Box

_ROOM = 64  # points that `score` converts at a time
_SPEEDUP = 20  # of wide float32 lanes and the early stop, over the work that `cores` reckons with


class CompiledCost:
    """A batch cost within limits, for one thread."""

    def __init__(self, batch: BatchCost, limits: Box) -> None:
        self.batch = batch
        room = new_generation(np.empty((_ROOM, len(limits.low)), np.float32))
        before, after = (batch.shape, batch.rows, batch.ridge), (batch.scratch(),)
        self.evaluator = Evaluator(address_of(sum_squares, (*before, *room, *after)), before, after)
        frame = np.array([limits.low, limits.high, batch.offset, batch.scale])
        self._arguments = self.evaluator, room, frame, batch.to_sum(1.0)
        self._most_points = cores.items_per_call(batch.work)

    def suits_one_call(self, points: int) -> bool:
        """Whether so many points are too little work to share among threads or to interrupt."""
        work = points * self.batch.work / _SPEEDUP
        return points == 1 or (points <= self._most_points and cores.threads_for(points, work) == 1)

    @cached_property
    def _score(self) -> Any:
        return specialized(score, (*self._arguments, np.empty((1, 1)), np.empty(1)))

    def __call__(self, points: Floats) -> tuple[Floats, int]:
        """The costs of some points, and the place of the lowest."""
        costs = np.empty(len(points))
        return costs, self._score(*self._arguments, np.ascontiguousarray(points, np.float64), costs)
