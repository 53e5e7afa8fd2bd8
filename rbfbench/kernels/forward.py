"""A network's outputs or hidden responses in float64, for rows as users hold them."""

import numpy as np

from rbfbench.core import cores
from rbfbench.core.arrays import Floats, Reals, read_only
from rbfbench.kernels.jit import bare_kernel
from rbfbench.kernels.lanes import LANES, aligned, store
from rbfbench.kernels.layer import Shape, combine, fill_gains, respond

_WORK_PER_CALL = 500_000_000  # about 0.1 s, after which Python can notice Ctrl-C


@bare_kernel
def _forward(
    shape: Shape, theta: Floats, rows: Floats, hidden: bool, out: Floats, scratch: tuple[Reals, ...]
) -> None:
    gains, x, h, y = scratch
    fill_gains(shape, theta, gains)
    for first in range(0, len(rows), LANES):
        count = min(LANES, len(rows) - first)
        for lane in range(count):
            for k in range(shape.inputs):
                x[k, lane] = rows[first + lane, k]
        respond(shape, theta, gains, x, 0, h)
        if not hidden:
            for output in range(shape.outputs):
                store(y, output, combine(shape, theta, h, output))
        result = h if hidden else y
        for lane in range(count):
            for column in range(out.shape[1]):
                out[first + lane, column] = result[column, lane]


def evaluate(shape: Shape, theta: Floats, rows: Floats, hidden: bool) -> Floats:
    rows = read_only(rows)
    out = np.empty((len(rows), shape.units if hidden else shape.outputs))
    work_per_row = shape.units * (shape.inputs + shape.outputs + 12)
    step = max(LANES, _WORK_PER_CALL // max(1, work_per_row))

    def task(part: slice) -> None:
        lanes = (
            aligned((size,), np.float64) for size in (shape.inputs, shape.units, shape.outputs)
        )
        scratch = (np.empty(shape.width_rows * shape.width_columns), *lanes)
        _forward(shape, theta, rows[part], hidden, out[part], scratch)

    cores.share(task, len(rows), len(rows) * work_per_row, step)
    return out
