"""A predictor's errors on one split, beside a constant's."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rbfbench.core import metrics
from rbfbench.core.arrays import Floats, row_parts, running_qr
from rbfbench.core.held_out import HeldOut
from rbfbench.core.samples import Samples
from rbfbench.data.table import Table
from rbfbench.model.encoding import Encoding

Predictor = Callable[[Floats], Floats]  # from network inputs to network outputs
_PART_ROWS = 4096


def scorer(
    table: Table, encoding: Encoding, scaled: bool
) -> Callable[[Floats, bool], dict[str, float]]:
    """A function that gives the metrics of network outputs for these rows. If its second argument
    is true, it gives only the main one."""
    if encoding.classes and (labels := table.classes) is not None:
        known = encoding.classes.labels
        unseen = [level for level in labels.levels if level not in known]
        return partial(metrics.classification, labels.positions([*known, *unseen]))
    names = encoding.target_names
    actual = encoding.encode_targets(table.targets) if scaled else table.target_matrix()
    return lambda outputs, brief: metrics.regression(
        actual, outputs if scaled else encoding.decode(outputs), names, brief
    )


def held_out(table: Table, encoding: Encoding, outputs: Floats, scaled: bool) -> HeldOut:
    """Outputs on these rows, freed from the scaling and the classes of one split."""
    if encoding.classes and (labels := table.classes) is not None:
        # A class that this split never trained on scores below all others.
        scores = np.full((len(table), len(labels.levels)), min(0.0, outputs.min()) - 1e-12)
        scores[:, [labels.levels.index(name) for name in encoding.classes.labels]] = outputs
        return HeldOut(labels.codes, scores)
    if scaled:
        return HeldOut(encoding.encode_targets(table.targets), outputs)
    return HeldOut(table.target_matrix(), encoding.decode(outputs))


def constant(samples: Samples) -> Predictor:
    """The training mean; for classes, that is the most frequent one."""
    mean = samples.y.sum(axis=0, keepdims=True) / len(samples)
    return lambda x: mean.repeat(len(x), axis=0)


def linear(samples: Samples) -> Predictor:
    """Least squares with an intercept, on the same encoded columns."""
    x_mean, y_mean = samples.x.mean(axis=0), samples.y.mean(axis=0)
    spread = np.where(np.ptp(samples.x, axis=0) > 0, samples.x.std(axis=0), np.inf)
    inputs = len(spread)
    parts = row_parts(len(samples), step := max(_PART_ROWS, 4 * inputs))
    factor = running_qr(
        np.hstack([(samples.x[part] - x_mean) / spread, samples.y[part] - y_mean]) for part in parts
    )
    slopes = np.linalg.lstsq(factor[:, :inputs], factor[:, inputs:], rcond=1e-10)[0]
    return lambda x: np.vstack(
        [(x[part] - x_mean) / spread @ slopes + y_mean for part in row_parts(len(x), step)]
    )
