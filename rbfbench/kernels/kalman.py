"""The covariance P of an extended Kalman filter over units of `size` parameters each.

A decoupled filter keeps one (size, size) block per unit. A full one keeps P in panels of LANES
columns, `panels[j // LANES, i, j % LANES]`, and postpones its rank-one updates: the true P is the
stored one minus `u u^T` for each u in `pending`, which is laid out in panels too. A step then reads
only the rows of the units that respond, and the whole matrix is rewritten once in BATCH steps.
Entries beyond the last unit are kept at 0.
"""

import math

from rbfbench.core.arrays import Floats, Ints
from rbfbench.kernels.jit import inline
from rbfbench.kernels.lanes import LANES, load, maximum, muladd, splat, store, total, where_less

BATCH = 32
_NEGLIGIBLE = 1e-100  # products of smaller entries would be denormal, and slow


@inline
def panels_for(parameters: int) -> int:
    return (parameters + LANES - 1) // LANES


@inline
def multiply_stored(
    panels: Floats, parameters: int, size: int, active: Ints, g: Floats, v: Floats
) -> None:
    """`v = P g` without the pending updates, where g is 0 outside the active units."""
    for panel in range(panels_for(parameters)):
        product = splat(v, 0)
        for unit in active:
            for i in range(unit * size, (unit + 1) * size):
                product = muladd(load(panels, panel * panels.shape[1] + i), g[i], product)
        store(v, panel, product)


@inline
def subtract_pending(pending: Floats, count: int, parameters: int, g: Floats, v: Floats) -> None:
    for update in range(count):
        overlap = splat(v, 0)
        for panel in range(panels_for(parameters)):
            overlap = muladd(load(pending, panel * BATCH + update), load(g, panel), overlap)
        factor = -total(overlap)
        for panel in range(panels_for(parameters)):
            store(v, panel, muladd(load(pending, panel * BATCH + update), factor, load(v, panel)))


@inline
def postpone(pending: Floats, slot: int, parameters: int, v: Floats, variance: float) -> None:
    """Note `P -= v v^T / variance` for later."""
    for panel in range(panels_for(parameters)):
        u = load(v, panel) * (1 / math.sqrt(variance))
        store(pending, panel * BATCH + slot, where_less(maximum(u, 0 - u), _NEGLIGIBLE, 0, u))


@inline
def apply_batch(panels: Floats, pending: Floats, parameters: int) -> None:
    for panel in range(panels_for(parameters)):
        for i in range(parameters):
            change = splat(panels, 0)
            for update in range(BATCH):
                u_i = pending[i // LANES, update, i % LANES]
                change = muladd(load(pending, panel * BATCH + update), u_i, change)
            row = panel * panels.shape[1] + i
            store(panels, row, load(panels, row) - change)


@inline
def add_to_diagonal(panels: Floats, start: int, stop: int, amount: float) -> None:
    for i in range(start, stop):
        panels[i // LANES, i, i % LANES] += amount


@inline
def move_parameter(panels: Floats, pending: Floats, parameters: int, old: int, new: int) -> None:
    """Overwrite row and column `new` with `old`, and clear those; they may be the same."""
    for panel in range(panels_for(parameters)):
        first = panel * panels.shape[1]
        store(panels, first + new, load(panels, first + old))
        store(panels, first + old, splat(panels, 0))
    for matrix, rows in ((panels, parameters), (pending, BATCH)):
        for i in range(rows):
            matrix[new // LANES, i, new % LANES] = matrix[old // LANES, i, old % LANES]
            matrix[old // LANES, i, old % LANES] = 0


@inline
def multiply_blocks(blocks: Floats, active: Ints, g: Floats, v: Floats) -> None:
    size = blocks.shape[1]
    for unit in active:
        product = v[unit * size : (unit + 1) * size]
        for j in range(size):
            product[j] = 0
        for i in range(size):
            row, g_i = blocks[unit, i], g[unit * size + i]
            for j in range(size):
                product[j] += row[j] * g_i


@inline
def update_blocks(blocks: Floats, active: Ints, v: Floats, variance: float) -> None:
    """`P -= v v^T / variance`, without the terms between units."""
    size, inverse = blocks.shape[1], 1 / variance
    for unit in active:
        part = v[unit * size : (unit + 1) * size]
        for i in range(size):
            row, v_i = blocks[unit, i], part[i]
            for j in range(size):
                row[j] -= v_i * part[j] * inverse
