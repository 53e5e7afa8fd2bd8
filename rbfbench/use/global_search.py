"""Minimizing over a region: many samples, then descents from the best of distinct valleys.

A call of a model costs far more than a row does, so all descents advance together.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.use.region import Region

Cost = Callable[[Floats], Floats]  # from points (..., starts, coordinates) to (..., starts)
Slope = Callable[[Floats], Floats]  # from points (starts, coordinates) to the same shape

_LENGTHS = 4.0 ** -np.array([-1, 0, 1, 2, 4, 6, 8, 10])  # of the steps that a line search tries
_MEMORY = 8  # steps, in L-BFGS
_CONSIDERED = 300  # the best samples, among which starts are chosen
_CELLS = 2_000_000  # in all samples


def samples(region: Region, rng: np.random.Generator, most: int = 4000) -> Floats:
    return region.sample(min(most, max(200, _CELLS // region.encoding.width)), rng)


def starts(region: Region, points: Floats, costs: Floats, count: int) -> Floats:
    """A few of the best points, and those farthest from any better one.

    The latter lie in different valleys, as in nearest-better clustering (Preuss, 2010).
    """
    best = points[np.argsort(costs, kind="stable")[:_CONSIDERED]]
    better = np.tri(len(best), k=-1, dtype=bool)
    apart = np.where(better, region.distances(best, best), np.inf).min(axis=1)
    apart[: count // 4] = np.inf
    return best[np.argsort(-apart, kind="stable")[:count]]


def descend(
    cost: Cost, slope: Slope, points: Floats, region: Region, steps: int, tolerance: float
) -> tuple[Floats, Floats]:
    """Projected L-BFGS from each point, until none gains `tolerance`. Returns points and costs."""
    costs, each = cost(points), np.arange(len(points))
    if not region.movable.any():
        return points, costs
    gradient, idle = slope(points), 0
    history: deque[tuple[Floats, Floats]] = deque(maxlen=_MEMORY)
    for _ in range(steps):
        free = region.movable & np.where(gradient > 0, points > 0, points < 1)
        moves = _LENGTHS[:, None, None] * _direction(gradient, history, free)
        trials = np.where(free, np.clip(points + moves, 0, 1), points)
        tried = cost(trials)
        best = tried.argmin(axis=0)
        gains = np.maximum(costs - tried[best, each], 0)
        moved = np.where(gains[:, None] > 0, trials[best, each], points)
        for step, _ in history:  # where the line search failed, start afresh
            step[gains == 0] = 0
        history.append((moved - points, -gradient + (gradient := slope(moved))))
        points, costs = moved, costs - gains
        idle = idle + 1 if gains.max() <= tolerance else 0
        if idle == 2:
            break
    return points, costs


def _direction(gradient: Floats, history: deque[tuple[Floats, Floats]], free: np.ndarray) -> Floats:
    """The two-loop recursion (Nocedal and Wright, 2006, algorithm 7.4) on the free coordinates."""

    def dot(a: Floats, b: Floats) -> Floats:
        return (a * b).sum(axis=1, keepdims=True)

    direction, pairs = -gradient * free, []
    scale = 0.05 / np.maximum(np.sqrt(dot(direction, direction)), 1e-150)
    for step, change in history:
        s, y = step * free, change * free
        convex = dot(s, y) > 1e-150
        rho = convex / np.where(convex, dot(s, y), 1)
        scale = np.where(convex, dot(s, y) / np.maximum(dot(y, y), 1e-300), scale)
        pairs.append((s, y, rho))
    alphas = []
    for s, y, rho in reversed(pairs):
        alphas.append(rho * dot(s, direction))
        direction = direction - alphas[-1] * y
    direction = direction * scale
    for (s, y, rho), alpha in zip(pairs, reversed(alphas), strict=True):
        direction = direction + (alpha - rho * dot(y, direction)) * s
    return direction
