"""L-SHADE: Tanabe and Fukunaga, "Improving the search performance of SHADE using linear population
size reduction", IEEE CEC 2014."""

from typing import Literal

import numpy as np
from pydantic import Field

from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers.population import MOST_NUMBERS, CountingOptimizer

_FEWEST = 20  # members at the start, by default


class Lshade(CountingOptimizer):
    """L-SHADE: differential evolution that adapts its own settings as its population shrinks."""

    name: Literal["lshade"] = "lshade"
    population: int | None = Field(default=None, ge=4, le=20_000)
    """The initial population size, which falls linearly to 4. The default is 18 per parameter, as
    published, but at most half the square root of the evaluations and at least 20, so that a small
    budget still has enough generations."""
    memory: int = Field(default=6, ge=1, le=10_000)
    """The size of the history of successful mutation factors and crossover rates (H in the
    paper)."""
    best_share: float = Field(default=0.11, gt=0, le=1)
    """The share of the best members from which each mutation picks one to move towards (p in the
    paper)."""
    archive: float = Field(default=2.6, ge=0, le=10)
    """The size of the archive of replaced members, as a multiple of the population size."""

    @property
    def members(self) -> int:
        return self.population or _FEWEST

    def spend(self, search: Search, rng: np.random.Generator) -> None:
        from rbfbench.kernels.differential import advance_shade, new_shade
        from rbfbench.training.optimizers.driver import Driver

        driver, parameters = Driver(search, rng), len(search.region.low)
        affordable = int((search.ledger.remaining or self.evaluations) ** 0.5 / 2)
        usual = max(_FEWEST, min(18 * parameters, affordable, MOST_NUMBERS // parameters))
        points = driver.to_frame(self.first_population(search, rng, self.population or usual))
        shade = new_shade(points, driver.space, self.memory, self.best_share, self.archive)
        driver.run(advance_shade, shade, stops_early=True)
