"""No tune step."""

from typing import ClassVar, Literal

import numpy as np

from rbfbench.training.objective.network_cost import Objective
from rbfbench.training.optimizers.optimizer import Optimizer


class NoOptimizer(Optimizer):
    """Keep the network as it was placed."""

    tunes: ClassVar[bool] = False

    name: Literal["none"] = "none"

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        objective.ledger.record(objective.start, 0.0, evaluations=0)
