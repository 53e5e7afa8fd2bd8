"""Columns of dates, and their sequence."""

import warnings

import numpy as np
import pandas as pd

from rbfbench.core.arrays import Ints
from rbfbench.data.read.cells import is_date
from rbfbench.model.columns import Labels, Values, label


def holds_dates(name: str, values: Values) -> bool:
    """As text, or as numbers that all read like 20240131. The name decides nothing."""
    if isinstance(values, Labels):
        sample = values.levels[:: 1 + len(values.levels) // 200]
        return 2 * sum(map(is_date, sample)) > len(sample)
    if not 1900_00_00 < np.fmin.reduce(values[:100]) < 2100_00_00:
        return False
    days = [label(day) for day in np.unique(values[~np.isnan(values)])]
    return len(days) > 4 and not pd.to_datetime(days, format="%Y%m%d", errors="coerce").hasnans


def date_ranks(dates: Labels) -> list[Ints]:
    """The rows' ranks under each of `date_readings`."""
    return [np.unique(times, return_inverse=True)[1] for times in date_readings(dates)]


def date_readings(dates: Labels) -> list[np.ndarray]:
    """The rows' times under each reading that fits: none, one, or two for dates like 01/02/2024.

    If the file is sorted under just one of two readings, that one is meant.
    """
    texts = pd.Index(dates.levels)
    readings: dict[bytes, np.ndarray] = {}  # by the sequence that they give the dates
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pandas remarks on every format that it infers
        for form, dayfirst in (("ISO8601", False), (None, False), (None, True)):
            times = pd.to_datetime(texts, format=form, dayfirst=dayfirst, errors="coerce", utc=True)
            if times.hasnans:
                continue
            found = times.tz_localize(None).to_numpy()
            if form:
                return [found[dates.codes]]
            readings.setdefault(
                np.unique(found, return_inverse=True)[1].tobytes(), found[dates.codes]
            )
    every = list(readings.values())
    return [times for times in every if is_sorted(times.view(np.int64))] or every


def is_sorted(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())
