"""The defaults of `fit` against SMT's kriging, on small designs."""

import time
import warnings
from collections.abc import Iterator

import numpy as np
from scipy.stats import gmean

from experiments.benchmarks.functions import DEVELOPMENT, FURTHER, drawn
from experiments.benchmarks.harness import Row, Solo
from rbfbench import RBFRegressor

PEER = "SMT's KRG"
NOISY = ("branin", "ishigami", "friedman", "otl_circuit", "piston", "Franke")


def ours(x, y, new, _noisy):
    """The predictions, the ends of their 90 % intervals, and the seconds of the fit."""
    started = time.perf_counter()
    model = RBFRegressor().fit(x, y)
    seconds = time.perf_counter() - started
    return model.predict(new), *model.model_.interval(new), seconds


def theirs(x, y, new, noisy):
    from smt.surrogate_models import KRG

    started, model = time.perf_counter(), KRG(print_global=False, eval_noise=noisy)
    model.set_training_values(x, y)
    model.train()
    seconds, mean = time.perf_counter() - started, model.predict_values(new)[:, 0]
    reach = 1.645 * np.sqrt(model.predict_variances(new)[:, 0])
    return mean, mean - reach, mean + reach, seconds


def compared(design, **noise):
    """The RMSE, the coverage and the seconds: a row for us and one for the peer."""
    x, y, new, truth = drawn(design, 0, **noise)
    return [
        (np.sqrt(np.mean((mean - truth) ** 2)), np.mean((low <= truth) & (truth <= high)), seconds)
        for mean, low, high, seconds in (side(x, y, new, bool(noise)) for side in (ours, theirs))
    ]


def summary(title, results, target=None):
    ratios = {name: own[0] / other[0] for name, (own, other) in results.items()}
    worst = max(ratios, key=ratios.get)
    mean = gmean(np.clip([*ratios.values()], 0.1, 10))
    yield Row(f"{title}: geometric mean", mean, PEER, 1, "x the peer's RMSE", target and 1 / target)
    yield Row(
        f"{title}: worst", ratios[worst], PEER, 1, "x the peer's RMSE", target and 1 / 2.5, worst
    )


def measure() -> Iterator[Row | Solo]:
    warnings.simplefilter("ignore")
    for name in "branin", "Sobol's g":  # to compile
        ours(*drawn(DEVELOPMENT[name], 1)[:3], False)
    everything = []
    for title, designs in ("development", DEVELOPMENT), ("further", FURTHER):
        results = {name: compared(design) for name, design in designs.items()}
        yield from summary(f"{len(results)} {title} functions", results, 0.45)
        everything += results.values()
    _, coverage, seconds = np.transpose(everything, (2, 1, 0))
    yield Row("one fit, geometric mean", gmean(seconds[0]), PEER, gmean(seconds[1]), "s", 3)
    share, note = 100 * coverage[0].mean(), f"the peer's hold {100 * coverage[1].mean():.0f} %"
    yield Solo(
        f"90 % intervals hold {share:.0f} %", abs(share - 90.5), "points from 90.5", 5.5, note
    )
    for title, repeats in ("5 % noise", 1), ("5 % noise, each point run twice", 2):
        noisy = {name: compared(DEVELOPMENT[name], noise=0.05, repeats=repeats) for name in NOISY}
        yield from summary(title, noisy)
