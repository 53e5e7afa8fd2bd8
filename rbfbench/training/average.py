"""One network that answers as the mean of several does, and so fits less of the noise."""

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.samples import Samples
from rbfbench.model.network import Network
from rbfbench.training.kernel_ridge import fit_kernel_ridge
from rbfbench.training.optimizers.lbfgs import Lbfgs
from rbfbench.training.recipe import Recipe
from rbfbench.training.validation import Candidate, Validation, rms

# Factors on the penalty.
_SMOOTHER_WEIGHTS, _SMOOTHER_WIDTHS = 1 / 7, 25.0  # the second is on top of the first
_TEACHER = 0.6  # a mean of networks can bear less than each alone
_PUPIL = 0.04  # its targets hold no noise

_SLIGHT = 1e-4  # penalty x rows
_LESSON = Lbfgs(iterations=500, memory=30, tolerance=1e-5)
_CLOSE = 0.2  # the pupil's distance from its teachers, as a share of their error
_PROGRESS = 0.93  # the ratio of that distance to the last lesson's
_MOST_WORK = 25 * 10**9  # iterations x rows x parameters: a second or two

_CLEARLY_WORSE = 1.03  # a ratio of validation errors
_MOST_ROUNDS = 8  # new rows for each given one
_MOST_NEW_ROWS = 4500
_FEW_VALUES = 15  # an input with fewer is never asked about between them
_SHARES = -0.8, 1.0  # of the way to a neighbor
_JUMP = 0.4  # from this share on, an input with few values takes the neighbor's


def averaged(
    network: Network, recipe: Recipe, folds: Candidate, largest: Network, validation: Validation
) -> Network:
    """`network`, taught by `recipe` to answer as it, the folds' networks and a kernel regression do
    on average. Where that regression leads, `largest` is taught instead."""
    teachers, residuals = _tuned_teachers(folds, validation)
    x = inputs_near(validation.samples.x, validation.rng)
    answers = np.mean([teacher.predict(x) for teacher in (network, *teachers)], axis=0)
    kernel_leads = False
    if network.variant != "sigmoid" and not network.normalized:
        kernel = fit_kernel_ridge(network, validation)
        share = _best_share(residuals, kernel.residuals)
        answers += share * (kernel.network.predict(x) - answers)
        error = rms(residuals + share * (kernel.residuals - residuals))
        kernel_leads = share > 0.5 and rms(residuals) > _CLEARLY_WORSE * error
    lesson, start = Samples(x, answers), largest if kernel_leads else network
    pupil = validation.fit(recipe.penalty_times(_PUPIL), lesson, start).network
    # One lesson is enough to copy networks of its own kind.
    return _drilled(pupil, recipe, lesson, _CLOSE * error, validation) if kernel_leads else pupil


def _drilled(
    network: Network, recipe: Recipe, answers: Samples, close: float, validation: Validation
) -> Network:
    """Go on, all but unpenalized, while the network is far from the answers and still gaining."""
    penalty = min(_PUPIL * recipe.fixed_penalty, _SLIGHT / len(validation.samples))
    more = recipe.model_copy(update={"penalty": penalty, "optimizer": _LESSON})
    before, work = np.inf, _LESSON.iterations * len(answers) * network.parameters
    for _ in range(_MOST_WORK // work):
        gap = rms(network.predict(answers.x) - answers.y)
        if gap <= close or gap > _PROGRESS * before:
            break
        before, network = gap, validation.fit(more, answers, network, _SMOOTHER_WIDTHS).network
    return network


def _tuned_teachers(folds: Candidate, validation: Validation) -> tuple[list[Network], Floats]:
    """The folds' networks, and smoother versions unless those are clearly worse, once they have
    seen all the rows; and their mean residuals on held-out rows before that."""
    samples, lighter = validation.samples, folds.recipe.penalty_times(_SMOOTHER_WEIGHTS)
    both = folds, validation.score(lighter, folds.networks, _SMOOTHER_WIDTHS)
    kept = [each for each in both if each.error <= _CLEARLY_WORSE * min(c.error for c in both)]
    factor = _TEACHER * validation.rows / len(samples)
    teachers = [
        validation.fit(each.recipe.penalty_times(factor), samples, network, each.smoothing).network
        for each in kept
        for network in each.networks
    ]
    return teachers, np.mean([each.residuals for each in kept], axis=0)


def _best_share(own: Floats, other: Floats) -> float:
    """Of the other, in the blend of two sets of residuals that is smallest."""
    difference = own - other
    return float(np.clip(np.sum(own * difference) / (np.square(difference).sum() or 1.0), 0, 1))


def inputs_near(x: Floats, rng: np.random.Generator) -> Floats:
    """The given inputs, then copies, each moved part of the way to the nearest of some others."""
    standard = (x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-300)
    discrete = [len(np.unique(column)) < _FEW_VALUES for column in x.T]
    parts = [x]
    for _ in range(min(_MOST_ROUNDS, _MOST_NEW_ROWS // len(x))):
        others = rng.choice(len(x), np.clip(len(x) // 8, 2, 256), replace=False)
        distances = np.square(standard[others]).sum(axis=1) - 2 * standard @ standard[others].T
        distances[others, np.arange(len(others))] = np.inf
        share = rng.uniform(*_SHARES, x.shape)
        share[:, discrete] = share[:, discrete] > _JUMP
        parts.append(x + share * (x[others[distances.argmin(axis=1)]] - x))
    return np.vstack(parts)
