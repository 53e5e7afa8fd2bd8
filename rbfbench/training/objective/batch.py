"""The cost of a batch of points, compiled and in float32."""

import threading

import numpy as np

from rbfbench.core import cores
from rbfbench.core.arrays import Floats, Reals
from rbfbench.core.samples import Samples
from rbfbench.kernels.cost import Scratch, fill_squares, new_scratch, sum_squares
from rbfbench.kernels.lanes import LANES
from rbfbench.model.network import Network
from rbfbench.training.objective.frame import Frame, NetworkFrame
from rbfbench.training.objective.linear import triangular_form


class BatchCost:
    """The costs of points that replace a network's flat parameters from `first` on.

    The kernel works on points in a `NetworkFrame`, and on sums of squares. When only the
    coefficients are tuned, the rows shrink to the triangular factor of their design matrix.

    Parameters
    ----------
    network : Network
        Holds the parameters before `first`.
    samples : Samples
    ridge : ndarray of shape (parameters,)
        `Objective.ridge`, which is 0 for parameters that are not tuned.
    first : int

    Attributes
    ----------
    shape, rows, ridge, theta
        For `kernels.cost.sum_squares` and `new_scratch`.
    offset, scale : ndarray of shape (tuned,)
        A point in the frame is `(point - offset) / scale`.
    work : int
        That of one point.
    """

    def __init__(self, network: Network, samples: Samples, ridge: Floats, first: int) -> None:
        frame = NetworkFrame(network, samples, ridge)
        self.offset, self.scale = frame.offset[first:], frame.scale[first:]
        self._sum_per_square, self._data = frame.loss_per_square, frame.data
        self._network, self._samples = network, samples
        self.theta, ridge = frame.to_frame(network.flatten()), frame.ridge
        if first == network.layout.weights.start:
            x, y = triangular_form(network.unflatten(self.theta), frame.data.samples(samples))
            network, samples = _linear_model(network, x.shape[1]), Samples(x, y)
            self._data = Frame(np.zeros(x.shape[1]), np.ones(x.shape[1]), np.zeros(y.shape[1]), 1.0)
            self.theta, ridge = self.theta[first:], ridge[first:]
        self.shape, self.work = network.kernel_shape(), len(samples) * network.work
        self.ridge = ridge.astype(np.float32) if ridge.any() else np.empty(0, np.float32)
        self.rows = self._data.rows(samples, np.float32, self.shape.width_columns)
        fill_squares(self.shape, self.rows.x)
        self._scratches: dict[int, Scratch] = {}  # by thread

    def __call__(self, points: Floats) -> Floats:
        return self.to_cost(self.sums(self.to_frame(points), np.full(len(points), np.inf)))

    def to_frame(self, points: Floats) -> Reals:
        return ((points - self.offset) / self.scale).astype(np.float32, order="C")

    def from_frame(self, points: Reals) -> Floats:
        return points * self.scale + self.offset

    def to_cost(self, sums: Floats) -> Floats:
        return np.sqrt(sums / self._sum_per_square)

    def to_sum(self, cost: float) -> float:
        return cost**2 * self._sum_per_square

    def scratch(self) -> Scratch:
        """The calling thread's room for `sum_squares`."""
        thread = threading.get_ident()
        if thread not in self._scratches:
            self._scratches[thread] = new_scratch(self.shape, self.theta)
        return self._scratches[thread]

    def sums(self, points: Reals, ceilings: Floats) -> Floats:
        """Sums of squares in the frame. One that reaches its ceiling is only a lower bound."""
        sums = np.empty(len(points))

        def task(part: slice) -> None:
            arrays = points[part], ceilings[part], sums[part], self.scratch()
            sum_squares(self.shape, self.rows, self.ridge, *arrays)

        cores.share(task, len(points), len(points) * self.work, cores.items_per_call(self.work))
        return sums

    def put_worst_rows_first(self, point: Reals) -> None:
        """Sort the rows by their error at `point`, so that sums near it stop after fewer rows."""
        samples = self._samples
        if self.shape.units and len(samples) > LANES:
            flat = self._network.flatten()
            flat[len(flat) - len(point) :] = self.from_frame(point)
            errors = self._network.unflatten(flat).predict(samples.x) - samples.y
            order = np.argsort(-np.vecdot(errors, errors) * samples.row_weights)
            self._data.fill(self.rows, samples, order)
            fill_squares(self.shape, self.rows.x)


def _linear_model(like: Network, terms: int) -> Network:
    """No units, and a linear term in the columns of the design matrix."""
    outputs = like.weights.shape[1]
    centers, widths, weights = (np.empty((0, columns)) for columns in (terms, 0, outputs))
    linear = np.zeros((terms, outputs))
    return Network(like.variant, centers, widths, weights, basis=like.basis, linear=linear)
