"""A real-coded genetic algorithm."""

from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from rbfbench.core.settings import Settings
from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers.population import GenerationalOptimizer

if TYPE_CHECKING:
    from rbfbench.kernels.genetic import BreedingRule


class Breeding(Settings):
    """How children are made."""

    tournament: int = Field(default=2, ge=1, le=1000)
    """Each parent is the best of this many members drawn at random."""
    crossover: float = Field(default=0.8, ge=0, le=1)
    """The chance that a child mixes its two parents, gene by gene, rather than copying one."""
    blend: float = Field(default=0.5, ge=0, le=10)
    """How far a mixed gene may lie beyond its parents', as a share of their distance."""
    mutation_rate: float = Field(default=0.1, ge=0, le=1)
    """The chance that a gene gets Gaussian noise."""
    mutation_start: float = Field(default=0.1, gt=0, le=10)
    """The s.d. of that noise in the first generation, as a share of the gene's range. It changes
    geometrically to `mutation_end`."""
    mutation_end: float = Field(default=0.001, gt=0, le=10)
    """The s.d. of that noise in the last generation."""

    def breeding_rule(self) -> "BreedingRule":
        from rbfbench.kernels.genetic import BreedingRule

        return BreedingRule(*(getattr(self, name) for name in BreedingRule._fields))


class GeneticAlgorithm(Breeding, GenerationalOptimizer):
    """A real-coded genetic algorithm: tournaments, blend crossover, Gaussian mutation, elitism."""

    name: Literal["ga"] = "ga"
    elite: int = Field(default=2, ge=0)
    """This many of the best parents take the places of the worst children."""

    def spend(self, search: Search, rng: np.random.Generator) -> None:
        from rbfbench.kernels.genetic import advance_population, new_population
        from rbfbench.training.optimizers.driver import Driver

        driver, elite = Driver(search, rng), min(self.elite, self.population - 1)
        points = driver.to_frame(self.first_population(search, rng, self.population))
        population = new_population(self.breeding_rule(), points, driver.space, elite)
        driver.run(advance_population, population, stops_early=False)
