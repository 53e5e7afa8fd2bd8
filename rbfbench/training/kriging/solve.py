"""The weights of units on rows, once their covariance is known."""

from dataclasses import replace

import numpy as np
from scipy.linalg import blas, cho_solve, lapack, solve_triangular

from rbfbench.core.arrays import Floats
from rbfbench.core.samples import Samples
from rbfbench.core.splitting import identical_rows
from rbfbench.model.covariance import Covariance, Term, cholesky
from rbfbench.model.groups import Group, GroupSum
from rbfbench.model.network import Network
from rbfbench.training.kriging.polynomial import Polynomial

_CHUNK_CELLS = 2_000_000
_NEGLIGIBLE = 1e-3  # a variance, as a share of the noise's


def merged(samples: Samples) -> Samples:
    """Each distinct row once, with the mean of its targets and the sum of its weights."""
    first, of_row = np.unique(identical_rows(samples.x.T), return_inverse=True)
    if len(first) == len(samples):
        return samples
    weights = np.bincount(of_row, samples.row_weights)
    sums = [np.bincount(of_row, samples.row_weights * column) for column in samples.y.T]
    return replace(samples.take(first), y=np.column_stack(sums) / weights[:, None], weights=weights)


def on_every_row(
    covariance: Covariance, samples: Samples, bias: bool, linear: bool = False
) -> GroupSum:
    """Solve `(K + noise / weights) w + polynomial = y`, where w is orthogonal to the polynomials.

    The rows must be distinct.
    """
    x = covariance.seen(samples.x)
    matrix, polynomial = covariance.between(x, x), Polynomial(x, bias, linear)
    matrix[np.diag_indices(len(x))] += covariance.noise / samples.row_weights
    product = polynomial.project(matrix)
    weights = cho_solve((cholesky(matrix), True), polynomial.remainder(samples.y), False, False)
    weights = polynomial.remainder(weights)
    return _sum(covariance, x, weights, *polynomial.coefficients(samples.y, weights, product))


def on_some_rows(covariance: Covariance, samples: Samples, bias: bool, centers: int) -> GroupSum:
    """Units on the first rows only, fitted to all rows: the subset of regressors of Rasmussen and
    Williams (2006), eq. 8.14."""
    x, roots = covariance.seen(samples.x), np.sqrt(samples.row_weights)[:, None]
    terms, step = centers + bias, max(1, _CHUNK_CELLS // centers)
    gram, right = np.zeros((terms, terms), order="F"), np.zeros((terms, samples.y.shape[1]))
    gram[:centers, :centers] = covariance.noise * covariance.between(x[:centers], x[:centers])
    for first in range(0, len(x), step):
        rows = slice(first, first + step)
        design = np.ones((len(x[rows]), terms))
        design[:, :centers] = covariance.between(x[rows], x[:centers])
        design *= roots[rows]
        blas.dsyrk(1.0, design.T, beta=1.0, c=gram, overwrite_c=True)
        right += design.T @ (roots[rows] * samples.y[rows])
    gram = np.triu(gram) + np.triu(gram, 1).T
    gram[np.diag_indices(terms)] *= 1 + 1e-13  # the rounding error of its sums
    weights = cho_solve((cholesky(gram), True), right, check_finite=False)
    return _sum(covariance, x[:centers], weights[:centers], None, weights[-1] if bias else None)


def _sum(
    covariance: Covariance, x: Floats, weights: Floats, linear: Floats | None, bias: Floats | None
) -> GroupSum:
    """A group for each term. The first holds the polynomial."""
    groups, outputs = [], tuple(range(weights.shape[1]))
    for term in covariance.terms:
        centers, own = x, weights
        if groups and len(term.inputs) == 1:
            centers, own = _without_redundant(term, x, weights, covariance.noise)
        centers = np.ascontiguousarray(centers[:, term.inputs])
        network = Network(
            "classical", centers, term.widths[None], term.variance * own, basis=term.basis
        )
        if not groups:
            slopes = None if linear is None else linear[list(term.inputs)]
            network = replace(network, linear=slopes, bias=bias)
        transforms = covariance.transforms and tuple(covariance.transforms[k] for k in term.inputs)
        groups.append(Group(network, term.inputs, outputs, transforms))
    return GroupSum(tuple(groups))


def _without_redundant(
    term: Term, x: Floats, weights: Floats, noise: float
) -> tuple[Floats, Floats]:
    """Along one input, a few units can stand in for all. Pivoted Cholesky finds them."""
    tolerance = max(_NEGLIGIBLE * noise, 1e-15 * term.variance)
    factor, order, rank, _ = lapack.dpstrf(
        Covariance((term,), 0.0).between(x, x), tolerance, lower=True
    )
    kept, others = order[:rank] - 1, order[rank:] - 1
    handed_on = factor[rank:, :rank].T @ weights[others]
    top = factor[:rank, :rank]
    return x[kept], weights[kept] + solve_triangular(top, handed_on, "T", lower=True)
