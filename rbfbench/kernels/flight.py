"""Many iterations of PSO on a network's cost, without returning to Python."""

import numpy as np
from numpy.typing import NDArray

from rbfbench.core.arrays import Floats, Reals
from rbfbench.kernels.cost import Rows, Scratch, sum_squares
from rbfbench.kernels.jit import bare_kernel
from rbfbench.kernels.layer import Shape
from rbfbench.kernels.swarm import Rule, State, move, remember


@bare_kernel
def fly(
    swarm: tuple[State, Rule],
    cost: tuple[Shape, Rows, Reals, Scratch],
    particles: tuple[Reals, Floats, Floats],
    schedule: tuple[Floats, NDArray[np.uint64]],
    target: float,
    bests: Floats,
) -> int:
    """Evaluate, remember and move, once per entry of the schedule or until the target is met.
    Fills `bests` with the leader's sum after each iteration, and returns their number."""
    state, rule = swarm
    shape, rows, ridge, scratch = cost
    points, ceilings, sums = particles
    inertias, keys = schedule
    for step in range(len(inertias)):
        sum_squares(shape, rows, ridge, points, ceilings, sums, scratch)
        remember(state, rule, sums)
        bests[step] = state.leader_cost[0]
        if bests[step] <= target:
            return step + 1
        move(state, rule, inertias[step], keys[step])
    return len(inertias)
