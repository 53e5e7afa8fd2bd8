"""A cheap estimate of how sharply the loss bends along each parameter."""

import numpy as np

from rbfbench.core.arrays import Floats, Reals
from rbfbench.kernels.derivatives import make_tile, run_tile
from rbfbench.training.objective.scaled import ScaledObjective

_ROWS_PER_UNIT = 16
_STEEPEST = 1e3  # on the tip of a pointed unit, the slope would swamp the sums below in rounding


def curvatures(scaled: ScaledObjective, q: Floats) -> Floats:
    """About the diagonal of the Gauss-Newton matrix, from a sample of the rows, and above 0.

    Scaling L-BFGS by it saves most of the iterations: units differ widely in height and reach.
    """
    network, rows = scaled.network_at(q), len(scaled.given)
    sample = scaled.rows(np.float32, step=-(-rows // (_ROWS_PER_UNIT * max(16, network.units))))
    tile = make_tile(scaled.shape, np.float32, len(sample.x))
    run_tile(scaled.shape, q, sample, 0, tile)
    x, shares = _by_column(sample.x).T, np.square(_by_column(sample.mask)[0])
    shares *= rows / shares.sum()

    result = network.unflatten(np.full(len(q), float(rows)))
    result.weights[:] = (np.square(_by_column(tile.h)) @ shares)[:, None]
    if result.linear is not None:
        result.linear[:] = (shares @ x**2)[:, None]
    weights = network.weights - network.normalized * network.weights.mean(axis=0)
    heights = np.square(weights).sum(axis=1, keepdims=True)
    heights += 0.1 * heights.mean()  # a flat unit may yet grow
    slopes = heights * shares * np.square(_by_column(tile.slopes.clip(-_STEEPEST, _STEEPEST)))
    c, squares, m0 = network.centers, x * x, slopes.sum(axis=1, keepdims=True)
    if network.basis_function.radial:
        # Sums over rows of slope^2 (x - c)^2 and slope^2 (x - c)^4, by the binomial theorem.
        m1, m2, m3, m4 = (slopes @ power for power in (x, squares, squares * x, squares**2))
        second = m2 - c * (2 * m1 - c * m0)
        fourth = m4 - c * (4 * m3 - c * (6 * m2 - c * (4 * m1 - c * m0)))
        shared = tuple(axis for axis in (0, 1) if network.widths.shape[axis] == 1)
        result.centers[:] = 4 * second / network.widths**4
        result.widths[:] = 4 * fourth.sum(axis=shared, keepdims=True) / network.widths**2
    else:
        result.centers[:], result.widths[:] = slopes @ squares, m0
    diagonal = np.maximum(result.flatten(), 0) + scaled.ridge
    return diagonal + 0.05 * diagonal[: scaled.layout.weights.start].mean() + 1e-9 * rows


def _by_column(blocks: Reals) -> Floats:
    """(blocks, columns, LANES) as (columns, rows)."""
    return blocks.transpose(1, 0, 2).astype(np.float64, order="C").reshape(blocks.shape[1], -1)
