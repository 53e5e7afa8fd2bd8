"""One descent by Levenberg-Marquardt."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from rbfbench.core.errors import TrainingError
from rbfbench.training.objective.network_cost import Objective
from rbfbench.training.optimizers.optimizer import Optimizer

_MOST_PARAMETERS = 3000


class LevenbergMarquardt(Optimizer):
    """A local search by bounded Levenberg-Marquardt, with the weights solved at every step."""

    can_warm_start: ClassVar[bool] = True

    name: Literal["lm"] = "lm"
    iterations: int = Field(default=1000, ge=1, le=10**7)
    """The largest number of iterations, each of which computes one Jacobian."""
    tolerance: float = Field(default=1e-7, ge=0, lt=1)
    """Stop when the squared cost falls by less than this share per iteration."""

    def check_size(self, parameters: int, tuned: int) -> None:
        if parameters > _MOST_PARAMETERS:
            raise TrainingError(
                f"lm takes at most {_MOST_PARAMETERS:,} parameters, not {parameters:,}; "
                "use fewer units, or lbfgs"
            )

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        from rbfbench.training.objective import starts
        from rbfbench.training.objective.descent import Effort, Marquardt

        self.check_size(len(objective.flat), len(objective.flat) - objective.first)
        descent = Marquardt(objective)
        descent.run(starts.first(objective.scaled, rng), Effort(self.iterations, self.tolerance))
