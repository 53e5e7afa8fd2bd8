"""GRNN against pyGRNN, GRNN-GA against NumPy, and the memory of a large prediction."""

import contextlib
import io
import warnings
from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_friedman1, make_friedman2, make_friedman3
from sklearn.metrics import root_mean_squared_error as rmse
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import minmax_scale, scale
from threadpoolctl import ThreadpoolController

from experiments.benchmarks.harness import NO_LIBRARY, Row, Solo, peak_megabytes, timed
from rbfbench.core import cores
from rbfbench.core.samples import Samples
from rbfbench.model.network import NetworkSettings
from rbfbench.training.placement.grnn import Grnn
from rbfbench.training.placement.grnn_ga import GrnnGa

_THREADS = ThreadpoolController()
_LARGE_PREDICTION = """
import numpy as np
from rbfbench.core import cores
from rbfbench.model.network import NetworkSettings
from rbfbench.training.placement.grnn import Grnn
from rbfbench.core.samples import Samples

rng = np.random.default_rng(0)
x = rng.random((20_000, 8))
with cores.use(cores.available()):
    samples, settings = Samples(x, np.sin(5 * x[:, :1])), Grnn().adapt(NetworkSettings())
    Grnn().place(samples, settings, rng).network.predict(rng.random((100_000, 8)))
"""


def measure() -> Iterator[Row | Solo]:
    yield from _grnn(per_input=False, rows=2000)
    yield from _grnn(per_input=True, rows=500)
    yield _grnn_ga()
    work = "GRNN: fit 20,000 patterns and predict 100,000 rows, peak memory"
    yield Solo(work, peak_megabytes(_LARGE_PREDICTION), "MB", 1000)


def place(method, samples, **network):
    with cores.use(cores.available()), _THREADS.limit(limits=1):  # as in a trial
        settings = method.adapt(NetworkSettings(**network))
        return method.place(samples, settings, np.random.default_rng(0)).network


def _pygrnn(x, y, per_input):
    """Its two documented ways: its own L-BFGS per input, or a grid search for one width."""
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        from pyGRNN import GRNN

        if per_input:
            return GRNN(calibration="warm_start").fit(x, y)
        grid = {"sigma": list(np.geomspace(0.02, 1, 20))}
        scoring = "neg_mean_squared_error"
        return GridSearchCV(GRNN(calibration="None"), grid, scoring=scoring, n_jobs=-1).fit(x, y)


def _grnn(per_input, rows):
    method, seconds, errors = Grnn(per_input=per_input), [], []
    for x, y in (
        make_friedman1(6000, n_features=8, noise=1.0, random_state=0),
        make_friedman2(6000, noise=100.0, random_state=0),
        make_friedman3(6000, noise=0.1, random_state=0),
    ):
        x, y = minmax_scale(x), scale(y)
        _compare(method, x[:20], y[:20])  # imports, compilation and the grid search's workers
        times, models = _compare(method, x[:rows], y[:rows])
        seconds.append(times)
        errors.append([rmse(y[rows:], model.predict(x[rows:])) for model in models])
    work = f"GRNN, {'a width per input' if per_input else 'one width'}, Friedman 1-3, {rows:,} rows"
    ours, theirs = np.sum(seconds, axis=0)
    yield Row(f"{work}: fit", ours, "pyGRNN", theirs, must_reach=10)
    ours, theirs = np.mean(errors, axis=0)
    yield Row(f"{work}: mean test error", ours, "pyGRNN", theirs, "RMSE", must_reach=1)


def _compare(method, x, y):
    samples, models = Samples(x, y[:, None]), []
    ours = timed(lambda: models.append(place(method, samples)))
    theirs = timed(lambda: models.append(_pygrnn(x, y, method.per_input)))
    return (ours, theirs), models


def _grnn_ga():
    x, labels = load_digits(return_X_y=True)
    samples = Samples(x / 16, np.eye(10)[labels], True)
    method = GrnnGa(preset="paper", per_class=10)
    right = np.mean(place(method, samples).predict(samples.x).argmax(axis=1) == labels)
    ours, wrong = timed(lambda: place(method, samples), 3), []
    theirs = timed(lambda: wrong.append(_numpy_ga(samples.x, labels, 10)), 2)
    return Row(
        "GRNN-GA, 1,797 digits, 10 per class, 30 x 50",
        ours,
        NO_LIBRARY,
        theirs,
        must_reach=5,
        note=f"pool accuracy {right:.3f} against {1 - wrong[0] / len(x):.3f}",
    )


def _numpy_ga(x, labels, per_class):
    """The same search. Returns how many rows its best individual misclassifies."""
    rng, classes = np.random.default_rng(0), labels.max() + 1
    x = (x - x.mean(axis=0)).astype(np.float32)
    lengths = (x**2).sum(axis=1)
    distances = lengths[:, None] + lengths - 2 * x @ x.T
    bounds = np.log(np.median(cdist(x[::5], x[::5])) * np.array([0.01, 1]))
    targets = np.eye(classes, dtype=np.float32)[:, labels]
    rows = [np.flatnonzero(labels == c) for c in range(classes)]

    def evaluate(members, log_spread):
        h = distances[members.ravel()]
        h -= h.min(axis=0)
        h *= np.float32(-np.log(2) * np.exp(-2 * log_spread))
        np.exp(np.maximum(h, -30, out=h), out=h)  # the floor avoids slow denormals
        y = h.reshape(classes, per_class, -1).sum(axis=1)
        y /= y.sum(axis=0)
        return (
            (np.sum(y.argmax(axis=0) != labels), np.mean((y - targets) ** 2)),
            members,
            log_spread,
        )

    def breed(ranked):
        (_, members, log), (_, other, other_log) = (
            ranked[rank] for rank in rng.integers(30, size=(2, 3)).min(axis=1)
        )
        members = members.copy()
        if rng.random() < 0.8:
            members = np.where(rng.random((classes, 1)) < 0.5, members, other)
            log += rng.random() * (other_log - log)
        for c, j in np.argwhere(rng.random(members.shape) < 2 / members.size):
            while (row := rows[c][rng.integers(len(rows[c]))]) in members[c]:
                pass
            members[c, j] = row
        return evaluate(members, np.clip(log + (rng.random() < 0.2) * rng.normal(0, 0.3), *bounds))

    def draw():
        members = np.array([rng.choice(own, per_class, replace=False) for own in rows])
        return evaluate(members, rng.uniform(*bounds))

    population = [draw() for _ in range(30)]
    for _ in range(50):
        population.sort(key=lambda individual: individual[0])
        population = population[:2] + [breed(population) for _ in range(28)]
    return min(individual[0] for individual in population)[0]
