"""Covariance matrices of radial terms, and derivatives through them, in float64.

The columns of the rows are shared out evenly among the terms: one term has all of them, or each
term has one. `inverse_widths` has an entry for each column, and `variances` for each term.
"""

from typing import Any

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.kernels.basis import GAIN, slope, value
from rbfbench.kernels.blocks import read_block
from rbfbench.kernels.jit import inline, kernel
from rbfbench.kernels.lanes import LANES, Vector, item, load, muladd, splat, store, total


@inline
def _argument(
    block: Floats, rows: Floats, row: int, inverse_widths: Floats, first: int, stop: int
) -> Vector:
    """GAIN r², from one row to each of a block, along the columns from `first` up to `stop`."""
    square, other = splat(block, 0), splat(block, 0)  # two sums, so that neither waits for itself
    for k in range(first, stop):
        step = (load(block, k) - item(rows, row * rows.shape[1] + k)) * item(inverse_widths, k)
        square, other = other, muladd(step, step, square)
    return (square + other) * GAIN


@kernel
def add_terms(
    basis: Any, a: Floats, b: Floats, inverse_widths: Floats, variances: Floats, matrix: Floats
) -> None:
    """`matrix[i, j] += sum(variance * basis(r²(a[i], b[j])))`."""
    block, run = np.zeros((b.shape[1], LANES)), np.empty(LANES)
    each = b.shape[1] // len(variances)
    for first in range(0, len(b), LANES):
        count = min(LANES, len(b) - first)
        read_block(b, first, block)
        for row in range(len(a)):
            whole = splat(block, 0)
            for term in range(len(variances)):
                r2 = _argument(block, a, row, inverse_widths, term * each, (term + 1) * each)
                whole = muladd(value(basis, r2, r2), item(variances, term), whole)
            store(run, 0, whole)
            part = matrix[row, first : first + count]
            for lane in range(count):
                part[lane] += run[lane]


@kernel
def through_terms(
    basis: Any, x: Floats, inverse_widths: Floats, variances: Floats, by_matrix: Floats
) -> tuple[Floats, Floats]:
    """From a loss's derivative by the matrix of `x` with itself, which is symmetric, to its
    derivatives by `x` and by the logarithm of each variance."""
    rows, columns = x.shape
    by_x, by_variances = np.empty((rows, columns)), np.zeros(len(variances))
    block, each = np.zeros((columns, LANES)), columns // len(variances)
    for first in range(0, rows, LANES):
        count, run = min(LANES, rows - first), np.zeros(LANES)
        sums = np.zeros((columns + len(variances), LANES))
        read_block(x, first, block)
        for row in range(rows):
            for lane in range(count):
                run[lane] = item(by_matrix, row * rows + first + lane)
            weights = load(run, 0)
            for term in range(len(variances)):
                r2 = _argument(block, x, row, inverse_widths, term * each, (term + 1) * each)
                at = columns + term
                store(sums, at, muladd(weights, value(basis, r2, r2), load(sums, at)))
                pull = weights * slope(basis, r2, r2)
                for k in range(term * each, (term + 1) * each):
                    step = load(block, k) - item(x, row * columns + k)
                    store(sums, k, muladd(pull, step, load(sums, k)))
        for term in range(len(variances)):
            by_variances[term] += variances[term] * total(load(sums, columns + term))
        for lane in range(count):
            for k in range(columns):
                factor = 4 * variances[k // each] * inverse_widths[k] * inverse_widths[k]
                by_x[first + lane, k] = factor * sums[k, lane]
    return by_x, by_variances
