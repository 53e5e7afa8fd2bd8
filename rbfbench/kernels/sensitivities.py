"""The derivatives of a simulation by the parameters of its network, for Levenberg-Marquardt.

The network has a width per unit and input, a linear term and a bias. A `point` is its flat
parameter vector with the widths inverted.
"""

import math
from typing import Any

import numpy as np

from rbfbench.core.arrays import Floats, Ints, Reals
from rbfbench.kernels.jit import summing_kernel
from rbfbench.kernels.lanes import LANES, aligned, item, load, muladd, store
from rbfbench.kernels.network import Shape
from rbfbench.kernels.simulation import Simulator, Trace

_TILE = 1024  # steps whose rows of the Jacobian are held at once
_MOST_STRIDE = 4
_NEGLIGIBLE = 1e-40  # a response whose products would be denormal, and slow


@summing_kernel
def _one_step(
    shape: Shape, point: Floats, trace: Trace, i: int, m: int, row: Floats, along: Floats
) -> None:
    """The derivatives of output m at step i: `row` by the parameters, `along` by the inputs."""
    inputs, outputs = np.uint64(shape.inputs), shape.outputs
    row[shape.weights_at :] = 0
    row[shape.bias_at + m] = 1
    for k in range(shape.inputs):
        row[shape.linear_at + k * outputs + m] = trace.x[i, k]
        along[k] = item(point, shape.linear_at + k * outputs + m)
    for unit in range(shape.units):
        active, weight = abs(trace.h[i, unit]) > _NEGLIGIBLE, shape.weights_at + unit * outputs + m
        row[weight] = trace.h[i, unit] * active
        pull = 2 * trace.slopes[i, unit] * active * point[weight]
        center = np.uint64(unit * shape.inputs)
        width = np.uint64(shape.widths_at) + center
        for j in range(inputs):
            distance = trace.x[i, j] - point[center + j]
            moment = pull * distance * point[width + j]
            by_input = moment * point[width + j]
            row[center + j], row[width + j] = -by_input, moment * distance
            along[j] += by_input


@summing_kernel
def _fill_jacobian(
    shape: Shape,
    point: Floats,
    fed_back: Ints,
    run: tuple[Ints, Trace, Floats],
    span: tuple[int, int, int],
    recent: Floats,
    out: tuple[Floats, Reals, Floats],
) -> None:
    """Fill one of two tiles, in double or single precision, with the steps of `range(*span)`.
    Add to J'r for those and the steps between.

    A row is the derivative of one step at fixed inputs, plus the rows of the outputs that were fed
    back, each times the step's slope along that input (real-time recurrent learning). `recent`
    holds those rows, in a ring whose length is a power of 2.
    """
    (steps, trace, residuals), (double, single, vector) = run, out
    ring, outputs, blocks = len(recent) - 1, shape.outputs, recent.shape[2] // LANES
    along, factors = np.empty(shape.inputs), np.empty(len(fed_back))
    sources = np.empty(len(fed_back), np.int64)
    (first, stop, stride), weight = span, math.sqrt(span[2])
    for i in range(first, stop):
        for m in range(outputs):
            row, count = recent[i & ring, m], 0
            _one_step(shape, point, trace, i, m, row, along)
            for j in range(len(fed_back)):
                k, target, lag, sign = (
                    fed_back[j, 0],
                    fed_back[j, 1],
                    fed_back[j, 2],
                    fed_back[j, 3],
                )
                sources[count] = (((i - lag) & ring) * outputs + target) * blocks
                factors[count] = sign * along[k]
                count += lag <= steps[i]
            for block in range(blocks):
                whole = load(row, block)
                for j in range(count):
                    whole = muladd(load(recent, item(sources, j) + block), item(factors, j), whole)
                store(row, block, whole)
                store(vector, block, muladd(whole, residuals[i, m], load(vector, block)))
            if (i - first) % stride:
                continue
            at = (i - first) // stride * outputs + m
            for p in range(shape.size if len(double) else 0):
                double[at, p] = row[p]
            for p in range(shape.size if len(single) else 0):
                single[at, p] = row[p] * weight + 1e-15  # so that no product is denormal


class NormalEquations:
    """J'J and J'r for the latest run of a traced simulator."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator, shape = simulator, simulator.shape
        first_target = simulator.signals.shape[1] - shape.outputs
        # A row for each past output in a regressor: the regressor, the output, its lag and sign.
        fed_back = [
            (k, signal - first_target, lag + earlier, 1 - 2 * earlier)
            for k, (signal, lag, difference) in enumerate(simulator.regressors.tolist())
            if signal >= first_target
            for earlier in range(1 + difference)
        ]
        self._fed_back = np.array(fed_back, np.int64).reshape(-1, 4)
        ring = 1 << int(self._fed_back[:, 2].max(initial=0)).bit_length()
        recent = aligned((ring, shape.outputs, -(-shape.size // LANES)), np.float64)
        self._recent = recent.reshape(ring, shape.outputs, -1)
        rows = min(_TILE, len(simulator.steps)) * shape.outputs
        self._tiles = np.empty((rows, shape.size)), np.empty((rows, shape.size), np.float32)

    def __call__(self, point: Floats, residuals: Floats, rough: bool) -> tuple[Reals, Floats]:
        """A `rough` J'J is in single precision. For several outputs, whose residuals far outnumber
        the parameters, it is also estimated from only some of the steps. J'r is always exact."""
        simulator, shape = self._simulator, self._simulator.shape
        run, vector = (simulator.steps, simulator.trace, residuals), np.zeros(self._recent.shape[2])
        spare = residuals.size // (2 * shape.size)
        stride = max(1, min(_MOST_STRIDE, shape.outputs, spare)) if rough else 1
        matrix: Any = None
        for first in range(0, len(residuals), _TILE):
            span = first, min(len(residuals), first + _TILE), stride
            rows = len(range(*span)) * shape.outputs
            out = self._tiles[0][: rows * (not rough)], self._tiles[1][: rows * rough], vector
            _fill_jacobian(shape, point, self._fed_back, run, span, self._recent, out)
            with np.errstate(over="ignore", invalid="ignore"):  # such a matrix gives no step
                product = out[bool(rough)].T @ out[bool(rough)]
                matrix = product if matrix is None else matrix + product
        return matrix, vector[: shape.size]
