"""Constrained particle swarm optimization with falling inertia (Vachkov et al., section 4)."""

from typing import Any, Literal

import numpy as np
from pydantic import Field

from rbfbench.core.settings import Settings
from rbfbench.training.objective.network_cost import Objective
from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers.population import Iterations, PopulationOptimizer, Schedule, Size


class SwarmSettings(Settings):
    """How particles move."""

    c1: float = Field(default=2.0, ge=0, le=100)
    """The pull towards a particle's own best is uniform between 0 and this."""
    c2: float = Field(default=2.0, ge=0, le=100)
    """The same for the swarm's best."""
    inertia_start: float = Field(default=0.9, ge=0, le=10)
    """The inertia falls linearly from this..."""
    inertia_end: float = Field(default=0.4, ge=0, le=10)
    """...to this, at the last iteration."""
    velocity_limit: float | None = Field(default=0.1, gt=0, le=1000)
    """The longest step, as a share of each parameter's range; `null` for no limit."""
    at_bound: Literal["stop", "keep"] = "stop"
    """Whether a coordinate that is put back on its bound loses its velocity or keeps it."""
    random_per: Literal["coordinate", "particle"] = "coordinate"
    """Whether each pull is drawn anew for every coordinate, or once for the particle."""

    def inertia(self, step: Any, steps: int) -> Any:
        progress = step / max(1, steps - 1)
        return self.inertia_start + (self.inertia_end - self.inertia_start) * progress


class ParticleSwarm(SwarmSettings, PopulationOptimizer):
    """Particle swarm optimization within bounds, with falling inertia."""

    name: Literal["pso"] = "pso"
    particles: Size = 40
    """The size of the swarm."""
    iterations: Iterations = 2000
    """How often the swarm is evaluated, unless a budget of evaluations or time sets that."""
    early_stop: bool = True
    """Stop summing a particle's errors once they exceed its own best. It changes no result."""

    def _members(self) -> int:
        return self.particles

    def explore(self, search: Search, rng: np.random.Generator) -> None:
        from rbfbench.training.optimizers.pso.flight import Flight
        from rbfbench.training.optimizers.pso.swarm import Swarm, draw_keys

        points = self.first_population(search, rng, self.particles)
        schedule = Schedule(search.ledger, self.particles, self.iterations)
        if isinstance(search, Objective):
            Flight(self, search, points).run(schedule, rng)
            return
        swarm = Swarm(self, points, search.limits, search.region.span)
        for step, iterations in schedule.steps():
            swarm.remember(search.costs(swarm.position))
            swarm.move(self.inertia(step, iterations), draw_keys(rng, 1)[0])
