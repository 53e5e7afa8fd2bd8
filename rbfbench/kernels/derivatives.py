"""The gradient and the Gauss-Newton matrix of a network's squared error.

Derivatives are with respect to `q`: the flat parameters with each Gaussian width inverted. Rows are
taken a tile at a time, so memory does not grow with them.
"""

from typing import Any, NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats, Reals
from rbfbench.kernels.dense import add_products
from rbfbench.kernels.jit import bare_kernel, inline, summing_kernel
from rbfbench.kernels.lanes import LANES, Vector, aligned, load, muladd, splat, store, total
from rbfbench.kernels.layer import (
    Shape,
    bias_at,
    combine,
    fill_gains,
    respond,
    weights_at,
    widths_at,
)

TILE = 8  # blocks of rows


class Rows(NamedTuple):
    """Samples laid out by `to_blocks`."""

    x: Reals
    y: Reals
    mask: Reals  # 0 in the lanes that pad the last block


class Scratch(NamedTuple):
    theta: Reals
    gains: Reals
    h: Reals  # (TILE, units, LANES)
    outputs: Reals  # (TILE, outputs, LANES)
    residuals: Reals  # (TILE, outputs, LANES)
    pull: Reals  # (TILE, LANES): the error's derivative by one unit's exponent


def make_scratch(shape: Shape, dtype: Any) -> Scratch:
    widths = shape.width_rows * shape.width_columns
    size = shape.units * (shape.inputs + shape.outputs) + widths + shape.bias * shape.outputs
    lanes = (aligned((TILE, n), dtype) for n in (shape.units, shape.outputs, shape.outputs, 1))
    return Scratch(np.empty(size, dtype), np.empty(widths, dtype), *lanes)


@inline
def _take_parameters(shape: Shape, q: Floats, scratch: Scratch) -> None:
    for i in range(len(q)):
        inverted = widths_at(shape) <= i < weights_at(shape) and not shape.sigmoid
        scratch.theta[i] = 1 / q[i] if inverted else q[i]
    fill_gains(shape, scratch.theta, scratch.gains)


@bare_kernel
def _run_tile(shape: Shape, rows: Rows, start: int, blocks: int, scratch: Scratch) -> float:
    """Fill the responses, outputs and residuals of one tile; return its squared error."""
    squares = splat(rows.x, 0)
    for b in range(blocks):
        h = scratch.h[b]
        respond(shape, scratch.theta, scratch.gains, rows.x, start + b, h)
        for m in range(shape.outputs):
            output = combine(shape, scratch.theta, h, m)
            wanted = load(rows.y, (start + b) * shape.outputs + m)
            residual = (output - wanted) * load(rows.mask, start + b)
            store(scratch.outputs, b * shape.outputs + m, output)
            store(scratch.residuals, b * shape.outputs + m, residual)
            squares = muladd(residual, residual, squares)
    return total(squares)


@inline
def _slope(shape: Shape, scratch: Scratch, b: int, unit: int, m: int) -> Vector:
    """The derivative of output `m` by the unit's exponent (for a sigmoid, by its drive)."""
    h = load(scratch.h, b * shape.units + unit)
    weight = scratch.theta[weights_at(shape) + unit * shape.outputs + m]
    if shape.normalized:
        return h * (weight - load(scratch.outputs, b * shape.outputs + m))
    return h * (1 - h) * weight if shape.sigmoid else h * weight


@inline
def _width_index(shape: Shape, unit: int, k: int) -> int:
    row = unit * shape.width_columns if shape.width_rows > 1 else 0
    return widths_at(shape) + row + (k if shape.width_columns > 1 else 0)


@inline
def _add_linear_gradient(shape: Shape, blocks: int, scratch: Scratch, out: Floats) -> None:
    for m in range(shape.outputs):
        for unit in range(shape.units + shape.bias):
            whole = splat(scratch.h, 0)
            for b in range(blocks):
                residual = load(scratch.residuals, b * shape.outputs + m)
                if unit < shape.units:
                    residual *= load(scratch.h, b * shape.units + unit)
                whole += residual
            out[weights_at(shape) + unit * shape.outputs + m] += total(whole)


@inline
def _fill_pull(shape: Shape, blocks: int, unit: int, scratch: Scratch) -> float:
    whole = splat(scratch.h, 0)
    for b in range(blocks):
        pull = splat(scratch.h, 0)
        for m in range(shape.outputs):
            residual = load(scratch.residuals, b * shape.outputs + m)
            pull = muladd(residual, _slope(shape, scratch, b, unit, m), pull)
        store(scratch.pull, b, pull)
        whole += pull
    return total(whole)


@bare_kernel
def gradient(shape: Shape, q: Floats, rows: Rows, scratch: Scratch, out: Floats) -> None:
    """Put J'r in `out`, and after it the sum of the squared residuals r."""
    _take_parameters(shape, q, scratch)
    for i in range(len(out)):
        out[i] = 0
    for start in range(0, len(rows.x), TILE):
        blocks = min(TILE, len(rows.x) - start)
        out[len(q)] += _run_tile(shape, rows, start, blocks, scratch)
        _add_linear_gradient(shape, blocks, scratch, out)
        for unit in range(shape.units):
            whole = _fill_pull(shape, blocks, unit, scratch)
            if shape.sigmoid:
                out[widths_at(shape) + unit] += whole
            for k in range(shape.inputs):
                center, width = unit * shape.inputs + k, _width_index(shape, unit, k)
                origin = splat(rows.x, 0 if shape.sigmoid else scratch.theta[center])
                first, second = splat(rows.x, 0), splat(rows.x, 0)
                for b in range(blocks):
                    distance = load(rows.x, (start + b) * shape.inputs + k) - origin
                    moment = distance * load(scratch.pull, b)
                    first += moment
                    second = muladd(moment, distance, second)
                if shape.sigmoid:
                    out[center] += total(first)
                else:
                    out[center] += total(first) * q[width] ** 2
                    out[width] -= total(second) * q[width]


@summing_kernel
def add_up(parts: Floats, ridge: Floats, q: Floats, slope: Floats) -> float:
    """From a row of `gradient` per part: the penalized loss, with its gradient in `slope`."""
    loss = 0.0
    for i in range(len(q)):
        loss += ridge[i] * q[i] * q[i]
        slope[i] = 2 * ridge[i] * q[i]
    for part in range(len(parts)):
        loss += parts[part, len(q)]
        for i in range(len(q)):
            slope[i] += 2 * parts[part, i]
    return loss


class Normal(NamedTuple):
    """`matrix` is J'J and `vector` is J'r, for the parameters from `first` on."""

    matrix: Floats  # only the lower triangle counts
    vector: Floats
    jacobian: Floats  # one tile, a row per parameter; then the residuals


def make_normal(parameters: int) -> Normal:
    padded = parameters + 4  # add_products reads and writes a little past the end
    jacobian = aligned((padded, TILE), np.float64).reshape(padded, -1)
    return Normal(np.zeros((padded, padded)), np.zeros(parameters), jacobian)


@inline
def _fill_unit_columns(
    shape: Shape, q: Floats, x: Reals, unit: int, slope: Vector, b: int, jacobian: Floats
) -> None:
    """One block of the Jacobian, for a unit's center and width. Widths may be shared, so add."""
    for k in range(shape.inputs):
        center, width = unit * shape.inputs + k, _width_index(shape, unit, k)
        if shape.sigmoid:
            store(jacobian, center * TILE + b, slope * load(x, k))
            store(jacobian, width * TILE + b, slope)
        else:
            distance = load(x, k) - q[center]
            moment = slope * distance * q[width]
            store(jacobian, center * TILE + b, moment * q[width])
            store(jacobian, width * TILE + b, load(jacobian, width * TILE + b) - moment * distance)


@bare_kernel
def normal_equations(
    shape: Shape, q: Floats, rows: Rows, first: int, scratch: Scratch, normal: Normal
) -> float:
    """Fill `normal` for the parameters from `first` on; return the sum of squared residuals."""
    _take_parameters(shape, q, scratch)
    size, jacobian, zero = len(q), normal.jacobian, splat(q, 0)
    for i in range(first, size + 1):
        for j in range(first, i + 1):
            normal.matrix[i, j] = 0
    squares = 0.0
    for start in range(0, len(rows.x), TILE):
        blocks = min(TILE, len(rows.x) - start)
        squares += _run_tile(shape, rows, start, blocks, scratch)
        for m in range(shape.outputs):
            for b in range(blocks):
                mask = load(rows.mask, start + b)
                for i in range(max(first, widths_at(shape)), size):
                    store(jacobian, i * TILE + b, zero)
                for unit in range(shape.units):
                    h = load(scratch.h, b * shape.units + unit) * mask
                    store(jacobian, (weights_at(shape) + unit * shape.outputs + m) * TILE + b, h)
                    if first < weights_at(shape):
                        slope = _slope(shape, scratch, b, unit, m) * mask
                        _fill_unit_columns(shape, q, rows.x[start + b], unit, slope, b, jacobian)
                if shape.bias:
                    store(jacobian, (bias_at(shape) + m) * TILE + b, mask)
                store(jacobian, size * TILE + b, load(scratch.residuals, b * shape.outputs + m))
            add_products(jacobian, first, size + 1, blocks * LANES, normal.matrix)
    for i in range(first, size):
        normal.vector[i] = normal.matrix[size, i]
    return squares
