"""The delivered network learns the mean of the folds' networks."""

import numpy as np
import pytest
import references
from problems import trained

from rbfbench.core.samples import Samples
from rbfbench.model.network import NetworkSettings, blank_network
from rbfbench.training.average import inputs_near
from rbfbench.training.kernel_ridge import fit_kernel_ridge
from rbfbench.training.objective.ledger import Budget
from rbfbench.training.validation import Validation


def test_new_rows_lie_near_the_data_and_keep_its_categories():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.random(200), rng.integers(0, 3, 200), np.full(200, 7.0)])
    x[100:, 0] += 100  # two clusters, with nothing between them
    asked = inputs_near(x, rng)
    assert len(np.unique(asked[:, 0])) == len(asked) > 1000
    assert set(asked[:, 1]) == {0, 1, 2}
    assert set(asked[:, 2]) == {7}
    assert np.mean(abs(asked[:, 0] - 50) < 45) < 0.01


def quadratic(rows, noise, seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (rows, 7))
    y = x.sum(axis=1) ** 2 / 4 + np.square(x).sum(axis=1)
    return Samples(x, y[:, None] + rng.normal(0, noise, (rows, 1)))


@pytest.mark.parametrize("variant", ["classical", "reduced", "simplified"])
def test_kernel_ridge_solves_its_equations_and_is_scored_on_unseen_rows(variant):
    samples = quadratic(200, 0.1, 0)
    validation = Validation(samples, Budget(), np.random.default_rng(0))
    like = blank_network(NetworkSettings(variant=variant, units=2), samples)
    kernel = fit_kernel_ridge(like, validation)
    errors = samples.y - references.predict(kernel.network, samples.x)
    ridges = errors / kernel.network.weights  # at the solution, each error is the ridge x a weight
    np.testing.assert_allclose(ridges, np.median(ridges), rtol=0.01)
    assert errors.std() < 0.1 < kernel.residuals.std() < 0.15


def test_an_oblique_wave_is_learned():
    rng = np.random.default_rng(0)
    x = rng.random((1500, 4))
    y = np.cos(x @ [[4], [2], [5], [3]])
    noisy = Samples(x[:500], y[:500] + rng.normal(0, 0.03, (500, 1)))
    result = trained(noisy, penalty="auto", network={"variant": "classical"})
    assert references.rmse(result.network, x[500:], y[500:]) < 0.07


@pytest.mark.parametrize("variant", ["classical", "reduced"])
def test_a_quadratic_is_learned_to_within_its_noise(variant):
    result = trained(quadratic(300, 0.05, 0), penalty="auto", network={"variant": variant})
    fresh = quadratic(1000, 0, 1)
    assert references.rmse(result.network, fresh.x, fresh.y) < 0.05
    assert result.network.units == result.chosen["units"]
    evaluations, _, costs = result.history.T
    assert len(set(evaluations)) > 2
    assert evaluations[-1] == result.evaluations
    assert (np.diff(costs) <= 0).all()


def test_averaging_lowers_the_error_on_fresh_rows():
    def error(seed, **recipe):
        rng = np.random.default_rng(seed)
        x = rng.random((1200, 4))
        y = np.arctan(4 * x[:, :1] * x[:, 1:2] - x[:, 2:3]) + x[:, 3:]
        noisy = Samples(x[:200], y[:200] + rng.normal(0, 0.03, (200, 1)))
        result = trained(noisy, penalty="auto", network={"variant": "classical"}, **recipe)
        return references.rmse(result.network, x[200:], y[200:])

    ample = {"evaluations": 10**9}  # any budget turns averaging off
    assert np.mean([error(seed) / error(seed, budget=ample) for seed in range(4)]) < 0.97
