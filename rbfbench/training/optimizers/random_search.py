"""The floor that any optimizer should beat."""

from typing import Literal

import numpy as np

from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers.population import CountingOptimizer

_BATCH = 40


class RandomSearch(CountingOptimizer):
    """The best of points drawn uniformly from the bounds."""

    name: Literal["random"] = "random"

    def spend(self, search: Search, rng: np.random.Generator) -> None:
        from rbfbench.kernels.generation import new_generation
        from rbfbench.kernels.random_search import UniformSampler, advance_sampler
        from rbfbench.training.optimizers.driver import Driver

        driver = Driver(search, rng)
        generation = new_generation(driver.to_frame(self.first_population(search, rng, _BATCH)))
        sampler = UniformSampler(generation, driver.to_frame(search.region.low), driver.space.span)
        driver.run(advance_sampler, sampler, stops_early=True)
