"""Predictions for held-out rows, kept so that several folds can be scored as one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rbfbench.core import metrics
from rbfbench.core.arrays import Floats

MOST_DRAWN = 1000  # steps of a simulation, beyond which a figure's lines merge


class HeldOut(NamedTuple):
    actual: np.ndarray  # targets (rows, targets), or class numbers (rows,)
    predicted: Floats  # targets, or a score for each class of the data set


def pooled_scores(folds: Sequence[HeldOut], targets: list[str]) -> dict[str, float]:
    """The metrics of the rows of all folds together."""
    actual, predicted = map(np.concatenate, zip(*folds, strict=True))
    if actual.ndim == 1:
        return metrics.classification(actual, predicted)
    return metrics.regression(actual, predicted, targets)
