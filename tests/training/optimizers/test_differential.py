from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import differential_evolution
from steps import cloud, key, minimized, space

from rbfbench.kernels.differential import advance_evolution, advance_shade, new_evolution, new_shade
from rbfbench.training.optimizers.de import SCHEMES

MUTANTS = {
    "best1bin": lambda own, best, r, f: best + f * (r[0] - r[1]),
    "rand1bin": lambda own, best, r, f: r[0] + f * (r[1] - r[2]),
    "randtobest1bin": lambda own, best, r, f: r[0] + f * (best - r[0] + r[1] - r[2]),
    "currenttobest1bin": lambda own, best, r, f: own + f * (best - own + r[0] - r[1]),
    "best2bin": lambda own, best, r, f: best + f * (r[0] + r[1] - r[2] - r[3]),
    "rand2bin": lambda own, best, r, f: r[0] + f * (r[1] + r[2] - r[3] - r[4]),
}


def sphere(points):
    return ((points - 1) ** 2).sum(axis=1)


def rastrigin(points):
    return ((points - 1) ** 2 + 10 - 10 * np.cos(2 * np.pi * points)).sum(axis=1)


def first_trials(members, scheme, crossover, reach=np.inf):
    limits = space(members.shape[1], reach)
    evolution = new_evolution(members.copy(), limits, SCHEMES[scheme], (0.6, 0.6), crossover)
    evolution.generation.costs[:] = sphere(members)
    advance_evolution(evolution, len(members), 1000, key(0))
    return evolution


@pytest.mark.parametrize("scheme", MUTANTS)
def test_a_mutant_follows_its_scheme_and_goes_halfway_to_a_wall(scheme):
    members = cloud(6, 40)
    best, trials = members[sphere(members).argmin()], first_trials(members, scheme, 1.0, 1.0)
    for i, (own, trial) in enumerate(zip(members, trials.generation.points, strict=True)):
        others = permutations(np.delete(members, i, axis=0))
        mutants = np.array([MUTANTS[scheme](own, best, each, 0.6) for each in others])
        mutants = np.where(abs(mutants) > 1, (own + np.sign(mutants)) / 2, mutants)
        assert np.abs(mutants - trial).max(axis=1).min() < 1e-6


@pytest.mark.parametrize("crossover", [0.0, 0.3])
def test_crossover_takes_one_coordinate_and_its_share_of_the_rest(crossover):
    members = cloud(2000, 10)
    changed = first_trials(members, "rand1bin", crossover).generation.points != members
    assert changed.any(axis=1).all()
    np.testing.assert_allclose(changed.mean(axis=0), 0.1 + 0.9 * crossover, atol=0.04)


def test_a_trial_replaces_a_parent_that_it_equals_or_beats():
    members = cloud(6, 3)
    evolution = first_trials(members, "rand1bin", 1.0)
    trials, change = evolution.generation.points.copy(), np.array([-1, 0, 1, 1, 0, np.inf])
    evolution.generation.costs[:] = evolution.parents.costs + change
    advance_evolution(evolution, 12, 1000, key(1))
    expected = np.where(change[:, None] <= 0, trials, members)
    np.testing.assert_array_equal(evolution.parents.members, expected)


@pytest.mark.parametrize("scheme", ["best1bin", "rand1bin"])
def test_it_converges_at_the_pace_of_scipys(scheme):
    def scipys(seed):
        first = np.random.default_rng(seed).uniform(-5, 5, (30, 6))
        settings = {"strategy": scheme, "mutation": (0.5, 1), "recombination": 0.7, "init": first}
        fixed = {"maxiter": 49, "tol": 0, "polish": False, "updating": "deferred", "rng": seed}
        return differential_evolution(
            lambda columns: sphere(columns.T), [(-5, 5)] * 6, vectorized=True, **settings, **fixed
        ).fun

    ours = {
        "name": "de",
        "scheme": scheme,
        "mutation": [0.5, 1],
        "crossover": 0.7,
        "population": 30,
    }
    costs = [
        (minimized(ours, sphere, 6, seed, evaluations=1500).best_cost, scipys(seed))
        for seed in range(12)
    ]
    assert np.diff(np.log10(costs).mean(axis=0)) == pytest.approx(0, abs=0.4)


def test_lshade_learns_archives_and_shrinks_as_published():
    members = cloud(20, 12)
    shade = new_shade(members.copy(), space(12), slots=3, best_share=0.2, archive_rate=1.0)
    shade.generation.costs[:] = costs = sphere(members).astype(np.float64)
    assert advance_shade(shade, 20, 10**6, key(0)) == 20
    trials, (weights, rates) = shade.generation.points.copy(), shade.used.T.copy()
    for i, (own, trial, weight) in enumerate(zip(members, trials, weights, strict=True)):
        pulls = members[costs.argsort()[:4], None] - own
        differences = np.array([a - b for a, b in permutations(np.delete(members, i, axis=0), 2)])
        errors = own + weight * (pulls + differences) - trial
        assert np.abs(errors[..., trial != own]).max(axis=2).min() < 1e-6

    shade.generation.costs[:] = trial_costs = sphere(trials)
    assert advance_shade(shade, 250, 1000, key(1)) == 16
    gains = np.maximum(costs - trial_costs, 0)
    means = [gains @ values**2 / (gains @ values) for values in (weights, rates)]
    np.testing.assert_allclose(shade.memory, [means, [0.5, 0.5], [0.5, 0.5]])
    np.testing.assert_array_equal(shade.parents.members[20:][: shade.counts[1]], members[gains > 0])
    kept = shade.parents.costs[:16]
    np.testing.assert_array_equal(np.sort(kept), np.sort(np.minimum(costs, trial_costs))[:16])
    np.testing.assert_allclose(sphere(shade.parents.members[:16]), kept)


def test_lshade_solves_rastrigins_function():
    costs = [
        minimized("lshade", rastrigin, 6, seed, evaluations=20_000).best_cost for seed in (0, 1)
    ]
    assert max(costs) < 1e-3
