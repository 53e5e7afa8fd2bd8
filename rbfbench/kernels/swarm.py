"""PSO's steps on flat arrays of particles x coordinates, padded to whole lanes."""

from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats, Reals
from rbfbench.kernels.jit import bare_kernel, inline
from rbfbench.kernels.lanes import LANES, load, maximum, minimum, muladd, splat, store, where_less

_STANDSTILL = 1e-18  # slower than this counts as 0, since denormal numbers are very slow


class State(NamedTuple):
    """`leader`, `low`, `high` and `top_speed` repeat for each particle, so one loop serves all."""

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


class Rule(NamedTuple):
    coordinates: int
    c1: float
    c2: float
    stop_at_bound: bool
    random_per_particle: bool


@inline
def _random_bits(key: np.uint64, counter: int) -> np.uint32:
    """A keyed hash (Wellons's lowbias32), which vectorizes and depends on no earlier draw."""
    bits = np.uint32(np.uint32(counter) + np.uint32(key))
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(16))) * np.uint32(0x7FEB352D))
    bits = np.uint32(bits ^ np.uint32(key >> np.uint64(32)))
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(15))) * np.uint32(0x846CA68B))
    return np.uint32(bits ^ (bits >> np.uint32(16)))


@inline
def _draw_pulls(state: State, rule: Rule, key: np.uint64) -> None:
    own, leader = state.own_pull, state.leader_pull
    c1, c2 = own.dtype.type(rule.c1 / 65535), own.dtype.type(rule.c2 / 65535)
    for i in range(len(own)):
        bits = _random_bits(key, i)
        own[i] = c1 * own.dtype.type(np.int32(bits & np.uint32(65535)))
        leader[i] = c2 * own.dtype.type(np.int32(bits >> np.uint32(16)))
    if rule.random_per_particle:
        for first in range(0, len(state.own_cost) * rule.coordinates, rule.coordinates):
            for i in range(first + 1, first + rule.coordinates):
                own[i], leader[i] = own[first], leader[first]


@bare_kernel
def move(state: State, rule: Rule, inertia: float, key: np.uint64) -> None:
    """Equations 11 and 13 of Vachkov et al., with a speed limit and a rule at the bounds."""
    _draw_pulls(state, rule, key)
    for i in range(len(state.position) // LANES):
        x, top = load(state.position, i), load(state.top_speed, i)
        v = load(state.velocity, i) * inertia
        v = muladd(load(state.own_pull, i), load(state.own_best, i) - x, v)
        v = muladd(load(state.leader_pull, i), load(state.leader, i) - x, v)
        v = minimum(maximum(v, 0 - top), top)
        v = where_less(maximum(v, 0 - v), _STANDSTILL, splat(v, 0), v)
        x += v
        inside = minimum(maximum(x, load(state.low, i)), load(state.high, i))
        if rule.stop_at_bound:
            v = where_less(0, maximum(x - inside, inside - x), splat(v, 0), v)
        store(state.position, i, inside)
        store(state.velocity, i, v)


@inline
def _copy(source: Reals, start: int, target: Reals, to: int, count: int) -> None:
    for i in range(count):
        target[np.uintp(to + i)] = source[np.uintp(start + i)]


@bare_kernel
def remember(state: State, rule: Rule, costs: Floats) -> None:
    """Update the bests from the costs of the first `len(costs)` particles. NaN never wins."""
    size, winner = rule.coordinates, -1
    for particle in range(len(costs)):
        if costs[particle] < state.own_cost[particle]:
            state.own_cost[particle] = costs[particle]
            _copy(state.position, particle * size, state.own_best, particle * size, size)
        if costs[particle] < state.leader_cost[0]:
            state.leader_cost[0], winner = costs[particle], particle
    if winner >= 0:
        for particle in range(len(state.own_cost)):
            _copy(state.position, winner * size, state.leader, particle * size, size)
