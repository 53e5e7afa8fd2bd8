"""Counter-based random numbers: a draw depends only on its key and its counter.

Loops of such draws vectorize, and a generation's numbers do not depend on how a search is cut into
kernel calls.
"""

import math

import numpy as np

from rbfbench.kernels.jit import inline


@inline
def random_bits(key: np.uint64, counter: int) -> np.uint32:
    """A keyed hash (Wellons's lowbias32)."""
    bits = np.uint32(np.uint32(counter) + np.uint32(key))
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(16))) * np.uint32(0x7FEB352D))
    bits = np.uint32(bits ^ np.uint32(key >> np.uint64(32)))
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(15))) * np.uint32(0x846CA68B))
    return np.uint32(bits ^ (bits >> np.uint32(16)))


@inline
def next_key(key: np.uint64) -> np.uint64:
    """The key of another, independent stream (SplitMix64)."""
    key = key + np.uint64(0x9E3779B97F4A7C15)
    key = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ (key >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return key ^ (key >> np.uint64(31))


@inline
def uniform(key: np.uint64, counter: int) -> np.float32:
    """Strictly between 0 and 1."""
    whole = np.float32(np.int32(random_bits(key, counter) >> np.uint32(9)))
    return (whole + np.float32(0.5)) * np.float32(2.0**-23)


@inline
def below(key: np.uint64, counter: int, count: int) -> int:
    """One of `range(count)`."""
    return int(np.int64(random_bits(key, counter)) * count >> 32)


@inline
def normal_pair(key: np.uint64, counter: int) -> tuple[float, float]:
    """Two independent standard normal numbers (Box and Muller)."""
    radius = math.sqrt(np.float32(-2) * math.log(uniform(key, 2 * counter)))
    angle = np.float32(math.tau) * uniform(key, 2 * counter + 1)
    return radius * math.cos(angle), radius * math.sin(angle)
