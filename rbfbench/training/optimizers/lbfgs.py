"""One descent by L-BFGS."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from rbfbench.training.objective.network_cost import Objective
from rbfbench.training.optimizers.optimizer import Optimizer


class Lbfgs(Optimizer):
    """A local search by bounded L-BFGS, for many rows or many parameters."""

    can_warm_start: ClassVar[bool] = True

    name: Literal["lbfgs"] = "lbfgs"
    iterations: int = Field(default=2000, ge=1, le=10**8)
    """The largest number of gradient evaluations."""
    tolerance: float = Field(default=1e-6, ge=0, lt=1)
    """Stop when the squared cost falls by less than this share per iteration."""
    memory: int = Field(default=10, ge=1, le=200)
    """The number of recent steps from which the curvature is estimated."""

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        from rbfbench.training.objective import starts
        from rbfbench.training.objective.descent import Effort, QuasiNewton

        effort = Effort(self.iterations, self.tolerance)
        QuasiNewton(objective, self.memory).run(starts.first(objective.scaled, rng), effort)
