"""The loop of every population optimizer, and the costs of a plugin's points.

Both call `cost.sum_squares` by its address, between the arguments that come `before` and `after`
its points, ceilings and sums.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rbfbench.core.arrays import Floats, Ints, Reals
from rbfbench.kernels.cmaes import Distribution
from rbfbench.kernels.differential import Evolution, Shade
from rbfbench.kernels.generation import Generation
from rbfbench.kernels.genetic import Hybrid, Population
from rbfbench.kernels.indirect import call
from rbfbench.kernels.jit import bare_kernel
from rbfbench.kernels.random_search import UniformSampler
from rbfbench.kernels.swarm import Swarm

State = Swarm | Population | Hybrid | Evolution | Shade | Distribution | UniformSampler


class Evaluator(NamedTuple):
    function: Any
    before: tuple[Any, ...]
    after: tuple[Any, ...]


class Segment(NamedTuple):
    """A run of generations, and what it records."""

    keys: NDArray[np.uint64]  # one per generation
    planned: int  # the evaluations that schedules stretch over
    limit: int  # those that may be spent
    target: float
    best: Reals  # the best point so far
    bests: Floats  # its cost before the segment, and after each generation
    spent: Ints  # the evaluations by then


@bare_kernel
def evolve(
    evaluator: Evaluator, advance: Any, state: State, size: int, segment: Segment
) -> tuple[int, int]:
    """Evaluate `size` points and advance, once per key. Returns the generations done, and the size
    of the next one, which is 0 at the limit, at the target or for a restart."""
    points, ceilings, costs = state.generation
    lowest, spent = segment.bests[0], segment.spent[0]
    for step in range(len(segment.keys)):
        size = min(size, segment.limit - spent)
        batch = points[:size], ceilings[:size], costs[:size]
        call(evaluator.function, evaluator.before + batch + evaluator.after)
        winner = -1
        for i in range(size):
            if costs[i] < lowest:
                lowest, winner = costs[i], i
            elif math.isnan(costs[i]):
                costs[i] = np.inf
        for k in range(len(segment.best) if winner >= 0 else 0):
            segment.best[k] = points[winner, k]
        spent += size
        segment.bests[step + 1], segment.spent[step + 1] = lowest, spent
        over = spent == segment.limit or lowest <= segment.target
        size = 0 if over else call(advance, (state, spent, segment.planned, segment.keys[step]))
        if size == 0:
            return step + 1, 0
    return len(segment.keys), size


@bare_kernel
def score(
    evaluator: Evaluator, room: Generation, frame: Floats, unit: float, points: Floats, out: Floats
) -> int:
    """The costs of points in the caller's units, each moved within the limits. The rows of `frame`
    are low, high, offset and scale, and `unit` is the sum at cost 1. Returns the cheapest point."""
    low, high, offset, scale = frame[0], frame[1], frame[2], frame[3]
    cheapest = 0
    for first in range(0, len(points), len(room.points)):
        size = min(len(room.points), len(points) - first)
        for i in range(size):
            point, framed = points[first + i], room.points[i]
            for k in range(len(low)):
                inside = low[k] if point[k] < low[k] else point[k]  # so that a NaN stays one
                inside = high[k] if inside > high[k] else inside
                framed[k] = (inside - offset[k]) / scale[k]
        batch = room.points[:size], room.ceilings[:size], out[first : first + size]
        call(evaluator.function, evaluator.before + batch + evaluator.after)
    for i in range(len(out)):
        out[i] = np.inf if math.isnan(out[i]) else math.sqrt(out[i] / unit)
        cheapest = i if out[i] < out[cheapest] else cheapest
    return cheapest
