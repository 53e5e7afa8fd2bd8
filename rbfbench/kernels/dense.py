"""Small dense linear algebra, for loops in which a call to BLAS would cost more than the work."""

import math

import numpy as np

from rbfbench.core.arrays import Floats, Ints
from rbfbench.kernels.jit import kernel, summing_kernel

_ACTIVE_SET_PASSES = 8


@summing_kernel
def add_products(rows: Floats, first: int, stop: int, length: int, out: Floats) -> None:
    """`out[i, j] += rows[i, :length] . rows[j, :length]` for `first <= j <= i < stop`.

    Working on 3 x 3 entries at once keeps the sums in registers; it overruns `stop` by up to 2.
    """
    for i in range(first, stop, 3):
        for j in range(first, i + 1, 3):
            s00 = s01 = s02 = s10 = s11 = s12 = s20 = s21 = s22 = 0.0
            for t in range(length):
                a0, a1, a2 = rows[i, t], rows[i + 1, t], rows[i + 2, t]
                b0, b1, b2 = rows[j, t], rows[j + 1, t], rows[j + 2, t]
                s00, s01, s02 = s00 + a0 * b0, s01 + a0 * b1, s02 + a0 * b2
                s10, s11, s12 = s10 + a1 * b0, s11 + a1 * b1, s12 + a1 * b2
                s20, s21, s22 = s20 + a2 * b0, s21 + a2 * b1, s22 + a2 * b2
            for n, value in enumerate((s00, s01, s02, s10, s11, s12, s20, s21, s22)):
                out[i + n // 3, j + n % 3] += value


@summing_kernel
def _solve(matrix: Floats, right: Floats, size: int) -> bool:
    """Cholesky in place on the lower triangle; `right` becomes the solution."""
    for j in range(size):
        pivot, value = matrix[j, j], right[j]
        for k in range(j):
            pivot -= matrix[j, k] * matrix[j, k]
            value -= matrix[j, k] * right[k]
        if not pivot > 0:
            return False
        matrix[j, j] = inverse = 1 / math.sqrt(pivot)
        right[j] = value * inverse
        for i in range(j + 1, size, 4):  # four rows share each load; the last one may repeat
            a, b, c, d = i, min(i + 1, size - 1), min(i + 2, size - 1), min(i + 3, size - 1)
            va, vb, vc, vd = matrix[a, j], matrix[b, j], matrix[c, j], matrix[d, j]
            for k in range(j):
                factor = matrix[j, k]
                va, vb = va - matrix[a, k] * factor, vb - matrix[b, k] * factor
                vc, vd = vc - matrix[c, k] * factor, vd - matrix[d, k] * factor
            matrix[a, j], matrix[b, j] = va * inverse, vb * inverse
            matrix[c, j], matrix[d, j] = vc * inverse, vd * inverse
    for i in range(size - 1, -1, -1):
        right[i] = value = right[i] * matrix[i, i]
        for k in range(i):
            right[k] -= matrix[i, k] * value
    return True


@summing_kernel
def _model_gain(matrix: Floats, vector: Floats, step: Floats, first: int) -> float:
    gain = 0.0
    for i in range(first, len(step)):
        row = 2 * vector[i] + matrix[i, i] * step[i]
        for j in range(first, i):
            row += 2 * matrix[i, j] * step[j]
        gain -= row * step[i]
    return gain


@kernel
def _solve_free(
    matrix: Floats, vector: Floats, damping: Floats, free: Ints, step: Floats, out: Floats
) -> bool:
    """The damped Newton step for the `free` parameters, the others moving by `step`."""
    system = np.empty((len(free), len(free)))
    for a, i in enumerate(free):
        for b in range(np.uintp(a + 1)):
            system[a, b] = matrix[i, np.uintp(free[b])]
        system[a, a] += damping[i]
        out[a] = -vector[i]
    for j in range(len(step)):
        if step[j] != 0:
            for a, i in enumerate(free):
                out[a] -= matrix[max(i, j), min(i, j)] * step[j]
    return _solve(system, out, len(free))


@kernel
def box_step(
    matrix: Floats, vector: Floats, damping: Floats, box: Floats, first: int, point: Floats
) -> float:
    """Move `point[first:]` by a step s that lowers `2 vector.s + s.(matrix + damping).s`, staying
    between `box[0]` and `box[1]`. Return the fall of that model without its damping, or NaN.

    The step is followed until a parameter meets its bound; that one is held and the rest re-solved.
    """
    size = len(point)
    held, step, solution = np.zeros(size), np.zeros(size), np.empty(size)
    free, count = np.empty(size, np.int64), 0
    for i in range(first, size):
        outward = point[i] <= box[0, i] if vector[i] > 0 else point[i] >= box[1, i]
        if not outward:
            free[count] = i
            count += 1
    for _ in range(_ACTIVE_SET_PASSES):
        if not _solve_free(matrix, vector, damping, free[:count], held, solution):
            return math.nan
        share = 1.0
        for a in range(count):
            i = free[a]
            move = solution[a] - step[i]
            if move != 0:
                share = min(share, max(0.0, (box[int(move > 0), i] - point[i]) / move))
        kept = 0
        for a in range(count):
            i = free[a]
            move = solution[a] - step[i]
            end = box[int(move > 0), i]
            if move != 0 and (end - point[i]) / move <= share:
                held[i] = step[i] = step[i] + end - point[i]
                point[i] = end
            else:
                step[i] += share * move
                point[i] += share * move
                free[kept] = i
                kept += 1
        if kept == count:
            break
        count = kept
    return _model_gain(matrix, vector, step, first)
