import numpy as np
import pytest
import references
from problems import PAPER_BOUNDS, bumps, trained
from steps import cloud, key, space

from rbfbench.core import cores
from rbfbench.core.errors import TrainingError
from rbfbench.kernels.swarm import advance_swarm, new_swarm
from rbfbench.training.optimizers.pso import ParticleSwarm


def by_particle(swarm, flat):
    points = swarm.generation.points
    return flat[: points.size].reshape(points.shape)


def advance(swarm, costs, iteration=1):
    """One of five iterations, whose inertia is 0.9, 0.775, 0.65, ..."""
    swarm.generation.costs[:] = costs
    size = len(swarm.own_cost)
    advance_swarm(swarm, iteration * size, 5 * size, key(iteration))


def moving_swarm(rng, particles=7, coordinates=5, **settings):
    rule = ParticleSwarm(inertia_start=0.9, inertia_end=0.4, **settings).swarm_rule()
    swarm = new_swarm(rule, cloud(particles, coordinates), space(coordinates, 1, 2), True)
    advance(swarm, rng.random(particles))
    swarm.generation.points[:] = cloud(particles, coordinates, seed=1)
    swarm.velocity[:] = rng.normal(size=swarm.velocity.shape)
    return swarm


def pulls(swarm):
    return [by_particle(swarm, flat) for flat in (swarm.own_pull, swarm.leader_pull)]


@pytest.mark.parametrize("limit", [None, 0.3])
@pytest.mark.parametrize("at_bound", ["stop", "keep"])
def test_a_move_follows_the_papers_equations(limit, at_bound):
    rng = np.random.default_rng(0)
    swarm, costs = moving_swarm(rng, velocity_limit=limit, at_bound=at_bound), rng.random(7)
    x, v = swarm.generation.points.copy(), by_particle(swarm, swarm.velocity).copy()
    own_best = np.where((costs < swarm.own_cost)[:, None], x, by_particle(swarm, swarm.own_best))
    leader = own_best[np.minimum(costs, swarm.own_cost).argmin()]
    advance(swarm, costs, iteration=3)
    own, social = pulls(swarm)
    v = 0.65 * v + own * (own_best - x) + social * (leader - x)
    if limit:
        v = np.clip(v, -2 * limit, 2 * limit)
    inside = np.clip(x + v, -1, 1)
    assert (inside != x + v).any()
    np.testing.assert_allclose(swarm.generation.points, inside, atol=1e-6)
    v = v if at_bound == "keep" else v * (inside == x + v)
    np.testing.assert_allclose(by_particle(swarm, swarm.velocity), v, atol=1e-6)


def test_pulls_are_uniform_and_independent():
    swarm = moving_swarm(np.random.default_rng(1), particles=1000, coordinates=40, c1=1, c2=2)
    draws = []
    for iteration in 2, 3:
        advance(swarm, 1, iteration)
        draws += [pull.ravel() / c for pull, c in zip(pulls(swarm), (1, 2), strict=True)]
    for draw in draws:
        assert np.abs(np.sort(draw) - np.linspace(0, 1, len(draw))).max() < 0.01
    correlations = np.corrcoef([*draws, np.roll(draws[0], 1), np.roll(draws[0], 40)])
    assert np.abs(correlations - np.eye(6)).max() < 0.02


def test_pulls_can_be_drawn_once_per_particle():
    for pull in pulls(moving_swarm(np.random.default_rng(2), random_per="particle")):
        assert (pull == pull[:, :1]).all()
        assert len(set(pull[:, 0])) == len(pull)


def test_a_cost_that_is_not_a_number_never_becomes_a_best():
    swarm = moving_swarm(np.random.default_rng(3))
    before = swarm.own_cost.copy(), swarm.leader.copy()
    advance(swarm, np.nan)
    np.testing.assert_array_equal(swarm.own_cost, before[0])
    np.testing.assert_array_equal(swarm.leader, before[1])


@pytest.mark.parametrize(("variant", "normalized"), references.KINDS)
def test_neither_the_early_stop_nor_threads_change_the_result(variant, normalized, monkeypatch):
    monkeypatch.setattr(cores, "_WORK_PER_THREAD", 1)

    def run(early_stop, threads):
        network = {"variant": variant, "normalized": normalized, "units": 6}
        optimizer = {"name": "pso", "iterations": 80, "early_stop": early_stop}
        with cores.use(threads):
            result = trained(bumps(1000), network=network, optimizer=optimizer)
        return result.network.flatten().tolist(), result.history[:, [0, 2]].tolist()

    assert run(True, 1) == run(False, 1) == run(True, 2)


def test_it_finds_two_bumps_within_the_papers_bounds():
    samples, optimizer = bumps(), {"name": "pso", "iterations": 3000}
    runs = [
        trained(samples, seed, network={"units": 3}, optimizer=optimizer, bounds=PAPER_BOUNDS)
        for seed in range(25)
    ]
    assert np.median([references.rmse(run.network, samples.x, samples.y) for run in runs]) < 0.003
    assert {run.evaluations for run in runs} == {120_000}


def test_the_inertia_stretches_to_the_budget():
    recipe = {"network": {"units": 2}, "bounds": PAPER_BOUNDS}
    counted = trained(bumps(), optimizer={"name": "pso", "iterations": 100}, **recipe)
    budgeted = trained(bumps(), optimizer="pso", budget={"evaluations": 4000}, **recipe)
    np.testing.assert_array_equal(counted.network.flatten(), budgeted.network.flatten())


def test_a_swarm_that_would_exhaust_the_memory_is_refused():
    with pytest.raises(TrainingError, match="fewer members or units"):
        trained(bumps(), network={"units": 1000}, optimizer={"name": "pso", "particles": 100_000})
