"""The defaults of `fit` against a grid-searched support vector machine: the test error."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.stats import gmean
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from experiments.benchmarks.harness import Row
from rbfbench import RBFClassifier, RBFRegressor, data
from rbfbench.data.dataset_settings import DatasetSettings

GRID = {"C": [1, 10, 100], "gamma": [0.01, 0.03, 0.1, 0.3, 1]}
PEER = "grid-searched SVR"


def searched(machine):
    return make_pipeline(StandardScaler(), GridSearchCV(machine, GRID, cv=3, n_jobs=-1))


def svr():
    return TransformedTargetRegressor(searched(SVR(epsilon=0.05)), transformer=StandardScaler())


def built_in(name):
    samples = data.load(DatasetSettings(name=name)).prepare(0, 1, None).samples
    return samples.x, samples.y[:, 0]


def arm(rows):
    """The distance from a planar arm of four links to a point."""
    x = np.random.default_rng(0).random((rows, 8))
    tip = (x[:, 4:] * np.exp(1j * np.pi * np.cumsum(x[:, :4] - 0.5, axis=1))).sum(axis=1)
    return x, abs(tip - (0.5 + 0.5j))


def quadratic(rows):
    """A response surface in 8 inputs, which suits a support vector machine well."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (rows, 8))
    return x, np.einsum("ij,jk,ik->i", x, rng.normal(size=(8, 8)), x) + x @ rng.normal(size=8)


def noisy(x, y):
    return x, y + 0.05 * y.std() * np.random.default_rng(1).standard_normal(len(y))


def friedman(number, rows=1000):
    return noisy(*getattr(datasets, f"make_friedman{number}")(rows, random_state=0))


def folds(splitter, x, y):
    """Enough of five folds to test about 500 rows."""
    return islice(splitter(5, shuffle=True, random_state=0).split(x, y), -(-2500 // len(x)))


def errors(x, y):
    squares = [
        [np.mean((model.fit(x[fit], y[fit]).predict(x[test]) - y[test]) ** 2) for model in models]
        for fit, test in folds(KFold, x, y)
        for models in [(RBFRegressor(), svr())]
    ]
    return np.sqrt(np.mean(squares, axis=0))


def regression(kind, tables, must_reach):
    ratios = []
    for name, (x, y) in tables.items():
        ours, theirs = errors(x, y)
        ratios.append(ours / theirs)
        yield Row(f"{name}, {len(x)} rows", ours, PEER, theirs, "RMSE", 1 / 1.1)
    work = f"{kind}: geometric mean"
    yield Row(work, gmean(ratios), PEER, 1, "x the peer's RMSE", 1 / must_reach)


def classification():
    rates = []
    for name in "iris", "wine", "breast_cancer", "digits":
        x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        scores = [
            [model.fit(x[fit], y[fit]).score(x[test], y[test]) for model in models]
            for fit, test in folds(StratifiedKFold, x, y)
            for models in [(RBFClassifier(), searched(SVC()))]
        ]
        ours, theirs = 100 - 100 * np.mean(scores, axis=0)
        rates.append((ours, theirs))
        yield Row(f"{name}, {len(x)} rows", ours, "grid-searched SVC", theirs, "% wrong")
    ours, theirs = np.mean(rates, axis=0)
    yield Row("classes: mean", ours, "grid-searched SVC", theirs, "% wrong", 1)


def measure() -> Iterator[Row]:
    real = {name: built_in(name) for name in ("abalone", "auto_mpg", "boston")}
    real["diabetes"] = datasets.load_diabetes(return_X_y=True)
    yield from regression("real tables", real, 1.0)
    generated = {f"Friedman {number}": friedman(number) for number in (1, 2, 3)}
    generated |= {"arm": noisy(*arm(1000)), "quadratic": noisy(*quadratic(1000))}
    yield from regression("generated tables, 5 % noise", generated, 0.85)
    yield from classification()
