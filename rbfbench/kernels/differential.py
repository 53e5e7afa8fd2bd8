"""The steps of differential evolution (Storn and Price, 1997) and of L-SHADE."""

import math
from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats, Ints, Reals
from rbfbench.kernels.draws import below, fill_normals, new_normals, next_key, uniform
from rbfbench.kernels.generation import (
    Generation,
    Space,
    copy_row,
    new_generation,
    new_order,
    rank,
)
from rbfbench.kernels.jit import bare_kernel, inline

_COLLAPSED = 1e-6  # costs that agree to this share differ only by float32's rounding
_LAST_SIZE = 4  # the fewest members that L-SHADE's mutation can work with


class Parents(NamedTuple):
    """Each has one trial in the generation. A trial matters only if it does as well as its parent,
    so the ceiling lies just above the parent's cost."""

    space: Space
    members: Reals
    costs: Floats


@inline
def _accept(generation: Generation, parents: Parents, i: int) -> None:
    parents.costs[i] = generation.costs[i]
    generation.ceilings[i] = np.nextafter(generation.costs[i], np.inf)
    copy_row(generation.points[i], parents.members[i])


@inline
def _fill_trial(
    trial: Reals,
    parents: Parents,
    rows: tuple[int, ...],
    weight: float,
    rate: float,
    key: np.uint64,
) -> None:
    """For rows (parent, base, a, b, c, d): cross the parent with `base + weight (a - b + c - d)`.
    A coordinate that leaves the box goes halfway from the parent to its wall, as in JADE."""
    members, low, high = parents.members, parents.space.low, parents.space.high
    parent, base = members[rows[0]], members[rows[1]]
    a, b, c, d = members[rows[2]], members[rows[3]], members[rows[4]], members[rows[5]]
    factor, chance, half = np.float32(weight), np.float32(rate), np.float32(0.5)
    forced = below(key, len(trial), len(trial))
    for k in range(len(trial)):
        own, least, most = parent[k], low[k], high[k]
        mutant = base[k] + factor * ((a[k] - b[k]) + (c[k] - d[k]))
        mutant = half * (own + least) if mutant < least else mutant
        mutant = half * (own + most) if mutant > most else mutant
        trial[k] = mutant if (uniform(key, k) < chance) | (k == forced) else own


@inline
def _draw_others(drawn: Ints, known: int, count: int, key: np.uint64) -> None:
    """Fill `drawn[known:]` from `range(count)`, each unlike all those before it."""
    counter = 0
    while known < len(drawn):
        drawn[known], counter = below(key, counter, count), counter + 1
        repeated = False
        for earlier in range(known):
            repeated |= drawn[earlier] == drawn[known]
        known += not repeated


class Evolution(NamedTuple):
    generation: Generation
    parents: Parents
    scheme: Ints  # the places in `drawn` of base, a, b, c and d; -1 for the best member
    drawn: Ints  # the parent, and then other members
    weights: tuple[float, float]
    crossover: float


def new_evolution(
    points: Reals, space: Space, scheme: tuple[int, ...], weights: tuple[float, float], rate: float
) -> Evolution:
    parents = Parents(space, points.copy(), np.full(len(points), np.inf))
    drawn = np.zeros(max(scheme) + 1, np.int64)
    return Evolution(new_generation(points), parents, np.array(scheme), drawn, weights, rate)


@bare_kernel
def advance_evolution(evolution: Evolution, spent: int, planned: int, key: np.uint64) -> int:
    """Keep the trials that do as well as their parents, and make new ones with one weight."""
    generation, parents, scheme, drawn, (least, most), crossover = evolution
    size, best, worst = len(parents.costs), 0, -np.inf
    for i in range(size):
        if generation.costs[i] < generation.ceilings[i]:
            _accept(generation, parents, i)
        best = i if parents.costs[i] < parents.costs[best] else best
        worst = max(worst, parents.costs[i])
    if worst - parents.costs[best] <= _COLLAPSED * abs(parents.costs[best]):
        return 0
    weight = least + (most - least) * np.float64(uniform(key, 0))
    for i in range(size):
        drawn[0], key = i, next_key(key)
        _draw_others(drawn, 1, size, key)
        base, a = _member(scheme[0], drawn, best), _member(scheme[1], drawn, best)
        rows = i, base, a, drawn[scheme[2]], drawn[scheme[3]], drawn[scheme[4]]
        key = next_key(key)
        _fill_trial(generation.points[i], parents, rows, weight, crossover, key)
    return size


@inline
def _member(place: int, drawn: Ints, best: int) -> int:
    return best if place < 0 else drawn[place]


class Shade(NamedTuple):
    """L-SHADE (Tanabe and Fukunaga, 2014)."""

    generation: Generation
    parents: Parents  # the members, and after them the archive
    memory: Floats  # (slots, 2): the mean weight and crossover rate; a rate below 0 is terminal
    used: Floats  # (members, 2): those of each trial
    counts: Ints  # members, archived parents, and the next slot of the memory
    order: Ints
    drawn: Ints
    noise: Reals
    best_share: float
    archive_rate: float


def new_shade(
    points: Reals, space: Space, slots: int, best_share: float, archive_rate: float
) -> Shade:
    size = len(points)
    members = np.zeros((size + round(archive_rate * size), points.shape[1]), points.dtype)
    members[:size] = points
    return Shade(
        new_generation(points),
        Parents(space, members, np.full(size, np.inf)),
        memory=np.full((slots, 2), 0.5),
        used=np.zeros((size, 2)),
        counts=np.array([size, 0, 0]),
        order=new_order(size),
        drawn=np.zeros(3, np.int64),
        noise=new_normals(size),
        best_share=best_share,
        archive_rate=archive_rate,
    )


@inline
def _select(shade: Shade, key: np.uint64) -> None:
    """Keep the better trials, archive their parents, and remember the weights and rates that
    worked, as Lehmer means weighted by the gain."""
    generation, parents, counts = shade.generation, shade.parents, shade.counts
    archive, room = len(parents.costs), round(shade.archive_rate * counts[0])
    weights = squared_weights = rates = squared_rates = 0.0
    for i in range(counts[0]):
        gain = parents.costs[i] - generation.costs[i]
        if 0 < gain < np.inf:
            weight, rate = shade.used[i, 0], shade.used[i, 1]
            weights, squared_weights = weights + gain * weight, squared_weights + gain * weight**2
            rates, squared_rates = rates + gain * rate, squared_rates + gain * rate**2
            if room:
                place = counts[1] if counts[1] < room else below(key, i, room)
                counts[1] = max(counts[1], place + 1)
                copy_row(parents.members[i], parents.members[archive + place])
        if generation.costs[i] < generation.ceilings[i]:
            _accept(generation, parents, i)
    if weights > 0:
        slot = shade.memory[counts[2]]
        slot[0] = squared_weights / weights
        slot[1] = squared_rates / rates if rates > 0 and slot[1] >= 0 else -1
        counts[2] = (counts[2] + 1) % len(shade.memory)


@inline
def _shrink(shade: Shade, size: int) -> None:
    """Drop the worst members until `size` are left; the last member fills each hole."""
    parents, counts, ceilings = shade.parents, shade.counts, shade.generation.ceilings
    while counts[0] > size:
        worst, last = 0, counts[0] - 1
        for i in range(counts[0]):
            worst = i if parents.costs[i] > parents.costs[worst] else worst
        parents.costs[worst], ceilings[worst] = parents.costs[last], ceilings[last]
        copy_row(parents.members[last], parents.members[worst])
        counts[0] = last
    counts[1] = min(counts[1], round(shade.archive_rate * counts[0]))


@inline
def _draw_settings(shade: Shade, i: int, key: np.uint64) -> None:
    """A Cauchy weight and a normal crossover rate about one slot of the memory."""
    slot = shade.memory[below(key, 0, len(shade.memory))]
    rate = min(max(slot[1] + 0.1 * shade.noise[i], 0.0), 1.0)
    weight, counter = 0.0, 1
    while weight <= 0:
        angle = np.float32(math.pi) * (uniform(key, counter) - np.float32(0.5))
        weight, counter = slot[0] + 0.1 * math.tan(angle), counter + 1
    shade.used[i, 0], shade.used[i, 1] = min(weight, 1.0), rate if slot[1] >= 0 else 0.0


@bare_kernel
def advance_shade(shade: Shade, spent: int, planned: int, key: np.uint64) -> int:
    """Select, shrink the population linearly, and make trials by current-to-pbest/1/bin."""
    parents, counts, drawn = shade.parents, shade.counts, shade.drawn
    first_size = len(parents.costs)
    _select(shade, key)
    _shrink(shade, round(first_size + (_LAST_SIZE - first_size) * min(spent / planned, 1.0)))
    size = counts[0]
    rank(parents.costs, size, shade.order)
    key = next_key(key)
    fill_normals(key, shade.noise)
    for i in range(size):
        key = next_key(key)
        _draw_settings(shade, i, key)
        key = next_key(key)
        pbest = shade.order[0, below(key, -1, max(2, round(shade.best_share * size)))]
        drawn[0] = i
        _draw_others(drawn[:2], 1, size, key)
        key = next_key(key)
        _draw_others(drawn, 2, size + counts[1], key)
        last = drawn[2] if drawn[2] < size else first_size + drawn[2] - size
        rows, key = (i, i, pbest, i, drawn[1], last), next_key(key)
        trial = shade.generation.points[i]
        _fill_trial(trial, parents, rows, shade.used[i, 0], shade.used[i, 1], key)
    return size
