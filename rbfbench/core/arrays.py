"""The array types that kernels take."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Reals = NDArray[Any]  # float32 in a search, float64 elsewhere
Ints = NDArray[np.int64]


def read_only(rows: Floats) -> Floats:
    """A caller's rows as one array type, writable or not, so that a kernel is compiled once."""
    rows = np.ascontiguousarray(rows, np.float64).view()
    rows.flags.writeable = False
    return rows
