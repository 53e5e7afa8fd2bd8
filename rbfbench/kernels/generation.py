"""What the compiled steps of all population optimizers share.

A method is a state whose first field is its `Generation`, and a kernel

    advance(state, spent, planned, key) -> int

that reads the generation's costs, writes the next points and returns their number, or 0 to ask for
a restart. `spent` and `planned` are evaluations, and `key` seeds the generation's random numbers.
"""

from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats, Ints, Reals
from rbfbench.kernels.jit import inline


class Space(NamedTuple):
    """Where points lie, with a number per coordinate."""

    low: Reals  # the limits, infinite for a free coordinate
    high: Reals
    span: Reals  # the finite range that sizes steps


class Generation(NamedTuple):
    """Points to evaluate. A cost that reaches its ceiling may be only a lower bound, so a method
    sets a ceiling where nothing above it can change a decision."""

    points: Reals  # (members, coordinates)
    ceilings: Floats
    costs: Floats


def new_generation(points: Reals) -> Generation:
    return Generation(points, np.full(len(points), np.inf), np.empty(len(points)))


@inline
def copy_row(source: Reals, target: Reals) -> None:
    for k in range(len(target)):
        target[k] = source[k]


@inline
def rank(costs: Floats, count: int, order: Ints) -> None:
    """Sort the first `count` members into `order[0]`, cheapest first and ties in place. It is a
    merge sort, with `order[1]` for scratch."""
    for i in range(count):
        order[0, i] = i
    width = 1
    while width < count:
        for start in range(0, count, 2 * width):
            middle, end = min(start + width, count), min(start + 2 * width, count)
            left, right = start, middle
            for to in range(start, end):
                a = order[0, np.uintp(min(left, end - 1))]
                b = order[0, np.uintp(min(right, end - 1))]
                cheaper = costs[np.uintp(b)] < costs[np.uintp(a)]
                from_right = (left == middle) | ((right < end) & cheaper)
                order[1, np.uintp(to)] = b if from_right else a
                left, right = left + (not from_right), right + from_right
        for i in range(count):
            order[0, i] = order[1, i]
        width *= 2


def new_order(count: int) -> Ints:
    """Room for `rank`."""
    return np.empty((2, count), np.int64)
