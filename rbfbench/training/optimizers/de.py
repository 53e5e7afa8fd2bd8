"""Differential evolution (Storn and Price, 1997), with the schemes and settings of SciPy's."""

from typing import Literal

import numpy as np
from pydantic import Field, field_validator

from rbfbench.core.settings import Range
from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers.population import CountingOptimizer

# A mutant is `base + weight (a - b + c - d)`. These are its five members: the best, the parent, or
# the first, second, ... of the others, drawn at random.
_BEST, _PARENT = -1, 0
SCHEMES = {
    "best1bin": (_BEST, 1, 2, _PARENT, _PARENT),
    "rand1bin": (1, 2, 3, _PARENT, _PARENT),
    "randtobest1bin": (1, _BEST, 1, 2, 3),
    "currenttobest1bin": (_PARENT, _BEST, _PARENT, 1, 2),
    "best2bin": (_BEST, 1, 3, 2, 4),
    "rand2bin": (1, 2, 4, 3, 5),
}


class DifferentialEvolution(CountingOptimizer):
    """Differential evolution, restarted whenever its population has collapsed."""

    name: Literal["de"] = "de"
    population: int = Field(default=40, ge=6, le=100_000)
    """The number of members."""
    scheme: Literal[
        "best1bin", "rand1bin", "randtobest1bin", "currenttobest1bin", "best2bin", "rand2bin"
    ] = "best1bin"
    """The mutation and crossover scheme, named as in SciPy's `strategy`."""
    mutation: Range = (0.5, 1.0)
    """Each generation's differential weight is drawn from this range, within [0, 2)."""
    crossover: float = Field(default=0.9, ge=0, le=1)
    """The chance that a coordinate of a trial comes from the mutant."""

    @field_validator("mutation")
    @classmethod
    def _in_range(cls, mutation: tuple[float, float]) -> tuple[float, float]:
        if mutation[0] < 0 or mutation[1] >= 2:
            raise ValueError("the weights must be at least 0 and below 2")
        return mutation

    @property
    def members(self) -> int:
        return self.population

    def spend(self, search: Search, rng: np.random.Generator) -> None:
        from rbfbench.kernels.differential import advance_evolution, new_evolution
        from rbfbench.training.optimizers.driver import Driver

        driver, scheme = Driver(search, rng), SCHEMES[self.scheme]
        while True:
            points = driver.to_frame(self.first_population(search, rng, self.population))
            evolution = new_evolution(points, driver.space, scheme, self.mutation, self.crossover)
            driver.run(advance_evolution, evolution, stops_early=True)
