"""The gradient and the Gauss-Newton matrix of a network's squared error.

Derivatives are with respect to `q`: the flat parameters with each radial unit's widths inverted.
Rows are taken a tile at a time, so memory does not grow with them.
"""

from typing import Any, NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats, Reals
from rbfbench.kernels.basis import is_radial
from rbfbench.kernels.dense import add_products
from rbfbench.kernels.jit import bare_kernel, inline, summing_kernel
from rbfbench.kernels.lanes import LANES, Vector, aligned, item, load, muladd, splat, store, total
from rbfbench.kernels.network import (
    Rows,
    Shape,
    activate,
    fill_arguments,
    fill_gains,
    first_width,
    polynomial,
    sum_units,
)

TILE = 8  # blocks of rows


class Tile(NamedTuple):
    theta: Reals
    gains: Reals
    h: Reals  # (blocks, units, LANES)
    slopes: Reals  # (blocks, units, LANES): of the responses, by the units' arguments
    sums: Reals  # (blocks, outputs, LANES): the units' part of the outputs
    residuals: Reals  # (blocks, outputs, LANES), times the mask
    delta: Reals  # (blocks, 1, LANES): the error's derivative by one unit's argument


def make_tile(shape: Shape, dtype: Any, blocks: int = TILE) -> Tile:
    sizes = shape.units, shape.units, shape.outputs, shape.outputs, 1
    theta, gains = np.empty(shape.size, dtype), np.empty(shape.weights_at - shape.widths_at, dtype)
    return Tile(theta, gains, *(aligned((blocks, size), dtype) for size in sizes))


@bare_kernel
def run_tile(shape: Shape, q: Floats, rows: Rows, start: int, tile: Tile) -> float:
    """Fill `tile` for the tile that begins at block `start`, and return its squared error.
    `q` is read only for the first tile."""
    theta, squares = tile.theta, splat(rows.x, 0)
    if start == 0:
        for i in range(len(q)):
            inverted = is_radial(shape.basis) and shape.widths_at <= i < shape.weights_at
            theta[i] = 1 / q[i] if inverted else q[i]
        fill_gains(shape, theta, tile.gains)
    for b in range(min(len(tile.h), len(rows.x) - start)):
        h, slopes, row = tile.h[b], tile.slopes[b], (start + b) * shape.inputs
        fill_arguments(shape, theta, tile.gains, rows.x, row, h)
        units, share = activate(shape, theta, h, slopes)
        for m in range(shape.outputs):
            units = (sum_units(shape, theta, h, m) if m else units) * share
            wanted = load(rows.y, (start + b) * shape.outputs + m)
            residual = units + polynomial(shape, theta, rows.x, row, m) - wanted
            residual *= load(rows.mask, start + b)
            store(tile.sums, b * shape.outputs + m, units)
            store(tile.residuals, b * shape.outputs + m, residual)
            squares = muladd(residual, residual, squares)
        for unit in range(shape.units if shape.normalized else 0):
            store(h, unit, load(h, unit) * share)
            store(slopes, unit, load(slopes, unit) * share)
    return total(squares)


@inline
def _slope(shape: Shape, tile: Tile, b: int, unit: int, m: int) -> Vector:
    """The derivative of output `m` by the unit's argument."""
    slope = load(tile.slopes, b * shape.units + unit)
    weight = item(tile.theta, shape.weights_at + unit * shape.outputs + m)
    if shape.normalized:
        return slope * (weight - load(tile.sums, b * shape.outputs + m))
    return slope * weight


@inline
def _term(shape: Shape, x: Reals, start: int, h: Reals, b: int, term: int) -> Vector:
    """What a coefficient multiplies: a unit's response, then an input, and last the bias's 1."""
    if term < shape.units:
        return load(h, b * shape.units + term)
    if shape.weights_at + term * shape.outputs < shape.bias_at:
        return load(x, (start + b) * shape.inputs + term - shape.units)
    return splat(x, 1)


@inline
def _fill_delta(shape: Shape, blocks: int, unit: int, tile: Tile) -> float:
    whole = splat(tile.h, 0)
    for b in range(blocks):
        delta = splat(tile.h, 0)
        for m in range(shape.outputs):
            residual = load(tile.residuals, b * shape.outputs + m)
            delta = muladd(residual, _slope(shape, tile, b, unit, m), delta)
        store(tile.delta, b, delta)
        whole += delta
    return total(whole)


@bare_kernel
def gradient(shape: Shape, q: Floats, rows: Rows, tile: Tile, out: Floats) -> None:
    """Put J'r in `out`, and after it the sum of the squared residuals r."""
    radial, residuals = is_radial(shape.basis), tile.residuals
    terms = (shape.size - shape.weights_at) // shape.outputs
    for i in range(len(out)):
        out[i] = 0
    for start in range(0, len(rows.x), TILE):
        blocks = min(TILE, len(rows.x) - start)
        out[len(q)] += run_tile(shape, q, rows, start, tile)
        for m in range(shape.outputs):
            for b in range(blocks):  # the mask is a factor of J as well as of r
                at = b * shape.outputs + m
                store(residuals, at, load(residuals, at) * load(rows.mask, start + b))
            for term in range(terms):
                whole = splat(rows.x, 0)
                for b in range(blocks):
                    values = _term(shape, rows.x, start, tile.h, b, term)
                    whole = muladd(values, load(residuals, b * shape.outputs + m), whole)
                out[shape.weights_at + term * shape.outputs + m] += total(whole)
        for unit in range(shape.units):
            delta = _fill_delta(shape, blocks, unit, tile)
            width = shape.widths_at + first_width(shape, unit)
            if not radial:
                out[width] += delta
            for k in range(shape.inputs):
                center = unit * shape.inputs + k
                origin = splat(rows.x, item(tile.theta, center) if radial else 0)
                first, second = splat(rows.x, 0), splat(rows.x, 0)
                for b in range(blocks):
                    distance = load(rows.x, (start + b) * shape.inputs + k) - origin
                    moment = distance * load(tile.delta, b)
                    first += moment
                    second = muladd(moment, distance, second)
                if radial:
                    out[center] -= 2 * total(first) * q[width] ** 2
                    out[width] += 2 * total(second) * q[width]
                    width += shape.width_columns > 1
                else:
                    out[center] += total(first)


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
    width = shape.widths_at + first_width(shape, unit)
    for k in range(shape.inputs):
        center, at = unit * shape.inputs + k, width * TILE + b
        if is_radial(shape.basis):
            distance = load(x, k) - item(q, center)
            moment = slope * distance * (2 * item(q, width))
            store(jacobian, center * TILE + b, moment * -item(q, width))
            store(jacobian, at, muladd(moment, distance, load(jacobian, at)))
            width += shape.width_columns > 1
        else:
            store(jacobian, center * TILE + b, slope * load(x, k))
            store(jacobian, at, slope)


@bare_kernel
def normal_equations(
    shape: Shape, q: Floats, rows: Rows, first: int, tile: Tile, normal: Normal
) -> float:
    """Fill `normal` for the parameters from `first` on; return the sum of squared residuals."""
    size, jacobian, zero = len(q), normal.jacobian, splat(q, 0)
    terms = (size - shape.weights_at) // shape.outputs
    for i in range(first, size + 1):
        for j in range(first, i + 1):
            normal.matrix[i, j] = 0
    squares = 0.0
    for start in range(0, len(rows.x), TILE):
        blocks = min(TILE, len(rows.x) - start)
        squares += run_tile(shape, q, rows, start, tile)
        for m in range(shape.outputs):
            for b in range(blocks):
                mask = load(rows.mask, start + b)
                for i in range(max(first, shape.widths_at), size):
                    store(jacobian, i * TILE + b, zero)
                for term in range(terms):
                    at = (shape.weights_at + term * shape.outputs + m) * TILE + b
                    store(jacobian, at, _term(shape, rows.x, start, tile.h, b, term) * mask)
                for unit in range(shape.units if first < shape.weights_at else 0):
                    slope = _slope(shape, tile, b, unit, m) * mask
                    _fill_unit_columns(shape, q, rows.x[start + b], unit, slope, b, jacobian)
                store(jacobian, size * TILE + b, load(tile.residuals, b * shape.outputs + m))
            add_products(jacobian, first, size + 1, blocks * LANES, normal.matrix)
    for i in range(first, size):
        normal.vector[i] = normal.matrix[size, i]
    return squares
