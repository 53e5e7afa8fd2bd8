"""Distillation (Buciluǎ, Caruana and Niculescu-Mizil 2006): one small network, the student, learns
the outputs of a larger model, the teacher, at many points near the data."""

from collections.abc import Callable

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.samples import Samples
from rbfbench.model.network import Network
from rbfbench.training.auto.folds import Validation
from rbfbench.training.auto.sizing import with_descent
from rbfbench.training.recipe import Recipe

_PENALTY_FACTOR = 0.04  # the teacher's outputs hold little noise
_LENGTH = 3  # in ordinary descents
_MOST_ROUNDS = 8  # new rows for each given one
_NEW_ROWS = 4500
_ENOUGH_ROWS = 20_000  # more given rows than this need no new ones
_FEW_VALUES = 15  # an input with fewer is never asked about between them
_SHARES = -0.8, 1.0  # of the way to a neighbor
_JUMP = 0.4  # from this share on, an input with few values takes the neighbor's


def distill(
    student: Network | None,
    teacher: Callable[[Floats], Floats],
    recipe: Recipe,
    samples: Samples,
    validation: Validation,
) -> Network:
    """Tune `student`, or a new network, by the recipe that suited the noisy `samples`."""
    x = inputs_near(samples.x, validation.allowance.rng)
    recipe = with_descent(recipe.penalty_times(_PENALTY_FACTOR), samples, _LENGTH)
    return validation.tune(recipe, Samples(x, teacher(x)), student)


def inputs_near(x: Floats, rng: np.random.Generator) -> Floats:
    """The given inputs, then copies, each moved part of the way to the nearest of some others."""
    standard = (x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-300)
    discrete = [len(np.unique(column)) < _FEW_VALUES for column in x.T]
    parts = [x]
    rounds = np.clip(_NEW_ROWS // len(x), 2, _MOST_ROUNDS) if 1 < len(x) <= _ENOUGH_ROWS else 0
    for _ in range(rounds):
        others = rng.choice(len(x), np.clip(len(x) // 8, 2, 256), replace=False)
        distances = np.square(standard[others]).sum(axis=1) - 2 * standard @ standard[others].T
        distances[others, np.arange(len(others))] = np.inf
        share = rng.uniform(*_SHARES, x.shape)
        share[:, discrete] = share[:, discrete] > _JUMP
        parts.append(x + share * (x[others[distances.argmin(axis=1)]] - x))
    return np.vstack(parts)
