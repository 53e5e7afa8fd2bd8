"""Gross errors in a target, such as a sensor's dropouts or a mark for failed runs."""

import numpy as np
from scipy.linalg import cho_solve

from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.samples import Column, Samples
from rbfbench.model.covariance import Covariance, cholesky
from rbfbench.training.auto.allowance import Allowance
from rbfbench.training.auto.kernel_models import pilot
from rbfbench.training.kriging.estimation import BLOCK_ROWS, Estimate, neighborhoods

_FEWEST_ROWS = 16
_MOST = 1 / 3  # of the rows
_GAP, _CLEAR_GAP = 1.5, 3.0  # ratios of one error to the next smaller
_GROSS = 2.0  # standard deviations of the other rows' targets
_UNFORESEEN = 15.0  # noise-free kriging deviations; far from all other rows, much is possible
_OFTEN = 0.05  # zeros, or far values that differ, are ordinary in more of the rows than this


def find_outliers(samples: Samples, first: Estimate, allowance: Allowance) -> Ints:
    """The rows whose targets no neighbor explains, and whose errors stand apart from all others.

    Suspects lie beyond a gap, among the targets or among the leave-one-out errors under `first`.
    The covariance is then estimated without them. Outliers still lie beyond a gap, and their
    typical error is gross: farther above all others than a heavy tail or a sharp peak would put it.
    """
    y, none = samples.y[:, 0], np.empty(0, np.int64)
    if len(samples) < _FEWEST_ROWS or _is_often_zero(samples):
        return none
    together, _ = _leave_one_out(first.covariance, samples, none)
    suspects = np.union1d(*(_beyond_a_gap(e, y.std()) for e in (together, abs(y - np.median(y)))))
    if not len(suspects):
        return none

    others = np.delete(np.arange(len(y)), suspects)
    clean = samples.take(others).at_most(len(first.family.samples), allowance.rng)
    covariance = pilot(first.family.form, clean, allowance).scaled_covariance()
    errors, deviations = _leave_one_out(covariance, samples, suspects)
    suspects = suspects[np.argsort(-errors[suspects], kind="stable")]
    larger = errors[suspects]
    smaller = np.maximum(np.append(larger[1:], 0), errors[others].max())
    gaps = np.maximum(_CLEAR_GAP, np.sqrt(smaller / (np.median(errors) + 1e-6 * y.std())))
    medians = larger[np.arange(len(larger)) // 2]  # of the errors up to each
    gross = medians > np.maximum(gaps * smaller, _GROSS * clean.y.std())
    found = np.sort(suspects[: _last(gross & (larger > _GAP * smaller))])
    if not len(found) or np.median(errors[found] - _UNFORESEEN * deviations[found]) < 0:
        return none
    # Rows that predict each other are a regime of their own. One value among measured ones is more
    # likely a mark, even where chance has put its rows side by side.
    is_mark = len(found) > 1 and not np.ptp(y[found]) and len(np.unique(y)) > len(y) / 2
    unexplained = np.linalg.norm(together[found]) / np.linalg.norm(errors[found])
    if is_mark:
        return found if unexplained > 0.2 else none
    return found if unexplained > 0.5 and len(found) <= max(2, _OFTEN * len(y)) else none


def _beyond_a_gap(errors: Floats, least: float) -> Ints:
    ranked = np.argsort(-errors, kind="stable")[: 1 + int(_MOST * len(errors))]
    return ranked[: _last(errors[ranked[:-1]] > np.maximum(_GAP * errors[ranked[1:]], least))]


def _last(flags: np.ndarray) -> int:
    """The count up to and including the last true one."""
    return int(np.flatnonzero(flags).max(initial=-1)) + 1


def _is_often_zero(samples: Samples) -> bool:
    y, column = samples.y[:, 0], samples.targets[0] if samples.targets else Column()
    zeros = abs(y - column.zero) <= 1e-9 * np.ptp(y)
    return bool(zeros.sum() > max(1, _OFTEN * len(y)))


def _leave_one_out(
    covariance: Covariance, samples: Samples, ignored: Ints
) -> tuple[Floats, Floats]:
    """The size of each row's error when its neighbors, but for the `ignored`, predict it; and the
    noise-free standard deviation of that prediction.

    Rasmussen and Williams (2006), eq. 5.12, with a constant for each neighborhood.
    """
    noise = covariance.noise / samples.row_weights
    noise[ignored] = 1e4 * (covariance.variance + np.ptp(samples.y) ** 2)
    x, errors, variances = covariance.seen(samples.x), *np.empty((2, len(samples)))
    for rows in neighborhoods(covariance.coordinates(samples.x), BLOCK_ROWS):
        matrix = covariance.between(x[rows], x[rows]) + np.diag(noise[rows])
        inverse = cho_solve((cholesky(matrix), True), np.eye(len(rows)), check_finite=False)
        sums = inverse.sum(axis=0)
        inverse -= np.outer(sums, sums / sums.sum())
        variances[rows] = 1 / inverse.diagonal()
        errors[rows] = abs(inverse @ samples.y[rows, 0]) * variances[rows]
    say = np.sqrt(np.minimum(samples.row_weights, 1))
    return errors * say, np.sqrt(np.maximum(variances - noise, 0))
