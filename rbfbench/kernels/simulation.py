"""A lagged network run on its own outputs.

Each step needs the one before it, so here the lanes hold units, not rows. `regressors` has a row of
(signal, lag, difference) per network input, and the targets are the last columns of `signals`.
"""

import math
from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats, Ints
from rbfbench.kernels.basis import GAIN, is_radial, relative_value, slope, value
from rbfbench.kernels.jit import bare_kernel, inline
from rbfbench.kernels.lanes import LANES, aligned, item, load, muladd, splat, store, total
from rbfbench.kernels.network import Shape, first_width

_WORK_PER_CALL = 500_000_000  # about 0.1 s, after which Python can notice Ctrl-C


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
        widths = shape.widths_at + first_width(shape, unit)
        for k in range(shape.inputs):
            center = theta[unit * shape.inputs + k]
            width = theta[widths + k * (shape.width_columns > 1)]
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
        if steps[i] < 0:
            for m in range(shape.outputs):
                out[i, m] = signals[rows[i], signals.shape[1] - shape.outputs + m]
            continue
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


class Simulator:
    """Runs of one shape of network, for any parameters.

    In the `steps[i]` rows before `rows[i]`, the outputs replace the targets. A row whose step is
    negative is not simulated, but keeps its measured targets. If `traced`, `trace` describes the
    latest run.
    """

    def __init__(
        self,
        shape: Shape,
        regressors: Ints,
        signals: Floats,
        rows: Ints,
        steps: Ints,
        traced: bool = False,
    ) -> None:
        self.shape, self.regressors, self.signals = shape, regressors, signals
        self.rows, self.steps = rows, steps
        blocks, kept = -(-shape.units // LANES), len(rows) * traced
        lanes = kept, blocks * LANES
        self.trace = Trace(np.empty((kept, shape.inputs)), np.empty(lanes), np.empty(lanes))
        units = aligned((blocks, 2 * shape.inputs + shape.outputs + 2), np.float64)
        self._work = units, np.empty(shape.inputs), self.trace
        self._at_once = 1 + _WORK_PER_CALL // ((shape.units + LANES) * (shape.inputs + 12))

    def __call__(self, theta: Floats) -> Floats:
        """The outputs at `rows`."""
        runs, out = (self.rows, self.steps), np.empty((len(self.rows), self.shape.outputs))
        for first in range(0, len(out), self._at_once):
            span = first, min(len(out), first + self._at_once)
            _run(self.shape, theta, self.regressors, self.signals, runs, span, self._work, out)
        return out
