from dataclasses import replace

import numpy as np
import plants
import pytest

from rbfbench.kernels import sensitivities
from rbfbench.model.lags import Lags, Regressor, Runs
from rbfbench.model.network import Network, width_shape

LAGS = Lags((Regressor(0, 0), Regressor(1, 1), Regressor(1, 1, True), Regressor(2, 3)))
SIGNALS = np.random.default_rng(0).normal(size=(40, 3))
RUNS = Runs.over(np.r_[3:20, 25:40], horizon=9)


def network_of(variant="classical", units=3, **kind):
    rng = np.random.default_rng(units)
    widths = rng.uniform(1, 3, width_shape(variant, units, 4))
    weights = rng.normal(0, 1 / max(1, units), (units, 2))
    return Network(variant, rng.normal(size=(units, 4)), widths, weights, **kind)


LINEAR = {"linear": np.linspace(-0.3, 0.3, 8).reshape(4, 2), "bias": np.array([0.1, -0.2])}


@pytest.mark.parametrize(
    "network",
    [
        network_of(**LINEAR),
        network_of(units=0, **LINEAR),
        network_of("reduced", units=70),
        network_of("simplified", units=33, normalized=True),
        network_of("sigmoid"),
        network_of(basis="thin_plate"),
    ],
)
def test_a_run_agrees_with_a_plain_loop(network):
    expected = plants.simulate(LAGS, network, SIGNALS, *RUNS)
    np.testing.assert_allclose(LAGS.simulate(network, SIGNALS, RUNS), expected, atol=1e-10)


@pytest.mark.parametrize(("rough", "tolerance"), [(False, 1e-6), (True, 1e-4)])
def test_the_normal_equations_agree_with_finite_differences(monkeypatch, rough, tolerance):
    monkeypatch.setattr(sensitivities, "_TILE", 7)  # runs must carry on from one tile to the next
    network = network_of(**LINEAR)
    point = replace(network, widths=1 / network.widths).flatten()

    def outputs(flat):
        moved = network.unflatten(flat)
        return LAGS.simulate(replace(moved, widths=1 / moved.widths), SIGNALS, RUNS).ravel()

    steps = 1e-6 * np.eye(len(point))
    jacobian = np.array([(outputs(point + s) - outputs(point - s)) / 2e-6 for s in steps]).T
    simulate = LAGS.simulator(network, SIGNALS, RUNS, traced=True)
    residuals = simulate(network.flatten()) - SIGNALS[RUNS.rows, 1:]
    matrix, vector = sensitivities.NormalEquations(simulate)(point, residuals, rough)
    np.testing.assert_allclose(matrix, jacobian.T @ jacobian, atol=tolerance)
    np.testing.assert_allclose(vector, jacobian.T @ residuals.ravel(), atol=1e-6)


def test_a_rough_matrix_of_a_long_run_is_near_the_exact_one():
    signals, network = np.random.default_rng(1).normal(size=(4000, 3)), network_of(**LINEAR)
    simulate = LAGS.simulator(network, signals, Runs.over(np.arange(3, 4000)), traced=True)
    residuals = simulate(network.flatten()) - signals[3:, 1:]
    equations, point = (
        sensitivities.NormalEquations(simulate),
        network.invert_widths(network.flatten()),
    )
    (exact, vector), (rough, same) = (equations(point, residuals, each) for each in (False, True))
    assert 1e-4 < np.linalg.norm(rough - exact) / np.linalg.norm(exact) < 0.15
    np.testing.assert_array_equal(same, vector)
