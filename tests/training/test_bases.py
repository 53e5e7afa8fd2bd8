"""Training with another basis, a linear term or row weights."""

from dataclasses import replace

import numpy as np
import pytest
import references
from problems import bumps, trained
from pydantic import ValidationError

from rbfbench.core.samples import Samples
from rbfbench.model.basis import BASES
from rbfbench.training.objective.linear import solve_weights
from rbfbench.training.optimizers import OPTIMIZERS
from rbfbench.training.placement.sequential import Learner
from rbfbench.training.recipe import Recipe
from rbfbench.training.steps import place, tune

VARIANTS = ["classical", "reduced", "simplified"]


def sloping(rows=150):
    samples = bumps(rows)
    return replace(samples, y=samples.y + samples.x @ [[1.0], [-0.5]])


def relative_error(network, samples):
    return references.rmse(network, samples.x, samples.y) / samples.y.std()


def placed(samples, placement, **network):
    recipe = Recipe.model_validate({"placement": placement, "network": network, "strategy": 1})
    return place(recipe, samples, np.random.default_rng(0)).network


@pytest.mark.parametrize("basis", BASES)
@pytest.mark.parametrize("placement", ["kmeans", "fcm", "ols"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_placements(basis, placement, variant):
    samples = sloping()
    network = placed(samples, placement, units=15, basis=basis, variant=variant, linear=True)
    assert (network.basis, network.variant, network.linear.shape) == (basis, variant, (2, 1))
    assert relative_error(network, samples) < 0.1


@pytest.mark.parametrize("name", sorted(set(OPTIMIZERS.built_in) - {"none", "least_squares"}))
@pytest.mark.parametrize(("strategy", "variant"), list(zip([1, 2, 3], VARIANTS, strict=True)))
def test_optimizers(name, strategy, variant):
    samples = sloping()
    network = {"units": 3, "basis": "matern32", "variant": variant, "linear": True}
    recipe = {"optimizer": name, "strategy": strategy, "budget": {"evaluations": 20_000}}
    result = trained(samples, network=network, **recipe)
    assert result.network.basis == "matern32" and result.network.linear.any()
    assert relative_error(result.network, samples) < (0.9 if name == "random" else 0.4)
    reported = result.history[-1, 2] / samples.y.std()
    assert reported == pytest.approx(relative_error(result.network, samples), rel=1e-3)


@pytest.mark.parametrize("name", ["lm", "lbfgs"])
@pytest.mark.parametrize(
    ("basis", "normalized"), [("thin_plate", False), ("matern32", True), ("sigmoid", False)]
)
def test_a_descent_finds_a_network_with_a_linear_term_again(name, basis, normalized):
    rng, variant = np.random.default_rng(1), "reduced" if basis in BASES else basis
    truth = references.random_network(rng, variant, normalized, 2, 2, 2, basis, linear=True)
    x = rng.uniform(-1, 2, (200, 2))
    samples = Samples(x, references.predict(truth, x))
    start = truth.unflatten(truth.flatten() * rng.uniform(0.9, 1.1, truth.parameters))
    tuned = tune(Recipe(optimizer=name), samples, start, rng).network
    assert relative_error(tuned, samples) < (1e-9 if name == "lm" else 1e-4)


@pytest.mark.parametrize("recipe", [{"optimizer": "lm"}, {"strategy": 1}, {"placement": "ols"}])
@pytest.mark.parametrize(("factor", "shift"), [(1e9, 0), (1e-15, 0), (1, 1e6)])
def test_a_linear_term_does_not_depend_on_the_inputs_units(recipe, factor, shift):
    plain = sloping()
    moved = replace(plain, x=plain.x * factor + shift)
    recipe = recipe | {"network": {"units": 3, "linear": True}, "budget": {"evaluations": 100}}
    expected = trained(plain, **recipe).network.predict(plain.x)
    np.testing.assert_allclose(trained(moved, **recipe).network.predict(moved.x), expected, 0, 1e-5)


def test_a_weight_counts_as_that_many_copies_of_a_row():
    samples, rng = sloping(60), np.random.default_rng(0)
    counts = rng.integers(1, 5, 60)
    copies = samples.take(np.repeat(np.arange(60), counts))
    weighted = replace(samples, weights=counts / counts.mean())
    network = references.random_network(rng, "reduced", linear=True)
    for fit in (
        lambda rows: solve_weights(network, rows, 1e-3),
        lambda rows: placed(rows, "ols", units=6, width=0.3, linear=True),
    ):
        np.testing.assert_allclose(fit(weighted).flatten(), fit(copies).flatten(), atol=1e-9)


@pytest.mark.parametrize("basis", ["exponential", "thin_plate"])
@pytest.mark.parametrize("bias", [True, False])
def test_ols_adds_the_unit_that_lowers_the_error_most(basis, bias):
    samples = sloping(30)
    network = placed(samples, "ols", units=4, width=0.4, basis=basis, linear=True, bias=bias)

    def squares(centers):
        h = references.hidden(replace(network, centers=centers), samples.x)
        design = np.hstack([h, samples.x, np.ones((30, int(bias)))])
        return np.square(design @ np.linalg.lstsq(design, samples.y)[0] - samples.y).sum()

    for size, center in enumerate(network.centers):
        errors = [squares(np.vstack([network.centers[:size], row])) for row in samples.x]
        np.testing.assert_array_equal(center, samples.x[np.argmin(errors)])


@pytest.mark.parametrize("basis", [name for name, basis in BASES.items() if basis.decays])
def test_the_response_at_the_spread_is_a_half(basis):
    network = placed(bumps(), {"name": "ols", "spread": 0.3}, units=1, basis=basis)
    assert network.hidden(network.centers + np.array([0.3, 0])) == pytest.approx(0.5)


@pytest.mark.parametrize("name", ["ran", "ranekf", "mran", "gap", "bugmann", "grnn", "grnn_ga"])
@pytest.mark.parametrize("network", [{"basis": "matern52"}, {"linear": True}])
def test_the_papers_methods_refuse_other_networks(name, network):
    with pytest.raises(ValidationError, match=f"{name} is defined for Gaussian units"):
        Recipe.model_validate({"placement": name, "network": network})


def test_a_learner_refuses_another_basis():
    with pytest.raises(ValueError, match="defined for Gaussian units"):
        Learner("ran", {"basis": "cubic"})
