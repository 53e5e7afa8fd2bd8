"""Exact least squares for a network's weights and bias."""

from dataclasses import replace

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.samples import Samples
from rbfbench.model.network import Network
from rbfbench.training.objective.bounds import Box

_CHUNK_CELLS = 2_000_000


def triangular_form(network: Network, samples: Samples) -> tuple[Floats, Floats]:
    """Small matrices A and B with `|A w - B|^2 = |H w - y|^2` for every w, where H is the hidden
    responses and then a column of ones for the bias. They come from a running QR factorization,
    which needs no row-sized memory and, unlike the Gram matrix, does not square H's condition."""
    terms = network.units + (network.bias is not None)
    columns = terms + samples.y.shape[1]
    step = max(2 * columns, _CHUNK_CELLS // columns)
    factor = np.empty((0, columns))
    for first in range(0, len(samples), step):
        x, y = samples.x[first : first + step], samples.y[first : first + step]
        chunk = np.hstack([network.hidden(x), np.ones((len(x), terms - network.units)), y])
        factor = np.asarray(np.linalg.qr(np.vstack([factor, chunk]), mode="r"))
    return factor[:, :terms], factor[:, terms:]


def solve_weights(
    network: Network, samples: Samples, ridge: Floats | float = 0.0, limits: Box | None = None
) -> Network:
    """The network with the weights and bias that minimize `MSE + sum(ridge * w^2)` within `limits`.
    Both follow the flat order of the weights and then the bias; one number spares the bias."""
    if not isinstance(ridge, np.ndarray):
        first = network.centers.size + network.widths.size
        ridge = network.per_parameter(0.0, weights=ridge)[first:]
    design, targets = triangular_form(network, samples)
    shape = (design.shape[1], targets.shape[1])
    roots = np.sqrt(ridge.reshape(shape) * samples.y.size)
    solution = np.empty(shape)
    for factors in np.unique(roots, axis=1).T:  # usually one solve serves every output
        outputs = np.flatnonzero((factors == roots.T).all(axis=1))
        matrix = np.vstack([design, np.diag(factors)])
        right = np.vstack([targets[:, outputs], np.zeros((len(factors), len(outputs)))])
        solution[:, outputs] = np.linalg.lstsq(matrix, right)[0]
        if limits is not None:
            for output, column in zip(outputs, right.T, strict=True):
                box = limits[output :: shape[1]]
                solution[:, output] = _within(box, matrix, column, solution[:, output])
    bias = None if network.bias is None else solution[-1]
    return replace(network, weights=solution[: network.units], bias=bias)


def _within(box: Box, matrix: Floats, target: Floats, unbounded: Floats) -> Floats:
    solution = box.clip(unbounded)
    movable = box.span > 0
    if np.array_equal(solution, unbounded) or not movable.any():
        return solution
    from scipy.optimize import lsq_linear

    rest = target - matrix[:, ~movable] @ solution[~movable]
    ends = box.low[movable], box.high[movable]
    solution[movable] = lsq_linear(matrix[:, movable], rest, ends, method="bvls", tol=1e-14).x
    return box.clip(solution)
