import numpy as np
import pytest
from steps import key, minimized, space

from rbfbench.kernels.cmaes import SIGMA, advance_distribution, new_distribution


class Reference:
    """The update of Hansen's tutorial, in whole-matrix NumPy."""

    def __init__(self, state, n, diagonal):
        self.rates, self.weights, self.n, self.diagonal = state.rates, state.weights, n, diagonal
        self.mean, self.sigma, self.age = np.zeros(n), 0.3, 0
        self.p_sigma, self.p_c = np.zeros(n), np.zeros(n)
        self.covariance = self.root = np.eye(n)

    def points(self, z):
        return self.mean + self.sigma * z @ self.root.T

    def update(self, z):
        """`z` is sorted from the best point to the worst."""
        r, n, w, y = self.rates, self.n, self.weights, z @ self.root.T
        better, self.age = np.maximum(w, 0), self.age + 1
        self.mean = self.mean + self.sigma * better @ y
        self.p_sigma *= 1 - r.c_sigma
        self.p_sigma += np.sqrt(r.c_sigma * (2 - r.c_sigma) * r.mu_eff) * better @ z
        length = np.linalg.norm(self.p_sigma)
        self.sigma *= np.exp(r.c_sigma / r.d_sigma * (length / r.chi - 1))
        h = length / np.sqrt(1 - (1 - r.c_sigma) ** (2 * self.age)) < (1.4 + 2 / (n + 1)) * r.chi
        self.p_c = (1 - r.c_c) * self.p_c + h * np.sqrt(r.c_c * (2 - r.c_c) * r.mu_eff) * better @ y
        active = np.where(w >= 0, w, w * n / (z**2).sum(axis=1))
        kept = 1 + r.c_1 * (1 - h) * r.c_c * (2 - r.c_c) - r.c_1 - r.c_mu * w.sum()
        self.covariance = kept * self.covariance + r.c_1 * np.outer(self.p_c, self.p_c)
        self.covariance += r.c_mu * (y.T * active) @ y
        if self.diagonal:
            self.covariance *= np.eye(n)
        if self.age % r.factor_every == 0:
            self.root = np.linalg.cholesky(self.covariance)


def ellipsoid(n):
    rotation = np.linalg.qr(np.random.default_rng(n).normal(size=(n, n)))[0]
    return lambda points: ((points - 1) @ rotation) ** 2 @ np.geomspace(1, 1e6, n)


@pytest.mark.parametrize(("n", "diagonal"), [(1, False), (5, False), (70, False), (37, True)])
def test_generations_follow_the_tutorial(n, diagonal):
    state = new_distribution(np.zeros(n, np.float32), space(n), 11, 0.3, diagonal)
    reference, cost = Reference(state, n, diagonal), ellipsoid(n)
    for generation in range(25):
        assert advance_distribution(state, 0, 1, key(generation)) == 11
        z = state.normals[:11, :n].copy()
        np.testing.assert_allclose(state.generation.points, reference.points(z), atol=1e-5)
        assert state.scalars[SIGMA] == pytest.approx(reference.sigma)
        state.generation.costs[:] = cost(reference.points(z))
        reference.update(z[state.generation.costs.argsort()])


def test_the_strategy_parameters_are_those_of_the_cmaes_package():
    """As version 0.13.1 gives them for 10 coordinates."""
    state = new_distribution(np.zeros(10, np.float32), space(10), 10, 0.3, diagonal=False)
    np.testing.assert_allclose(
        state.rates[:7], [3.1673, 0.28443, 1.2844, 0.29499, 0.015284, 0.020154, 3.0847], rtol=1e-4
    )
    np.testing.assert_allclose(
        state.weights[[0, 4, 5, 9]], [0.45627, 0.02551, -0.085321, -0.58622], rtol=1e-4
    )


def test_it_learns_a_rotated_ellipsoid_as_soon_as_the_cmaes_package():
    """That package's median over 20 seeds is 3810 evaluations."""
    budget = {"evaluations": 20_000, "target": 1e-4}
    spent = [minimized("cmaes", ellipsoid(10), 10, seed, **budget).evaluations for seed in range(5)]
    assert np.median(spent) < 1.15 * 3810


def test_it_restarts_with_twice_the_population_once_the_cost_is_flat():
    sizes = []

    def flat(points):
        sizes.append(len(points))
        return np.ones(len(points))

    minimized({"name": "cmaes", "population": 6}, flat, 2, evaluations=1000)
    assert list(dict.fromkeys(sizes))[:4] == [1, 6, 12, 24]
