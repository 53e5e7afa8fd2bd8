"""The tests of Demšar (2006), "Statistical comparisons of classifiers over multiple data sets".

Every argument is a loss: lower is better.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import stats

from rbfbench.core.arrays import Floats
from rbfbench.report.view import TIE_DIGITS

LEVEL = 0.05


@dataclass(frozen=True)
class Paired:
    ahead: float  # the sum of ranks of the pairs won; half of a tie's rank goes to each side
    behind: float
    p: float


def wilcoxon(losses: Floats, control: Floats) -> Paired:
    """The two-sided signed-rank test. A failed run is NaN, and loses by more than any other."""
    both = np.array([losses, control])
    failed = np.isnan(both)
    size = np.abs(np.where(failed, 0, both)).max(axis=0)
    gain = np.nan_to_num(both[1] - both[0])
    gain[np.abs(gain) <= size * 10.0**-TIE_DIGITS] = 0
    gain = np.array([float(f"{value:.{TIE_DIGITS}g}") for value in gain])
    gain += (2 * np.abs(gain).max() + 1) * (failed[1].astype(float) - failed[0])
    ranks = stats.rankdata(np.abs(gain))
    signed = ranks * np.sign(gain)
    if not gain.any() or len(gain) < 2:
        p = 1.0
    elif len(gain) <= 13:
        # The p-value of scipy.stats.wilcoxon for so few pairs, which takes seconds if any tie.
        p = stats.permutation_test((signed,), np.sum, permutation_type="samples").pvalue
    else:
        p = stats.wilcoxon(gain, zero_method="zsplit").pvalue
    return Paired((ranks.sum() + signed.sum()) / 2, (ranks.sum() - signed.sum()) / 2, float(p))


def holm(p: Floats) -> Floats:
    """Holm's adjusted p-values, to be compared with the level itself."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def runs_needed(comparisons: int) -> int:
    """With fewer pairs, even winning every one is not significant after Holm's correction."""
    return math.floor(math.log2(2 * comparisons / LEVEL)) + 1


@dataclass(frozen=True)
class Friedman:
    mean_ranks: Floats
    chi_squared: float  # corrected for ties
    p: float
    critical_difference: float  # Nemenyi's

    def cliques(self) -> list[tuple[float, float]]:
        """The widest spans of mean rank within which no two methods are told apart."""
        ranks = np.sort(self.mean_ranks)
        reach = self.critical_difference if self.p < LEVEL else np.inf
        lasts = np.searchsorted(ranks, ranks + reach, side="left") - 1
        return [
            (ranks[first], ranks[last])
            for first, last in enumerate(lasts)
            if last > first and (first == 0 or last > lasts[first - 1])
        ]


def friedman(losses: Floats) -> Friedman:
    """`losses` has a row per data set and a column for each of three or more methods."""
    sets, methods = losses.shape
    ranks = stats.rankdata(losses, axis=1)
    all_tied = (ranks == ranks[:, :1]).all()
    chi_squared, p = (0.0, 1.0) if all_tied else stats.friedmanchisquare(*ranks.T)
    q = stats.studentized_range.ppf(1 - LEVEL, methods, np.inf) / math.sqrt(2)
    difference = q * math.sqrt(methods * (methods + 1) / (6 * sets))
    return Friedman(ranks.mean(axis=0), float(chi_squared), float(p), float(difference))
