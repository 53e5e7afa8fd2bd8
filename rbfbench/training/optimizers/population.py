"""What the optimizers that move a population have in common."""

import itertools
from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from rbfbench.core.arrays import Floats
from rbfbench.core.errors import TrainingError
from rbfbench.model.network import NetworkSettings
from rbfbench.training.objective.bounds import Box
from rbfbench.training.objective.ledger import Budget, Ledger
from rbfbench.training.objective.network_cost import Objective, Strategy
from rbfbench.training.objective.projection import Projected
from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers.base import Optimizer

_MOST_NUMBERS = 20_000_000  # in a population, of which an optimizer holds about ten copies

Size = Annotated[int, Field(ge=1, le=100_000)]
Iterations = Annotated[int, Field(ge=1, le=100_000_000)]


class Schedule:
    """How many populations to evaluate: as many as spend the budget, if there is one."""

    def __init__(self, ledger: Ledger, size: int, default: int) -> None:
        self._ledger, remaining = ledger, ledger.remaining
        self._count = default if remaining is None else -(-remaining // size)
        self._seconds = ledger.budget.seconds if remaining is None else None

    def length(self, step: int) -> int:
        """Under a budget of time alone, this is estimated from the pace of the steps so far."""
        if self._seconds is None or step == 0:
            return self._count
        return max(step + 1, int(step * self._seconds / max(self._ledger.seconds, 1e-9)))

    def steps(self, first: int = 0) -> Iterator[tuple[int, int]]:
        """Each step, with the length as it is then known."""
        for step in itertools.count(first):
            if step >= (length := self.length(step)):
                return
            yield step, length


def _check_population(size: int, parameters: int) -> None:
    if size * parameters > _MOST_NUMBERS:
        raise TrainingError(
            f"{size:,} members of {parameters:,} parameters exceed the limit of "
            f"{_MOST_NUMBERS:,} numbers; use fewer members or units"
        )


class PopulationOptimizer(Optimizer):
    """An optimizer that needs only the costs of batches of points."""

    start: Literal["placed", "random"] | None = None
    """Whether one member starts at the placed network. By default one does, except after
    clustering under strategies 1 and 2, where the placed weights would give the answer away."""
    polish: bool = False
    """End with a local descent from the best point. It gets a tenth of any budget."""
    project: bool = False
    """Search only centers and widths, and solve for the weights inside every evaluation."""

    def check(self, network: NetworkSettings, strategy: Strategy) -> None:
        if self.project and strategy == 1:
            raise ValueError("under strategy 1, project leaves nothing to search; drop it")

    def check_size(self, parameters: int, tuned: int) -> None:
        if not self.project:  # else fewer are searched, and `first_population` knows how many
            _check_population(self._members(), tuned)

    def _members(self) -> int:
        return 1

    def unused(self, budget: Budget) -> set[str]:
        return {"iterations"} if budget.sets_length else set()

    @abstractmethod
    def explore(self, search: Search, rng: np.random.Generator) -> None: ...

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        search = Projected(objective) if self.project else objective
        if not self.polish:
            self.explore(search, rng)
            return
        from rbfbench.training.objective.descent import suited

        with objective.ledger.stage(objective.ledger.budget.share(0.9)):
            self.explore(search, rng)
        suited(objective).refine()

    def first_population(
        self, search: Search, rng: np.random.Generator, size: int, region: Box | None = None
    ) -> Floats:
        """Random points; at a search's very start, one may be the placed network."""
        _check_population(size, len(search.region.low))
        points = (region or search.region).draw(rng, size)
        if search.start is not None and self.start != "random" and search.ledger.best_point is None:
            points[0] = search.start
        return points


class CountingOptimizer(PopulationOptimizer):
    """One whose length is a number of evaluations rather than of iterations."""

    evaluations: int = Field(default=80_000, ge=1, le=10**12)
    """What it spends, unless `budget.evaluations` or `budget.seconds` is given."""

    def unused(self, budget: Budget) -> set[str]:
        return {"evaluations"} if budget.sets_length else set()

    @abstractmethod
    def spend(self, search: Search, rng: np.random.Generator) -> None:
        """Search until the ledger stops it; its evaluations or its time are always limited here."""

    def explore(self, search: Search, rng: np.random.Generator) -> None:
        ledger = search.ledger
        end = ledger.evaluations + self.evaluations
        own = {} if ledger.budget.sets_length else {"evaluations": end}
        with ledger.stage(ledger.budget.model_copy(update=own)):
            self.spend(search, rng)
