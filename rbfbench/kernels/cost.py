"""The squared error of many parameter vectors on the same rows, in float32.

A unit's argument is linear in the inputs and their squares. Multiplied out, it is one dot product
with those columns, which halves the arithmetic. That cancels digits for a very narrow unit, and
such a unit is computed again by the plain formula.

The rows are the outer loop. Each block is read once and serves every point whose sum is still below
its ceiling, so stopping a sum early costs no mispredicted branch.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rbfbench.core.arrays import Floats, Reals
from rbfbench.kernels.basis import GAIN, is_radial
from rbfbench.kernels.jit import bare_kernel, inline
from rbfbench.kernels.lanes import Vector, aligned, item, load, muladd, splat, store, total
from rbfbench.kernels.network import (
    Rows,
    Shape,
    activate,
    argument_of,
    fill_gains,
    first_width,
    polynomial,
    sum_units,
)
from rbfbench.kernels.products import fill_products

_LARGEST_TERM = 1024  # an argument is then right to about 2e-4, and mostly far closer
_CACHED_PARAMETERS = 50_000  # of the points that share a pass over the rows
_MOST_POINTS = 64


class Scratch(NamedTuple):
    """Room for the points that share a pass: a row of each of the first five arrays per point."""

    theta: Reals  # the flat parameters; a point replaces their tail
    gains: Reals
    terms: Reals  # per unit, its argument's factors: of each column of x, and then of 1
    narrow: NDArray[np.uintp]  # the number of units whose terms are too large to use, then those
    active: NDArray[np.uintp]  # the points whose sums still grow
    h: Reals


def new_scratch(shape: Shape, theta: Reals) -> Scratch:
    points = max(1, min(_MOST_POINTS, _CACHED_PARAMETERS // shape.size))
    padded = shape.units + shape.units % 2
    return Scratch(
        theta=np.tile(theta.astype(np.float32), (points, 1)),
        gains=np.empty((points, shape.weights_at - shape.widths_at), np.float32),
        terms=np.zeros((points, padded, shape.inputs + shape.width_columns + 1), np.float32),
        narrow=np.empty((points, shape.units + 1), np.uintp),
        active=np.empty(points, np.uintp),
        h=aligned((padded,), np.float32),
    )


def fill_squares(shape: Shape, x: Reals) -> None:
    """After the inputs, the blocks have a spare column per column of the widths. Fill those with
    the squared inputs, or for round units with their sum."""
    inputs = x[:, : shape.inputs]
    if shape.width_columns == 1:
        np.einsum("bkl,bkl->bl", inputs, inputs, out=x[:, -1])
    elif shape.width_columns:
        np.square(inputs, out=x[:, shape.inputs :])


@inline
def _penalty(shape: Shape, theta: Reals, ridge: Reals) -> float:
    penalty = 0.0
    for i in range(len(ridge)):
        inverted = is_radial(shape.basis) and shape.widths_at <= i < shape.weights_at
        penalty += ridge[i] * (1 / theta[i] if inverted else theta[i]) ** 2
    return penalty


@inline
def _multiply_out(
    shape: Shape, theta: Reals, gains: Reals, terms: Reals, narrow: NDArray[np.uintp]
) -> None:
    """Fill one point's `terms` and `narrow`."""
    inputs, count = shape.inputs, 0
    for unit in range(shape.units):
        row, center, width = terms[unit], theta[unit * inputs :], first_width(shape, unit)
        constant = np.float32(0)
        if not is_radial(shape.basis):
            for k in range(inputs):
                row[k] = np.float32(GAIN) * center[k]
            constant = np.float32(GAIN) * item(theta, shape.widths_at + unit)
        elif shape.width_columns == 1:
            row[np.uintp(inputs)] = gain = item(gains, width)
            for k in range(inputs):
                constant += center[k] * center[k]
                row[k] = -(gain + gain) * center[k]
            constant *= gain
        else:
            for k in range(inputs):
                root = item(gains, width + k)
                row[np.uintp(inputs + k)] = gain = -root * root
                constant += gain * center[k] * center[k]
                row[k] = -(gain + gain) * center[k]
        row[-1] = constant
        if not constant > -_LARGEST_TERM:
            count += 1
            narrow[np.uintp(count)] = unit
    narrow[0] = count


@inline
def _squared_errors(shape: Shape, theta: Reals, h: Reals, rows: Rows, block: int) -> Vector:
    """From the arguments in `h`."""
    units, share = activate(shape, theta, h, None)
    squares = splat(h, 0)
    for m in range(shape.outputs):
        units = sum_units(shape, theta, h, m) if m else units
        error = polynomial(shape, theta, rows.x, block * rows.x.shape[1], m)
        error = muladd(units, share, error - load(rows.y, block * shape.outputs + m))
        error *= load(rows.mask, block)
        squares = muladd(error, error, squares)
    return squares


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
    """Each point's penalty plus squared error. A sum stops growing once it reaches its ceiling.

    `rows.x` has been through `fill_squares`.
    """
    thetas, gains, terms, narrow, active, h = scratch
    tail = shape.size - points.shape[1]
    for first in range(0, len(points), len(active)):
        count = min(len(active), len(points) - first)
        running, ceiling = sums[first:], ceilings[first:]
        for i in range(count):
            theta, point = thetas[i], points[first + i]
            for j in range(len(point)):
                theta[np.uintp(tail + j)] = point[j]
            running[i], active[i] = _penalty(shape, theta, ridge), i
            fill_gains(shape, theta, gains[i])
            _multiply_out(shape, theta, gains[i], terms[i], narrow[i])
        for block in range(len(rows.x)):
            before, count = count, 0
            for i in range(before):
                slot = active[np.uintp(count)] = active[i]
                count += not running[slot] >= ceiling[slot]
            if count == 0:
                break
            x = rows.x[block]
            for i in range(count):
                slot = active[i]
                theta = thetas[slot]
                fill_products(terms[slot], x, h)
                for place in range(np.intp(narrow[slot, 0])):
                    unit = int(np.intp(narrow[slot, np.uintp(place + 1)]))
                    store(h, unit, argument_of(shape, theta, gains[slot], x, 0, unit))
                running[slot] += total(_squared_errors(shape, theta, h, rows, block))
