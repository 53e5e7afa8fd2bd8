"""Bugmann's recruitment and delta rule, one sample at a time.

Units lie along the lanes. A lane with no unit yet has its center at infinity, so its response is 0.
"""

from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats, Ints, Reals
from rbfbench.kernels.distance import squared_distances
from rbfbench.kernels.exp2 import LOG2_E, exp2
from rbfbench.kernels.jit import bare_kernel, inline
from rbfbench.kernels.lanes import (
    LANES,
    aligned,
    load,
    minimum,
    muladd,
    splat,
    store,
    total,
    where_less,
)

_FLOOR = -200  # responses below 2^this count as 0, since their squares would be slow denormals


class Recruitment(NamedTuple):
    width: float
    radius: float  # a sample further than this from every center may be recruited
    center_rate: float
    weight_rate: float
    tolerances: Floats  # per output; all 0 under the standard rule, which skips no sample
    normalized: bool


class Units(NamedTuple):
    centers: Reals  # (blocks, inputs, LANES)
    weights: Reals  # (blocks, outputs, LANES)
    squares: Reals  # (blocks, LANES): squared distances to the current sample
    h: Reals  # (blocks, LANES)
    errors: Floats  # (outputs,)


def no_units(capacity: int, inputs: int, outputs: int) -> Units:
    blocks = -(-capacity // LANES)
    shapes = (blocks, inputs), (blocks, outputs), (blocks,), (blocks,)
    centers, weights, squares, h = (aligned(shape, np.float64) for shape in shapes)
    centers[:] = np.inf
    return Units(centers, weights, squares, h, np.zeros(outputs))


@inline
def _nearest(units: Units, blocks: int, x: Floats, row: int) -> tuple[int, int]:
    """Fill `units.squares`; return the block and lane of the nearest unit."""
    least = splat(x, np.inf)
    for block in range(blocks):
        square = squared_distances(units.centers, block, x, row)
        store(units.squares, block, square)
        least = minimum(least, square)
    store(units.h, 0, least)
    lane = block = 0
    for other in range(1, LANES):
        if units.h[0, other] < units.h[0, lane]:
            lane = other
    while block + 1 < blocks and units.squares[block, lane] > units.h[0, lane]:
        block += 1
    return block, lane


@inline
def _find_errors(
    rule: Recruitment, units: Units, blocks: int, least: float, target: Floats
) -> float:
    """Fill `units.h` and `units.errors` from the distances; return the sum of h^2."""
    gain = -LOG2_E / (2 * rule.width**2)
    offset = least if rule.normalized else 0.0
    whole, energy = splat(target, 0), splat(target, 0)
    for block in range(blocks):
        power = (load(units.squares, block) - offset) * gain
        response = where_less(power, _FLOOR, 0, exp2(power))
        store(units.h, block, response)
        whole += response
    share = 1 / total(whole) if rule.normalized else 1.0
    for block in range(blocks):
        response = load(units.h, block) * share
        store(units.h, block, response)
        energy = muladd(response, response, energy)
    for m in range(len(target)):
        output = splat(target, 0)
        for block in range(blocks):
            weights = load(units.weights, block * len(target) + m)
            output = muladd(weights, load(units.h, block), output)
        units.errors[m] = target[m] - total(output)
    return total(energy)


@inline
def _is_correct(rule: Recruitment, units: Units, blocks: int, least: float, target: Floats) -> bool:
    if rule.tolerances[0] == 0:
        return False
    _find_errors(rule, units, blocks, least, target)
    wrong = 0
    for m in range(len(target)):
        wrong += abs(units.errors[m]) >= rule.tolerances[m]
    return wrong == 0


@bare_kernel
def present(
    rule: Recruitment, units: Units, count: int, limit: int, data: tuple[Floats, Floats], rows: Ints
) -> tuple[int, int]:
    """Show `rows` to a network of `count` units, which may grow to `limit`. Return its new count,
    and how many rows it learned from."""
    learned = 0
    for row in rows:
        x, target = data[0][row], data[1][row]
        blocks = (count + LANES - 1) // LANES
        block, lane = _nearest(units, blocks, data[0], row)
        least = units.squares[block, lane] if count else np.inf
        if count and _is_correct(rule, units, blocks, least, target):
            continue
        learned += 1
        if least <= rule.radius**2:
            for k in range(len(x)):
                units.centers[block, k, lane] += rule.center_rate * (
                    x[k] - units.centers[block, k, lane]
                )
            least *= (1 - rule.center_rate) ** 2
        elif count < limit:
            block, lane = count // LANES, count % LANES
            for k in range(len(x)):
                units.centers[block, k, lane] = x[k]
            for m in range(len(target)):
                units.weights[block, m, lane] = target[m]
            if lane == 0:
                store(units.squares, block, splat(x, np.inf))
            count, blocks, least = count + 1, block + 1, 0.0
        units.squares[block, lane] = least
        rate = rule.weight_rate / max(1.0, _find_errors(rule, units, blocks, least, target))
        for block in range(blocks):
            for m in range(len(target)):
                at, step = block * len(target) + m, rate * units.errors[m]
                store(
                    units.weights, at, muladd(load(units.h, block), step, load(units.weights, at))
                )
    return count, learned
