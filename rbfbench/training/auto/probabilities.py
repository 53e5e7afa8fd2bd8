"""From a classifier's outputs to probabilities: temperature scaling (Guo et al. 2017)."""

import numpy as np

from rbfbench.core.arrays import Floats, softmax
from rbfbench.core.samples import Samples
from rbfbench.training.kriging.bfgs import Minimum, minimize

TYPICAL_TEMPERATURE = 0.2  # for outputs that were fitted to 0 and 1
_PRIOR_DEVIATION = 2.0  # of the offsets, and of the gains' logarithms
_MOST_ROWS = 20_000


def log_loss(probabilities: Floats, one_hot: Floats, weights: Floats) -> float:
    """The negative log likelihood of the rows' classes."""
    return float(-weights @ np.log(np.vecdot(one_hot, probabilities) + 1e-12))


def calibrate(outputs: Floats, samples: Samples, offsets: bool = True) -> tuple[float, Floats]:
    """The temperature, and an offset for each class, under which
    `softmax((outputs + offsets) / temperature)` makes the samples' classes likeliest.

    Without `offsets`, no row changes its class.
    """
    (gain,), logits = stack(outputs[:, :, None], samples, offsets)
    return 1 / gain, logits / gain


def stack(outputs: Floats, samples: Samples, offsets: bool = True) -> tuple[Floats, Floats]:
    """The positive gains and the offsets under which `softmax(outputs @ gains + offsets)` makes the
    samples' classes likeliest, for `outputs` of shape (rows, classes, candidates).

    Weak normal priors keep them finite where the classes separate.
    """
    rows, count = slice(None, None, 1 + len(samples) // _MOST_ROWS), outputs.shape[2]
    outputs, wanted, weights = outputs[rows], samples.y[rows], samples.row_weights[rows, None]
    flat, typical = outputs.reshape(-1, count), 1 / (count * TYPICAL_TEMPERATURE)

    def loss(point: Floats) -> tuple[float, Floats]:
        gains, pull = typical * np.exp(point[:count]), point / _PRIOR_DEVIATION**2
        probabilities = softmax((flat @ gains).reshape(wanted.shape) + point[count:])
        by_logits = weights * (probabilities - wanted)
        gradient = np.append(by_logits.ravel() @ flat * gains, by_logits.sum(axis=0) * offsets)
        prior = float(pull @ point / 2)
        return log_loss(probabilities, wanted, weights[:, 0]) + prior, gradient + pull

    point = minimize(loss, Minimum(np.zeros(count + wanted.shape[1])), 0.01, 60).point
    return typical * np.exp(point[:count]), point[count:]
