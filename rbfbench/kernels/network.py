"""The network's formulas on one block of LANES rows, in float32 or float64.

`theta` is the flat parameter vector. `x` is laid out by `to_blocks`, and `row` is the run of lanes
that holds the block's first input. `h` is scratch with one run of lanes per unit: first the units'
arguments times GAIN, then their responses.
"""

import math
from typing import Any, NamedTuple

from rbfbench.core.arrays import Reals
from rbfbench.kernels.basis import GAIN, is_radial, relative_slope, relative_value, slope, value
from rbfbench.kernels.jit import inline
from rbfbench.kernels.lanes import Vector, item, load, maximum, muladd, splat, store


class Shape(NamedTuple):
    """All that kernels know of a network besides its parameters: `Network.kernel_shape()`."""

    basis: Any  # from `basis_token`
    normalized: bool
    units: int
    inputs: int
    outputs: int
    width_rows: int  # units, or 1 when all share their widths
    width_columns: int  # inputs, or 1 for round units
    widths_at: int  # where each array starts in theta; an absent one is empty
    weights_at: int
    linear_at: int
    bias_at: int
    size: int


class Rows(NamedTuple):
    """Training rows laid out by `to_blocks`."""

    x: Reals
    y: Reals
    mask: Reals  # the factor on a row's residuals: the root of its weight, or 0 for padding


@inline
def fill_gains(shape: Shape, theta: Reals, gains: Reals) -> None:
    """Per width, the factor on a squared distance (round units) or on a distance (the others).
    Do this once per `theta`, before `fill_arguments`."""
    gain = gains.dtype.type(GAIN)
    for i in range(shape.weights_at - shape.widths_at):
        width = item(theta, shape.widths_at + i)
        gains[i] = gain / (width * width) if shape.width_columns == 1 else math.sqrt(-gain) / width


@inline
def first_width(shape: Shape, unit: int) -> int:
    """The unit's place among the widths."""
    return unit * shape.width_columns if shape.width_rows > 1 else 0


@inline
def argument_of(shape: Shape, theta: Reals, gains: Reals, x: Reals, row: int, unit: int) -> Vector:
    """r², or for a unit that is not radial `centers . x + widths`; times GAIN."""
    center, width = unit * shape.inputs, first_width(shape, unit)
    whole = splat(x, 0)
    if not is_radial(shape.basis):
        for k in range(shape.inputs):
            whole = muladd(load(x, row + k), item(theta, center + k), whole)
        return (whole + item(theta, shape.widths_at + unit)) * GAIN
    if shape.width_columns == 1:
        for k in range(shape.inputs):
            distance = load(x, row + k) - item(theta, center + k)
            whole = muladd(distance, distance, whole)
        return whole * item(gains, width)
    for k in range(shape.inputs):
        distance = (load(x, row + k) - item(theta, center + k)) * item(gains, width + k)
        whole = muladd(distance, distance, whole)
    return 0 - whole


@inline
def fill_arguments(shape: Shape, theta: Reals, gains: Reals, x: Reals, row: int, h: Reals) -> None:
    for unit in range(shape.units):
        store(h, unit, argument_of(shape, theta, gains, x, row, unit))


@inline
def activate(shape: Shape, theta: Reals, h: Reals, slopes: Reals | None) -> tuple[Vector, Vector]:
    """Turn the arguments in `h` into responses, and fill `slopes` with their derivatives.

    Returns the units' weighted sum for the first output, and the factor that normalizes it, `h` and
    `slopes`.
    """
    basis, normalized = shape.basis, shape.normalized
    first, whole, nearest = splat(h, 0), splat(h, 0), splat(h, -math.inf)
    for unit in range(shape.units if normalized else 0):
        nearest = maximum(load(h, unit), nearest)  # GAIN is negative
    for unit in range(shape.units):
        argument = load(h, unit)
        if normalized:
            response = relative_value(basis, argument, nearest)
            whole += response
        else:
            response = value(basis, argument, nearest)
        if slopes is not None and normalized:
            store(slopes, unit, relative_slope(basis, argument, nearest))
        elif slopes is not None:
            store(slopes, unit, slope(basis, argument, nearest))
        store(h, unit, response)
        first = muladd(response, item(theta, shape.weights_at + unit * shape.outputs), first)
    return first, 1 / whole if normalized else splat(h, 1)


@inline
def weighted_sum(values: Reals, row: int, theta: Reals, at: int, stop: int, step: int) -> Vector:
    """The runs of `values` from `row` on, times `theta[at:stop:step]`."""
    whole = splat(values, 0)
    while at < stop:
        whole = muladd(load(values, row), item(theta, at), whole)
        row, at = row + 1, at + step
    return whole


@inline
def sum_units(shape: Shape, theta: Reals, h: Reals, output: int) -> Vector:
    return weighted_sum(h, 0, theta, shape.weights_at + output, shape.linear_at, shape.outputs)


@inline
def polynomial(shape: Shape, theta: Reals, x: Reals, row: int, output: int) -> Vector:
    """One output's linear term and bias."""
    linear = weighted_sum(x, row, theta, shape.linear_at + output, shape.bias_at, shape.outputs)
    return linear + item(theta, shape.bias_at + output) if shape.bias_at < shape.size else linear
