"""What the optimizers that move a population have in common."""

from abc import abstractmethod
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from rbfbench.core.arrays import Floats
from rbfbench.core.errors import TrainingError
from rbfbench.model.network import NetworkSettings
from rbfbench.training.objective.bounded import BoundedSearch
from rbfbench.training.objective.bounds import Bounds, Box
from rbfbench.training.objective.constraints import Constraints
from rbfbench.training.objective.ledger import Budget
from rbfbench.training.objective.network_cost import Objective, Strategy
from rbfbench.training.objective.projection import ProjectedSearch
from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers.optimizer import Optimizer

MOST_NUMBERS = 20_000_000  # in a population, of which an optimizer holds about ten copies

Size = Annotated[int, Field(ge=1, le=100_000)]
Iterations = Annotated[int, Field(ge=1, le=100_000_000)]


def _check_population(size: int, parameters: int) -> None:
    if size * parameters > MOST_NUMBERS:
        raise TrainingError(
            f"{size:,} members of {parameters:,} parameters exceed the limit of "
            f"{MOST_NUMBERS:,} numbers; use fewer members or units"
        )


class PopulationOptimizer(Optimizer):
    """An optimizer that needs only the costs of batches of points."""

    start: Literal["placed", "random"] | None = None
    """Whether the first point is the placed network or random. By default it is the placed network
    if there is one. After clustering under strategies 1 and 2 it is random, because the placed
    weights are already the least-squares solution."""
    polish: bool = False
    """End with a local descent from the best point. It gets a tenth of any budget."""
    project: bool = False
    """Search only centers and widths, and solve for the weights inside every evaluation."""

    @property
    def members(self) -> int:
        """The least number of points that it holds."""
        return 1

    @property
    @abstractmethod
    def own_evaluations(self) -> int:
        """What it spends when no budget sets the length of the search."""

    @abstractmethod
    def spend(self, search: Search, rng: np.random.Generator) -> None:
        """Search until the ledger stops it; its evaluations or its time are always limited here."""

    def check(self, network: NetworkSettings, strategy: Strategy) -> None:
        if self.project and strategy == 1:
            raise ValueError("under strategy 1, project leaves nothing to search; drop it")

    def check_constraints(self, constraints: Constraints, bounds: Bounds) -> None:
        if self.polish or self.project:
            raise ValueError("polish and project cannot keep to constraints.weights; drop one")
        low, high = bounds.given("weights") or (0, 1)
        if "simplex" in constraints.weights and not (low <= 0 and high >= 1):
            raise ValueError(
                f"constraints.weights: simplex needs weights from 0 to 1, but their bounds are "
                f"[{low:g}, {high:g}]; widen them"
            )

    def check_size(self, parameters: int, tuned: int) -> None:
        if not self.project:  # else fewer are searched, and `first_population` knows how many
            _check_population(self.members, tuned)

    def unused(self, budget: Budget) -> set[str]:
        return {"iterations", "evaluations"} if budget.sets_length else set()

    def bounded(self, objective: Objective) -> BoundedSearch:
        """The objective within the box that this optimizer searches."""
        return BoundedSearch(objective, from_placed=self.start != "random")

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        ledger, bounded = objective.ledger, self.bounded(objective)
        search = ProjectedSearch(bounded) if self.project else bounded
        for name, box in bounded.default_ranges.items():
            if name == "widths" or not self.project:  # solved weights are free
                ledger.chosen[f"{name}_low"] = float(box.low.min())
                ledger.chosen[f"{name}_high"] = float(box.high.max())
        if not self.polish:
            self.explore(search, rng)
            return
        from rbfbench.training.objective.descent import descent_for

        with ledger.stage(ledger.budget.share(0.9)):
            self.explore(search, rng)
        descent_for(objective).refine()

    def explore(self, search: Search, rng: np.random.Generator) -> None:
        """Search for as long as the budget says, or else for its own number of evaluations."""
        ledger = search.ledger
        end = ledger.evaluations + self.own_evaluations
        own = {} if ledger.budget.sets_length else {"evaluations": end}
        with ledger.stage(ledger.budget.model_copy(update=own)):
            self.spend(search, rng)

    def first_population(
        self, search: Search, rng: np.random.Generator, size: int, region: Box | None = None
    ) -> Floats:
        """Random points; at a search's very start, the first is its `start`, if it has one."""
        _check_population(size, len(search.region.low))
        points = (region or search.region).draw(rng, size)
        if search.start is not None and search.ledger.best_point is None:
            points[0] = search.start
        return points


class GenerationalOptimizer(PopulationOptimizer):
    """One that breeds a population of fixed size for a number of generations."""

    population: Size = 40
    """The number of members."""
    iterations: Iterations = 2000
    """The number of generations, unless `budget.evaluations` or `budget.seconds` is given."""

    @property
    def members(self) -> int:
        return self.population

    @property
    def own_evaluations(self) -> int:
        return self.population * self.iterations


class CountingOptimizer(PopulationOptimizer):
    """One whose length is a number of evaluations rather than of iterations."""

    evaluations: int = Field(default=80_000, ge=1, le=10**12)
    """The number of cost evaluations, unless `budget.evaluations` or `budget.seconds` is given."""

    @property
    def own_evaluations(self) -> int:
        return self.evaluations
