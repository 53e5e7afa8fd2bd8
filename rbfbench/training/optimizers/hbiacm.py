"""HBIACM: PSO on the better half of a population, a genetic algorithm on the worse."""

from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from rbfbench.core.settings import PublishedMethod, Range
from rbfbench.training.objective.bounded import BoundedSearch
from rbfbench.training.objective.bounds import Box
from rbfbench.training.objective.network_cost import Objective
from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers.ga import Breeding
from rbfbench.training.optimizers.population import GenerationalOptimizer
from rbfbench.training.optimizers.pso import SwarmSettings


class Hbiacm(Breeding, SwarmSettings, PublishedMethod, GenerationalOptimizer):
    """A hybrid that moves its better half by PSO and breeds its worse half anew."""

    # The paper states only the 30 iterations; the rest is our reading (docs/papers/hbiacm.md).
    paper: ClassVar[dict[str, Any]] = {
        "iterations": 30,
        "start_range": (-1, 1),
        "c1": 1.5,
        "c2": 1.5,
        "velocity_limit": 0.2,
        "blend": 0,
        "mutation_end": 0.1,
    }

    name: Literal["hbiacm"] = "hbiacm"
    swarm_share: float = Field(default=0.5, ge=0, le=1)
    """The share of the population that moves by PSO. 1 is PSO alone, and 0 is the genetic algorithm
    alone."""
    start_range: Range | None = None
    """Draw the first population from this range, and scale the steps by it, in place of each
    parameter's own range."""

    def bounded(self, objective: Objective) -> BoundedSearch:
        return BoundedSearch(objective, self.start != "random", self.start_range)

    def spend(self, search: Search, rng: np.random.Generator) -> None:
        from rbfbench.kernels.genetic import advance_hybrid, new_hybrid
        from rbfbench.kernels.swarm import new_swarm
        from rbfbench.training.optimizers.driver import Driver

        driver, region = Driver(search, rng), search.region
        if self.start_range is not None:
            region = Box(*search.limits.clip(np.array(self.start_range)[:, None]))
        space = driver.space_of(region)
        points = driver.to_frame(self.first_population(search, rng, self.population, region))
        swarm = new_swarm(self.swarm_rule(), points, space, early_stop=False)
        bred = self.population - round(self.swarm_share * self.population)
        hybrid = new_hybrid(self.breeding_rule(), swarm, space, bred)
        driver.run(advance_hybrid, hybrid, stops_early=False)
