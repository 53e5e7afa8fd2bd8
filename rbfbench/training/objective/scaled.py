"""An objective in the coordinates that derivative-based methods work in."""

import math
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rbfbench.core import cores
from rbfbench.core.arrays import Floats
from rbfbench.core.samples import Samples
from rbfbench.kernels import derivatives
from rbfbench.kernels.lanes import LANES, to_blocks
from rbfbench.model.network import Network

if TYPE_CHECKING:
    from rbfbench.training.objective.network_cost import Objective

_PART_ROWS = 8 * derivatives.TILE * LANES  # a gradient is summed from parts of this size


class Scaled:
    """The data have mean 0 and spread 1 here, so that a fit does not depend on their units.

    `q` is the whole flat vector in those units, with Gaussian widths inverted; `box` pins what the
    strategy does not tune. The loss, `sum(residuals^2) + ridge . q^2`, is a multiple of the
    objective's squared cost.
    """

    def __init__(self, objective: "Objective") -> None:
        task = objective.task
        network, x, y = task.network, task.samples.x, task.samples.y
        self.objective, self.first, self.shape = objective, objective.first, network.kernel_shape()
        self.centers = slice(0, network.centers.size)
        self.widths = slice(self.centers.stop, self.centers.stop + network.widths.size)
        self.linear = slice(self.widths.stop, None)
        sigmoid = self.shape.sigmoid

        # Shifting the inputs mixes a sigmoid's slopes into its threshold, which a box forbids.
        self._x_mean = x.mean(axis=0) * (task.bounds.all is None)
        x_spread = objective.spreads
        if not sigmoid and self.shape.width_columns == 1:
            x_spread = np.full_like(x_spread, math.sqrt(np.mean(x_spread**2)))
        x_spread = np.where(x_spread > 0, x_spread, x_spread.max() or 1.0)
        shifted = "weights" if network.normalized and not task.penalty else "bias"
        y_mean = y.mean(axis=0) * (shifted in network.arrays)
        y_spread = math.sqrt(np.mean((y - y_mean) ** 2)) or 1.0
        x = x - self._x_mean
        x /= x_spread  # in place, since a second copy of many rows is slow to allocate
        self.samples = Samples(x, (y - y_mean) / y_spread)

        inverse = 1 / x_spread[: self.shape.width_columns]
        units = (1 / x_spread, 1.0) if sigmoid else (x_spread, inverse)
        self._scale = network.per_parameter(y_spread, centers=units[0], widths=units[1])
        center = self._x_mean * (not sigmoid)
        self._offset = network.per_parameter(0.0, centers=center, **{shifted: y_mean})
        self._loss_per_square = y.size / y_spread**2
        self.ridge = objective.ridge * self._scale**2 * self._loss_per_square
        self._ends = np.array([objective.flat, objective.flat])
        self._ends[:, self.first :] = objective.limits.low, objective.limits.high
        if not sigmoid:
            self._ends[:, self.widths] = self._ends[::-1, self.widths]
        self.box = np.array([self._from_flat(end.copy()) for end in self._ends])

    def _from_flat(self, flat: Floats) -> Floats:
        if not self.shape.sigmoid:
            flat[self.widths] = 1 / flat[self.widths]
        elif self._x_mean.any():
            flat[self.widths] += flat[self.centers].reshape(self.shape.units, -1) @ self._x_mean
        return (flat - self._offset) / self._scale

    def from_point(self, point: Floats) -> Floats:
        return self.clip(self._from_flat(np.append(self.objective.flat[: self.first], point)))

    def to_point(self, q: Floats) -> Floats:
        flat = q * self._scale + self._offset
        if self.shape.sigmoid:
            flat[self.widths] -= flat[self.centers].reshape(self.shape.units, -1) @ self._x_mean
        else:
            flat[self.widths] = 1 / flat[self.widths]
        np.copyto(flat, self._ends[0], where=q <= self.box[0])  # exactly, despite rounding
        np.copyto(flat, self._ends[1], where=q >= self.box[1])
        return self.objective.limits.clip(flat[self.first :])

    def to_point_gradient(self, q: Floats, loss: float, slope: Floats) -> Floats:
        """The gradient of the cost by the objective's own parameters, from that of the loss."""
        slope = slope / self._scale
        if self.shape.sigmoid:
            slope[self.centers] += np.outer(slope[self.widths], self._x_mean).ravel()
        else:
            slope[self.widths] *= -((q * self._scale)[self.widths] ** 2)
        return slope[self.first :] * (self.to_cost(loss) / (2 * loss) if loss else 0.0)

    def clip(self, q: Floats) -> Floats:
        return np.minimum(np.maximum(q, self.box[0]), self.box[1])

    def to_cost(self, loss: float) -> float:
        return math.sqrt(loss / self._loss_per_square)

    def network_at(self, q: Floats) -> Network:
        """The network that answers in these units."""
        network = self.objective.task.network.unflatten(q)
        return network if self.shape.sigmoid else replace(network, widths=1 / network.widths)

    @cached_property
    def goal(self) -> float:
        """The loss at which to stop: the budget's target, or else a fit exact but for rounding."""
        target = self.objective.ledger.budget.target or 0.0
        return max(target**2 * self._loss_per_square, 1e-26 * self.samples.y.size)

    def record(self, q: Floats, loss: float, evaluations: int) -> None:
        """Count evaluations whose lowest loss was at `q`."""
        ledger, cost = self.objective.ledger, self.to_cost(loss)
        ledger.record(self.to_point(q) if cost < ledger.best_cost else None, cost, evaluations)

    def rows(self, dtype: Any) -> derivatives.Rows:
        parts = self.samples.x, self.samples.y, np.ones((len(self.samples), 1))
        return derivatives.Rows(*(to_blocks(part, dtype) for part in parts))

    @cached_property
    def exact(self) -> "Gradient":
        return Gradient(self, np.float64)

    @cached_property
    def fast(self) -> "Gradient":
        return Gradient(self, np.float32)


class Gradient:
    """The loss and its gradient, summed over fixed parts of the rows. Calls are not counted."""

    def __init__(self, scaled: Scaled, dtype: Any) -> None:
        self._shape, self._ridge, self._work = scaled.shape, scaled.ridge, scaled.objective.work
        shape, rows, step = scaled.shape, scaled.rows(dtype), _PART_ROWS // LANES
        self._parts = [
            derivatives.Rows(*(array[first : first + step] for array in rows))
            for first in range(0, len(rows.x), step)
        ]
        self._sums = np.empty((len(self._parts), len(scaled.ridge) + 1))
        self._scratch = cache(lambda _owner: derivatives.make_scratch(shape, dtype))

    def __call__(self, q: Floats) -> tuple[float, Floats]:
        def task(parts: slice) -> None:
            scratch = self._scratch(parts.start)
            for i in range(parts.start, parts.stop):
                derivatives.gradient(self._shape, q, self._parts[i], scratch, self._sums[i])

        if len(self._parts) == 1:
            task(slice(0, 1))
        else:
            cores.share(task, len(self._parts), self._work)
        slope = np.empty(len(q))
        return derivatives.add_up(self._sums, self._ridge, q, slope), slope
