"""Whether a model survives single precision."""

import numpy as np

from rbfbench.model.encoding import Number
from rbfbench.model.model import Model

TOLERANCE = 1e-4  # of the range of an output or an input
_EPSILON = float(np.finfo(np.float32).eps)
_PROBES = 200


def needs_double(model: Model) -> bool:
    """Whether float32 sums would miss `TOLERANCE` somewhere in the training range.

    An interpolant's weights are large and cancel, so that its rounding errors can exceed its value.
    They are estimated from the size of the terms, at random rows.
    """
    if model.lags is not None:  # a simulation adds up its rounding errors
        return True
    rng = np.random.default_rng(0)
    rows = {
        column.name: rng.uniform(column.low, column.high, _PROBES)
        if isinstance(column, Number)
        else rng.choice(column.levels or [""], _PROBES)
        for column in model.encoding.inputs
    }
    x = model.encoding.encode(rows)
    squares = np.zeros((_PROBES, model.encoding.outputs))
    for group in model.groups:
        network = group.network
        if network.units:
            squares[:, group.outputs] += network.hidden(group.seen(x)) ** 2 @ network.weights**2
    spread = np.ptp(model.sum.summed(x), axis=0)
    if model.encoding.classes:  # a rare class may hardly respond at these rows
        spread = spread.max()
    return bool((2 * _EPSILON * np.sqrt(squares.max(axis=0)) > TOLERANCE * spread).any())


def coarse_inputs(model: Model) -> list[str]:
    """The inputs whose range is too narrow, for their size, to be passed as floats."""
    return [
        column.name
        for column in model.encoding.numbers
        if _EPSILON * max(-column.low, column.high) > TOLERANCE * (column.high - column.low) > 0
    ]
