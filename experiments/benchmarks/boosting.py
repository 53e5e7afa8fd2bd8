"""The defaults of `fit` against CatBoost's and against ridge regression, on real tables."""

import os
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from experiments.benchmarks.harness import Row, Solo, peak_megabytes, timed
from rbfbench import RBFClassifier, RBFRegressor

PEER = "CatBoost"
QUIET = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
WIDE = """
import numpy as np
rng = np.random.default_rng(0)
x = rng.normal(size=(200, 8)) @ rng.normal(size=(8, 5000)) + rng.normal(size=(200, 5000))
y = x[:, :50].sum(axis=1)
"""


def splits(kind):
    """Each table of a folder under RBFBENCH_DATA, with a random fifth held out."""
    if not (root := os.environ.get("RBFBENCH_DATA")):
        print(f"Set RBFBENCH_DATA to a folder that holds {kind}/*.csv for the rows on real data.")
        return
    for path in sorted(Path(root, kind).glob("*.csv")):
        table = pd.read_csv(path)
        x, y = table.iloc[:, :-1].to_numpy(float), table.iloc[:, -1].to_numpy()
        test, train = np.split(np.random.default_rng(0).permutation(len(y)), [len(y) // 5])
        yield path.stem, (x[train], y[train], x[test], y[test])


def ridge():
    return make_pipeline(StandardScaler(), RidgeCV(np.logspace(-4, 4, 17)))


def error_and_seconds(model, x, y, new, truth):
    started = time.perf_counter()
    model.fit(x, y)
    seconds = time.perf_counter() - started
    return np.sqrt(np.mean((model.predict(new) - truth) ** 2)), seconds


def brier_score(model, new, truth):
    misses = model.predict_proba(new) - (truth[:, None] == model.classes_)
    return np.square(misses).sum(axis=1).mean()


def interval_score(lower, upper, truth):
    """Gneiting and Raftery's, for 90 % intervals."""
    return np.mean(
        upper - lower + 20 * (np.maximum(lower - truth, 0) + np.maximum(truth - upper, 0))
    )


def conformal(model, x, y, new):
    """Split-conformal intervals, calibrated on a fifth of the training rows."""
    held = len(y) // 5
    errors = np.sort(abs(model.fit(x[held:], y[held:]).predict(x[:held]) - y[:held]))
    reach = errors[min(held, int(np.ceil(0.9 * (held + 1)))) - 1]
    return model.predict(new) - reach, model.predict(new) + reach


def regression():
    from catboost import CatBoostRegressor

    found, coverages = [], []
    for name, (x, y, new, truth) in splits("tables"):
        ours = RBFRegressor()
        models = ours, CatBoostRegressor(**QUIET), ridge(), RBFRegressor(max_units=64)
        errors, seconds = np.transpose([error_and_seconds(m, x, y, new, truth) for m in models])
        lower, upper = ours.model_.interval(new)
        theirs = interval_score(*conformal(CatBoostRegressor(**QUIET), x, y, new), truth)
        score = interval_score(lower, upper, truth) / theirs
        found.append((*errors / errors[1], seconds[0] / seconds[1], score))
        coverages += [100 * np.mean((lower <= truth) & (truth <= upper))] * (5 * len(truth) > 1000)
        note = f"{ours.model_.units:,} units; {seconds[0]:.2g} s against {seconds[1]:.2g}"
        yield Row(f"{name}, {len(y):,} rows", errors[0], PEER, errors[1], "RMSE", note=note)
    if not found:
        return
    full, _, linear, compact, seconds, scores = np.transpose(found)
    for work, ratios, must in ("RMSE", full, 0.82), ("RMSE with max_units 64", compact, 0.85):
        mean, wins = gmean(np.maximum(ratios, 1 / 3)), f"{sum(ratios < 1)} wins of {len(ratios)}"
        yield Row(f"{work}, geometric mean", mean, PEER, 1, "x the peer's", 1 / must, wins)
    yield Row("time of one fit, geometric mean", gmean(seconds), PEER, 1, "x the peer's", 1 / 3.3)
    yield Row("RMSE, worst table", max(full / linear), "ridge", 1, "x the peer's", 1 / 1.1)
    mean = gmean(np.maximum(scores, 1 / 3))
    yield Row(
        "interval score, geometric mean", mean, f"conformal {PEER}", 1, "x the peer's", 1 / 0.95
    )
    work = f"90 % intervals hold {min(coverages):.0f} to {max(coverages):.0f} %, over 1,000 rows"
    yield Solo(work, max(abs(np.array(coverages) - 90.5)), "points from 90.5", 5.5)


def classification():
    from catboost import CatBoostClassifier

    ratios = []
    for name, (x, y, new, truth) in splits("classes"):
        fitted = (model.fit(x, y) for model in (RBFClassifier(), CatBoostClassifier(**QUIET)))
        ours, theirs = (brier_score(model, new, truth) for model in fitted)
        ratios.append(ours / theirs)
        yield Row(f"{name}, {len(y):,} rows", ours, PEER, theirs, "Brier score")
    if ratios:
        mean, wins = gmean(np.maximum(ratios, 1 / 3)), f"{sum(r < 1 for r in ratios)} wins"
        yield Row("Brier score, geometric mean", mean, PEER, 1, "x the peer's", 1 / 0.95, wins)


def wide():
    exec(WIDE, data := {})
    x, y, work = data["x"], data["y"], "200 rows of 5,000 inputs"
    ours, theirs = (timed(lambda m=m: m.fit(x, y), repeats=2) for m in (RBFRegressor(), ridge()))
    yield Row(work, ours, "RidgeCV", theirs, "s", 1 / 10)
    code = f"{WIDE}\nimport rbfbench\nrbfbench.RBFRegressor().fit(x, y)"
    yield Solo(f"{work}: the whole process", peak_megabytes(code), "MB", 500)


def measure() -> Iterator[Row | Solo]:
    warnings.simplefilter("ignore")
    x = np.random.default_rng(0).random((300, 2))
    RBFRegressor(max_units=4).fit(x, abs(x - 0.5).prod(axis=1))  # to compile
    yield from wide()
    yield from regression()
    yield from classification()
