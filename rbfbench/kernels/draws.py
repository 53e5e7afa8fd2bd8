"""Counter-based random numbers: a draw depends only on its key and its counter.

Loops of such draws vectorize, and a generation's numbers do not depend on how a search is cut into
kernel calls.
"""

import math
from typing import Any

import numpy as np

from rbfbench.core.arrays import Reals
from rbfbench.kernels.exp2 import build_log
from rbfbench.kernels.jit import inline, intrinsic
from rbfbench.kernels.lanes import LANES, aligned, build_call, load, muladd, splat, store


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


@intrinsic
def _log(_: Any, value: Any) -> Any:
    return value(value), lambda _context, builder, _types, values: build_log(builder, *values)


@intrinsic
def _sqrt(_: Any, value: Any) -> Any:
    return value(value), lambda _c, builder, _types, values: build_call(builder, "sqrt", *values)


def new_normals(count: int) -> Reals:
    """Room for `fill_normals` to draw at least so many."""
    return aligned((2 * math.ceil(count / (2 * LANES)),), np.float32).ravel()


@inline
def fill_normals(key: np.uint64, out: Reals) -> None:
    """Standard normal numbers, by Box and Muller's method on lanes."""
    for i in range(len(out)):
        out[i] = uniform(key, i)
    for run in range(0, len(out) // LANES, 2):
        radius = _sqrt(_log(load(out, run)) * -2)
        half_angle = (load(out, run + 1) - 0.5) * math.pi
        square, sine, cosine = half_angle * half_angle, splat(out, 1), splat(out, 1)
        for power in range(12, 0, -2):  # Taylor's series, by Horner's rule
            sine = muladd(square * sine, -1 / (power * (power + 1)), 1)
            cosine = muladd(square * cosine, -1 / (power * (power - 1)), 1)
        sine *= half_angle
        store(out, run, radius * (cosine * cosine - sine * sine))
        store(out, run + 1, radius * (2 * sine * cosine))
