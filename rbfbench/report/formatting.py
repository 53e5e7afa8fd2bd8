"""Numbers as text: in a sentence, or to one precision in a table."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

_DIGITS = 4
_FIXED_FROM, _FIXED_TO = 1e-4, 1e9  # others are written with an exponent
ROUNDING = 1e-12  # of the largest number; anything smaller beside it is zero
_MOST_DECADES = 3  # that numbers may span and still share their decimals


def cell(value: object) -> str:
    """One line of text; numbers to four figures, and nothing for a missing value."""
    if value is None or value is pd.NA or value != value:
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if 1e4 <= abs(value) < _FIXED_TO else f"{value:.{_DIGITS}g}"
    return " ".join(str(value).split())


def label_cell(value: object) -> str:
    """A swept value in full, or a dash in a row that was not trained with it."""
    return "-" if value is None else str(value)


def rounded(value: float, digits: int = 3) -> str:
    """For a sentence: `rounded(1234.5)` is `1230`."""
    return cell(float(f"{value:.{digits}g}"))


def mean_and_sd(mean: float, sd: float) -> str:
    """`mean ± s.d.`, or the mean alone after a single run."""
    return same_precision([mean], [sd])[0]


def same_precision(
    values: Iterable[float], deviations: Iterable[float] | None = None, digits: int = _DIGITS
) -> list[str]:
    """Numbers that are read against each other, all to the same precision.

    They share their number of decimals or, if they span decades, their number of digits.

    Parameters
    ----------
    values : iterable of float
        A NaN gives an empty text.
    deviations : iterable of float, optional
        Each is written after its value and a ±, unless it is NaN.
    digits : int
        The most significant digits of the largest value.

    Examples
    --------
    >>> same_precision([0.5, 12.25])
    ['0.50', '12.25']
    >>> same_precision([0.04867, 0.028], [0.0082, 0.01])
    ['0.0487 ± 0.0082', '0.0280 ± 0.0100']
    """
    means = np.array(list(values), float)
    sds = np.full(len(means), np.nan) if deviations is None else np.array(list(deviations), float)
    sizes = np.abs(means[np.isfinite(means)])
    sizes = sizes[sizes > ROUNDING * sizes.max(initial=0)]
    low, high = (sizes.min(), sizes.max()) if len(sizes) else (1.0, 1.0)
    if low < _FIXED_FROM or high >= _FIXED_TO:
        forms = [(".2e", ".1e")] * len(means)
    elif high > low * 10**_MOST_DECADES:
        forms = [(f".{_decimals(max(abs(mean), low), _DIGITS - 1)}f",) * 2 for mean in means]
    else:
        decimals = _decimals(high, digits)
        if (sds > 0).any():  # digits far below the scatter mean nothing
            decimals = min(decimals, max(decimals - 1, _decimals(sds[sds > 0].min(), 2)))
        decimals = max(decimals, _decimals(low, 2))
        both = np.nan_to_num(np.append(means, sds))
        exact = (d for d in range(decimals) if np.allclose(both.round(d), both, 1e-12, 0))
        forms = [(f".{next(exact, decimals)}f",) * 2] * len(means)
    return [
        "" if math.isnan(mean) else f"{mean:{own}}" + f" ± {sd:{other}}" * (not math.isnan(sd))
        for mean, sd, (own, other) in zip(means, sds, forms, strict=True)
    ]


def _decimals(value: float, digits: int) -> int:
    """How many decimals show this many significant digits."""
    if not math.isfinite(value) or value == 0:
        return 0
    return max(0, digits - 1 - math.floor(math.log10(abs(value))))
