"""CMA-ES with restarts and a growing population (IPOP; Auger and Hansen, 2005)."""

import itertools
from typing import Literal

import numpy as np
from pydantic import Field

from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers.population import MOST_NUMBERS, CountingOptimizer

_MOST_FULL_COVARIANCE = 200  # parameters; beyond, the steps of a full covariance cost too much
_MOST_DOUBLINGS = 6


class Cmaes(CountingOptimizer):
    """CMA-ES, restarted with twice the population whenever it has converged.

    Its covariance is diagonal past 200 parameters, or on fewer evaluations than twice their square.
    """

    name: Literal["cmaes"] = "cmaes"
    population: int | None = Field(default=None, ge=4, le=10_000)
    """The initial population size; by default 4 + 3 ln(parameters)."""
    sigma: float = Field(default=0.2, gt=0, le=10)
    """The initial step size, as a share of each parameter's range."""

    @property
    def members(self) -> int:
        return self.population or 1

    def spend(self, search: Search, rng: np.random.Generator) -> None:
        from rbfbench.kernels.cmaes import advance_distribution, new_distribution
        from rbfbench.training.optimizers.driver import Driver

        driver = Driver(search, rng)
        free = int(np.count_nonzero(driver.space.span))
        first_size = self.population or 4 + int(3 * np.log(max(2, free)))
        most = max(first_size, MOST_NUMBERS // len(driver.space.span))
        # Learning a full covariance takes a few evaluations for each of its entries.
        evaluations = search.ledger.remaining or self.evaluations
        diagonal = free > _MOST_FULL_COVARIANCE or evaluations < 2 * free**2
        for restarts in itertools.count():
            mean = self.first_population(search, rng, 1)
            if not free:
                search.costs(mean)
                return
            size = min(first_size << min(restarts, _MOST_DOUBLINGS), most)
            state = new_distribution(
                driver.to_frame(mean[0]), driver.space, size, self.sigma, diagonal
            )
            driver.run(advance_distribution, state, stops_early=False, size=1)
