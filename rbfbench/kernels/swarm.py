"""PSO's steps on flat arrays of particles x coordinates, padded to whole lanes."""

from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats, Reals
from rbfbench.kernels.draws import random_bits
from rbfbench.kernels.generation import Generation, Space, new_generation
from rbfbench.kernels.jit import bare_kernel, inline
from rbfbench.kernels.lanes import (
    LANES,
    aligned,
    load,
    maximum,
    minimum,
    muladd,
    splat,
    store,
    where_less,
)

_STANDSTILL = 1e-18  # slower than this counts as 0, since denormal numbers are very slow


class SwarmRule(NamedTuple):
    c1: float
    c2: float
    inertia_start: float
    inertia_end: float
    velocity_limit: float
    stop_at_bound: bool
    random_per_particle: bool


class Swarm(NamedTuple):
    """`leader`, `low`, `high` and `top_speed` repeat for each particle, so one loop serves all."""

    generation: Generation  # its points are a view of `position`
    rule: SwarmRule
    position: Reals
    velocity: Reals
    own_best: Reals
    leader: Reals
    low: Reals
    high: Reals
    top_speed: Reals
    own_pull: Reals
    leader_pull: Reals
    own_cost: Floats  # (particles,)
    leader_cost: Floats  # (1,)


def new_swarm(rule: SwarmRule, points: Reals, space: Space, early_stop: bool) -> Swarm:
    """Particles at rest at `points`. With `early_stop`, a particle's own best is its ceiling."""

    def padded(values: Reals | float) -> Reals:
        flat = aligned((-(-points.size // LANES),), points.dtype).ravel()
        flat[: points.size].reshape(points.shape)[:] = values
        return flat

    position = padded(points)
    generation = new_generation(position[: points.size].reshape(points.shape))
    return Swarm(
        generation,
        rule,
        position,
        velocity=padded(0),
        own_best=padded(points),
        leader=padded(points[0]),
        low=padded(space.low),
        high=padded(space.high),
        top_speed=padded(space.span.astype(np.float64) * rule.velocity_limit),
        own_pull=padded(0),
        leader_pull=padded(0),
        own_cost=generation.ceilings if early_stop else generation.ceilings.copy(),
        leader_cost=np.full(1, np.inf),
    )


@inline
def _draw_pulls(swarm: Swarm, key: np.uint64) -> None:
    own, leader, rule = swarm.own_pull, swarm.leader_pull, swarm.rule
    c1, c2 = own.dtype.type(rule.c1 / 65535), own.dtype.type(rule.c2 / 65535)
    for i in range(len(own)):
        bits = random_bits(key, i)
        own[i] = c1 * own.dtype.type(np.int32(bits & np.uint32(65535)))
        leader[i] = c2 * own.dtype.type(np.int32(bits >> np.uint32(16)))
    if rule.random_per_particle:
        particles, coordinates = swarm.generation.points.shape
        for first in range(0, particles * coordinates, coordinates):
            for i in range(first + 1, first + coordinates):
                own[i], leader[i] = own[first], leader[first]


@inline
def _move(swarm: Swarm, inertia: float, key: np.uint64) -> None:
    """Equations 11 and 13 of Vachkov et al., with a speed limit and a rule at the bounds."""
    _draw_pulls(swarm, key)
    for i in range(len(swarm.position) // LANES):
        x, top = load(swarm.position, i), load(swarm.top_speed, i)
        v = load(swarm.velocity, i) * inertia
        v = muladd(load(swarm.own_pull, i), load(swarm.own_best, i) - x, v)
        v = muladd(load(swarm.leader_pull, i), load(swarm.leader, i) - x, v)
        v = minimum(maximum(v, 0 - top), top)
        v = where_less(maximum(v, 0 - v), _STANDSTILL, splat(v, 0), v)
        x += v
        inside = minimum(maximum(x, load(swarm.low, i)), load(swarm.high, i))
        if swarm.rule.stop_at_bound:
            v = where_less(0, maximum(x - inside, inside - x), splat(v, 0), v)
        store(swarm.position, i, inside)
        store(swarm.velocity, i, v)


@inline
def _copy(source: Reals, start: int, target: Reals, to: int, count: int) -> None:
    for i in range(count):
        target[np.uintp(to + i)] = source[np.uintp(start + i)]


@inline
def _remember(swarm: Swarm) -> None:
    costs, size, winner = swarm.generation.costs, swarm.generation.points.shape[1], -1
    for particle in range(len(costs)):
        if costs[particle] < swarm.own_cost[particle]:
            swarm.own_cost[particle] = costs[particle]
            _copy(swarm.position, particle * size, swarm.own_best, particle * size, size)
        if costs[particle] < swarm.leader_cost[0]:
            swarm.leader_cost[0], winner = costs[particle], particle
    if winner >= 0:
        for particle in range(len(costs)):
            _copy(swarm.position, winner * size, swarm.leader, particle * size, size)


@bare_kernel
def advance_swarm(swarm: Swarm, spent: int, planned: int, key: np.uint64) -> int:
    """Update the bests, and move with an inertia that falls linearly over the iterations."""
    size, rule = len(swarm.own_cost), swarm.rule
    progress = (spent // size - 1) / max(1, (planned - 1) // size)
    _remember(swarm)
    _move(swarm, rule.inertia_start + (rule.inertia_end - rule.inertia_start) * progress, key)
    return size
