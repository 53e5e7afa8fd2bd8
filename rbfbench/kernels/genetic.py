"""The steps of a real-coded genetic algorithm, and of HBIACM, which joins them to PSO's."""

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
from rbfbench.kernels.swarm import Swarm, advance_swarm


class BreedingRule(NamedTuple):
    tournament: int
    crossover: float
    blend: float
    mutation_rate: float
    mutation_start: float
    mutation_end: float


class MatingPool(NamedTuple):
    """The members that may become parents."""

    rule: BreedingRule
    space: Space
    members: Reals
    costs: Floats
    noise: Reals  # scratch


def _new_pool(rule: BreedingRule, space: Space, points: Reals) -> MatingPool:
    return MatingPool(
        rule, space, points.copy(), np.full(len(points), np.inf), new_normals(points.size)
    )


@inline
def _tournament(pool: MatingPool, key: np.uint64, number: int) -> int:
    first, size = number * pool.rule.tournament, len(pool.costs)
    winner = below(key, first, size)
    for counter in range(first + 1, first + pool.rule.tournament):
        rival = below(key, counter, size)
        winner = rival if pool.costs[rival] < pool.costs[winner] else winner
    return winner


@bare_kernel
def breed(pool: MatingPool, children: Reals, progress: float, key: np.uint64) -> None:
    """Tournaments, blend crossover (BLX-alpha) and Gaussian mutation, at `progress` from 0 to 1."""
    rule, (low, high, span), noise = pool.rule, pool.space, pool.noise
    crossings = next_key(key)
    mixings = next_key(crossings)
    mutations, genes = next_key(mixings), children.shape[1]
    size = np.float32(rule.mutation_start * (rule.mutation_end / rule.mutation_start) ** progress)
    fill_normals(next_key(mutations), noise)
    for i in range(len(noise)):
        noise[i] *= (
            size if uniform(mutations, i) < np.float32(rule.mutation_rate) else np.float32(0)
        )
    for i in range(len(children)):
        mother = pool.members[_tournament(pool, key, 2 * i)]
        father = pool.members[_tournament(pool, key, 2 * i + 1)]
        crosses = uniform(crossings, i) < rule.crossover
        least, reach = np.float32(-rule.blend * crosses), np.float32((1 + 2 * rule.blend) * crosses)
        for k in range(genes):
            share = least + reach * uniform(mixings, i * genes + k)
            gene = mother[k] + share * (father[k] - mother[k])
            gene += noise[np.uintp(i * genes + k)] * span[k]
            children[i, k] = min(max(gene, low[k]), high[k])


class Population(NamedTuple):
    generation: Generation  # the children
    pool: MatingPool
    order: Ints
    elite: Ints  # the places in the pool of its best members


def new_population(rule: BreedingRule, points: Reals, space: Space, elite: int) -> Population:
    pool, order = _new_pool(rule, space, points), new_order(len(points))
    return Population(new_generation(points), pool, order, np.zeros(elite, np.int64))


@bare_kernel
def advance_population(population: Population, spent: int, planned: int, key: np.uint64) -> int:
    """The elite take the places of the worst children, and all become the next parents."""
    (children, _, costs), pool, order, elite = population
    size = len(costs)
    if len(elite) and spent > size:
        rank(costs, size, order)
        for i in range(len(elite)):
            worst = order[0, size - 1 - i]
            costs[worst] = pool.costs[elite[i]]
            copy_row(pool.members[elite[i]], children[worst])
    for i in range(size):
        pool.costs[i] = costs[i]
        copy_row(children[i], pool.members[i])
    if len(elite):
        rank(costs, size, order)
        for i in range(len(elite)):
            elite[i] = order[0, i]
    breed(pool, children, spent / planned, key)
    return size


class Hybrid(NamedTuple):
    generation: Generation
    swarm: Swarm
    pool: MatingPool  # the worse members
    children: Reals
    order: Ints


def new_hybrid(rule: BreedingRule, swarm: Swarm, space: Space, bred: int) -> Hybrid:
    points = swarm.generation.points
    pool, order = _new_pool(rule, space, points[:bred]), new_order(len(points))
    return Hybrid(swarm.generation, swarm, pool, points[:bred].copy(), order)


@bare_kernel
def advance_hybrid(hybrid: Hybrid, spent: int, planned: int, key: np.uint64) -> int:
    """Move the better members by PSO, and replace the worse by children bred from them, which start
    at rest and remember nothing."""
    (points, _, costs), swarm, pool, children, order = hybrid
    size, genes = points.shape
    kept = size - len(children)
    rank(costs, size, order)
    for i in range(len(children)):
        pool.costs[i] = costs[order[0, kept + i]]
        copy_row(points[order[0, kept + i]], pool.members[i])
    advance_swarm(swarm, spent, planned, key)
    breed(pool, children, (spent - size) / planned, next_key(key))
    for i in range(len(children)):
        member = order[0, kept + i]
        swarm.own_cost[member] = np.inf
        for k in range(genes):
            at = np.uintp(member * genes + k)
            swarm.position[at] = swarm.own_best[at] = children[i, k]
            swarm.velocity[at] = 0
    return size
