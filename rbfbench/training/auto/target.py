"""The scale on which a target is fitted."""

from dataclasses import replace

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.samples import Samples
from rbfbench.model.transforms import Transform, spans_decades
from rbfbench.training.auto.allowance import Allowance
from rbfbench.training.auto.kernel_models import estimate, is_discrete
from rbfbench.training.kriging.estimation import Estimate
from rbfbench.training.kriging.family import origin

_EVIDENCE = 10.0  # the gain in log likelihood for which a power is worth validating


def likeliest_transform(
    samples: Samples, first: Estimate, allowance: Allowance
) -> Transform | None:
    """The Box-Cox transform that is found with the widths, if it is far likelier than none."""
    form = first.family.form
    if is_discrete(samples) or not samples.targets or not form.bias:
        return None
    if (zero := origin(samples.y[:, 0], samples.targets[0])) is None:
        return None
    found = estimate(replace(form, target_power=True), samples, first, allowance)
    if not found.minimum.loss < first.minimum.loss - _EVIDENCE:
        return None
    power = round(20 * found.theta[found.family.target_power][0]) / 20  # so 0.01 is a logarithm
    return Transform.fitted(samples.y[:, 0], power, zero, target=True)


def floor_above_zero(samples: Samples) -> Transform | None:
    """For a positive target that spans decades: no change, but that predictions stay positive."""
    if samples.classification or not (samples.targets and samples.targets[0].free):
        return None
    y, zero = samples.y[:, 0], samples.targets[0].zero
    if not spans_decades(y - zero):
        return None
    line = Transform.fitted(y, 1.0, zero, target=True)
    return replace(line, offset=-1 - zero / line.unit, scale=1 / line.unit)


def shift_to_mean(transform: Transform, predicted: Floats, deviation: float) -> float:
    """Undoing a transform gives the median. This shift before it gives the mean, on average, if
    errors have this standard deviation (after Duan's smearing estimate, 1983)."""
    smeared = (transform.undo(predicted - deviation) + transform.undo(predicted + deviation)) / 2
    slope = np.mean(transform.undo_slope(predicted + deviation / 2))
    return float(np.mean(smeared - transform.undo(predicted)) / slope) if slope else 0.0
