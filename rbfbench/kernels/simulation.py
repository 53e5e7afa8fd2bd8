"""A lagged network run on its own outputs, and the derivatives of such a run.

Each step needs the one before it, so here the lanes hold units, not rows. `regressors` has a row of
(signal, lag, difference) per network input, and the targets are the last columns of `signals`.
"""

import math
from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats, Ints
from rbfbench.kernels.basis import GAIN, is_radial, relative_value, slope, value
from rbfbench.kernels.jit import bare_kernel, inline, summing_kernel
from rbfbench.kernels.lanes import LANES, aligned, load, muladd, splat, store, total
from rbfbench.kernels.network import Shape

_WORK_PER_CALL = 500_000_000  # about 0.1 s, after which Python can notice Ctrl-C
_TILE = 2048  # rows of the Jacobian that are held at once
_NEGLIGIBLE = 1e-40  # a response whose products would be denormal, and slow


class Trace(NamedTuple):
    """What each step of a run saw. With no rows, nothing is recorded."""

    x: Floats  # (rows, inputs)
    h: Floats  # (rows, blocks of units * LANES): the responses
    slopes: Floats  # likewise: their derivatives by the squared distance


class _Units(NamedTuple):
    """Each array is (blocks, columns, LANES). A unit's argument is made of `x * gain - offset`."""

    gains: Floats
    offsets: Floats
    weights: Floats  # and a last column of ones, for the sum that normalizes
    h: Floats


@inline
def _lay_out(shape: Shape, theta: Floats, units: _Units) -> None:
    """The lanes past the last unit repeat the first, with no weight."""
    for lane in range(len(units.h) * LANES):
        block, at, real = lane // LANES, lane % LANES, lane < shape.units
        unit = lane if real else 0
        for k in range(shape.inputs):
            center = theta[unit * shape.inputs + k]
            width = unit % shape.width_rows * shape.width_columns + k % shape.width_columns
            width = theta[shape.widths_at + width]
            if is_radial(shape.basis):
                gain = math.sqrt(-GAIN) / width
                units.gains[block, k, at], units.offsets[block, k, at] = gain, -center * gain
            else:
                units.gains[block, k, at] = center * GAIN
                units.offsets[block, k, at] = width * GAIN / shape.inputs
        for m in range(shape.outputs):
            units.weights[block, m, at] = theta[shape.weights_at + unit * shape.outputs + m] * real
        units.weights[block, shape.outputs, at] = real


@inline
def _past(
    signals: Floats, out: Floats, signal: int, lag: int, row: int, i: int, step: int
) -> float:
    target = signal - (signals.shape[1] - out.shape[1])
    return float(
        out[i - lag, target] if target >= 0 and lag <= step else signals[row - lag, signal]
    )


@inline
def _respond(shape: Shape, units: _Units, x: Floats, trace: Trace, i: int) -> None:
    """Fill `units.h` with the responses to `x`."""
    blocks, h = len(units.h), units.h
    for block in range(blocks):
        whole = splat(h, 0)
        for k in range(shape.inputs):
            at = block * shape.inputs + k
            part = muladd(load(units.gains, at), x[k], load(units.offsets, at))
            whole = muladd(part, part, whole) if is_radial(shape.basis) else whole - part
        argument = 0 - whole
        store(h, block, argument if shape.normalized else value(shape.basis, argument, argument))
        if len(trace.x):
            store(trace.h, i * blocks + block, load(h, block))
            store(trace.slopes, i * blocks + block, slope(shape.basis, argument, argument))
    if shape.normalized:
        nearest = -math.inf  # GAIN is negative
        for unit in range(shape.units):
            nearest = max(nearest, h[unit // LANES, 0, unit % LANES])
        for block in range(blocks):
            store(h, block, relative_value(shape.basis, load(h, block), splat(h, nearest)))


@inline
def _weighted(units: _Units, column: int) -> float:
    whole = splat(units.h, 0)
    for block in range(len(units.h)):
        weights = load(units.weights, block * units.weights.shape[1] + column)
        whole = muladd(load(units.h, block), weights, whole)
    return float(total(whole))


@bare_kernel
def _run(
    shape: Shape,
    theta: Floats,
    regressors: Ints,
    signals: Floats,
    runs: tuple[Ints, Ints],
    span: tuple[int, int],
    work: tuple[_Units, Floats, Trace],
    out: Floats,
) -> None:
    (rows, steps), (units, x, trace) = runs, work
    _lay_out(shape, theta, units)
    for i in range(span[0], span[1]):
        for k in range(shape.inputs):
            signal, lag = regressors[k, 0], regressors[k, 1]
            x[k] = _past(signals, out, signal, lag, rows[i], i, steps[i])
            if regressors[k, 2]:
                x[k] -= _past(signals, out, signal, lag + 1, rows[i], i, steps[i])
            if len(trace.x):
                trace.x[i, k] = x[k]
        _respond(shape, units, x, trace, i)
        for m in range(shape.outputs):
            linear = theta[shape.bias_at + m] if shape.bias_at < shape.size else 0.0
            for k in range(shape.inputs if shape.linear_at < shape.bias_at else 0):
                linear += x[k] * theta[shape.linear_at + k * shape.outputs + m]
            radial = _weighted(units, m)
            if shape.normalized:
                radial /= _weighted(units, shape.outputs)
            out[i, m] = linear + radial


def simulate(
    shape: Shape,
    theta: Floats,
    regressors: Ints,
    signals: Floats,
    rows: Ints,
    steps: Ints,
    traced: bool = False,
) -> tuple[Floats, Trace]:
    """The outputs at `rows`. In the `steps[i]` rows before `rows[i]`, they replace the targets."""
    blocks, kept = -(-shape.units // LANES), len(rows) * traced
    columns = (shape.inputs, shape.inputs, shape.outputs + 1, 1)
    units = _Units(*(aligned((blocks, size), np.float64) for size in columns))
    trace = Trace(*(np.empty((kept, n)) for n in (shape.inputs, blocks * LANES, blocks * LANES)))
    work, out = (units, np.empty(shape.inputs), trace), np.empty((len(rows), shape.outputs))
    at_once = 1 + _WORK_PER_CALL // ((shape.units + LANES) * (shape.inputs + 12))
    for first in range(0, len(rows), at_once):
        span = first, min(len(rows), first + at_once)
        _run(shape, theta, regressors, signals, (rows, steps), span, work, out)
    return out, trace


@summing_kernel
def _sensitivities(
    arrays: tuple[Floats, Floats, Floats, Floats],
    regressors: Ints,
    first_target: int,
    steps: Ints,
    trace: Trace,
    out: Floats,
    at: int,
) -> None:
    """Fill `out[at:]`, of shape (rows, outputs, parameters), given the rows before it.

    A row is the derivative of one step at fixed inputs, plus the rows of the outputs that were fed
    back, each times the step's slope along that input (real-time recurrent learning).
    """
    centers, inverse_widths, weights, linear = arrays
    (units, inputs), outputs, size = centers.shape, out.shape[1], out.shape[2]
    weights_at = 2 * units * inputs
    linear_at = weights_at + units * outputs
    along = np.empty(inputs)
    for i in range(len(steps)):
        for m in range(outputs):
            row = out[at + i, m]
            for p in range(weights_at, size):
                row[p] = 0
            row[size - outputs + m] = 1
            for k in range(inputs):
                row[linear_at + k * outputs + m] = trace.x[i, k]
                along[k] = linear[k, m]
            for unit in range(units):
                active = abs(trace.h[i, unit]) > _NEGLIGIBLE
                row[weights_at + unit * outputs + m] = trace.h[i, unit] * active
                pull = 2 * trace.slopes[i, unit] * active * weights[unit, m]
                by_center, by_width = row[unit * inputs :], row[(units + unit) * inputs :]
                for k in range(inputs):
                    distance = trace.x[i, k] - centers[unit, k]
                    moment = pull * distance * inverse_widths[unit, k]
                    by_center[k] = -moment * inverse_widths[unit, k]
                    by_width[k] = moment * distance
                    along[k] += moment * inverse_widths[unit, k]
            for k in range(inputs):
                target, lag = regressors[k, 0] - first_target, regressors[k, 1]
                for back in range(lag, min(lag + regressors[k, 2], steps[i]) + 1):
                    if target >= 0:
                        earlier = out[at + i - back, target]
                        factor = along[k] if back == lag else -along[k]
                        for p in range(size):
                            row[p] += factor * earlier[p]


def normal_equations(
    arrays: tuple[Floats, Floats, Floats, Floats],
    regressors: Ints,
    first_target: int,
    steps: Ints,
    trace: Trace,
    residuals: Floats,
) -> tuple[Floats, Floats]:
    """J'J and J'r of a traced simulation, for a network with a width per unit and input.

    `arrays` are its centers, inverse widths, weights and linear term. The parameters are those,
    then the bias.
    """
    outputs, depth = residuals.shape[1], int(regressors[:, 1].max()) + 1
    size = sum(array.size for array in arrays) + outputs
    tile = np.empty((depth + min(_TILE, len(steps)), outputs, size))
    matrix, vector = np.zeros((size, size)), np.zeros(size)
    for first in range(0, len(steps), _TILE):
        part = slice(first, first + _TILE)
        traced = Trace(trace.x[part], trace.h[part], trace.slopes[part])
        _sensitivities(arrays, regressors, first_target, steps[part], traced, tile, depth)
        jacobian = tile[depth : depth + len(traced.x)].reshape(-1, size)
        vector += residuals[part].ravel() @ jacobian
        matrix += jacobian.T @ jacobian
        tile[:depth] = tile[-depth:]
    return matrix, vector
