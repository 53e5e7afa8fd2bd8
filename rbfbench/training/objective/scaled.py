"""An objective in the coordinates that derivative-based methods work in."""

import math
from functools import cache, cached_property
from typing import Any

import numpy as np

from rbfbench.core import cores
from rbfbench.core.arrays import Floats, Ints, row_parts
from rbfbench.core.samples import Samples
from rbfbench.kernels import derivatives
from rbfbench.kernels.lanes import LANES, SPEEDUP
from rbfbench.kernels.network import Rows
from rbfbench.model.network import Network
from rbfbench.training.objective.frame import NetworkFrame
from rbfbench.training.objective.search import Search

_PART_ROWS = 8 * derivatives.TILE * LANES  # a gradient is summed from parts of this size


class ScaledObjective:
    """A network's search in a `NetworkFrame`, with radial widths inverted.

    `q` is the whole flat vector in those coordinates, and `box` pins what the search does not tune.
    The loss, `sum(residuals^2) + ridge . q^2`, is a multiple of the objective's squared cost.

    Parameters
    ----------
    search : Search
        Its points are the tail of the network's flat parameters.
    network : Network
        Holds the other parameters.
    samples : Samples
    ridge : ndarray of shape (parameters,)
        `Objective.ridge`.
    """

    def __init__(self, search: Search, network: Network, samples: Samples, ridge: Floats) -> None:
        self.network, self.layout, self.shape = network, network.layout, network.kernel_shape()
        self.limits, self.ledger, self.start = search.limits, search.ledger, search.start
        self.first = self.layout.size - len(self.limits.low)
        self._flat, self.given = network.flatten(), samples
        ends = np.array([self._flat, self._flat])
        ends[:, self.first :] = self.limits.low, self.limits.high
        self._frame = frame = NetworkFrame(network, samples, ridge, np.isinf(ends).all(axis=0))
        self.ridge = frame.ridge
        inverted = self._inverted = network.inverted
        ends[:, inverted] = ends[::-1, inverted]
        self._ends, self.box = ends, (ends - frame.offset) * (1 / frame.scale)
        self.box[:, inverted] = 1 / self.box[:, inverted]

    def samples(self, rows: Ints) -> Samples:
        """Some of the given samples, in the frame."""
        return self._frame.data.samples(self.given.take(rows))

    def from_point(self, point: Floats) -> Floats:
        q = self._frame.to_frame(np.append(self._flat[: self.first], point))
        q[self._inverted] = 1 / q[self._inverted]
        return self.clip(q)

    def to_point(self, q: Floats) -> Floats:
        flat = q.copy()
        flat[self._inverted] = 1 / q[self._inverted]
        flat = self._frame.from_frame(flat)
        np.copyto(flat, self._ends[0], where=q <= self.box[0])  # exactly, despite rounding
        np.copyto(flat, self._ends[1], where=q >= self.box[1])
        return self.limits.clip(flat[self.first :])

    def to_point_gradient(self, q: Floats, loss: float, slope: Floats) -> Floats:
        """The gradient of the cost by the search's own parameters, from that of the loss."""
        slope = slope * (self.to_cost(loss) / (2 * loss) if loss else 0.0)
        slope[self._inverted] *= -(q[self._inverted] ** 2)
        return self._frame.gradient_from_frame(slope)[self.first :]

    def clip(self, q: Floats) -> Floats:
        return np.minimum(np.maximum(q, self.box[0]), self.box[1])

    def to_cost(self, loss: float) -> float:
        return math.sqrt(loss / self._frame.loss_per_square)

    def network_at(self, q: Floats) -> Network:
        """The network that predicts samples in the frame."""
        return self.network.unflatten(self.network.invert_widths(q))

    @cached_property
    def goal(self) -> float:
        """The loss at which to stop: the budget's target, or else a fit exact but for rounding."""
        target = self.ledger.budget.target or 0.0
        return max(target**2 * self._frame.loss_per_square, 1e-26 * self.given.y.size)

    def record(self, q: Floats, loss: float, evaluations: int) -> None:
        """Count evaluations whose lowest loss was at `q`."""
        ledger, cost = self.ledger, self.to_cost(loss)
        ledger.record(self.to_point(q) if cost < ledger.best_cost else None, cost, evaluations)

    def rows(self, dtype: Any, step: int = 1) -> Rows:
        """Every `step`-th of the samples in the frame, in blocks."""
        given = self.given
        some = given if step == 1 else given.take(np.arange(0, len(given), step))
        return self._frame.data.rows(some, dtype)

    @cached_property
    def exact(self) -> "Gradient":
        return Gradient(self, np.float64)

    @cached_property
    def fast(self) -> "Gradient":
        return Gradient(self, np.float32)


class Gradient:
    """The loss and its gradient, summed over fixed parts of the rows. Calls are not counted."""

    def __init__(self, scaled: ScaledObjective, dtype: Any) -> None:
        shape, rows, step = scaled.shape, scaled.rows(dtype), _PART_ROWS // LANES
        self._shape, self._ridge = shape, scaled.ridge
        self._work = rows.mask.size * scaled.network.work / SPEEDUP
        self._parts = [
            Rows(*(array[part] for array in rows)) for part in row_parts(len(rows.x), step)
        ]
        self._sums = np.empty((len(self._parts), len(scaled.ridge) + 1))
        self._tile = cache(lambda _owner: derivatives.make_tile(shape, dtype))

    def __call__(self, q: Floats) -> tuple[float, Floats]:
        def task(parts: slice) -> None:
            tile = self._tile(parts.start)
            for i in range(parts.start, parts.stop):
                derivatives.gradient(self._shape, q, self._parts[i], tile, self._sums[i])

        if len(self._parts) == 1:
            task(slice(0, 1))
        else:
            cores.share(task, len(self._parts), self._work)
        slope = np.empty(len(q))
        return derivatives.add_up(self._sums, self._ridge, q, slope), slope
