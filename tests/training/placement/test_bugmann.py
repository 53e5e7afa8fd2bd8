from dataclasses import replace

import numpy as np
import pytest
from bugmann_reference import learn

from rbfbench.core.samples import Samples
from rbfbench.model.network import NetworkSettings
from rbfbench.training.placement.bugmann import Bugmann


def boundary(rows, seed=0):
    x = np.random.default_rng(seed).random((rows, 2))
    above = x[:, 1] > 0.5 + 0.2 * np.sin(2 * np.pi * x[:, 0])
    return Samples(x, np.eye(2)[above.astype(int)], classification=True)


def mapping(rows, seed=0):
    x = np.random.default_rng(seed).random((rows, 2))
    return Samples(x, 0.5 + 0.4 * np.sin(2 * np.pi * x[:, :1]) * np.cos(np.pi * x[:, 1:]))


def place(method, samples, **network):
    return method.place(samples, method.adapt(NetworkSettings(**network)), np.random.default_rng(1))


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("rule", ["standard", "modified"])
@pytest.mark.parametrize(("problem", "tolerance"), [(boundary, 0.4), (mapping, 0.05)])
@pytest.mark.parametrize("width", [0.01, 0.15])
def test_rules_agree_with_numpy(normalized, rule, problem, tolerance, width):
    samples = problem(100)
    method = Bugmann(preset="paper", rule=rule, epochs=4)
    network = place(method, samples, width=width, normalized=normalized).network
    tolerance = tolerance if rule == "modified" else None
    centers, weights = learn(samples, width, normalized, tolerance, 4, np.random.default_rng(1))
    np.testing.assert_allclose(network.centers, centers, atol=1e-12)
    np.testing.assert_allclose(network.weights, weights, atol=1e-10)


@pytest.mark.parametrize("normalized", [False, True])
def test_defaults_learn_the_same_network_at_any_scale(normalized):
    samples, test = mapping(300), mapping(500, seed=1)
    network = place(Bugmann(), samples, normalized=normalized).network
    assert np.sqrt(np.mean((network.predict(test.x) - test.y) ** 2)) < 0.05
    scaled = replace(samples, x=samples.x * 2.0**30, y=samples.y * 2.0**-30)
    other = place(Bugmann(), scaled, normalized=normalized).network
    np.testing.assert_allclose(other.predict(test.x * 2.0**30) * 2.0**30, network.predict(test.x))


def test_recruitment_stops_at_max_units():
    placed = place(Bugmann(rule="standard", max_units=32), mapping(200), width=0.02)
    assert placed.network.units == 32
    assert placed.curves["units against samples seen"][-1].tolist() == [50 * 200, 32]
