"""Exact least squares for a network's coefficients: its weights, linear term and bias."""

import numpy as np

from rbfbench.core.arrays import Floats, row_parts, running_qr
from rbfbench.core.samples import Samples
from rbfbench.model.network import Network
from rbfbench.training.objective.bounds import Box

_CHUNK_CELLS = 2_000_000


def triangular_form(network: Network, samples: Samples) -> tuple[Floats, Floats]:
    """Small matrices A and B with `|A w - B|^2 = |H w - y|^2` for every w, where H is
    `network.design(x)` and rows count by their weights."""
    terms, roots = network.terms, np.sqrt(samples.row_weights)[:, None]
    columns = terms + samples.y.shape[1]
    factor = running_qr(
        np.hstack([network.design(samples.x[rows]), samples.y[rows]]) * roots[rows]
        for rows in row_parts(len(samples), max(2 * columns, _CHUNK_CELLS // columns))
    )
    return factor[:, :terms], factor[:, terms:]


def solve_weights(
    network: Network, samples: Samples, ridge: Floats | float = 0.0, limits: Box | None = None
) -> Network:
    """The network with the coefficients w that minimize `MSE + sum(ridge * w^2)` within `limits`.

    `ridge` and `limits` follow `network.layout.coefficients`. One number for `ridge` applies to the
    units' weights alone.
    """
    flat, coefficients = network.flatten(), network.layout.coefficients
    if not isinstance(ridge, np.ndarray):
        ridge = network.per_parameter(0.0, weights=ridge)[coefficients]
    design, targets = triangular_form(network, samples)
    shape = (design.shape[1], targets.shape[1])
    roots = np.sqrt(ridge.reshape(shape) * samples.y.size)
    solution, sizes = np.empty(shape), np.ones(shape[0])
    if network.linear is not None:  # or lstsq would take inputs in tiny units for rounding errors
        low, high = samples.x_statistics[:2]
        sizes[network.units :][: len(low)] = np.maximum(-low, high)
        sizes[sizes == 0] = 1
    for factors in np.unique(roots, axis=1).T:  # usually one solve serves every output
        outputs = np.flatnonzero((factors == roots.T).all(axis=1))
        matrix = np.vstack([design, np.diag(factors)])
        right = np.vstack([targets[:, outputs], np.zeros((len(factors), len(outputs)))])
        solution[:, outputs] = np.linalg.lstsq(matrix / sizes, right)[0] / sizes[:, None]
        if limits is not None:
            for output, column in zip(outputs, right.T, strict=True):
                box = limits[output :: shape[1]]
                solution[:, output] = _within(box, matrix, column, solution[:, output])
    flat[coefficients] = solution.ravel()
    return network.unflatten(flat)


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
