"""The cost of a batch of points, compiled and in float32."""

import numpy as np

from rbfbench.core import cores
from rbfbench.core.arrays import Floats, Ints, Reals
from rbfbench.core.samples import Samples
from rbfbench.kernels.cost import Rows, new_scratch, sum_squares
from rbfbench.kernels.lanes import LANES, aligned, to_blocks
from rbfbench.kernels.layer import Shape
from rbfbench.model.network import Network
from rbfbench.training.objective.linear import triangular_form

_WORK_PER_CALL = 2_000_000_000  # about 0.1 s, after which Python can notice Ctrl-C
_PART_ROWS = 256 * LANES


class _Framed:
    """Rows about a mean and of size 1, made a part at a time so that no whole copy is kept."""

    def __init__(self, values: Floats, mean: Floats | float, size: float | None = None) -> None:
        self._values, self._mean = values, mean
        parts = (self._values[part] for part in _parts(len(values)))
        self.size = size or max(float(np.abs(part - mean).max()) for part in parts) or 1.0

    def __getitem__(self, rows: slice | Ints) -> Floats:
        return (self._values[rows] - self._mean) / self.size


def _parts(rows: int) -> list[slice]:
    return [slice(first, first + _PART_ROWS) for first in range(0, rows, _PART_ROWS)]


class BatchCost:
    """Costs of points that replace the network's flat parameters from `first` on. `ridge` is
    `Objective.ridge`, which is 0 for parameters that are not tuned.

    Kernels work in a frame where the data are centered and of size 1, so that float32 serves data
    near 1e9 or 1e-9 alike. A parameter there is `(parameter - offset) / scale`. When only weights
    are free, the rows shrink to the triangular factor of their Gram matrix.
    """

    def __init__(self, network: Network, samples: Samples, ridge: Floats, first: int) -> None:
        x, y = samples.x, samples.y
        sigmoid = network.variant == "sigmoid"
        factors = network.unflatten(ridge)
        # These parameters can absorb the targets' mean, unless the penalty pulls them to 0.
        absorbing = "weights" if network.normalized else "bias"
        centered = absorbing in factors.arrays and not factors.arrays[absorbing].any()
        x_mean, y_mean = x.mean(axis=0) * (not sigmoid), y.mean(axis=0) * centered
        self._x, self._y = _Framed(x, x_mean), _Framed(y, y_mean)
        x_size, y_size = self._x.size, self._y.size

        offset = network.per_parameter(0.0, centers=x_mean, **{absorbing: y_mean})
        if sigmoid:
            scale = q_scale = network.per_parameter(y_size, centers=1 / x_size, widths=1.0)
        else:
            scale = network.per_parameter(y_size, centers=x_size, widths=x_size)
            q_scale = network.per_parameter(y_size, centers=x_size, widths=1 / x_size)
        self._offset, self._scale = offset[first:], scale[first:]
        self._sum_per_square = y.size / y_size**2
        self._network = network.unflatten((network.flatten() - offset) / scale)
        self.shape, self.theta = network.kernel_shape(), self._network.flatten()
        ridge = ridge * q_scale**2 * self._sum_per_square
        if first == network.centers.size + network.widths.size:
            x, y = triangular_form(self._network, Samples(self._x[:], self._y[:]))
            self._x, self._y = _Framed(x, 0.0, 1.0), _Framed(y, 0.0, 1.0)
            self.shape = Shape(x.shape[1], 0, y.shape[1], 0, 0, False, False, False)
            self.theta, ridge = self.theta[first:], ridge[first:]
        self.ridge = ridge.astype(np.float32) if ridge.any() else np.empty(0, np.float32)
        self._count = len(x)
        columns = x.shape[1] + (self.shape.width_columns == 1), y.shape[1]
        inputs, targets = (aligned((-(-len(x) // LANES), n), np.float32) for n in columns)
        present = np.ones(((len(x) - 1) % LANES + 1, 1))
        self.rows = Rows(inputs, targets, to_blocks(present, np.float32))
        self._lay_out(None)
        self.work = self.shape.units * len(x) * (self.shape.inputs + y.shape[1] + 12)

    def __call__(self, points: Floats) -> Floats:
        return self.to_cost(self.sums(self.to_frame(points), np.full(len(points), np.inf)))

    def to_frame(self, points: Floats) -> Reals:
        return ((points - self._offset) / self._scale).astype(np.float32, order="C")

    def from_frame(self, points: Reals) -> Floats:
        return points * self._scale + self._offset

    def to_cost(self, sums: Floats) -> Floats:
        return np.sqrt(sums / self._sum_per_square)

    def to_sum(self, cost: float) -> float:
        return cost**2 * self._sum_per_square

    def sums(self, points: Reals, ceilings: Floats) -> Floats:
        """Sums of squares in the frame. One that reaches its ceiling is only a lower bound."""
        sums = np.empty(len(points))

        def task(part: slice) -> None:
            arrays = points[part], ceilings[part], sums[part], new_scratch(self.shape, self.theta)
            sum_squares(self.shape, self.rows, self.ridge, *arrays)

        step = max(1, _WORK_PER_CALL // self.work)
        cores.share(task, len(points), len(points) * self.work, step)
        return sums

    def put_worst_rows_first(self, point: Reals) -> None:
        """Sums near `point` then reach their ceilings in fewer rows."""
        if self.shape.inputs and self._count > LANES:
            flat = np.concatenate([self.theta[: len(self.theta) - len(point)], point])
            network = self._network.unflatten(flat)
            errors = (network.predict(self._x[p]) - self._y[p] for p in _parts(self._count))
            self._lay_out(np.argsort(-np.concatenate([np.square(e).sum(axis=1) for e in errors])))

    def _lay_out(self, order: Ints | None) -> None:
        for part in _parts(self._count):
            rows = part if order is None else order[part]
            x, blocks = self._x[rows], slice(part.start // LANES, part.stop // LANES)
            if self.shape.width_columns == 1:
                x = np.column_stack([x, np.einsum("ij,ij->i", x, x)])
            self.rows.x[blocks] = to_blocks(x, np.float32)
            self.rows.y[blocks] = to_blocks(self._y[rows], np.float32)
