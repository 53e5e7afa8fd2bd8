"""One step of L-BFGS in a box. The caller evaluates each trial point and hands back the result."""

import math
from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.kernels.jit import summing_kernel

_ARMIJO = 1e-4
_BACKTRACKS = 10
LOSS, _PAIRS, _FAILURES = range(3)


class LbfgsState(NamedTuple):
    point: Floats  # the best so far
    gradient: Floats  # its gradient
    trial: Floats  # the point to evaluate next
    steps: Floats  # s: the last steps, as a ring
    changes: Floats  # y: how each changed the gradient
    curvatures: Floats  # s . y
    scalars: Floats


def make_state(start: Floats, memory: int) -> LbfgsState:
    steps, changes = np.zeros((2, memory, len(start)))
    curvatures, scalars = np.zeros(memory), np.array([np.inf, 0, 0])
    return LbfgsState(start.copy(), 0 * start, start.copy(), steps, changes, curvatures, scalars)


@summing_kernel
def _dot(a: Floats, b: Floats) -> float:
    whole = 0.0
    for i in range(len(a)):
        whole += a[i] * b[i]
    return whole


@summing_kernel
def _add(out: Floats, factor: float, values: Floats) -> None:
    for i in range(len(out)):
        out[i] += factor * values[i]


@summing_kernel
def _propose(state: LbfgsState, box: Floats, metric: Floats) -> None:
    """The two-loop recursion, over the parameters that no bound holds."""
    size, memory, pairs = len(state.point), len(state.steps), int(state.scalars[_PAIRS])
    free, direction, alphas = np.empty(size), np.empty(size), np.empty(memory)
    for i in range(size):
        held = state.point[i] <= box[0, i] if state.gradient[i] > 0 else state.point[i] >= box[1, i]
        free[i] = 0.0 if held else metric[i]
        direction[i] = 0.0 if held else -state.gradient[i]
    for age in range(min(pairs, memory)):
        at = (pairs - 1 - age) % memory
        alphas[at] = _dot(state.steps[at], direction) / state.curvatures[at]
        _add(direction, -alphas[at], state.changes[at])
    last = (pairs - 1) % memory
    along, norm = state.changes[last], 1e-300
    for i in range(size):
        norm += along[i] * along[i] * free[i]
    scale = state.curvatures[last] / norm if pairs else 0.05  # parameters overlap in their effect
    for i in range(size):
        direction[i] *= scale * free[i]
    for age in range(min(pairs, memory) - 1, -1, -1):
        at = (pairs - 1 - age) % memory
        beta = _dot(state.changes[at], direction) / state.curvatures[at]
        _add(direction, alphas[at] - beta, state.steps[at])
    for i in range(size):
        moved = state.point[i] + (direction[i] if free[i] else 0.0)
        state.trial[i] = min(max(moved, box[0, i]), box[1, i])


@summing_kernel
def _accept(state: LbfgsState, gradient: Floats) -> None:
    move, change = np.empty(len(gradient)), np.empty(len(gradient))
    for i in range(len(gradient)):
        move[i] = state.trial[i] - state.point[i]
        change[i] = gradient[i] - state.gradient[i] if move[i] else 0.0
        state.point[i], state.gradient[i] = state.trial[i], gradient[i]
    curvature = _dot(move, change)
    if curvature > 1e-8 * math.sqrt(_dot(move, move) * _dot(change, change)):
        at = int(state.scalars[_PAIRS]) % len(state.steps)
        for i in range(len(gradient)):
            state.steps[at, i], state.changes[at, i] = move[i], change[i]
        state.curvatures[at] = curvature
        state.scalars[_PAIRS] += 1


@summing_kernel
def advance(state: LbfgsState, loss: float, gradient: Floats, box: Floats, metric: Floats) -> bool:
    """Take the loss and gradient at `state.trial` and choose the next; False when none helps.

    `metric` is the diagonal from which the inverse Hessian is built up.
    """
    scalars, expected = state.scalars, 0.0
    for i in range(len(gradient)):
        expected += state.gradient[i] * (state.trial[i] - state.point[i])
    if loss < scalars[LOSS] + _ARMIJO * min(expected, 0.0):
        _accept(state, gradient)
        scalars[LOSS], scalars[_FAILURES] = loss, 0
    elif expected < 0 and scalars[_FAILURES] < _BACKTRACKS:
        scalars[_FAILURES] += 1
        vertex = -expected / (2 * (loss - scalars[LOSS] - expected))
        share = min(vertex, 0.5) if vertex > 0.1 else 0.1
        for i in range(len(gradient)):
            state.trial[i] = state.point[i] + share * (state.trial[i] - state.point[i])
        return True
    elif scalars[_PAIRS]:  # the memory misleads: try straight downhill
        scalars[_PAIRS] = scalars[_FAILURES] = 0
    else:
        return False
    _propose(state, box, metric)
    return True
