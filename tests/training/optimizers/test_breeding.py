import contextlib

import numpy as np
import pytest

from rbfbench.training.objective.bounds import Box
from rbfbench.training.objective.ledger import Budget, BudgetSpent, Ledger
from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers import OPTIMIZERS
from rbfbench.training.optimizers.ga import Breeding


def test_tournaments_of_two_pick_the_better_half_three_times_in_four():
    members = np.arange(4000.0)[:, None]
    breeding = Breeding(crossover=0, mutation_rate=0)
    children = breeding.breed(members, members[:, 0], np.ones(1), 0, np.random.default_rng(0))
    assert (children < 2000).mean() == pytest.approx(0.75, abs=0.02)


def test_mutation_has_its_rate_and_falling_size():
    members, span, rng = np.zeros((4000, 5)), np.full(5, 2.0), np.random.default_rng(0)
    for progress, size in (0, 0.2), (1, 0.002):
        children = Breeding().breed(members, np.zeros(4000), span, progress, rng)
        assert (children != 0).mean() == pytest.approx(0.1, abs=0.01)
        assert children[children != 0].std() == pytest.approx(size, rel=0.05)


def test_hbiacm_moves_its_better_half_and_breeds_from_its_worse():
    seen = []

    def cost(points):
        seen.append(points.copy())
        return points[:, 0]

    settings = {"name": "hbiacm", "preset": "paper", "crossover": 0, "mutation_rate": 0}
    box = Box(np.full(3, -9.0), np.full(3, 9.0))
    with contextlib.suppress(BudgetSpent):
        search = Search(cost, box, box, Ledger(Budget()))
        OPTIMIZERS.parse(settings).explore(search, np.random.default_rng(0))
    first, second = seen[:2]
    better, worse = np.split(first[:, 0].argsort(), 2)
    assert len(seen) == 30
    assert np.abs(first).max() <= 1
    assert np.abs(second - first)[better].max() == pytest.approx(0.4)
    assert set(map(tuple, second[worse])) <= set(map(tuple, first[worse]))
