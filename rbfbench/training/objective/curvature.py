"""A cheap estimate of how sharply the loss bends along each parameter."""

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.training.objective.scaled import Scaled

_ROWS_PER_UNIT = 16


def curvatures(scaled: Scaled, q: Floats) -> Floats:
    """About the diagonal of the Gauss-Newton matrix, from a sample of the rows, and above 0.

    Scaling L-BFGS by it saves most of the iterations: units differ widely in height and reach.
    """
    network, rows = scaled.network_at(q), len(scaled.samples)
    x = scaled.samples.x[:: -(-rows // (_ROWS_PER_UNIT * max(16, network.units)))]
    h, share = network.hidden(x), rows / len(x)
    weights = network.weights - network.normalized * network.weights.mean(axis=0)
    heights = np.square(weights).sum(axis=1, keepdims=True)
    heights = share * (heights + 0.1 * heights.mean())  # a flat unit may yet grow
    result = network.unflatten(np.full(len(q), float(rows)))
    result.weights[:] = share * np.square(h).sum(axis=0)[:, None]
    if scaled.shape.sigmoid:
        slopes = heights * np.square(h * (1 - h)).T
        result.centers[:], result.widths[:] = slopes @ x**2, slopes.sum(axis=1, keepdims=True)
    else:
        # Sums over rows of slope^2 (x - c)^2 and slope^2 (x - c)^4, by the binomial theorem.
        slopes, c, squares = heights * np.square(h).T, network.centers, x * x
        m0 = slopes.sum(axis=1, keepdims=True)
        m1, m2, m3, m4 = (slopes @ power for power in (x, squares, squares * x, squares**2))
        second = m2 - c * (2 * m1 - c * m0)
        fourth = m4 - c * (4 * m3 - c * (6 * m2 - c * (4 * m1 - c * m0)))
        shared = tuple(axis for axis in (0, 1) if network.widths.shape[axis] == 1)
        result.centers[:] = second / network.widths**4
        result.widths[:] = fourth.sum(axis=shared, keepdims=True) / network.widths**2
    diagonal = np.maximum(result.flatten(), 0) + scaled.ridge
    return diagonal + 0.05 * diagonal[: scaled.linear.start].mean() + 1e-9 * rows
