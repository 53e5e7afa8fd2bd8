import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rbfbench.reproduce.estimate import LEVEL, by_run, estimate


@pytest.mark.parametrize("runs", [2, 6, 50])
def test_the_interval_of_a_mean_is_students(runs):
    values = pd.Series(np.random.default_rng(runs).normal(size=runs) - 1)
    found = estimate(values)
    low, high = stats.ttest_1samp(values, 0).confidence_interval(LEVEL)
    assert found.value == pytest.approx(values.mean())
    assert found.error == pytest.approx(values.sem(), rel=0.05)
    assert found.high - found.low == pytest.approx(high - low, rel=0.05)


def test_the_interval_of_a_ratio_covers_the_truth():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(150):
        runs = pd.DataFrame(rng.gamma(5, [1, 2], (10, 2)), columns=["a", "b"])
        covered += estimate(runs, lambda mean: mean["a"] / mean["b"]).overlaps(0.5, 0.5)
    assert covered >= 144


def test_runs_stay_paired():
    split = np.random.default_rng(0).uniform(1, 9, 20)
    found = estimate(pd.DataFrame({"a": split, "b": split + 1}), lambda m: m["b"] - m["a"])
    assert (found.low, found.high) == pytest.approx((1, 1))


def test_an_errors_interval_stops_at_zero():
    assert estimate(pd.Series([0.1, 0.2, 3.0])).low == 0


def test_a_failed_trial_is_not_passed_over():
    trials = pd.DataFrame({"method": list("aabb"), "run": [1, 2, 1, 2], "rmse": [1, 2, 3, None]})
    errors = by_run(trials, "rmse", "method")
    assert estimate(errors["a"]).value == 1.5
    assert np.isnan(estimate(errors["b"]).value)
