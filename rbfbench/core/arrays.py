"""The array types that kernels take, and small operations on rows."""

from collections.abc import Iterable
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


def row_parts(rows: int, step: int) -> list[slice]:
    """Slices that cover so many rows, for work whose temporary arrays should stay small."""
    return [slice(first, first + step) for first in range(0, rows, step)]


def take_columns(x: Floats, positions: tuple[int, ...]) -> Floats:
    """With no copy, if they are all of them in order."""
    return x if positions == tuple(range(x.shape[1])) else x.take(np.array(positions, int), axis=1)


def random_rows(rows: int, most: int, rng: np.random.Generator | None = None) -> Ints:
    """The ascending positions of at most `most` of so many rows. With no `rng`, always the same."""
    if rows <= most:
        return np.arange(rows)
    return np.sort((rng or np.random.default_rng(0)).choice(rows, most, replace=False))


def softmax(logits: Floats) -> Floats:
    """Of each row. SciPy has one too, but importing that would slow a short `predict`."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def running_qr(parts: Iterable[Floats]) -> Floats:
    """The triangle R of the QR factorization of these stacked rows, holding one part at a time.

    It stands in for the rows in least squares. Unlike their Gram matrix, it keeps their condition.
    """
    triangle: list[Floats] = []
    for part in parts:
        triangle = [np.asarray(np.linalg.qr(np.vstack([*triangle, part]), mode="r"))]
    return triangle[0]
