"""The squared error of many parameter vectors on the same rows, in float32.

A Gaussian's exponent is linear in the inputs and their squares, so multiplying it out halves the
arithmetic. That cancels digits for a very narrow unit, and then the plain formula is used.
"""

from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats, Reals
from rbfbench.kernels.exp2 import exp2
from rbfbench.kernels.jit import bare_kernel, inline
from rbfbench.kernels.lanes import Vector, aligned, load, muladd, splat, store, total
from rbfbench.kernels.layer import (
    LOG2_E,
    Shape,
    activate,
    bias_at,
    combine,
    fill_exponents,
    fill_gains,
    weights_at,
    widths_at,
)

_LARGEST_TERM = 1024  # a response is then within about 2e-4 of the exact one, and mostly far closer
_CACHED_RUNS = 3200  # of lanes: 400 kB
_LEAST_TILE = 48  # blocks, enough to repay preparing a point again


class Rows(NamedTuple):
    """Training rows in blocks. With `shape.inputs` 0, `x` already holds the units' responses."""

    x: Reals  # the inputs and, for round units, the sum of their squares
    y: Reals
    last_block: Reals  # 1 for a row, 0 for padding


class Scratch(NamedTuple):
    theta: Reals  # the flat parameters; a point replaces their tail
    gains: Reals
    terms: Reals  # per unit, the exponent's factors: of the inputs, of their squares, and of 1
    h: Reals


def new_scratch(shape: Shape, theta: Reals) -> Scratch:
    return Scratch(
        theta=theta.astype(np.float32),
        gains=np.empty(shape.width_rows * shape.width_columns, np.float32),
        terms=np.empty((shape.units, shape.inputs + shape.width_columns + 1), np.float32),
        h=aligned((shape.units,), np.float32),
    )


@inline
def _penalty(shape: Shape, theta: Reals, ridge: Reals) -> float:
    penalty = 0.0
    for i in range(len(ridge)):
        inverted = not shape.sigmoid and widths_at(shape) <= i < weights_at(shape)
        penalty += ridge[i] * (1 / theta[i] if inverted else theta[i]) ** 2
    return penalty


@inline
def _multiply_out(shape: Shape, theta: Reals, terms: Reals) -> bool:
    """Fill `terms`, and tell whether they are small enough to use."""
    usable, round_units = True, shape.width_columns == 1
    for unit in range(shape.units):
        widths = widths_at(shape) + (unit * shape.width_columns if shape.width_rows > 1 else 0)
        gain = constant = np.float32(0)
        for k in range(shape.inputs):
            if k == 0 or not round_units:
                width = theta[np.uintp(widths + k)]
                gain = np.float32(LOG2_E / 2) / (width * width)
                terms[unit, np.uintp(shape.inputs + k)] = -gain
            center = theta[np.uintp(unit * shape.inputs + k)]
            terms[unit, k] = (gain + gain) * center
            constant += gain * center * center
        terms[unit, -1] = -constant
        usable &= bool(constant < _LARGEST_TERM)
    return usable


@inline
def _fill_round(terms: Reals, x: Reals, block: int, h: Reals) -> None:
    """Two units at a time: they share each load, and their sums overlap in time."""
    columns = np.uintp(x.shape[1])
    row = np.uintp(block) * columns
    for unit in range(0, len(terms), 2):
        a, b = np.uintp(unit), np.uintp(min(unit + 1, len(terms) - 1))
        x0, x1 = load(x, row), load(x, row + np.uintp(1))  # so that one input needs no loop
        first = muladd(x1, terms[a, 1], muladd(x0, terms[a, 0], terms[a, columns]))
        second = muladd(x1, terms[b, 1], muladd(x0, terms[b, 0], terms[b, columns]))
        for k in range(np.uintp(2), columns):
            values = load(x, row + k)
            first = muladd(values, terms[a, k], first)
            second = muladd(values, terms[b, k], second)
        store(h, a, first)
        store(h, b, second)


@inline
def _add_input(terms: Reals, unit: int, x: Reals, block: int, k: int, whole: Vector) -> Vector:
    values = load(x, block * x.shape[1] + k)
    factor = muladd(values, terms[unit, np.uintp(x.shape[1] + k)], terms[unit, np.uintp(k)])
    return muladd(values, factor, whole)


@inline
def _fill_stretched(terms: Reals, x: Reals, block: int, h: Reals) -> None:
    """Even and odd inputs are summed apart, so that the sums overlap in time."""
    inputs = x.shape[1]
    for unit in range(len(terms)):
        even, odd = splat(x, terms[unit, -1]), splat(x, 0)
        for pair in range(inputs // 2):
            even = _add_input(terms, unit, x, block, 2 * pair, even)
            odd = _add_input(terms, unit, x, block, 2 * pair + 1, odd)
        if inputs % 2:
            even = _add_input(terms, unit, x, block, inputs - 1, even)
        store(h, unit, even + odd)


@inline
def _squared_errors(shape: Shape, theta: Reals, h: Reals, y: Reals, block: int) -> Vector:
    """From the exponents in `h`, or with no inputs the responses."""
    if shape.inputs and shape.outputs == 1 and not (shape.normalized or shape.sigmoid):
        # The common case: each response is used once, straight from its register.
        error = splat(h, theta[bias_at(shape)] if shape.bias else np.float32(0)) - load(y, block)
        for unit in range(shape.units):
            error = muladd(exp2(load(h, unit)), theta[np.uintp(weights_at(shape) + unit)], error)
        return error * error
    if shape.inputs:
        activate(shape, h)
    squares = splat(h, 0)
    for output in range(shape.outputs):
        error = combine(shape, theta, h, output) - load(y, block * shape.outputs + output)
        squares = muladd(error, error, squares)
    return squares


@inline
def _add_errors(
    shape: Shape, rows: Rows, start: int, stop: int, running: float, ceiling: float, room: Scratch
) -> float:
    theta, gains, terms, h = room
    multiplied = shape.inputs > 0 and not shape.sigmoid and _multiply_out(shape, theta, terms)
    if not multiplied:
        fill_gains(shape, theta, gains)
    last = len(rows.x) - 1
    for block in range(start, stop):
        if running >= ceiling:
            break
        if multiplied and shape.width_columns == 1:
            _fill_round(terms, rows.x, block, h)
        elif multiplied:
            _fill_stretched(terms, rows.x, block, h)
        elif shape.inputs:
            fill_exponents(shape, theta, gains, rows.x, block * rows.x.shape[1], h)
        else:
            for unit in range(shape.units):
                store(h, unit, load(rows.x, block * shape.units + unit))
        squares = _squared_errors(shape, theta, h, rows.y, block)
        running += total(squares * load(rows.last_block, 0) if block == last else squares)
    return running


@bare_kernel
def sum_squares(
    shape: Shape,
    rows: Rows,
    ridge: Reals,
    points: Reals,
    ceilings: Floats,
    sums: Floats,
    scratch: Scratch,
) -> None:
    """Each point's penalty plus squared error. A sum stops growing once it reaches its ceiling."""
    theta, first = scratch.theta, len(scratch.theta) - points.shape[1]
    tile = max(_LEAST_TILE, _CACHED_RUNS // rows.x.shape[1])
    for start in range(0, len(rows.x), tile):  # every point sees a tile while it is in the cache
        stop = min(start + tile, len(rows.x))
        for point in range(len(points)):
            if start and sums[point] >= ceilings[point]:
                continue
            for i in range(points.shape[1]):
                theta[np.uintp(first + i)] = points[point, i]
            running = sums[point] if start else _penalty(shape, theta, ridge)
            sums[point] = _add_errors(shape, rows, start, stop, running, ceilings[point], scratch)
