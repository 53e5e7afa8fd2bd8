"""Errors of a GRNN, whose output is a weighted mean of the targets of stored patterns.

Everything is float32, on centered data of unit size. A `gain` turns a squared distance into a power
of 2. Each block of query rows writes its own result, so threads change no sum.
"""

from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats, Ints, Reals
from rbfbench.kernels.distance import squared_distances
from rbfbench.kernels.exp2 import exp2
from rbfbench.kernels.jit import bare_kernel, inline
from rbfbench.kernels.lanes import (
    Vector,
    load,
    maximum,
    minimum,
    muladd,
    splat,
    store,
    total,
    where_less,
)

_FAR = 1e30


class GroupedRows(NamedTuple):
    """Stored patterns as plain arrays, or queries laid out by `to_blocks`."""

    x: Reals
    y: Reals
    groups: Reals  # one column; from 1, so that a padded lane has 0


@inline
def _others_distances(
    patterns: GroupedRows, queries: GroupedRows, block: int, out: Reals
) -> Vector:
    """Fill in squared distances, each query's own group out of reach; return the smallest."""
    nearest = splat(out, _FAR)
    for j in range(len(out)):
        apart = load(queries.groups, block) - patterns.groups[j, 0]
        square = squared_distances(queries.x, block, patterns.x, j)
        square = where_less(apart * apart, 0.5, _FAR, square)
        nearest = minimum(nearest, square)
        store(out, j, square)
    return nearest


@inline
def _respond(distances: Reals, nearest: Vector, gain: float, h: Reals) -> Vector:
    """Fill `h` with the responses as shares of the nearest one, and return 1 / their sum."""
    whole, gains = splat(h, 0), splat(h, gain)
    for j in range(len(h)):
        response = exp2((nearest - load(distances, j)) * gains)
        store(h, j, response)
        whole += response
    return 1 / whole


@inline
def _weighted_sum(h: Reals, targets: Reals, output: int) -> Vector:
    result = splat(h, 0)
    for j in range(len(h)):
        result = muladd(load(h, j), targets[j, output], result)
    return result


@inline
def _is_row(queries: GroupedRows, block: int) -> Vector:
    return minimum(load(queries.groups, block), 1)


@bare_kernel
def left_out_errors(
    patterns: GroupedRows, queries: GroupedRows, gains: Floats, out: Floats, scratch: Reals
) -> None:
    """`out[block, i]`: the squared errors at `gains[i]`. `scratch` is (2, patterns, LANES)."""
    distances, h, outputs = scratch[0], scratch[1], patterns.y.shape[1]
    for block in range(len(out)):
        nearest = _others_distances(patterns, queries, block, distances)
        for i in range(len(gains)):
            share = _respond(distances, nearest, gains[i], h)
            squares = splat(h, 0)
            for m in range(outputs):
                error = _weighted_sum(h, patterns.y, m) * share - load(
                    queries.y, block * outputs + m
                )
                squares = muladd(error, error, squares)
            out[block, i] = total(squares * _is_row(queries, block))


@bare_kernel
def left_out_gradient(
    patterns: GroupedRows, queries: GroupedRows, out: Floats, scratch: Reals
) -> None:
    """At gain 1, `out[block]`: the derivative of the squared errors by the logarithm of each
    input's width, and then the squared errors themselves."""
    sensitivity, h = scratch[0], scratch[1]
    inputs, outputs = patterns.x.shape[1], patterns.y.shape[1]
    for block in range(len(out)):
        nearest = _others_distances(patterns, queries, block, sensitivity)
        share, is_row = _respond(sensitivity, nearest, 1.0, h), _is_row(queries, block)
        squares = splat(h, 0)
        for m in range(outputs):
            mean = _weighted_sum(h, patterns.y, m) * share
            error = (mean - load(queries.y, block * outputs + m)) * is_row
            squares = muladd(error, error, squares)
            for j in range(len(h)):  # half the derivative by pattern j's log response
                term = load(h, j) * (patterns.y[j, m] - mean) * (error * share)
                store(sensitivity, j, term + load(sensitivity, j) if m else term)
        for k in range(inputs):
            query, slope = load(queries.x, block * inputs + k), splat(h, 0)
            for j in range(len(h)):
                step = query - patterns.x[j, k]
                slope = muladd(step * step, load(sensitivity, j), slope)
            out[block, k] = 4 * np.log(2) * total(slope)
        out[block, inputs] = total(squares)


@bare_kernel
def fill_distances(patterns: Reals, queries: Reals, out: Reals) -> None:
    """`out[block, j]`: the squared distances from a block of queries to pattern j."""
    for block in range(len(out)):
        for j in range(len(patterns)):
            store(out, block * len(patterns) + j, squared_distances(queries, block, patterns, j))


class Subsets(NamedTuple):
    """Networks that each store some of the patterns."""

    members: Ints  # (networks, units): indices of patterns
    gains: Floats  # (networks,)
    targets: Reals  # (patterns, outputs)
    spans: Ints  # (outputs, 2): the units that may have a target other than 0 for each output


@bare_kernel
def subset_errors(
    subsets: Subsets, distances: Reals, queries: GroupedRows, out: Floats, h: Reals
) -> None:
    """`out[block, network]`: the rows whose largest output is not their largest target, and the
    squared errors. Blocks are outermost, so one block's distances serve every network in cache."""
    members, outputs = subsets.members, len(subsets.spans)
    for block in range(len(out)):
        first, is_row = block * distances.shape[1], _is_row(queries, block)
        for i in range(len(members)):
            nearest = splat(h, _FAR)
            for j in range(len(h)):
                square = load(distances, first + members[i, j])
                nearest = minimum(nearest, square)
                store(h, j, square)
            share = _respond(h, nearest, subsets.gains[i], h)
            squares, largest, right = splat(h, 0), splat(h, -1), splat(h, 0)
            for m in range(outputs):
                mean, target = splat(h, 0), load(queries.y, block * outputs + m)
                for j in range(subsets.spans[m, 0], subsets.spans[m, 1]):
                    mean = muladd(load(h, j), subsets.targets[members[i, j], m], mean)
                right = where_less(largest, mean, target, right)
                largest = maximum(largest, mean)
                error = mean * share - target
                squares = muladd(error, error, squares)
            out[block, i, 0] = total((1 - right) * is_row)
            out[block, i, 1] = total(squares * is_row)
