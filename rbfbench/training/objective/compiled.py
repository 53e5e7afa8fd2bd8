"""The batch cost in the form that other kernels call."""

import numpy as np

from rbfbench.core import cores
from rbfbench.core.arrays import Floats
from rbfbench.kernels.cost import sum_squares
from rbfbench.kernels.evolve import Evaluator, score
from rbfbench.kernels.generation import new_generation
from rbfbench.kernels.indirect import address_of
from rbfbench.training.objective.batch import BatchCost
from rbfbench.training.objective.bounds import Box

_ROOM = 64  # points that `score` converts at a time


class CompiledCost:
    """A batch cost within limits, for one thread."""

    def __init__(self, batch: BatchCost, limits: Box) -> None:
        self.batch = batch
        self._room = new_generation(np.empty((_ROOM, len(limits.low)), np.float32))
        self._frame = np.array([limits.low, limits.high, batch.offset, batch.scale])
        self._unit = batch.to_sum(1.0)
        before = batch.shape, batch.rows, batch.ridge
        after = (batch.scratch(),)
        address = address_of(sum_squares, (*before, *self._room, *after))
        self.evaluator = Evaluator(address, before, after)

    def suits_one_call(self, points: int) -> bool:
        """Whether so many points are too little work to share among threads or to interrupt."""
        work = self.batch.work
        return (
            points <= cores.items_per_call(work) and cores.threads_for(points, points * work) == 1
        )

    def __call__(self, points: Floats) -> tuple[Floats, int]:
        """The costs of some points, and the place of the lowest."""
        points, costs = np.ascontiguousarray(points), np.empty(len(points))
        return costs, score(self.evaluator, self._room, self._frame, self._unit, points, costs)
