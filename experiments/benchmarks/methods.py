"""Optimizers, clustering and prediction through the Python API, from 100 to a million rows.

Each cell gives both sides the same work on the same fresh data, and every core.
"""

from collections.abc import Iterator

import numpy as np
import skfuzzy
from scipy.optimize import minimize
from sklearn.cluster import KMeans
from sklearn.linear_model import LinearRegression
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel

from experiments.benchmarks.harness import Row, generated, side_by_side
from experiments.benchmarks.swarm_peers import BOUNDS, Work, jax_trial
from rbfbench import RBFRegressor
from rbfbench.core import cores


def fitted(x, y, **settings):
    settings = {"variant": "reduced", "penalty": 0, "scale": "none", **settings}
    return RBFRegressor(n_jobs=cores.available(), shuffle=False, **settings).fit(x, y[:, 0])


def size(x, units):
    return f"N = {units}, {len(x):,} rows x {x.shape[1]}"


def swarm(variant, rows, inputs, evaluations):
    work = Work(*generated(rows, inputs), variant, 10, evaluations // 40)
    budget = {"evaluations": evaluations}
    settings = {"variant": variant, "units": 10, "bounds": BOUNDS, "budget": budget}
    peers = {
        f"JAX ({form})": lambda form=form: jax_trial(work, 0, work.iterations, form)
        for form in (["product", "by input"] if inputs < 8 else ["product"])
    }
    label = f"pso, {variant}, {size(work.x, 10)}, {evaluations:,} evaluations"
    return side_by_side(label, lambda: fitted(work.x, work.y, optimizer="pso", **settings), peers)


def quasi_newton(rows, inputs, gradients):
    x, y = generated(rows, inputs)
    units, rng = 10, np.random.default_rng(0)
    features = np.hstack([x, x**2, np.ones((rows, 1))]).astype(np.float32)

    def loss_and_gradient(q):
        c, s = q[: 2 * units * inputs].reshape(2, units, inputs)
        w, g = q[-units - 1 : -1].astype(np.float32), -0.5 * s**2
        terms = np.hstack([-2 * g * c, g, (g * c**2).sum(axis=1, keepdims=True)])
        h = np.exp(np.maximum(terms.astype(np.float32) @ features.T, -30))
        error = (w @ h + np.float32(q[-1]) - y[:, 0].astype(np.float32)) / rows
        m1, m2, m0 = np.split((h * error) @ features, [inputs, 2 * inputs], axis=1)
        by_center = w[:, None] * s**2 * (m1 - c * m0)
        by_sharpness = -w[:, None] * s * (m2 - 2 * c * m1 + c**2 * m0)
        slope = np.concatenate([by_center.flat, by_sharpness.flat, m0.flat, [error.sum()]])
        return 0.5 * rows * float(error @ error), slope

    sharpness = np.full(units * inputs, 3 / np.sqrt(inputs))
    start = np.concatenate([x[:units].flat, sharpness, rng.normal(0, 0.1, units + 1)])
    options = {"maxfun": gradients, "maxiter": gradients, "ftol": 0, "gtol": 0}
    settings = {"variant": "classical", "units": units, "budget": {"evaluations": 2 * gradients}}
    return side_by_side(
        f"lbfgs, classical, {size(x, units)}, {gradients} gradients",
        lambda: fitted(x, y, optimizer="lbfgs", **settings),
        {
            "SciPy's L-BFGS-B, float32 NumPy gradient": lambda: minimize(
                loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options
            )
        },
    )


def clustering(name, rows, inputs, units):
    x, y = generated(rows, inputs)

    def fuzzy_centers():
        centers = x[:units] + 0.01
        for _ in range(100):
            pull = 1 / euclidean_distances(centers, x, squared=True)
            pull = (pull / pull.sum(axis=0)) ** 2
            before, centers = centers, pull @ x / pull.sum(axis=1, keepdims=True)
            if np.abs(centers - before).max() < 1e-4:
                break
        return centers

    def regression(find_centers):
        return lambda: LinearRegression().fit(rbf_kernel(x, find_centers(), gamma=3 / inputs), y)

    kmeans = KMeans(units, max_iter=100, random_state=0)
    finders = {"scikit-learn's KMeans": lambda: kmeans.fit(x).cluster_centers_}
    if name == "fcm":
        finders = {
            "scikit-fuzzy": lambda: skfuzzy.cmeans(x.T, units, 2, 1e-3, 100, seed=0)[0],
            "NumPy c-means (faster than scikit-fuzzy)": fuzzy_centers,
        }
    peers = {f"{peer} + regression": regression(find) for peer, find in finders.items()}
    settings = {"units": units, "strategy": 1, "optimizer": "least_squares", "placement": name}
    label = f"{name} + least squares, {size(x, units)}"
    return side_by_side(label, lambda: fitted(x, y, **settings), peers)


def prediction(rows, inputs):
    x, y = generated(rows, inputs)
    settings = {"variant": "simplified", "units": 32, "strategy": 1, "optimizer": "least_squares"}
    estimator = fitted(x[:1000], y[:1000], **settings)
    network = estimator.model_.network
    gamma = 0.5 / network.widths.item() ** 2
    return side_by_side(
        f"predict, {size(x, 32)}",
        lambda: estimator.predict(x),
        {
            "scikit-learn's rbf_kernel": lambda: (
                rbf_kernel(x, network.centers, gamma) @ network.weights
            )
        },
    )


def measure() -> Iterator[Row]:
    yield swarm("reduced", 100, 1, 80_000)
    yield swarm("classical", 10_000, 8, 4000)
    yield swarm("simplified", 10_000, 64, 2000)
    yield swarm("reduced", 1_000_000, 8, 200)
    for cell in (100, 1, 100), (10_000, 64, 100), (1_000_000, 8, 20):
        yield quasi_newton(*cell)
    for cell in (100, 1, 10), (10_000, 64, 32), (1_000_000, 8, 32):
        yield clustering("kmeans", *cell)
    for cell in (100, 1, 10), (10_000, 8, 32):
        yield clustering("fcm", *cell)
    for cell in (100, 1), (10_000, 64), (1_000_000, 8):
        yield prediction(*cell)
