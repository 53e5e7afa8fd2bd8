"""The passes over the rows that clustering makes. `x` is laid out by `to_blocks`."""

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.kernels.distance import squared_distances
from rbfbench.kernels.jit import bare_kernel, inline
from rbfbench.kernels.lanes import LANES, load, minimum, splat, store, where_less

_TINY = 1e-300  # so that a row on a center belongs to it wholly, with no 0/0


@bare_kernel
def nearest_centers(x: Floats, centers: Floats, indices: Floats, squares: Floats) -> None:
    """For each row, the nearest center's index and the squared distance to it."""
    for block in range(len(x)):
        index, least = splat(x, 0), splat(x, np.inf)
        for center in range(len(centers)):
            square = squared_distances(x, block, centers, center)
            index = where_less(square, least, splat(x, center), index)
            least = minimum(square, least)
        store(indices, block, index)
        store(squares, block, least)


@bare_kernel
def add_by_cluster(rows: Floats, indices: Floats, sums: Floats, counts: Floats) -> None:
    """Add each row, as users hold it, to its cluster's sum and count."""
    for row in range(len(rows)):
        cluster = np.uintp(indices[row])
        counts[cluster] += 1
        for k in range(rows.shape[1]):
            sums[cluster, k] += rows[row, k]


@inline
def _raise_to(values: Floats, power: float) -> None:
    for center in range(len(values)):
        if power == 2:
            store(values, center, load(values, center) * load(values, center))
        elif power != 1:
            for lane in range(LANES):
                values[center, lane] **= power


@bare_kernel
def fuzzy_weights(x: Floats, centers: Floats, fuzziness: float, weights: Floats) -> None:
    """Bezdek's memberships to the power `fuzziness`, as (blocks, centers, LANES)."""
    for block in range(len(x)):
        weight, least, whole = weights[block], splat(x, np.inf), splat(x, 0)
        for center in range(len(centers)):
            square = squared_distances(x, block, centers, center) + _TINY
            least = minimum(square, least)
            store(weight, center, square)
        for center in range(len(centers)):
            store(weight, center, least / load(weight, center))
        _raise_to(weight, 1 / (fuzziness - 1))
        for center in range(len(centers)):
            whole += load(weight, center)
        share = 1 / whole
        for center in range(len(centers)):
            store(weight, center, load(weight, center) * share)
        _raise_to(weight, fuzziness)
