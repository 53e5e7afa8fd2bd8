"""What an optimizer is."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from rbfbench.core.settings import Method
from rbfbench.model.network import NetworkSettings
from rbfbench.training.objective.bounds import Bounds
from rbfbench.training.objective.constraints import Constraints
from rbfbench.training.objective.ledger import Budget
from rbfbench.training.objective.network_cost import Objective, Strategy


class Optimizer(Method):
    """A method's settings, and its search. The class docstring's first line is shown by `list`."""

    # Whether it gains from starting at a network that was trained a little differently.
    can_warm_start: ClassVar[bool] = False
    tunes: ClassVar[bool] = True  # whether it changes the placed network at all
    solves_weights: ClassVar[bool] = False  # by least squares, under strategy 1
    is_automatic: ClassVar[bool] = False  # whether the user left the method and the penalty to us

    def check(self, network: NetworkSettings, strategy: Strategy) -> None:
        """Raise ValueError, with the remedy, if this optimizer cannot tune that."""

    def check_constraints(self, constraints: Constraints, bounds: Bounds) -> None:
        """Raise ValueError, with the remedy, if this optimizer cannot keep to these constraints."""
        raise ValueError(
            f"{self.name} cannot keep to constraints.weights; drop them, or use a population "
            "optimizer such as pso"
        )

    def check_size(self, parameters: int, tuned: int) -> None:
        """Raise TrainingError, with the remedy, if such a network is too large for it."""

    def unused(self, budget: Budget) -> set[str]:
        """Its settings that have no effect under this budget."""
        return set()

    @abstractmethod
    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        """Search. The objective's ledger keeps the best point and raises BudgetSpent at a limit."""
