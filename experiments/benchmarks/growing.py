"""Orthogonal least squares against scikit-learn, and Bugmann's rules against NumPy."""

from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import OrthogonalMatchingPursuit
from sklearn.metrics import root_mean_squared_error as rmse
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import scale

from experiments.benchmarks.harness import NO_LIBRARY, Row, timed
from experiments.benchmarks.patterns import place
from rbfbench.core.samples import Samples
from rbfbench.training.placement.bugmann import Bugmann
from rbfbench.training.placement.ols import OrthogonalLeastSquares
from tests.bugmann_reference import learn


def measure() -> Iterator[Row]:
    for rows, inputs, units in (100, 1, 8), (4000, 8, 100), (4000, 64, 100):
        yield _ols(_samples(rows, inputs), units)
    for rows, inputs, epochs in (100, 1, 50), (10_000, 8, 1), (1000, 64, 3):
        yield _bugmann(_samples(rows, inputs), epochs)


def _samples(rows, inputs):
    rng = np.random.default_rng(0)
    x = rng.random((rows, inputs))
    return Samples(x, np.sin(x @ rng.normal(0, 5 / inputs**0.5, (inputs, 1))))


def _size(samples):
    return "{:,} rows x {} inputs".format(*samples.x.shape)


def _ols(samples, units):
    x, y, width = samples.x, samples.y[:, 0], 0.2 * samples.x.shape[1] ** 0.5

    def ours():
        return place(OrthogonalLeastSquares(), samples, units=units, width=width).predict(x)[:, 0]

    def theirs():
        responses = scale(rbf_kernel(x, gamma=0.5 / width**2), copy=False)
        pursuit = OrthogonalMatchingPursuit(n_nonzero_coefs=units, precompute=False)
        return pursuit.fit(responses, y).predict(responses)

    note = f"training RMSE {rmse(y, ours()):.3g} against {rmse(y, theirs()):.3g}"
    work, peer = f"ols, {units} units, {_size(samples)}", "scikit-learn's matching pursuit"
    return Row(work, timed(ours, 3), peer, timed(theirs, 3), must_reach=1, note=note)


def _bugmann(samples, epochs):
    width = 0.1 * samples.x.shape[1] ** 0.8
    method = Bugmann(rule="standard", epochs=epochs, max_units=len(samples))
    units = place(method, samples, width=width, normalized=True).units
    ours = timed(lambda: place(method, samples, width=width, normalized=True), 3)
    theirs = timed(lambda: learn(samples, width, True, None, epochs, np.random.default_rng(0)))
    work = f"bugmann, {epochs} epochs, {_size(samples)}"
    return Row(work, ours, NO_LIBRARY, theirs, must_reach=1, note=f"{units} units")
