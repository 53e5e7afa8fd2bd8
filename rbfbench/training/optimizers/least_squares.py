"""The exact answer to strategy 1."""

from typing import ClassVar, Literal

import numpy as np

from rbfbench.model.network import NetworkSettings
from rbfbench.training.objective.linear import solve_weights
from rbfbench.training.objective.network_cost import Objective, Strategy
from rbfbench.training.optimizers.optimizer import Optimizer


class LeastSquares(Optimizer):
    """Solve for the weights exactly, within their bounds (strategy 1 only)."""

    solves_weights: ClassVar[bool] = True

    name: Literal["least_squares"] = "least_squares"

    def check(self, network: NetworkSettings, strategy: Strategy) -> None:
        if strategy != 1:
            raise ValueError("least_squares solves only for the weights; set strategy: 1")

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        weights = slice(objective.first, None)
        placed = objective.network_at(objective.flat[weights])
        samples, ridge = objective.task.samples, objective.ridge[weights]
        objective.cost(solve_weights(placed, samples, ridge, objective.limits).flatten()[weights])
