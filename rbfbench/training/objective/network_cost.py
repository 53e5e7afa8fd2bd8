"""Training a network as a search: which parameters are free, and what they cost."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.samples import Samples
from rbfbench.model.network import Network
from rbfbench.training.objective.bounds import Bounds, boxes
from rbfbench.training.objective.constraints import Constraints
from rbfbench.training.objective.ledger import Ledger
from rbfbench.training.objective.search import Search

if TYPE_CHECKING:
    from rbfbench.training.objective.batch import BatchCost
    from rbfbench.training.objective.scaled import ScaledObjective

Strategy = Literal[1, 2, 3]

GRADIENT_EVALUATIONS = 2  # a cost, and a pass back that takes about as long
# The penalty on inverse widths relative to that on weights, per input: the more inputs there are,
# the less of its sharpness a unit needs along each.
_SHARPNESS = 0.0015


@dataclass(frozen=True)
class Task:
    """One tune step."""

    samples: Samples
    network: Network  # the placed network; when not `placed`, only its shape counts
    placed: bool
    strategy: Strategy
    bounds: Bounds
    penalty: float = 0.0
    constraints: Constraints = field(default_factory=Constraints)


class Objective(Search):
    """The cost `sqrt(training MSE + sum(ridge * q^2))`, where q is the flat parameter vector with
    radial widths inverted. The MSE is over rows and outputs, with any row weights.

    A point is the tail of the flat vector (see `Layout`) from `first` on: the arrays
    that the strategy tunes. `costs` is the fast float32 batch; `cost` is exact.
    """

    def __init__(self, task: Task, ledger: Ledger) -> None:
        self.task = task
        network = task.network
        self.first = network.layout.first_tuned(task.strategy)
        limits, region = boxes(network, task.samples, task.bounds, task.placed, task.penalty > 0)
        self.flat = limits.clip(network.flatten())
        free = slice(self.first, None)
        start = self.flat[free].copy() if task.placed else None
        super().__init__(
            lambda points: self.batch(points), limits[free], region[free], ledger, start
        )

    def network_at(self, point: Floats) -> Network:
        return self.task.network.unflatten(np.concatenate([self.flat[: self.first], point]))

    @property
    def work(self) -> int:
        """Roughly the arithmetic operations of one cost."""
        return len(self.task.samples) * self.task.network.work

    @cached_property
    def scaled(self) -> "ScaledObjective":
        from rbfbench.training.objective.scaled import ScaledObjective

        return ScaledObjective(
            self, self.task.network.unflatten(self.flat), self.task.samples, self.ridge
        )

    @cached_property
    def ridge(self) -> Floats:
        """The penalty's factor for each entry of the flat vector; all 0 at penalty 0."""
        network, y = self.task.network, self.task.samples.y
        if not self.task.penalty:
            return np.zeros(len(self.flat))
        factors = network.unflatten(np.zeros(len(self.flat)))
        # Weights are measured against the targets' size, and sharpness against the inputs' spread.
        variance, squares = y.var(axis=0).mean(), self.task.samples.spreads() ** 2
        size = variance if network.bias is not None else np.mean(y**2)
        factors.weights[:] = per_weight = variance / size / y.shape[1] if size else 1.0
        if factors.linear is not None:  # a slope counts as the weight that it adds over a spread
            factors.linear[:] = per_weight * squares[:, None]
        sharpness = _SHARPNESS * len(squares) * variance
        if not network.basis_function.radial:
            factors.centers[:] = sharpness * squares
        elif self.task.strategy > 1:
            per_width = squares if network.widths.shape[1] > 1 else squares.sum()
            factors.widths[:] = sharpness * per_width * network.units / len(network.widths)
        return self.task.penalty * factors.flatten()

    @cached_property
    def batch(self) -> "BatchCost":
        from rbfbench.training.objective.batch import BatchCost

        network = self.task.network.unflatten(self.flat)
        return BatchCost(network, self.task.samples, self.ridge, self.first)

    def residuals(self, point: Floats) -> Floats:
        """The outputs at a point minus the targets, in float64. They are not counted."""
        return self.network_at(point).predict(self.task.samples.x) - self.task.samples.y

    def cost_of(self, point: Floats, residuals: Floats) -> float:
        """The cost of a point that has these residuals."""
        q = self.task.network.invert_widths(np.concatenate([self.flat[: self.first], point]))
        squares = self.task.samples.mean_square(residuals) + self.ridge @ q**2
        return float(np.nan_to_num(np.sqrt(squares), nan=np.inf, posinf=np.inf))

    def cost(self, point: Floats) -> float:
        """The cost of one point inside the limits, in float64, counted against the budget."""
        cost = self.cost_of(point, self.residuals(point))
        self.ledger.record(point, cost)
        return cost

    def gradient(self, point: Floats) -> tuple[float, Floats]:
        """The cost of one point and its gradient, in float64, counted as two evaluations.

        A point outside the limits is evaluated at the nearest one inside.
        """
        scaled = self.scaled
        q = scaled.from_point(self.limits.clip(point))
        loss, slope = scaled.exact(q)
        scaled.record(q, loss, min(GRADIENT_EVALUATIONS, self.ledger.remaining or 2**62))
        return scaled.to_cost(loss), scaled.to_point_gradient(q, loss, slope)
