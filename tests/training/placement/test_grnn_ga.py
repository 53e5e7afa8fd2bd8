import tracemalloc

import numpy as np
import pytest
import references
from hypothesis import given
from hypothesis import strategies as st

from rbfbench.core.errors import TrainingError
from rbfbench.core.samples import Samples
from rbfbench.kernels.subset_mutation import replace_members
from rbfbench.model.network import Network, NetworkSettings
from rbfbench.training.placement.grnn_errors import Pool
from rbfbench.training.placement.grnn_ga import GrnnGa


def rings(rows, seed=0):
    x = np.random.default_rng(seed).uniform(-1, 1, (rows, 2))
    return Samples(x, np.eye(3)[np.digitize(np.hypot(*x.T), [0.6, 0.9])], classification=True)


def waves(rows, seed=0):
    x = np.random.default_rng(seed).random((rows, 2))
    return Samples(x, np.sin(5 * x))


def fit(samples, network=None, **settings):
    method = GrnnGa(**settings)
    network = method.adapt(NetworkSettings(**network or {}))
    return method.place(samples, network, np.random.default_rng(0)).network


@given(st.integers(20, 100), st.integers(1, 12), st.sampled_from([rings, waves]))
def test_fitness_agrees_with_numpy(rows, units, problem):
    samples, rng = problem(rows, seed=units), np.random.default_rng([rows, units])
    members, widths = rng.integers(rows, size=(3, units)), np.array([0.02, 0.2, 1.0])
    pool = Pool(samples, np.tile([0, units], (samples.y.shape[1], 1)))
    for held, width, ours in zip(members, widths, pool.fitness(members, widths), strict=True):
        grnn = Network(
            "simplified", samples.x[held], np.array([[width]]), samples.y[held], None, True
        )
        outputs = references.predict(grnn, samples.x)
        expected = ((outputs - samples.y) ** 2).sum() / (2 * rows)
        if samples.classification:
            expected += np.sum(outputs.argmax(axis=1) != samples.y.argmax(axis=1))
        else:
            expected /= samples.y.var(axis=0).mean()
        assert ours == pytest.approx(expected, abs=1e-3)


def test_mutation_draws_evenly_from_the_free_rows_of_the_class():
    members = np.tile([4, 1, 2, 7, 6], (3000, 1))
    ranges = np.array([[0, 6]] * 3 + [[6, 8]] * 2)
    draws = np.random.default_rng(0).random(members.shape)
    replace_members(members, ranges, 0.5, draws)
    assert all(len(set(chromosome)) == 5 for chromosome in members)
    assert (members[:, 3:] == [7, 6]).all()  # that class has no free row
    shares = np.bincount(members[:, 0]) / 3000
    np.testing.assert_allclose(shares, [1 / 6, 0, 0, 1 / 6, 1 / 2, 1 / 6], atol=0.03)


@pytest.mark.parametrize("problem", [rings, waves])
def test_genetic_centers_beat_the_baselines_on_fresh_rows(problem):
    samples, test, errors = problem(600), problem(2000, seed=1), {}
    for centers in "genetic", "random", "even":
        network = fit(samples, {"units": 21}, centers=centers)
        assert len(np.unique(network.centers, axis=0)) == 21
        errors[centers] = np.mean((network.predict(test.x) - test.y) ** 2)
    assert errors["genetic"] < 0.7 * min(errors["random"], errors["even"])


def test_small_and_absent_classes_give_what_rows_they_have():
    x = np.random.default_rng(0).random((41, 2))
    samples = Samples(x, np.eye(4)[[0] * 30 + [1] + [3] * 10], classification=True)
    assert fit(samples, per_class=4).weights.sum(axis=0).tolist() == [4, 1, 0, 4]
    assert fit(samples, {"units": 11}).weights.sum(axis=0).tolist() == [5, 1, 0, 5]
    assert fit(samples).weights.sum(axis=0).tolist() == [8, 1, 0, 3]
    with pytest.raises(TrainingError, match="each of the 3 classes"):
        fit(samples, {"units": 2})


def test_even_centers_follow_the_order_and_a_fixed_width_is_kept():
    pose = np.random.default_rng(0).permutation(36)
    x = np.concatenate([pose, 100 + pose])[:, None] * 1.0
    samples = Samples(x, np.eye(2).repeat(36, axis=0), True, order=np.tile(pose, 2))
    network = fit(samples, {"width": 0.3}, centers="even", per_class=3)
    assert network.centers.ravel().tolist() == [0, 12, 24, 100, 112, 124]
    assert network.widths.item() == 0.3


def test_memory_is_bounded_on_a_large_pool():
    fit(rings(50))
    samples = rings(200_000)
    tracemalloc.start()
    network = fit(samples, generations=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert network.units == 30
    assert peak < 100e6
