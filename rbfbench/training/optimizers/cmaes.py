"""CMA-ES from the `cmaes` library on the compiled batch cost."""

import itertools
from typing import Literal

import numpy as np
from pydantic import Field

from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers.population import CountingOptimizer

_MOST_FULL_COVARIANCE = 200  # parameters; beyond, each generation's eigenvectors cost too much
_MOST_DOUBLINGS = 6


class Cmaes(CountingOptimizer):
    """CMA-ES, restarted with twice the population; past 200 parameters, its diagonal form."""

    name: Literal["cmaes"] = "cmaes"
    population: int | None = Field(default=None, ge=4, le=10_000)
    """The first population; by default 4 + 3 ln(parameters)."""
    sigma: float = Field(default=0.2, gt=0, le=10)
    """The first step size, as a share of each parameter's range."""

    def _members(self) -> int:
        return self.population or 1

    def spend(self, search: Search, rng: np.random.Generator) -> None:
        for restarts in itertools.count():
            self._adapt(search, rng, restarts)

    def _adapt(self, search: Search, rng: np.random.Generator, restarts: int) -> None:
        from cmaes import CMA, SepCMA

        region, limits = search.region, search.limits
        mean = self.first_population(search, rng, 1)[0]
        search.costs(mean[None])
        free = np.flatnonzero(region.span > 0)
        span, dimensions = region.span[free], max(2, len(free))  # the library needs two
        size = self.population or 4 + int(3 * np.log(dimensions))
        strategy = (CMA if dimensions <= _MOST_FULL_COVARIANCE else SepCMA)(
            mean=np.zeros(dimensions),
            sigma=self.sigma,
            seed=int(rng.integers(2**32)),
            population_size=size << min(restarts, _MOST_DOUBLINGS),
        )
        while not strategy.should_stop():
            steps = np.array([strategy.ask() for _ in range(strategy.population_size)])
            points = np.tile(mean, (len(steps), 1))
            points[:, free] += steps[:, : len(free)] * span
            # Beyond a bound the cost is flat, so the distance is charged to lead the search back.
            outside = np.square((points - limits.clip(points))[:, free] / span).sum(axis=1)
            costs = np.nan_to_num(search.costs(points) * (1 + outside), posinf=1e30)
            strategy.tell(list(zip(steps, costs, strict=True)))
