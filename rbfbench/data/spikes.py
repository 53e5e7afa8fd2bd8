"""A few readings far from all others, such as a sensor's fault code."""

import numpy as np

from rbfbench.core.arrays import Floats

_TAIL = 0.05  # the share of the rows, at each end, that can be spikes
_GAP = 3.0  # between the usual values and a spike, in ranges of the usual values
_FEWEST_LEVELS = 4  # a column that is nearly always one value has no usual range
_MOST_VALUES = 10  # more different ones beyond a gap are another regime, not faults


def usual_range(ascending: Floats) -> tuple[float, float]:
    """The ends of sorted, finite values, without the spikes."""
    tail = int(_TAIL * len(ascending))
    core = ascending[tail : len(ascending) - tail]
    low, high = float(ascending[0]), float(ascending[-1])
    if max(core[0] - low, high - core[-1]) <= _GAP * (core[-1] - core[0]):
        return low, high
    if np.count_nonzero(np.diff(core)) + 1 < _FEWEST_LEVELS:
        return low, high
    return -_end(-ascending[tail::-1], -core[-1]), _end(ascending[-tail - 1 :], core[0])


def _end(tail: Floats, start: float) -> float:
    """The last of the rising values before a gap, for values that begin at `start`."""
    gaps = np.diff(tail, append=np.inf) > _GAP * (tail - start)
    last = int(gaps.argmax())
    return float(tail[last if np.count_nonzero(np.diff(tail[last:])) <= _MOST_VALUES else -1])
