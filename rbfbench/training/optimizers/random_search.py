"""The floor that any optimizer should beat."""

from typing import Literal

import numpy as np

from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers.population import CountingOptimizer

_BATCH = 100


class RandomSearch(CountingOptimizer):
    """The best of points drawn uniformly from the bounds."""

    name: Literal["random"] = "random"

    def spend(self, search: Search, rng: np.random.Generator) -> None:
        while True:
            search.costs(self.first_population(search, rng, _BATCH))
