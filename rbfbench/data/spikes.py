"""A few readings far from all others, such as a sensor's fault code."""

import numpy as np

from rbfbench.core.arrays import Floats

_TAIL = 0.05  # the share of the rows, at each end, that can be spikes
_GAP = 3.0  # between the usual values and a spike, in ranges of the usual values
_FEWEST_LEVELS = 4  # a column that is nearly always one value has no usual range
_MOST_VALUES = 10  # more different ones beyond a gap are another regime, not faults


def usual_range(ascending: Floats) -> tuple[Floats, Floats]:
    """The ends, without the spikes, of finite values that are sorted along the last axis."""
    tail = int(_TAIL * ascending.shape[-1])
    core = ascending[..., tail : ascending.shape[-1] - tail]
    least, most = ascending[..., 0], ascending[..., -1]
    beyond = np.maximum(core[..., 0] - least, most - core[..., -1])
    if (beyond <= _GAP * (core[..., -1] - core[..., 0])).all():  # the usual case
        return least, most
    varied = np.count_nonzero(core[..., 1:] != core[..., :-1], axis=-1) + 1 >= _FEWEST_LEVELS
    low = -_end(-ascending[..., tail::-1], -core[..., -1:])
    high = _end(ascending[..., -tail - 1 :], core[..., :1])
    return np.where(varied, low, least), np.where(varied, high, most)


def _end(tail: Floats, start: Floats) -> Floats:
    """The last of the rising values before a gap, for values that begin at `start`."""
    steps = np.diff(tail, append=np.inf)
    beyond = np.logical_or.accumulate(steps > _GAP * (tail - start), axis=-1)
    few = np.count_nonzero(beyond[..., :-1] * steps[..., :-1], axis=-1) <= _MOST_VALUES
    return np.where(few, np.where(beyond, tail, np.inf).min(axis=-1), tail[..., -1])
