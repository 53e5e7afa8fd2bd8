"""What the tests of the population optimizers' compiled steps share."""

import contextlib

import numpy as np

from rbfbench.kernels.generation import Space
from rbfbench.training.objective.bounds import Box
from rbfbench.training.objective.ledger import Budget, BudgetSpent, Ledger
from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers import OPTIMIZERS


def space(coordinates, reach=np.inf, span=1.0):
    return Space(*(np.full(coordinates, value, np.float32) for value in (-reach, reach, span)))


def cloud(members, coordinates, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, (members, coordinates)).astype(np.float32)


def key(seed):
    return np.random.default_rng(seed).bit_generator.random_raw(1)[0]


def minimized(optimizer, function, coordinates, seed=0, reach=5.0, **budget):
    """The ledger of a search of `function`, which takes a batch of points, within a cube."""
    box = Box(np.full(coordinates, -reach), np.full(coordinates, reach))
    search = Search(function, box, box, Ledger(Budget(**budget)))
    with contextlib.suppress(BudgetSpent):
        OPTIMIZERS.parse(optimizer).explore(search, np.random.default_rng(seed))
    return search.ledger
