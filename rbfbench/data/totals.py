"""Rows that sum up or average other rows, told by their values."""

import re

import numpy as np

from rbfbench.core.arrays import Floats, Ints
from rbfbench.model.columns import Labels, Values

_TOTAL = re.compile(r"total|\bsum\b|summe|gesamt|ergebnis", re.IGNORECASE)
_CLOSING = 3  # rows at the end that may be summaries with no such word
_STALE = 0.25  # a pasted total is off by the rows that were added or removed since


def summary_rows(columns: list[Values]) -> Ints:
    numbers = [values for values in columns if not isinstance(values, Labels)]
    labels = [values for values in columns if isinstance(values, Labels)]
    summary = _subtotals(numbers, labels, len(columns[0]))
    for row in range(max(5, len(summary) - _CLOSING), len(summary)):
        above = np.flatnonzero(~summary[:row]) if summary.any() else slice(row)
        cells = [values for values in numbers if values[row] == values[row]]
        if summary[row] or len(cells) < 2:
            continue
        # A design's center point is near the means too, but has no label of its own.
        labelled = len(cells) > 2 and any(_stands_alone(values, row) for values in labels)
        summary[row] = _is_summary(cells, row, above, 0.25 if labelled else 0.01)
    return np.flatnonzero(summary)


def _subtotals(numbers: list[Floats], labels: list[Labels], rows: int) -> np.ndarray:
    """Rows that are called a total, and add up the rows since the last such one or since the top.

    The word is not enough, since "total" can be a category, beside "dissolved" for one.
    """
    called = np.zeros(rows, bool)
    for values in labels:
        called |= values.positions(filter(_TOTAL.search, values.levels)) >= 0
    if not numbers or not called.any():
        return np.zeros(rows, bool)
    at, plain = np.flatnonzero(called), np.ones(rows)
    cells = np.array([values[at] for values in numbers])
    running = np.array([np.nancumsum(np.where(called, 0, v))[at] for v in (plain, *numbers)])
    adds_up = np.zeros(len(at), bool)
    for sums in (running, np.diff(running, prepend=0)):
        off = np.abs(cells - sums[1:]) > _STALE * np.abs(sums[1:])
        adds_up |= (sums[0] > 1) & ~off.any(axis=0)
    called[at] = adds_up & (adds_up.mean() > 0.5)
    return called


def _stands_alone(values: Labels, row: int) -> bool:
    """A label, or a gap, that no other row has in a column of repeating categories."""
    repeating = len(values.levels) < len(values) / 3
    return repeating and np.count_nonzero(values.codes == values.codes[row]) == 1


def _is_summary(columns: list[Floats], row: int, above: Ints | slice, near: float) -> bool:
    """Whether the row holds the sums, or the means to within `near` standard deviations."""
    sums, means, beyond, varying = True, True, False, 0
    for values in columns:
        value, known = values[row], values[above]
        if (total := known.sum()) != total:
            total = (known := known[~np.isnan(known)]).sum()
        if not len(known):
            return False
        deviations = known - total / len(known)
        spread = (deviations @ deviations / len(known)) ** 0.5
        slack = _STALE if len(known) >= 20 else 0.01  # a sample can be near the sum of a few
        sums = sums and abs(value - total) <= slack * abs(total) + 1e-9 * spread
        means = means and abs(value - total / len(known)) <= near * spread + 1e-9 * abs(value)
        if not (sums or means):
            return False
        # In a doubling series the last sample is the sum of the others, but only twice the largest.
        beyond = beyond or abs(value) > 2.5 * np.abs(known).max()
        varying += spread > 1e-9 * abs(value)
    return (sums and beyond) or (means and varying > 1)
