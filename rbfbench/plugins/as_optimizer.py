"""A user's function as an optimizer."""

import inspect
import reprlib
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from rbfbench.core import clock
from rbfbench.core.arrays import Floats
from rbfbench.core.errors import TrainingError
from rbfbench.core.settings import Registry
from rbfbench.plugins.marked import Plugin, method_of
from rbfbench.training.objective.ledger import Budget
from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers import OPTIMIZERS
from rbfbench.training.optimizers.population import CountingOptimizer
from rbfbench.training.optimizers.problem import Problem


class OptimizerPlugin(Plugin, CountingOptimizer):
    registry: ClassVar[Registry[Any]] = OPTIMIZERS

    def unused(self, budget: Budget) -> set[str]:
        """Under a budget of time alone, `evaluations` is still what a plugin plans by."""
        return super().unused(budget) if budget.evaluations else set()

    def spend(self, search: Search, rng: np.random.Generator) -> None:
        ledger = search.ledger
        if search.start is not None:  # as for the built-in optimizers, it is the first point
            search.costs(search.start[None])
        problem = Problem(search, ledger.remaining or self.evaluations, rng)
        try:
            with clock.watched(ledger.budget.seconds):
                result = self.call(rng, problem=problem)
            if result is not None:
                use = problem.keep if problem.has_own_loss else problem.cost
                use(self._as_point(result, len(problem.low)))
        finally:
            problem.close()

    def _as_point(self, result: Any, size: int) -> Floats:
        try:
            return np.asarray_chkfinite(result, dtype=np.float64).reshape(size)
        except (TypeError, ValueError):
            raise TrainingError(
                f"the plugin {self.name} returned {reprlib.repr(result)}; "
                f"return nothing, or one point of {size} finite numbers"
            ) from None


def optimizer(function: Callable[..., Any]) -> type[OptimizerPlugin]:
    """Make a function that searches an optimizer of the function's name.

    Parameters
    ----------
    function : callable
        Its first parameter is a `Problem`, and the others are settings.

    Examples
    --------
    >>> @optimizer
    ... def guess(problem, batch: int = 100):
    ...     while True:  # the budget ends this
    ...         problem.cost(problem.first_population(batch))
    """
    first = list(inspect.signature(function).parameters)[:1]
    return method_of(function, OptimizerPlugin, dict.fromkeys(first, "problem"))
