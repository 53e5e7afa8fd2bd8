"""Estimating a quantity from independent runs."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from rbfbench.reproduce.measurement import Measurement

LEVEL = 0.99
_RESAMPLES = 2000


def estimate(
    runs: pd.DataFrame | pd.Series,
    statistic: Callable[[Any], Any] = lambda averages: averages,
    average: Callable[..., Any] = np.mean,
) -> Measurement:
    """A function of averages over runs, with a t interval from its bootstrap standard error.

    Whole runs are resampled, so methods that share a run's split stay paired.

    Parameters
    ----------
    runs : DataFrame or Series
        A row per run.
    statistic : callable
        Takes the averages, shaped like `runs` but with a row per resample, and gives a number for
        each row. A Series needs none.
    average : callable
        `np.mean` or `np.median`.

    Returns
    -------
    Measurement
        NaN if there are no runs, or if the statistic reads a column with a gap.

    Examples
    --------
    >>> errors = pd.DataFrame({"tuned": [1.0, 2.0, 3.0], "plain": [2.0, 4.0, 6.0]})
    >>> estimate(errors, lambda mean: mean["tuned"] / mean["plain"]).value
    0.5
    """
    if not (count := len(runs)):
        return Measurement.exact(math.nan)
    draws = np.random.default_rng(0).integers(count, size=(1 + _RESAMPLES, count))
    draws[0] = np.arange(count)  # the runs as they are
    averages: Any = average(runs.to_numpy(float)[draws], axis=1)
    shaped = pd.Series(averages) if runs.ndim == 1 else pd.DataFrame(averages, columns=runs.columns)
    value, *resampled = np.asarray(statistic(shaped), float).tolist()
    if count == 1:
        return Measurement.exact(value)
    error = math.sqrt(count / (count - 1)) * float(np.std(resampled))
    margin = float(stdtrit(count - 1, (1 + LEVEL) / 2)) * error
    floor = 0.0 if min(resampled) >= 0 and (runs >= 0).to_numpy().all() else -math.inf
    return Measurement(value, max(floor, value - margin), value + margin, error, count)


def by_run(trials: pd.DataFrame, metric: str, *axes: str) -> pd.DataFrame:
    """A row per run, and a column for each value of these axes. A failed trial is a gap."""
    cells = trials.reindex(columns=[*axes, "run", metric]).astype({metric: float})
    return cells.pivot(index="run", columns=list(axes), values=metric)
