"""The share of a trial's budget that choosing may spend."""

import math

import numpy as np

from rbfbench.core import clock
from rbfbench.core.samples import Samples
from rbfbench.model.network import Network
from rbfbench.training.objective.ledger import Budget
from rbfbench.training.objective.network_cost import GRADIENT_EVALUATIONS
from rbfbench.training.recipe import Recipe
from rbfbench.training.steps import tune

_MOST_CANDIDATES = 32


class Allowance:
    """Counts what the candidates of one trial spend. No new one starts after half the budget."""

    def __init__(self, budget: Budget, rng: np.random.Generator) -> None:
        self.budget, self.rng = budget, rng
        self.evaluations = 0
        self._started = clock.now()

    @property
    def seconds(self) -> float:
        return clock.now() - self._started

    def is_past(self, share: float, more_evaluations: int = 1) -> bool:
        """Whether a few more evaluations would overstep this share of the budget."""
        evaluations, seconds = self.budget.evaluations, self.budget.seconds
        too_many = self.evaluations + more_evaluations > share * (evaluations or math.inf)
        return too_many or self.seconds > share * (seconds or math.inf)

    def rest(self) -> Budget:
        evaluations, seconds = self.budget.evaluations, self.budget.seconds
        return Budget(
            evaluations=evaluations and max(1, evaluations - self.evaluations),
            target=self.budget.target,
            seconds=seconds and max(seconds - self.seconds, seconds / 100),
        )

    def of_one_fit(self, folds: int) -> Budget:
        return self.budget.share(0.5 / (_MOST_CANDIDATES * folds))

    def tune(self, recipe: Recipe, samples: Samples, start: Network | None, folds: int) -> Network:
        """One tune step, within the share of a fit on one of so many folds."""
        limited = recipe.model_copy(update={"budget": self.of_one_fit(folds)})
        tuned = tune(limited, samples, start, self.rng)
        self.evaluations += tuned.ledger.evaluations
        return tuned.network

    def gradients_left(self) -> float:
        """That one search of a likelihood may take: half of what is left."""
        left = (self.budget.evaluations or math.inf) - self.evaluations
        return left // (2 * GRADIENT_EVALUATIONS) if left < math.inf else left

    def count_gradients(self, count: int) -> None:
        self.evaluations += GRADIENT_EVALUATIONS * count
