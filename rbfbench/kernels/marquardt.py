"""Levenberg-Marquardt in a box, with the weights solved again after each step."""

import math
from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.kernels.dense import box_step
from rbfbench.kernels.derivatives import Normal, Tile, normal_equations
from rbfbench.kernels.jit import bare_kernel, kernel
from rbfbench.kernels.network import Rows, Shape

_WINDOW = 5  # iterations over which progress is judged
_HORIZON = 50  # iterations at that rate within which `to_beat` must be in reach
_TRIES = 8  # rejected steps, each damped more, before a point counts as a minimum


class LeastSquaresProblem(NamedTuple):
    """Minimize the sum of squared residuals plus `ridge . q^2` over `q[first:]`."""

    shape: Shape
    rows: Rows
    ridge: Floats
    box: Floats  # (2, parameters)
    first: int
    tile: Tile
    whole: Normal
    linear: Normal


class Stop(NamedTuple):
    goal: float  # a loss that is low enough
    tolerance: float  # the least relative fall of the loss per iteration
    to_beat: float  # give up when the present rate will not reach this loss
    evaluations: int  # a Jacobian counts one per parameter that it covers


def make_progress(loss: float) -> Floats:
    """What a descent carries from call to call: the damping, then its losses, newest first."""
    return np.array([0.01 * loss, loss, *[np.inf] * _WINDOW])


@bare_kernel
def _linearize(problem: LeastSquaresProblem, q: Floats, first: int, normal: Normal) -> float:
    loss = normal_equations(problem.shape, q, problem.rows, first, problem.tile, normal)
    for i in range(len(q)):
        loss += problem.ridge[i] * q[i] * q[i]
    for i in range(first, len(q)):
        normal.matrix[i, i] += problem.ridge[i]
        normal.vector[i] += problem.ridge[i] * q[i]
    return loss


@kernel
def solve_coefficients(problem: LeastSquaresProblem, q: Floats) -> float:
    """Move the weights of `q` to their best values for its units, and return the loss."""
    first, normal = problem.shape.weights_at, problem.linear
    loss = _linearize(problem, q, first, normal)
    largest = 0.0
    for i in range(first, len(q)):
        largest = max(largest, normal.matrix[i, i])
    damping = np.full(len(q), 1e-12 * largest + 1e-100)  # for units that coincide or never respond
    before = q.copy()
    gain = box_step(normal.matrix, normal.vector, damping, problem.box, first, q)
    if gain > 0.999 * loss:  # the subtraction would lose digits
        return _linearize(problem, q, first, normal)
    if gain > 0:
        return loss - gain
    for i in range(first, len(q)):
        q[i] = before[i]
    return loss


@kernel
def descend(
    problem: LeastSquaresProblem, q: Floats, iterations: int, stop: Stop, progress: Floats
) -> tuple[float, int, bool]:
    """Improve `q` in place. Return its loss, the evaluations spent, and whether it is done."""
    normal, first, size = problem.whole, problem.first, len(q)
    damping, spent = np.empty(size), 0
    for _ in range(iterations):
        loss = progress[1]
        rate = math.log(progress[-1] / loss) / _WINDOW
        too_slow = loss * math.exp(-rate * _HORIZON) > stop.to_beat
        affordable = spent + size - first < stop.evaluations
        if loss <= stop.goal or rate < stop.tolerance or too_slow or not affordable:
            return loss, spent, True
        loss = reached = _linearize(problem, q, first, normal)
        spent += size - first
        for attempt in range(min(_TRIES, stop.evaluations - spent)):
            for i in range(first, size):  # halfway between Levenberg's scaling and Marquardt's
                damping[i] = progress[0] * math.sqrt(normal.matrix[i, i] + 1e-6)
            trial = q.copy()
            predicted = box_step(normal.matrix, normal.vector, damping, problem.box, first, trial)
            reached = solve_coefficients(problem, trial) if predicted > 0 else math.inf
            spent += 1
            if reached < loss:
                # Nielsen's rule: less damping the better the model predicted the fall.
                progress[0] *= max(0.2, 1 - (2 * (loss - reached) / predicted - 1) ** 3)
                for i in range(first, size):
                    q[i] = trial[i]
                break
            progress[0] *= 3.0 * (attempt + 1)
        if not reached < loss:
            return loss, spent, True
        for i in range(_WINDOW + 1, 1, -1):
            progress[i] = progress[i - 1]
        progress[1] = reached
    return progress[1], spent, False
