from dataclasses import replace

import numpy as np
import pytest
import references
from hypothesis import given
from hypothesis import strategies as st

from rbfbench.core import cores


@pytest.mark.parametrize(("variant", "normalized"), references.KINDS)
@given(st.integers(1, 12), st.integers(1, 9), st.integers(1, 3), st.integers(0, 100))
def test_output_agrees_with_numpy(variant, normalized, units, inputs, outputs, rows):
    rng = np.random.default_rng([units, inputs, outputs, rows])
    network = references.random_network(rng, variant, normalized, units, inputs, outputs)
    x = rng.uniform(-0.2, 1.2, (rows, inputs))
    np.testing.assert_allclose(network.hidden(x), references.hidden(network, x), rtol=1e-12)
    np.testing.assert_allclose(network.predict(x), references.predict(network, x), atol=1e-13)


@pytest.mark.parametrize("width", [1e-9, 1e-3])
def test_normalized_network_answers_with_the_nearest_unit_far_from_all(width):
    rng = np.random.default_rng(0)
    network = references.random_network(rng, "simplified", normalized=True, units=6)
    network = replace(network, widths=np.array([[width]]))
    x = rng.uniform(-100, 100, (50, 2))
    nearest = np.linalg.norm(x[:, None] - network.centers, axis=2).argmin(axis=1)
    np.testing.assert_array_equal(network.predict(x), network.weights[nearest])


def test_parameter_counts_are_the_papers():
    rng = np.random.default_rng(0)
    variants = ["classical", "reduced", "simplified"]
    counts = [references.random_network(rng, variant, units=8).parameters for variant in variants]
    assert counts == [41, 33, 26]


def test_threads_do_not_change_predictions():
    rng = np.random.default_rng(0)
    network, x = references.random_network(rng, "reduced", units=20), rng.random((40_001, 2))
    with cores.use(2):
        shared = network.predict(x)
    np.testing.assert_array_equal(shared, network.predict(x))


def test_wrong_number_of_inputs_is_refused():
    network = references.random_network(np.random.default_rng(0), "reduced")
    with pytest.raises(ValueError, match="rows of 2 inputs"):
        network.predict(np.zeros((3, 5)))


def test_thousands_of_units_that_share_a_width_per_input():
    rng = np.random.default_rng(0)
    network = references.random_network(rng, "classical", units=3000, inputs=3)
    network, x = replace(network, widths=network.widths[:1]), rng.random((40, 3))
    np.testing.assert_allclose(network.predict(x), references.predict(network, x), atol=1e-11)
    step = np.array([0, 1e-6, 0])
    change = references.predict(network, x + step) - references.predict(network, x - step)
    np.testing.assert_allclose(network.gradient(x)[:, :, 1], change / 2e-6, atol=1e-6)
