"""Against the worked examples of Demšar (2006), JMLR 7, sections 3.1.3 and 3.2.2."""

import numpy as np
import pytest
from scipy import stats

from rbfbench.report import significance

# Table 6: AUC of C4.5, C4.5+m, C4.5+cf and C4.5+m+cf. The two 0.975 of "voting" are ranked 2 and 3
# there, so the first gets a digit that was not printed.
AUC = np.loadtxt(
    [
        ".763 .599 .954 .628 .882 .936 .661 .583 .775 1 .940 .619 .972  .957",
        ".768 .591 .971 .661 .888 .931 .668 .583 .838 1 .962 .666 .981  .978",
        ".771 .590 .968 .654 .886 .916 .609 .563 .866 1 .965 .614 .9751 .946",
        ".798 .569 .967 .657 .898 .931 .685 .625 .875 1 .962 .669 .975  .970",
    ]
).T


def test_wilcoxon_gives_the_published_rank_sums():
    test = significance.wilcoxon(-AUC[:, 1], -AUC[:, 0])
    assert (test.ahead, test.behind) == (93, 12)
    assert test.p < 0.05


def test_friedman_gives_the_published_ranks_and_critical_difference():
    test = significance.friedman(-AUC)
    published = np.array([3.143, 2.000, 2.893, 1.964])
    assert test.mean_ranks == pytest.approx(published, abs=5e-4)
    assert test.critical_difference == pytest.approx(1.25, abs=5e-3)
    # The paper's statistic has no correction for its ties: three pairs, and one of all four.
    uncorrected = 12 * 14 / (4 * 5) * ((published - 2.5) ** 2).sum()
    assert test.chi_squared * (1 - (3 * 6 + 60) / (14 * 60)) == pytest.approx(uncorrected, abs=0.01)
    assert test.p < 0.05
    assert test.cliques() == [(test.mean_ranks[3], test.mean_ranks[0])]  # no pair is told apart


def test_holm_rejects_the_published_two_of_three():
    assert significance.holm(np.array([0.607, 0.016, 0.019])) == pytest.approx(
        [0.607, 0.048, 0.048]
    )


@pytest.mark.parametrize("gains", [[1, -2, 3, 4, 5, 6.5, 7], [0, 1, 1, -1, 2, 3], [2, 1]])
def test_few_pairs_get_scipys_p_value(gains):
    ours = significance.wilcoxon(-np.array(gains, float), np.zeros(len(gains)))
    assert ours.p == pytest.approx(stats.wilcoxon(gains, zero_method="zsplit").pvalue)


def test_a_failed_run_loses_by_the_most():
    test = significance.wilcoxon(np.array([1, 1, 1, np.nan]), np.array([2.0, 3, 400, 5]))
    assert (test.ahead, test.behind) == (6, 4)


def test_rounding_is_no_difference():
    losses = np.linspace(1, 2, 20)
    assert significance.wilcoxon(losses * (1 - 1e-12), losses).p == 1


@pytest.mark.parametrize("comparisons", [1, 4, 8])
def test_runs_needed_is_the_fewest_that_can_be_significant(comparisons):
    def adjusted(runs):
        return comparisons * significance.wilcoxon(np.zeros(runs), np.arange(runs) + 1.0).p

    needed = significance.runs_needed(comparisons)
    assert adjusted(needed) < 0.05 <= adjusted(needed - 1)


def test_cliques_are_the_widest_spans():
    test = significance.Friedman(np.array([1, 1.5, 2.2, 5]), 20, 0.001, critical_difference=1)
    assert test.cliques() == [(1, 1.5), (1.5, 2.2)]


def test_methods_that_always_tie_do_not_differ():
    assert significance.friedman(np.ones((4, 3))).p == 1
