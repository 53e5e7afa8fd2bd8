import numpy as np
import pytest
import references
from problems import PAPER_BOUNDS, bumps, trained

from rbfbench.core import cores
from rbfbench.core.errors import TrainingError
from rbfbench.training.objective.bounds import Box
from rbfbench.training.optimizers.pso.settings import ParticleSwarm
from rbfbench.training.optimizers.pso.swarm import Swarm, draw_keys


def moving_swarm(rng, particles=7, coordinates=5, **settings):
    box = Box(np.full(coordinates, -1.0), np.linspace(0.5, 2, coordinates))
    swarm = Swarm(ParticleSwarm(**settings), box.draw(rng, particles), box, box.span)
    swarm.remember(rng.random(particles))
    swarm.position[:] = box.draw(rng, particles)
    swarm.velocity[:] = rng.normal(size=swarm.velocity.shape)
    return swarm, box


def pulls(swarm):
    flats = swarm.state.own_pull, swarm.state.leader_pull
    return [flat[: swarm.position.size].reshape(swarm.position.shape) for flat in flats]


@pytest.mark.parametrize("limit", [None, 0.3])
@pytest.mark.parametrize("at_bound", ["stop", "keep"])
def test_a_move_follows_the_papers_equations(limit, at_bound):
    rng = np.random.default_rng(0)
    swarm, box = moving_swarm(rng, velocity_limit=limit, at_bound=at_bound)
    x, v = swarm.position.copy(), swarm.velocity.copy()
    swarm.move(0.7, draw_keys(rng, 1)[0])
    own, social = pulls(swarm)
    leader = swarm.own_best[swarm.own_cost.argmin()]
    v = 0.7 * v + own * (swarm.own_best - x) + social * (leader - x)
    if limit:
        v = np.clip(v, -limit * box.span, limit * box.span)
    inside = np.clip(x + v, box.low, box.high)
    assert (inside != x + v).any()
    np.testing.assert_allclose(swarm.position, inside)
    np.testing.assert_allclose(swarm.velocity, v if at_bound == "keep" else v * (inside == x + v))


def test_pulls_are_uniform_and_independent():
    rng = np.random.default_rng(1)
    swarm, _ = moving_swarm(rng, particles=1000, coordinates=40, c1=1, c2=2)
    draws = []
    for key in draw_keys(rng, 2):
        swarm.move(0.5, key)
        draws += [pull.ravel() / c for pull, c in zip(pulls(swarm), (1, 2), strict=True)]
    for draw in draws:
        assert np.abs(np.sort(draw) - np.linspace(0, 1, len(draw))).max() < 0.01
    correlations = np.corrcoef([*draws, np.roll(draws[0], 1), np.roll(draws[0], 40)])
    assert np.abs(correlations - np.eye(6)).max() < 0.02


def test_pulls_can_be_drawn_once_per_particle():
    rng = np.random.default_rng(2)
    swarm, _ = moving_swarm(rng, random_per="particle")
    swarm.move(0.5, draw_keys(rng, 1)[0])
    for pull in pulls(swarm):
        assert (pull == pull[:, :1]).all()
        assert len(set(pull[:, 0])) == len(pull)


def test_a_cost_that_is_not_a_number_never_becomes_a_best():
    swarm, _ = moving_swarm(np.random.default_rng(3))
    before = swarm.own_cost.copy(), swarm.leader.copy()
    swarm.remember(np.full(7, np.nan))
    np.testing.assert_array_equal(swarm.own_cost, before[0])
    np.testing.assert_array_equal(swarm.leader, before[1])


@pytest.mark.parametrize(("variant", "normalized"), references.KINDS)
def test_neither_the_early_stop_nor_threads_change_the_result(variant, normalized):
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
