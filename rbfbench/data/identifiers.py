"""Columns that name a row or a specimen, and measure nothing."""

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.data.names import says_id, says_quantity
from rbfbench.model.columns import Labels, Values, distinct, is_whole

MAX_AUTOMATIC_LEVELS = 50
_SERIAL = 1000  # serial numbers often start here or above


def is_identifier(name: str, values: Values) -> bool:
    if not isinstance(values, Labels) and not is_whole(values):
        return False
    found, rows = distinct(values)
    count = len(found)
    named = says_id(name) and (count >= 10 or count == rows)
    if isinstance(values, Labels):
        return named or count > MAX_AUTOMATIC_LEVELS or (count > rows / 2 and count > 5)
    consecutive = found[-1] - found[0] < count
    if named:  # a name is not enough: a pipe's ID is its inner diameter, and NO is a gas
        return count == rows or consecutive or found[0] >= _SERIAL or _in_blocks(values, count)
    counts_rows = consecutive and count == rows >= 10
    return counts_rows and (found[0] in (0, 1) or found[0] >= _SERIAL) and not says_quantity(name)


def _in_blocks(values: Floats, count: int) -> bool:
    return bool(np.count_nonzero(np.diff(values[~np.isnan(values)])) < count)
