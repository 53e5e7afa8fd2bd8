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
from rbfbench.kernels.lanes import LANES, aligned, item, load, muladd, splat, store, total
from rbfbench.kernels.network import Shape

_WORK_PER_CALL = 500_000_000  # about 0.1 s, after which Python can notice Ctrl-C
_TILE = 2048  # rows of the Jacobian that are held at once
_NEGLIGIBLE = 1e-40  # a response whose products would be denormal, and slow


class Trace(NamedTuple):
    """What each step of a run saw. With no rows, nothing is recorded."""

    x: Floats  # (rows, inputs)
    h: Floats  # (rows, blocks of units * LANES): the responses
    slopes: Floats  # likewise: their derivatives by the squared distance


@inline
def _lay_out(shape: Shape, theta: Floats, units: Floats) -> None:
    """Fill `units`, of shape (blocks, columns, LANES).

    The columns are a gain and an offset for each input, a weight for each output, ones for the sum
    that normalizes, and room for the responses. An argument is made of `x * gain + offset`.
    """
    for unit in range(len(units) * LANES):
        own = units[unit // LANES, :, unit % LANES]
        if unit >= shape.units:  # a copy of the first, with no weight
            for k in range(2 * shape.inputs):
                own[k] = units[0, k, 0]
            continue
        for k in range(shape.inputs):
            center = theta[unit * shape.inputs + k]
            width = unit % shape.width_rows * shape.width_columns + k % shape.width_columns
            width = theta[shape.widths_at + width]
            if is_radial(shape.basis):
                gain = math.sqrt(-GAIN) / width
                own[2 * k], own[2 * k + 1] = gain, -center * gain
            else:
                own[2 * k], own[2 * k + 1] = center * GAIN, width * GAIN / shape.inputs
        for m in range(shape.outputs):
            own[2 * shape.inputs + m] = theta[shape.weights_at + unit * shape.outputs + m]
        own[-2] = 1


@inline
def _past(
    signals: Floats, out: Floats, signal: int, lag: int, row: int, i: int, step: int
) -> float:
    target = signal - (signals.shape[1] - out.shape[1])
    if target >= 0 and lag <= step:
        return float(item(out, (i - lag) * out.shape[1] + target))
    return float(signals[row - lag, signal])


@inline
def _respond(shape: Shape, units: Floats, x: Floats, trace: Trace, i: int) -> None:
    """Fill the last column of `units` with the responses to `x`."""
    blocks, columns = units.shape[:2]
    for block in range(blocks):
        whole, first, last = splat(units, 0), block * columns, (block + 1) * columns - 1
        for k in range(shape.inputs):
            part = muladd(load(units, first + 2 * k), x[k], load(units, first + 2 * k + 1))
            whole = muladd(part, part, whole) if is_radial(shape.basis) else whole - part
        argument = 0 - whole
        store(units, last, argument if shape.normalized else value(shape.basis, argument, argument))
        if len(trace.x):
            store(trace.h, i * blocks + block, load(units, last))
            store(trace.slopes, i * blocks + block, slope(shape.basis, argument, argument))
    if shape.normalized:
        nearest = -math.inf  # GAIN is negative
        for unit in range(shape.units):
            nearest = max(nearest, units[unit // LANES, -1, unit % LANES])
        for last in range(columns - 1, blocks * columns, columns):
            h = relative_value(shape.basis, load(units, last), splat(units, nearest))
            store(units, last, h)


@inline
def _weighted(units: Floats, column: int) -> float:
    whole, columns = splat(units, 0), units.shape[1]
    for block in range(len(units)):
        h = load(units, (block + 1) * columns - 1)
        whole = muladd(h, load(units, block * columns + column), whole)
    return float(total(whole))


@bare_kernel
def _run(
    shape: Shape,
    theta: Floats,
    regressors: Ints,
    signals: Floats,
    runs: tuple[Ints, Ints],
    span: tuple[int, int],
    work: tuple[Floats, Floats, Trace],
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
                linear += x[k] * item(theta, shape.linear_at + k * shape.outputs + m)
            radial = _weighted(units, 2 * shape.inputs + m)
            if shape.normalized:
                radial /= _weighted(units, 2 * shape.inputs + shape.outputs)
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
    units = aligned((blocks, 2 * shape.inputs + shape.outputs + 2), np.float64)
    trace = Trace(np.empty((kept, shape.inputs)), *np.empty((2, kept, blocks * LANES)))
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
                by_center, by_width = np.uint64(unit * inputs), np.uint64((units + unit) * inputs)
                for k in range(inputs):
                    distance = trace.x[i, k] - centers[unit, k]
                    moment = pull * distance * inverse_widths[unit, k]
                    row[by_center + np.uint64(k)] = -moment * inverse_widths[unit, k]
                    row[by_width + np.uint64(k)] = moment * distance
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
    rough: bool = False,
) -> tuple[Floats, Floats]:
    """J'J and J'r of a traced simulation, for a network with a width per unit and input.

    `arrays` are its centers, inverse widths, weights and linear term. The parameters are those,
    then the bias. A `rough` J'J is multiplied in single precision, which is twice as fast.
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
        with np.errstate(over="ignore", invalid="ignore"):  # no step is taken from such a matrix
            if rough:  # the tiny term keeps the products from being denormal
                jacobian = np.add(jacobian, 1e-15, dtype=np.float32)
            matrix += jacobian.T @ jacobian
        tile[:depth] = tile[-depth:]
    return matrix, vector
