"""The random numbers and the ranking that the population optimizers' steps share."""

import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rbfbench.kernels.draws import below, fill_normals, new_normals, next_key, uniform
from rbfbench.kernels.generation import new_order, rank


@numba.njit
def fill_draws(key, out, normals):
    fill_normals(next_key(next_key(key)), normals)
    for i in range(out.shape[1]):
        out[0, i], out[1, i] = uniform(key, i), uniform(next_key(key), i)
        out[2, i], out[3, i] = normals[i + i // 32 * 32], normals[i + i // 32 * 32 + 32]
        out[4, i] = below(~key, i, 7)


@numba.njit
def ranked(costs, order):
    rank(costs, len(costs), order)


def test_draws_have_their_distributions_and_are_independent():
    draws = np.empty((5, 50_000))
    fill_draws(np.uint64(2**63 + 12345), draws, new_normals(100_000))
    for row, name in zip(draws, ["uniform", "uniform", "norm", "norm"], strict=False):
        assert stats.kstest(row, name).pvalue > 0.001
    assert stats.chisquare(np.bincount(draws[4].astype(int), minlength=7)).pvalue > 0.001
    correlations = np.corrcoef([*draws, *np.roll(draws, 1, axis=1)])
    assert np.abs(correlations - np.eye(10)).max() < 0.02


@given(st.lists(st.sampled_from([-1.0, 0.0, 0.5, 2.0, np.inf]), max_size=70))
def test_rank_is_a_stable_sort(costs):
    costs, order = np.array(costs), new_order(len(costs))
    ranked(costs, order)
    np.testing.assert_array_equal(order[0], costs.argsort(kind="stable"))
