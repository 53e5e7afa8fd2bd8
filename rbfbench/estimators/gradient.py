"""The derivative of a network's outputs with respect to its inputs."""

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.model.network import Network

_CHUNK_CELLS = 2_000_000


def input_gradient(network: Network, x: Floats) -> Floats:
    """(rows, outputs, inputs), in scaled units."""
    slopes = np.empty((len(x), network.weights.shape[1], x.shape[1]))
    step = max(1, _CHUNK_CELLS // max(1, network.centers.size))
    for first in range(0, len(x), step):
        rows = slice(first, first + step)
        slopes[rows] = network.weights.T @ _unit_slopes(network, x[rows])
    return slopes


def _unit_slopes(network: Network, x: Floats) -> Floats:
    """(rows, units, inputs)."""
    h = network.hidden(x)[:, :, None]
    if network.variant == "sigmoid":
        return h * (1 - h) * network.centers
    of_exponent = (network.centers - x[:, None]) / network.widths**2
    if network.normalized:
        of_exponent -= (h * of_exponent).sum(axis=1, keepdims=True)
    return h * of_exponent
