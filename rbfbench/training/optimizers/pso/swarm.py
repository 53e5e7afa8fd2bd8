"""A swarm's state and its two steps, for every optimizer that moves particles."""

from typing import TYPE_CHECKING

import numpy as np

from rbfbench.core.arrays import Floats, Ints, Reals
from rbfbench.kernels.lanes import LANES, aligned
from rbfbench.kernels.swarm import Rule, State, move, remember
from rbfbench.training.objective.bounds import Box

if TYPE_CHECKING:
    from rbfbench.training.optimizers.pso.settings import SwarmSettings


class Swarm:
    """Particles at rest at `points`, in those points' precision.

    `position`, `velocity` and `own_best` are (particles, coordinates) views of the kernels' state.
    """

    def __init__(self, settings: "SwarmSettings", points: Reals, limits: Box, span: Floats) -> None:
        def padded(values: Reals | float) -> Reals:
            flat = aligned((-(-points.size // LANES),), points.dtype).ravel()
            flat[: points.size] = np.broadcast_to(values, points.shape).ravel()
            return flat

        limit = settings.velocity_limit
        self.state = State(
            position=padded(points),
            velocity=padded(0),
            own_best=padded(points),
            leader=padded(points[0]),
            low=padded(limits.low),
            high=padded(limits.high),
            # Even an unlimited speed stays finite, so that an exploding swarm can come back.
            top_speed=padded(span * (1e15 if limit is None else limit)),
            own_pull=padded(0),
            leader_pull=padded(0),
            own_cost=np.full(len(points), np.inf),
            leader_cost=np.full(1, np.inf),
        )
        self.rule = Rule(
            coordinates=points.shape[1],
            c1=settings.c1,
            c2=settings.c2,
            stop_at_bound=settings.at_bound == "stop",
            random_per_particle=settings.random_per == "particle",
        )
        self.position, self.velocity, self.own_best = (
            flat[: points.size].reshape(points.shape) for flat in self.state[:3]
        )
        self.leader = self.state.leader[: points.shape[1]]
        self.own_cost = self.state.own_cost

    def remember(self, costs: Floats) -> None:
        remember(self.state, self.rule, costs)

    def move(self, inertia: float, key: np.uint64) -> None:
        move(self.state, self.rule, inertia, key)

    def replace(self, particles: Ints, points: Floats) -> None:
        """Newcomers at rest, who remember nothing yet."""
        self.position[particles] = self.own_best[particles] = points
        self.velocity[particles], self.own_cost[particles] = 0, np.inf


def draw_keys(rng: np.random.Generator, count: int) -> np.ndarray:
    """One key per move, from which the kernel derives all of that move's random numbers."""
    return rng.bit_generator.random_raw(count)
