"""A unit on every row, against SciPy's `RBFInterpolator`."""

import numpy as np
import pytest
from problems import bumps, trained
from scipy.interpolate import RBFInterpolator

from rbfbench.core.errors import TrainingError
from rbfbench.core.samples import Samples
from rbfbench.model.basis import BASES
from rbfbench.training.placement import exact
from rbfbench.training.recipe import Recipe

RNG = np.random.default_rng(0)
X, NEW = RNG.random((60, 3)) + 5, RNG.random((200, 3)) + 5
Y = np.column_stack([np.sin(3 * X).sum(axis=1), X[:, 0] * X[:, 1]])
WIDTH = 0.4
SCIPY = {  # its kernel, and its epsilon times our width
    "gaussian": ("gaussian", 0.5**0.5),
    "inverse_multiquadric": ("inverse_multiquadric", 1),
    "multiquadric": ("multiquadric", 1),
    "thin_plate": ("thin_plate_spline", 1),
    "cubic": ("cubic", 1),
}


def placed(samples, penalty="auto", **network):
    return trained(samples, placement="exact", penalty=penalty, network=network)


def scipys(basis, x=X, y=Y, **options):
    kernel, epsilon = SCIPY[basis]
    return RBFInterpolator(x, y, kernel=kernel, epsilon=epsilon / WIDTH, **options)(NEW)


@pytest.mark.parametrize("penalty", [0.0, 1e-3])
@pytest.mark.parametrize("basis", SCIPY)
def test_agrees_with_scipy(basis, penalty):
    network = placed(Samples(X, Y), penalty, basis=basis, width=WIDTH).network
    expected = scipys(basis, smoothing=len(X) * penalty)
    np.testing.assert_allclose(network.predict(NEW), expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize(("settings", "degree"), [({"bias": False}, -1), ({"linear": True}, 1)])
def test_the_polynomial_follows_bias_and_linear(settings, degree):
    network = placed(Samples(X, Y), 0.0, width=WIDTH, **settings).network
    np.testing.assert_allclose(network.predict(NEW), scipys("gaussian", degree=degree), atol=1e-8)


def test_repeated_rows_are_averaged_and_weighted_by_their_count():
    rows = np.r_[:60, :10, :5]
    x, y = X[rows], Y[rows] + RNG.normal(0, 0.1, (75, 2))
    network = placed(Samples(x, y), 1e-3, basis="cubic", width=WIDTH).network
    assert network.units == 60
    expected = scipys("cubic", x, y, smoothing=75e-3)
    np.testing.assert_allclose(network.predict(NEW), expected, atol=1e-8)
    interpolant = placed(Samples(x, y), 0.0).network
    np.testing.assert_allclose(interpolant.predict(X[:1]), [y[rows == 0].mean(axis=0)], atol=1e-4)


@pytest.mark.parametrize("basis", BASES)
def test_finds_a_width_for_each_input_and_the_ridge(basis):
    rng = np.random.default_rng(1)
    x = rng.random((650, 2))
    y = np.sin(6 * x[:, :1])
    result = placed(Samples(x[:150], y[:150] + rng.normal(0, 0.1, (150, 1))), basis=basis)
    ((used, idle),) = result.network.widths
    assert idle > 3 * used
    assert result.chosen["penalty"] > 0
    assert np.std(result.network.predict(x[150:]) - y[150:]) < (
        0.1 if basis == "exponential" else 0.05
    )


def test_a_constant_input_does_not_break_the_linear_term():
    x = np.column_stack([X, np.full(60, 0.1)])
    network = placed(Samples(x, Y), 0.0, basis="thin_plate", width=WIDTH).network
    new = np.column_stack([NEW, np.full(200, 0.1)])
    np.testing.assert_allclose(network.predict(new), scipys("thin_plate"), atol=1e-8)


def test_a_number_of_units_is_not_in_force():
    assert Recipe(placement="exact", network={"units": 4}).network.units == "auto"


def test_the_penalty_is_found_by_default():
    assert Recipe(placement="exact").with_default_penalty(noisy=False).penalty == "auto"


@pytest.mark.parametrize("network", [{"normalized": True}, {"basis": "cubic", "bias": False}])
def test_refuses_what_it_cannot_solve(network):
    with pytest.raises(ValueError, match="drop"):
        Recipe.model_validate({"placement": "exact", "network": network})


def test_states_its_row_limit(monkeypatch):
    monkeypatch.setattr(exact, "MOST_ROWS", 100)
    with pytest.raises(TrainingError, match="at most 100 distinct rows"):
        placed(bumps(101))
