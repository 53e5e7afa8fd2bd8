"""Placing and tuning, for a recipe whose units and penalty are numbers."""

import contextlib
from typing import NamedTuple

import numpy as np

from rbfbench.core import clock
from rbfbench.core.errors import TrainingError
from rbfbench.core.samples import Samples
from rbfbench.model.network import Network, blank_network
from rbfbench.training.objective.ledger import BudgetSpent, Ledger
from rbfbench.training.objective.network_cost import Objective, Task
from rbfbench.training.placement.exact import Exact
from rbfbench.training.placement.placement import Placed
from rbfbench.training.recipe import Recipe


class Tuned(NamedTuple):
    network: Network
    ledger: Ledger
    on_bounds: int


def place(recipe: Recipe, samples: Samples, rng: np.random.Generator) -> Placed | None:
    if (placement := recipe.placement) is None:
        return None
    if isinstance(placement, Exact) and isinstance(recipe.penalty, float):
        return placement.place(samples, recipe.network, rng, recipe.penalty)
    with clock.watched(recipe.budget.seconds if placement.is_plugin else None):
        return placement.place(samples, recipe.network, rng)


def tune(
    recipe: Recipe,
    samples: Samples,
    start: Network | None,
    rng: np.random.Generator,
) -> Tuned:
    """Run the optimizer from `start`, or from a start of its own."""
    bounds = recipe.bounds
    if (width := recipe.network.width) is not None:
        bounds = bounds.model_copy(update={"widths": (width, width)})
    network = start or blank_network(recipe.network, samples)
    placed, penalty = start is not None, recipe.fixed_penalty
    task = Task(samples, network, placed, recipe.strategy, bounds, penalty, recipe.constraints)
    objective = Objective(task, Ledger(recipe.budget))
    with contextlib.suppress(BudgetSpent):
        recipe.optimizer.minimize(objective, rng)
    ledger, limits = objective.ledger, objective.limits
    if (point := ledger.best_point) is None or not np.isfinite(point).all():
        raise TrainingError(f"{recipe.optimizer.name} found no point with a finite error")
    on_bounds = ((point == limits.low) != (point == limits.high)).sum()
    return Tuned(objective.network_at(point), ledger, int(on_bounds))
