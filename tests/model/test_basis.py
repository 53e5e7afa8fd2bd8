"""Every basis, in each of its forms, against the plain NumPy formulas of `references`."""

from dataclasses import replace

import numpy as np
import pytest
import references
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from rbfbench.core.samples import Samples
from rbfbench.kernels import derivatives
from rbfbench.model.basis import BASES
from rbfbench.model.network import NetworkSettings
from rbfbench.training.objective.batch import BatchCost
from rbfbench.training.objective.bounds import Bounds
from rbfbench.training.objective.ledger import Budget, Ledger
from rbfbench.training.objective.network_cost import Objective, Task

each_basis = pytest.mark.parametrize("basis", [*BASES, "sigmoid"])
DECAYING = [name for name, basis in BASES.items() if basis.decays]


def drawn(basis, seed):
    """A random network of any structure that the basis allows, and weighted rows for it."""
    rng = np.random.default_rng(seed)
    variant = rng.choice(["classical", "reduced", "simplified"]) if basis in BASES else basis
    normalized, linear = basis in DECAYING and rng.random() < 0.5, rng.random() < 0.5
    units, inputs, outputs, rows = map(int, rng.integers(1, [8, 5, 3, 300]))
    sizes = units, inputs, outputs
    network = references.random_network(rng, str(variant), normalized, *sizes, basis, linear)
    x, y = rng.random((rows, inputs)), rng.random((rows, outputs))
    return network, Samples(x, y, weights=rng.uniform(0.2, 1.8, rows))


def objective_of(network, samples, strategy=3, penalty=0.0):
    wide = Bounds(centers=(-1.0, 2.0), widths=(1e-9, 9.0))
    bounds = Bounds() if network.variant == "sigmoid" else wide
    return Objective(Task(samples, network, True, strategy, bounds, penalty), Ledger(Budget()))


def differences(function, point, step=1e-7):
    moves = step * np.eye(point.shape[-1])
    return np.stack([function(point + m) - function(point - m) for m in moves], -1) / (2 * step)


@pytest.mark.parametrize("basis", BASES)
def test_the_definition_and_its_slope(basis):
    r2, formula = np.geomspace(1e-3, 100, 50), references.BASES[basis]
    value, slope = BASES[basis].value(r2), BASES[basis].slope(r2)
    np.testing.assert_allclose(value, formula(np.sqrt(r2)), rtol=1e-13)
    change = formula(np.sqrt(r2 * (1 + 1e-5))) - formula(np.sqrt(r2 * (1 - 1e-5)))
    np.testing.assert_allclose(slope, change / (2e-5 * r2), rtol=1e-6)
    value, slope = BASES[basis].value(np.zeros(1)), BASES[basis].slope(np.zeros(1))
    assert value == formula(0.0) and np.isfinite(slope)


@pytest.mark.parametrize("basis", BASES)
def test_kernels_keep_float64_precision_from_the_center_to_far_away(basis):
    network = references.random_network(np.random.default_rng(0), "reduced", False, 1, 1, 1, basis)
    network = replace(network, centers=np.zeros((1, 1)), widths=np.ones((1, 1)))
    r = np.append(0, np.geomspace(1e-8, 1e12, 2000))[:, None]
    expected = references.BASES[basis](r)
    np.testing.assert_allclose(network.hidden(r), expected, rtol=1e-12, atol=1e-28)


@each_basis
@given(st.integers(0, 10**6))
def test_outputs_and_their_gradient_by_the_inputs(basis, seed):
    network, samples = drawn(basis, seed)
    x = samples.x
    np.testing.assert_allclose(network.hidden(x), references.hidden(network, x), 1e-11, 1e-14)
    np.testing.assert_allclose(network.predict(x), references.predict(network, x), 1e-11, 1e-12)
    expected = differences(lambda x: references.predict(network, x), x)
    np.testing.assert_allclose(network.gradient(x), expected, atol=1e-6 * (1 + abs(expected).max()))


@each_basis
@given(st.integers(0, 10**6), st.sampled_from([1, 2, 3]), st.sampled_from([0.0, 0.1]))
def test_the_exact_and_the_batch_cost(basis, seed, strategy, penalty):
    network, samples = drawn(basis, seed)
    objective = objective_of(network, samples, strategy if basis in BASES else 3, penalty)
    squares = (references.predict(network, samples.x) - samples.y) ** 2 * samples.weights[:, None]
    q = replace(network, widths=1 / network.widths) if basis in BASES else network
    expected = np.sqrt(squares.mean() + objective.ridge @ q.flatten() ** 2)
    assert objective.cost(objective.start) == pytest.approx(expected, rel=1e-10)
    assert objective.costs(objective.start[None])[0] == pytest.approx(expected, rel=1e-4)


@each_basis
@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from([0.0, 0.1]))
def test_the_gradient_of_the_cost(basis, seed, penalty):
    objective = objective_of(*drawn(basis, seed), penalty=penalty)
    expected = differences(objective.cost, objective.start)
    found = objective.gradient(objective.start)[1]
    np.testing.assert_allclose(found, expected, atol=1e-6 * (1 + abs(expected).max()))


@pytest.mark.parametrize("basis", ["matern32", "thin_plate", "sigmoid"])
@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_the_gauss_newton_matrix(basis, seed):
    scaled = objective_of(*drawn(basis, seed)).scaled
    q, samples = scaled.from_point(scaled.start), scaled.samples(np.arange(len(scaled.given)))

    def residuals(q):
        errors = references.predict(scaled.network_at(q), samples.x) - samples.y
        return (errors * np.sqrt(samples.weights)[:, None]).ravel()

    jacobian, normal = differences(residuals, q), derivatives.make_normal(len(q))
    tile = derivatives.make_tile(scaled.shape, np.float64)
    derivatives.normal_equations(scaled.shape, q, scaled.rows(np.float64), 0, tile, normal)
    expected = jacobian.T @ np.column_stack([jacobian, residuals(q)])
    found = np.column_stack([np.tril(normal.matrix[: len(q), : len(q)]), normal.vector])
    expected[:, :-1] = np.tril(expected[:, :-1])
    np.testing.assert_allclose(found, expected, atol=1e-6 * abs(expected).max())


@pytest.mark.parametrize("basis", ["exponential", "thin_plate"])
def test_a_unit_has_no_gradient_at_its_own_center(basis):
    network = references.random_network(np.random.default_rng(0), "classical", units=1, basis=basis)
    assert not network.gradient(network.centers).any()
    x = np.vstack([network.centers, [[0.1, 0.9], [0.8, 0.3]]])
    y = references.predict(network, x) + np.array([[1.0], [0], [0]])  # wrong only at the center
    objective = objective_of(network, Samples(x, y))
    gradient = network.unflatten(objective.gradient(objective.start)[1])
    np.testing.assert_allclose([gradient.centers, gradient.widths], 0, atol=1e-9)


@pytest.mark.parametrize("basis", DECAYING)
@pytest.mark.parametrize("normalized", [False, True])
def test_very_narrow_units(basis, normalized):
    rng = np.random.default_rng(0)
    network = references.random_network(rng, "simplified", normalized, basis=basis)
    network, x = replace(network, widths=np.array([[1e-7]])), rng.random((50, 2))
    y = references.predict(network, x)
    np.testing.assert_allclose(network.predict(x), y, atol=1e-9)
    batch = BatchCost(network, Samples(x, y), np.zeros(network.parameters), 0)
    assert batch(network.flatten()[None]) < 1e-5


def test_a_network_of_no_units_is_a_linear_model():
    rng = np.random.default_rng(0)
    network = references.random_network(rng, "reduced", units=0, outputs=3, linear=True)
    x = rng.random((5, 2))
    np.testing.assert_allclose(network.predict(x), x @ network.linear + network.bias)
    np.testing.assert_array_equal(network.gradient(x), np.tile(network.linear.T, (5, 1, 1)))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"basis": "thinplate"}, "did you mean 'thin_plate'"),
        ({"basis": "cubic", "normalized": True}, "cannot be normalized"),
        ({"basis": "matern32", "variant": "sigmoid"}, "no radial basis"),
    ],
)
def test_settings_that_do_not_go_together(keys, message):
    with pytest.raises(ValidationError, match=message):
        NetworkSettings(**keys)
