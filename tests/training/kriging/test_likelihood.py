"""The restricted likelihood against its textbook formula, and its gradient."""

import numpy as np
import pytest
from scipy.linalg import null_space
from scipy.optimize import approx_fprime, rosen, rosen_der

from rbfbench.core.samples import Column, Samples
from rbfbench.model.basis import BASES
from rbfbench.training.kriging.bfgs import Minimum, minimize
from rbfbench.training.kriging.estimation import neighborhoods
from rbfbench.training.kriging.family import Family, Form, Part
from rbfbench.training.kriging.likelihood import Likelihood

RNG = np.random.default_rng(0)
X = RNG.random((30, 3)) + np.array([0.1, -0.5, 2])
SAMPLES = Samples(
    X,
    np.exp(X[:, :1] * X[:, 1:2]) + RNG.normal(0, 0.05, (30, 1)),
    inputs=(Column(free=True),) * 3,
    targets=(Column(free=True),),
    weights=RNG.uniform(0.5, 1.5, 30),
)
RICH = Part("gaussian"), Part("exponential"), Part("matern52", additive=True)
FORMS = [
    *(Form((Part(name),), linear=basis.degree == 1) for name, basis in BASES.items()),
    Form(RICH, powers=True),
    Form(RICH[:2], shared_width=True, bias=False),
]


def near_typical(family, seed):
    return family.typical + np.random.default_rng(seed).normal(0, 0.3, len(family.typical))


def reference(family, theta):
    covariance, form = family.covariance(theta), family.form
    x = covariance.seen(X)
    matrix = np.diag(covariance.noise / SAMPLES.weights)
    for term in covariance.terms:
        z = x[:, term.inputs] / term.widths
        matrix += term.variance * BASES[term.basis].value(np.square(z[:, None] - z).sum(axis=2))
    polynomials = np.column_stack([np.full(30, form.bias), X * form.linear])
    contrasts = null_space(polynomials.T)
    matrix, y = contrasts.T @ matrix @ contrasts, contrasts.T @ SAMPLES.y[:, 0]
    offset = theta - family.typical
    prior = offset @ family.precision @ offset
    variance = y @ np.linalg.solve(matrix, y) / len(y)
    return (len(y) * np.log(variance) + np.linalg.slogdet(matrix)[1] + prior) / 2


@pytest.mark.parametrize("form", FORMS)
def test_the_loss_is_that_of_the_contrasts(form):
    family = Family(form, SAMPLES)
    theta = near_typical(family, 1)
    loss, _ = Likelihood(family, [np.arange(30)])(theta)
    assert loss == pytest.approx(reference(family, theta), abs=1e-6)


@pytest.mark.parametrize("form", [*FORMS, Form(RICH, powers=True, target_power=True)])
def test_the_gradient_over_two_blocks_matches_finite_differences(form):
    family = Family(form, SAMPLES)
    likelihood, theta = (
        Likelihood(family, [np.arange(12), np.arange(14, 30)]),
        near_typical(family, 2),
    )
    expected = approx_fprime(theta, lambda point: likelihood(point)[0], 1e-6)
    np.testing.assert_allclose(likelihood(theta)[1], expected, rtol=1e-3, atol=1e-3)


def test_neighborhoods_are_equal_and_local():
    x = RNG.random((1000, 2)) * [4, 1]
    sets = neighborhoods(x, 100)
    assert sorted(np.concatenate(sets)) == list(range(1000))
    assert {len(rows) for rows in sets} == {100}
    assert max(np.ptp(x[rows], axis=0).max() for rows in sets) < 1.3


def test_bfgs_finds_a_minimum_and_keeps_to_its_evaluations():
    def function(point):
        return rosen(point), rosen_der(point)

    start = Minimum(np.array([-1.0, 1.5, 0.0]))
    np.testing.assert_allclose(minimize(function, start, 1e-12, 200).point, 1, atol=1e-4)
    assert minimize(function, start, 0.0, 7).evaluations == 7
