"""SciPy's differential evolution on the compiled batch cost."""

import sys
from typing import Literal

import numpy as np
from pydantic import Field, field_validator

from rbfbench.core.settings import Range
from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers.population import CountingOptimizer

_FREE_SPANS = 1e4  # SciPy needs finite bounds; free weights get this many times their usual range


class DifferentialEvolution(CountingOptimizer):
    """Differential evolution from SciPy, restarted whenever its population has collapsed."""

    name: Literal["de"] = "de"
    population: int = Field(default=40, ge=6, le=100_000)
    """The number of members."""
    scheme: Literal[
        "best1bin", "rand1bin", "randtobest1bin", "currenttobest1bin", "best2bin", "rand2bin"
    ] = "best1bin"
    """SciPy's `strategy`."""
    mutation: Range = (0.5, 1.0)
    """Each generation's differential weight is drawn from this range, within [0, 2)."""
    crossover: float = Field(default=0.7, ge=0, le=1)
    """SciPy's `recombination`."""

    @field_validator("mutation")
    @classmethod
    def _as_scipy_allows(cls, mutation: tuple[float, float]) -> tuple[float, float]:
        if mutation[0] < 0 or mutation[1] >= 2:
            raise ValueError("the weights must be at least 0 and below 2")
        return mutation

    def _members(self) -> int:
        return self.population

    def spend(self, search: Search, rng: np.random.Generator) -> None:
        while True:
            self._evolve(search, rng)

    def _evolve(self, search: Search, rng: np.random.Generator) -> None:
        from scipy.optimize import Bounds, differential_evolution

        region, reach = search.region, _FREE_SPANS * search.region.span
        differential_evolution(
            lambda columns: search.costs(columns.T),
            Bounds(*search.limits.clip(np.array([region.low - reach, region.high + reach]))),
            strategy=self.scheme,
            maxiter=sys.maxsize - 1,
            tol=1e-7,  # the precision of the costs
            mutation=self.mutation,
            recombination=self.crossover,
            rng=rng,
            polish=False,
            init=self.first_population(search, rng, self.population),
            updating="deferred",
            vectorized=True,
        )
