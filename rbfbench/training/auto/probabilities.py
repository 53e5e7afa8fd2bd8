"""From a classifier's outputs to probabilities: temperature scaling (Guo et al. 2017)."""

import math

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.samples import Samples
from rbfbench.training.kriging.bfgs import Minimum, minimize

TYPICAL_TEMPERATURE = 0.2  # for outputs that were fitted to 0 and 1
_MOST_ROWS = 20_000


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def calibrate(outputs: Floats, samples: Samples, offsets: bool = True) -> tuple[float, Floats]:
    """The temperature, and an offset for each class, under which
    `softmax((outputs + offsets) / temperature)` makes the samples' classes likeliest.

    A standard normal prior on the offsets' logits, and on the logarithm of the temperature, keeps
    them finite where the classes separate. Without `offsets`, no row changes its class.
    """
    rows = slice(None, None, 1 + len(samples) // _MOST_ROWS)
    outputs, wanted, weights = outputs[rows], samples.y[rows], samples.row_weights[rows, None]

    def loss(point: Floats) -> tuple[float, Floats]:
        logits = outputs * math.exp(point[0]) / TYPICAL_TEMPERATURE
        probabilities = softmax(logits + point[1:])
        by_logits = weights * (probabilities - wanted)
        gradient = np.append(np.vdot(by_logits, logits), by_logits.sum(axis=0) * offsets)
        surprise = -np.vdot(weights * wanted, np.log(probabilities + 1e-12))
        return float(surprise + point @ point / 2), gradient + point

    point = minimize(loss, Minimum(np.zeros(1 + wanted.shape[1])), 0.01, 50).point
    temperature = TYPICAL_TEMPERATURE / math.exp(point[0])
    return temperature, temperature * point[1:]
