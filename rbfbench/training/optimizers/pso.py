"""Constrained particle swarm optimization with falling inertia (Vachkov et al., section 4)."""

from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from rbfbench.core.settings import Settings
from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers.population import Iterations, PopulationOptimizer, Size

if TYPE_CHECKING:
    from rbfbench.kernels.swarm import SwarmRule


class SwarmSettings(Settings):
    """How particles move."""

    c1: float = Field(default=2.0, ge=0, le=100)
    """The cognitive coefficient. The pull towards a particle's own best point is drawn uniformly
    between 0 and this."""
    c2: float = Field(default=2.0, ge=0, le=100)
    """The social coefficient. The pull towards the swarm's best point is drawn uniformly between 0
    and this."""
    inertia_start: float = Field(default=0.9, ge=0, le=10)
    """The inertia weight at the first iteration. It changes linearly to `inertia_end`."""
    inertia_end: float = Field(default=0.4, ge=0, le=10)
    """The inertia weight at the last iteration."""
    velocity_limit: float | None = Field(default=0.1, gt=0, le=1000)
    """The longest step, as a share of each parameter's range; `null` for no limit."""
    at_bound: Literal["stop", "keep"] = "stop"
    """What happens to the velocity of a coordinate that hits its bound: `stop` sets it to 0, and
    `keep` leaves it."""
    random_per: Literal["coordinate", "particle"] = "coordinate"
    """Whether the random factors of the two pulls are drawn for every coordinate, or once for each
    particle."""

    def swarm_rule(self) -> "SwarmRule":
        from rbfbench.kernels.swarm import SwarmRule

        return SwarmRule(
            self.c1,
            self.c2,
            self.inertia_start,
            self.inertia_end,
            # Even an unlimited speed stays finite, so that an exploding swarm can come back.
            velocity_limit=self.velocity_limit or 1e15,
            stop_at_bound=self.at_bound == "stop",
            random_per_particle=self.random_per == "particle",
        )


class ParticleSwarm(SwarmSettings, PopulationOptimizer):
    """Particle swarm optimization within bounds, with falling inertia."""

    name: Literal["pso"] = "pso"
    particles: Size = 40
    """The size of the swarm."""
    iterations: Iterations = 2000
    """The number of iterations, unless `budget.evaluations` or `budget.seconds` is given."""
    early_stop: bool = True
    """Save time by abandoning a particle's evaluation once its error exceeds that particle's best.
    It changes no result."""

    @property
    def members(self) -> int:
        return self.particles

    @property
    def own_evaluations(self) -> int:
        return self.particles * self.iterations

    def spend(self, search: Search, rng: np.random.Generator) -> None:
        from rbfbench.kernels.swarm import advance_swarm, new_swarm
        from rbfbench.training.optimizers.driver import Driver

        driver = Driver(search, rng)
        points = driver.to_frame(self.first_population(search, rng, self.particles))
        swarm = new_swarm(self.swarm_rule(), points, driver.space, self.early_stop)
        driver.run(advance_swarm, swarm, stops_early=True)
