"""A real-coded genetic algorithm."""

from typing import Literal

import numpy as np
from pydantic import Field

from rbfbench.core.arrays import Floats
from rbfbench.core.settings import Settings
from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers.population import Iterations, PopulationOptimizer, Schedule, Size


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
    """The noise's s.d., as a share of the gene's range, falls geometrically from this..."""
    mutation_end: float = Field(default=0.001, gt=0, le=10)
    """...to this, at the last iteration."""

    def breed(
        self,
        members: Floats,
        costs: Floats,
        span: Floats,
        progress: float,
        rng: np.random.Generator,
    ) -> Floats:
        """As many children as there are members, at `progress` from 0 to 1 through the search."""
        count = len(members)
        rivals = rng.integers(count, size=(2 * count, self.tournament))
        winners = rivals[np.arange(2 * count), costs[rivals].argmin(axis=1)]
        children, others = members[winners[:count]], members[winners[count:]]
        mixing = rng.uniform(-self.blend, 1 + self.blend, members.shape)
        children += mixing * (others - children) * (rng.random((count, 1)) < self.crossover)
        size = self.mutation_start * (self.mutation_end / self.mutation_start) ** progress
        child, gene = np.nonzero(rng.random(members.shape) < self.mutation_rate)
        children[child, gene] += rng.standard_normal(len(gene)) * size * span[gene]
        return children


class GeneticAlgorithm(Breeding, PopulationOptimizer):
    """A real-coded genetic algorithm: tournaments, blend crossover, Gaussian mutation, elitism."""

    name: Literal["ga"] = "ga"
    population: Size = 40
    """The number of members."""
    iterations: Iterations = 2000
    """How many generations are evaluated, unless a budget of evaluations or time sets that."""
    elite: int = Field(default=2, ge=0)
    """This many of the best parents take the places of the worst children."""

    def _members(self) -> int:
        return self.population

    def explore(self, search: Search, rng: np.random.Generator) -> None:
        schedule = Schedule(search.ledger, self.population, self.iterations)
        members = self.first_population(search, rng, self.population)
        costs, span = search.costs(members), search.region.span
        elite = min(self.elite, self.population - 1)
        for step, iterations in schedule.steps(1):
            children = search.limits.clip(self.breed(members, costs, span, step / iterations, rng))
            child_costs = search.costs(children)
            best, worst = costs.argsort()[:elite], child_costs.argsort()[::-1][:elite]
            children[worst], child_costs[worst] = members[best], costs[best]
            members, costs = children, child_costs
