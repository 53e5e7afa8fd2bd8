"""The network's formulas on one block of LANES rows, in float32 or float64.

`theta` is the flat parameter vector: centers, widths, weights, bias. `x` is laid out by
`to_blocks`. `h` is scratch of one row of lanes per unit.
"""

import math
from typing import NamedTuple

from rbfbench.core.arrays import Reals
from rbfbench.kernels.exp2 import exp2
from rbfbench.kernels.jit import inline
from rbfbench.kernels.lanes import Vector, load, maximum, minimum, muladd, splat, store

LOG2_E = math.log2(math.e)


class Shape(NamedTuple):
    units: int
    inputs: int
    outputs: int
    width_rows: int  # units, or 1 when all share their widths
    width_columns: int  # inputs, or 1 for round units
    sigmoid: bool
    normalized: bool
    bias: bool


@inline
def widths_at(shape: Shape) -> int:
    return shape.units * shape.inputs


@inline
def weights_at(shape: Shape) -> int:
    return widths_at(shape) + shape.width_rows * shape.width_columns


@inline
def bias_at(shape: Shape) -> int:
    return weights_at(shape) + shape.units * shape.outputs


@inline
def fill_gains(shape: Shape, theta: Reals, gains: Reals) -> None:
    """Per width, the factor that turns a squared distance (round units) or a distance (the
    others) into a power of 2. Do this once per `theta`, before `respond`."""
    start = widths_at(shape)
    half = gains.dtype.type(LOG2_E / 2)
    for i in range(shape.width_rows * shape.width_columns):
        width = theta[start + i]
        gains[i] = -half / (width * width) if shape.width_columns == 1 else math.sqrt(half) / width


@inline
def _exponent(shape: Shape, theta: Reals, gains: Reals, x: Reals, row: int, unit: int) -> Vector:
    """log2 of a Gaussian unit's response."""
    center = unit * shape.inputs
    width = unit * shape.width_columns if shape.width_rows > 1 else 0
    square = splat(x, 0)
    if shape.width_columns == 1:
        for k in range(shape.inputs):
            distance = load(x, row + k) - theta[center + k]
            square = muladd(distance, distance, square)
        return square * gains[width]
    for k in range(shape.inputs):
        distance = (load(x, row + k) - theta[center + k]) * gains[width + k]
        square = muladd(distance, distance, square)
    return 0 - square


@inline
def _sigmoid_exponent(shape: Shape, theta: Reals, x: Reals, row: int, unit: int) -> Vector:
    """log2 of the `exp(-drive)` in a sigmoid unit's response."""
    drive = splat(x, theta[widths_at(shape) + unit])
    for k in range(shape.inputs):
        drive = muladd(load(x, row + k), theta[unit * shape.inputs + k], drive)
    return minimum(drive * -LOG2_E, 60)


@inline
def fill_exponents(shape: Shape, theta: Reals, gains: Reals, x: Reals, row: int, h: Reals) -> None:
    """For the block whose first input is the `row`-th run of lanes in `x`."""
    for unit in range(shape.units):
        if shape.sigmoid:
            store(h, unit, _sigmoid_exponent(shape, theta, x, row, unit))
        else:
            store(h, unit, _exponent(shape, theta, gains, x, row, unit))


@inline
def activate(shape: Shape, h: Reals) -> None:
    """Turn the exponents in `h` into responses."""
    if shape.normalized:
        _subtract_largest(shape.units, h)
    for unit in range(shape.units):
        power = exp2(load(h, unit))
        store(h, unit, 1 / (1 + power) if shape.sigmoid else power)
    if shape.normalized:
        _divide_by_sum(shape.units, h)


@inline
def respond(shape: Shape, theta: Reals, gains: Reals, x: Reals, block: int, h: Reals) -> None:
    """Fill `h` with every unit's response to one block of rows."""
    fill_exponents(shape, theta, gains, x, block * shape.inputs, h)
    activate(shape, h)


@inline
def _subtract_largest(units: int, h: Reals) -> None:
    """The nearest unit then answers 1, so there is no 0/0 far from every center."""
    largest = load(h, 0)
    for unit in range(1, units):
        largest = maximum(largest, load(h, unit))
    for unit in range(units):
        store(h, unit, load(h, unit) - largest)


@inline
def _divide_by_sum(units: int, h: Reals) -> None:
    whole = splat(h, 0)
    for unit in range(units):
        whole += load(h, unit)
    share = 1 / whole
    for unit in range(units):
        store(h, unit, load(h, unit) * share)


@inline
def combine(shape: Shape, theta: Reals, h: Reals, output: int) -> Vector:
    """One output for the block whose responses are in `h`."""
    result = splat(h, theta[bias_at(shape) + output]) if shape.bias else splat(h, 0)
    weight = weights_at(shape) + output
    for unit in range(shape.units):
        result = muladd(load(h, unit), theta[weight + unit * shape.outputs], result)
    return result
