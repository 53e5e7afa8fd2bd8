"""What the global searches that repeat a local descent have in common."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from rbfbench.training.objective.network_cost import Objective
from rbfbench.training.optimizers.optimizer import Optimizer

if TYPE_CHECKING:
    from rbfbench.training.objective.descent import Descent

_WORK = 2.8e10  # of the default search: about two seconds of one core
_FINISH = 0.05  # the share of the budget kept for refining the best optimum


class RestartingOptimizer(Optimizer):
    descents: int | None = Field(default=None, ge=1, le=10**9)
    """The largest number of local descents. By default the search goes on until the budget is
    spent. Without a budget it gets a number of evaluations that falls as the problem grows."""

    @abstractmethod
    def losses(self, descent: "Descent", rng: np.random.Generator) -> Iterator[float]:
        """Descend again and again, yielding the loss of each local optimum."""

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        self.explore(objective, rng, 1.0).refine()

    def explore(self, objective: Objective, rng: np.random.Generator, share: float) -> "Descent":
        """Search with this share of the default effort, and leave the best optimum unrefined."""
        from rbfbench.training.objective.descent import descent_for

        ledger, descent = objective.ledger, descent_for(objective)
        descents, evaluations = self.descents, ledger.remaining
        if descents is None and not ledger.budget.sets_length:
            descents = 30 * objective.task.network.units**2  # ample for a few units
            evaluations = int(share * _WORK / descent.work * descent.evaluations)
        end = math.inf if evaluations is None else ledger.evaluations + (1 - _FINISH) * evaluations
        late = (1 - _FINISH) * (ledger.budget.seconds or math.inf)
        for count, loss in enumerate(self.losses(descent, rng), start=1):
            spent = ledger.evaluations >= end or ledger.seconds >= late
            if spent or count == descents or loss <= objective.scaled.goal:
                break
        return descent
