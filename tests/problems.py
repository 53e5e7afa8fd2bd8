"""Small training problems that tests share."""

import numpy as np

from rbfbench.core.samples import Samples
from rbfbench.training.recipe import Recipe
from rbfbench.training.train import train

PAPER_BOUNDS = {"centers": [0, 1], "widths": [0.02, 0.7], "weights": [-1, 1]}


def bumps(rows=120, seed=0):
    """Two Gaussian bumps on scattered points of the unit square."""
    x = np.random.default_rng(seed).random((rows, 2))
    first, second = (np.exp(-((x - c) ** 2).sum(axis=1) / 0.08) for c in ([0.3, 0.3], [0.7, 0.8]))
    return Samples(x, (0.5 * first + 0.3 * second)[:, None])


def trained(samples, seed=0, **recipe):
    return train(Recipe.model_validate(recipe), samples, np.random.SeedSequence(seed))
