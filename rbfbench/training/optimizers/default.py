"""The default optimizer."""

from typing import ClassVar, Literal

import numpy as np

from rbfbench.training.objective.network_cost import Objective
from rbfbench.training.optimizers.least_squares import LeastSquares
from rbfbench.training.optimizers.optimizer import Optimizer
from rbfbench.training.optimizers.reseed import Reseed


class Auto(Optimizer):
    """Choose by the problem: least squares, a global search, or one descent if it is large."""

    can_warm_start: ClassVar[bool] = True
    solves_weights: ClassVar[bool] = True
    is_automatic: ClassVar[bool] = True

    name: Literal["auto"] = "auto"

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        # On a large problem, the first descent spends all of Reseed's default budget.
        method = LeastSquares() if objective.task.strategy == 1 else Reseed()
        method.minimize(objective, rng)
