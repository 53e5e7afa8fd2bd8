import numpy as np
import pytest
from steps import cloud, key, minimized, space

from rbfbench.kernels.genetic import advance_population, new_population
from rbfbench.training.optimizers.ga import Breeding


def children_of(members, costs, progress=0.0, span=1.0, **settings):
    rule, count = Breeding(**settings).breeding_rule(), len(members)
    population = new_population(
        rule, members.astype(np.float32), space(members.shape[1], span=span), 0
    )
    population.generation.costs[:] = costs
    advance_population(population, round(progress * 10**6), 10**6, key(count))
    return population.generation.points


@pytest.mark.parametrize(("tournament", "share"), [(1, 0.5), (2, 0.75), (4, 15 / 16)])
def test_tournaments_pick_from_the_better_half_as_often_as_they_should(tournament, share):
    members = np.arange(4000.0)[:, None]
    settings = {"tournament": tournament, "crossover": 0, "mutation_rate": 0}
    children = children_of(members, members[:, 0], **settings)
    assert (children < 2000).mean() == pytest.approx(share, abs=0.025)


def test_a_crossed_gene_is_uniform_about_its_parents():
    members = np.repeat([[0.0] * 8, [1.0] * 8], 2000, axis=0)
    children = children_of(members, 0, crossover=0.6, blend=0.3, mutation_rate=0)
    mixed = children[(children % 1 != 0).all(axis=1)]
    assert len(mixed) / 4000 == pytest.approx(0.6 / 2, abs=0.025)  # half have unlike parents
    np.testing.assert_allclose(np.sort(mixed.flat), np.linspace(-0.3, 1.3, mixed.size), atol=0.03)


@pytest.mark.parametrize(
    ("progress", "size", "rate"), [(0, 0.2, 0.1), (0.5, 0.02, 1), (1, 0.002, 0.3)]
)
def test_mutation_has_its_rate_and_falling_size(progress, size, rate):
    settings = {"mutation_rate": rate, "mutation_start": 0.1, "mutation_end": 0.001}
    children = children_of(np.zeros((8000, 5)), 0, progress, span=2.0, **settings)
    np.testing.assert_allclose((children != 0).mean(axis=0), rate, atol=0.02)
    assert children[children != 0].std() == pytest.approx(size, rel=0.05)


def test_the_elite_take_the_places_of_the_worst_children():
    rng, parents = np.random.default_rng(0), cloud(9, 3)
    population = new_population(Breeding().breeding_rule(), parents.copy(), space(3), elite=2)
    population.generation.costs[:] = parent_costs = rng.random(9)
    advance_population(population, 9, 90, key(0))
    expected = population.generation.points.copy()
    population.generation.costs[:] = child_costs = rng.random(9)
    advance_population(population, 18, 90, key(1))
    expected[child_costs.argsort()[::-1][:2]] = parents[parent_costs.argsort()[:2]]
    np.testing.assert_array_equal(population.pool.members, expected)


def test_hbiacm_moves_its_better_half_and_breeds_from_its_worse():
    seen = []

    def cost(points):
        seen.append(points.copy())
        return points[:, 0]

    minimized({"name": "hbiacm", "preset": "paper", "crossover": 0, "mutation_rate": 0}, cost, 3)
    first, second = seen[:2]
    better, worse = np.split(first[:, 0].argsort(), 2)
    assert len(seen) == 30
    assert np.abs(first).max() <= 1
    assert np.abs(second - first)[better].max() == pytest.approx(0.4, rel=1e-5)
    assert set(map(tuple, second[worse])) <= set(map(tuple, first[worse]))
