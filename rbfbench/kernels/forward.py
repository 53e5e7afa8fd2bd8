"""A network's outputs, responses or input gradients in float64, for rows as users hold them."""

from collections.abc import Callable
from itertools import accumulate

import numpy as np

from rbfbench.core import cores
from rbfbench.core.arrays import Floats, read_only
from rbfbench.kernels.basis import is_radial
from rbfbench.kernels.blocks import read_block
from rbfbench.kernels.jit import bare_kernel, inline
from rbfbench.kernels.lanes import LANES, SPEEDUP, aligned, item, load, muladd, splat, store
from rbfbench.kernels.network import (
    Shape,
    activate,
    fill_arguments,
    fill_gains,
    first_width,
    polynomial,
    sum_units,
)

Scratch = tuple[Floats, Floats, Floats, Floats, Floats]  # gains; lanes of x, h, slopes and results


@inline
def _write_block(result: Floats, out: Floats, first: int) -> None:
    for lane in range(min(LANES, len(out) - first)):
        for column in range(out.shape[1]):
            out[first + lane, column] = result[column, lane]


@bare_kernel
def _forward(
    shape: Shape, theta: Floats, rows: Floats, out: Floats, scratch: Scratch, hidden: bool
) -> None:
    gains, x, h, _, y = scratch
    fill_gains(shape, theta, gains)
    for first in range(0, len(rows), LANES):
        read_block(rows, first, x)
        fill_arguments(shape, theta, gains, x, 0, h)
        units, share = activate(shape, theta, h, None)
        for m in range(shape.outputs):
            units = sum_units(shape, theta, h, m) if m else units
            store(y, m, muladd(units, share, polynomial(shape, theta, x, 0, m)))
        for unit in range(shape.units if hidden and shape.normalized else 0):
            store(h, unit, load(h, unit) * share)
        _write_block(h if hidden else y, out, first)


@bare_kernel
def _input_gradient(
    shape: Shape, theta: Floats, rows: Floats, out: Floats, scratch: Scratch
) -> None:
    gains, x, h, slopes, result = scratch
    fill_gains(shape, theta, gains)
    for first in range(0, len(rows), LANES):
        read_block(rows, first, x)
        fill_arguments(shape, theta, gains, x, 0, h)
        share = activate(shape, theta, h, slopes)[1]
        for m in range(shape.outputs):
            level = sum_units(shape, theta, h, m) * share if shape.normalized else splat(x, 0)
            own = m * shape.inputs
            for k in range(shape.inputs):
                at = shape.linear_at + k * shape.outputs + m
                store(result, own + k, splat(x, item(theta, at) if at < shape.bias_at else 0.0))
            for unit in range(shape.units):
                weight = item(theta, shape.weights_at + unit * shape.outputs + m)
                pull = load(slopes, unit) * share * (weight - level)
                for k in range(shape.inputs):
                    inner = splat(x, item(theta, unit * shape.inputs + k))
                    if is_radial(shape.basis):
                        at = first_width(shape, unit) + (k if shape.width_columns > 1 else 0)
                        inner = (load(x, k) - inner) * (2 / item(theta, shape.widths_at + at) ** 2)
                    store(result, own + k, muladd(pull, inner, load(result, own + k)))
        _write_block(result, out, first)


def outputs(shape: Shape, theta: Floats, rows: Floats, work: int) -> Floats:
    """(rows, outputs). `work` is that of one row."""
    return _run(_forward, shape, theta, rows, work, shape.outputs, False)


def responses(shape: Shape, theta: Floats, rows: Floats, work: int) -> Floats:
    """(rows, units)."""
    return _run(_forward, shape, theta, rows, work, shape.units, True)


def input_gradients(shape: Shape, theta: Floats, rows: Floats, work: int) -> Floats:
    """(rows, outputs, inputs)."""
    work, columns = work * (1 + shape.outputs), shape.outputs * shape.inputs
    flat = _run(_input_gradient, shape, theta, rows, work, columns)
    return flat.reshape(len(rows), shape.outputs, shape.inputs)


def _run(
    kernel: Callable[..., None],
    shape: Shape,
    theta: Floats,
    rows: Floats,
    work: int,
    columns: int,
    *options: bool,
) -> Floats:
    rows, out = read_only(rows), np.empty((len(rows), columns))
    slopes, results = (0, shape.outputs) if kernel is _forward else (shape.units, columns)
    ends = list(accumulate([shape.inputs, shape.units, slopes, results]))

    def task(part: slice) -> None:
        runs = aligned((ends[-1],), np.float64)
        lanes = (runs[start:stop] for start, stop in zip([0, *ends], ends, strict=False))
        scratch = np.empty(shape.weights_at - shape.widths_at), *lanes
        kernel(shape, theta, rows[part], out[part], scratch, *options)

    step = max(LANES, cores.items_per_call(work))
    cores.share(task, len(rows), len(rows) * work / SPEEDUP, step)
    return out
