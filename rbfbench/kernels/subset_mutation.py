"""Mutation of a chromosome that is a set of row indices."""

from rbfbench.core.arrays import Floats, Ints
from rbfbench.kernels.jit import bare_kernel, inline


@bare_kernel
def replace_members(members: Ints, ranges: Ints, rate: float, draws: Floats) -> None:
    """With probability `rate`, replace gene j of a chromosome by an index in `range(*ranges[j])`
    that the chromosome does not hold, if there is one. `draws` is a uniform number per gene."""
    for i in range(len(members)):
        for j in range(members.shape[1]):
            if draws[i, j] >= rate:
                continue
            low, high = ranges[j, 0], ranges[j, 1]
            free = high - low - _held(members[i], low, high)
            if free == 0:
                continue
            # Step to the rank-th free index, past the held ones below it.
            rank = low + min(free - 1, int(draws[i, j] / rate * free))
            index, before = rank, -1
            while index != before:
                index, before = rank + _held(members[i], low, index + 1), index
            members[i, j] = index


@inline
def _held(chromosome: Ints, low: int, high: int) -> int:
    count = 0
    for index in chromosome:
        count += low <= index < high
    return count
