"""Kernel ridge regression: a fixed unit on every row, all of one width.

A few tuned units are poor at a surface that is equally smooth in every direction, such as a
quadratic or an oblique wave. Many wide ones, whose large weights cancel, draw it almost exactly.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.samples import Samples
from rbfbench.model.network import Network, width_shape
from rbfbench.training.validation import Validation

_MOST_ROWS = 1500  # time grows as their cube
_WIDTHS = 0.2 * 1.6 ** np.arange(8)  # times the typical distance of a row from the middle
_RIDGES = 10.0 ** np.arange(0, -9, -1)
_FIRST = 3, 2  # the search starts at this width and ridge
_MOVES = (0, 1), (1, 1), (0, -1), (-1, -1), (1, 0), (-1, 0)  # wider units need less ridge


@dataclass(frozen=True)
class KernelRidge:
    network: Network  # fitted without holding any rows out
    residuals: Floats  # on the folds' held-out rows


def fit_kernel_ridge(like: Network, validation: Validation) -> KernelRidge:
    """A Gaussian network of the same variant, whose width and ridge are best on the first fold."""
    spreads = validation.samples.spreads()
    radius = np.linalg.norm(spreads) or 1.0
    by_input = np.where(spreads > 0, spreads * np.sqrt(len(spreads)), radius)
    reach = by_input if like.widths.shape[1] > 1 else radius
    folds = [(part.at_most(_MOST_ROWS, validation.rng), held) for part, held in validation.folds]

    def solved(samples: Samples, at: tuple[int, int]) -> Network:
        widths = np.full(width_shape(like.variant, *samples.x.shape), _WIDTHS[at[0]] * reach)
        bias = None if like.bias is None else samples.y.mean(axis=0)
        network = replace(like, centers=samples.x, widths=widths, weights=samples.y, bias=bias)
        matrix = network.hidden(samples.x)
        matrix[np.diag_indices(len(samples))] += _RIDGES[at[1]]
        targets = samples.y if bias is None else samples.y - bias
        return replace(network, weights=np.linalg.solve(matrix, targets))

    @cache
    def residuals(at: tuple[int, int], fold: int) -> Floats:
        part, held = folds[fold]
        return solved(part, at).predict(held.x) - held.y

    def error(at: tuple[int, int]) -> float:
        return float(np.linalg.norm(residuals(at, 0)))

    best = _FIRST
    while step := next((at for at in _around(best) if error(at) < error(best)), None):
        best = step
    network = solved(validation.samples.at_most(_MOST_ROWS, validation.rng), best)
    return KernelRidge(network, np.vstack([residuals(best, fold) for fold in range(len(folds))]))


def _around(at: tuple[int, int]) -> list[tuple[int, int]]:
    moved = ((at[0] + width, at[1] + ridge) for width, ridge in _MOVES)
    return [(w, r) for w, r in moved if 0 <= w < len(_WIDTHS) and 0 <= r < len(_RIDGES)]
