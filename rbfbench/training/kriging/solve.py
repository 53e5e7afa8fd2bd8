"""The weights of units on rows, once their covariance is known."""

from dataclasses import replace

import numpy as np
from scipy.linalg import blas, cho_solve, lapack, solve_triangular

from rbfbench.core.arrays import Floats, row_parts
from rbfbench.core.samples import Samples
from rbfbench.core.splitting import identical_rows
from rbfbench.model.covariance import Covariance, Term, cholesky
from rbfbench.model.groups import Group, GroupSum
from rbfbench.training.kriging.polynomial import Polynomial

_CHUNK_CELLS = 2_000_000
_JITTER = 1e-12
_LITTLE_VARIANCE = 1e-7  # as a share of the whole, times the rows
_NEGLIGIBLE = 1e-3  # a variance, as a share of the noise's


def merged(samples: Samples) -> Samples:
    """Each distinct row once, with the mean of its targets and the sum of its weights."""
    first, of_row = np.unique(identical_rows(samples.x.T), return_inverse=True)
    if len(first) == len(samples):
        return samples
    weights = np.bincount(of_row, samples.row_weights).astype(float)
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
    Williams (2006), eq. 8.14.

    It is ridge regression on the units' responses, penalized by the centers' own covariance.
    """
    x, weights = covariance.seen(samples.x), samples.row_weights
    own = covariance.between(x[:centers], x[:centers])
    own[np.diag_indices(centers)] += _JITTER * covariance.variance
    if (whitening := _whitening(own, covariance, len(x))) is not None:
        own = np.eye(centers)
    y_mean = weights @ samples.y / weights.sum() * bias
    targets = np.column_stack([samples.y - y_mean, np.ones(len(x))]) * np.sqrt(weights)[:, None]
    own *= covariance.noise
    gram, products = own.T, np.zeros((centers, targets.shape[1]))
    for rows in row_parts(len(x), max(1, _CHUNK_CELLS // centers)):
        features = covariance.between(x[rows], x[:centers]).T
        features *= targets[rows, -1]
        if whitening is not None:
            features = blas.dtrmm(1.0, whitening, features, lower=True, overwrite_b=True)
        blas.dsyrk(1.0, features, beta=1.0, c=gram, overwrite_c=True)
        products += features @ targets[rows]
    for k in range(centers):  # only the upper triangle was summed
        gram[k + 1 :, k] = gram[k, k + 1 :]
    means = products[:, -1] / weights.sum() * bias
    blas.dger(-weights.sum(), means, means, a=gram, overwrite_a=True)
    solved = cho_solve((cholesky(gram.T), True), products[:, :-1], check_finite=False)
    units = solved
    if whitening is not None:
        units = blas.dtrmm(1.0, whitening, solved, lower=True, trans_a=True)
    return _sum(covariance, x[:centers], units, None, y_mean - means @ solved if bias else None)


def _whitening(own: Floats, covariance: Covariance, rows: int) -> Floats | None:
    """The inverse of the centers' Cholesky factor, if the normal equations need it.

    They lose the digits that matter when there is little noise and the units are much alike.
    Whitening the responses keeps those digits, and doubles the work.
    """
    little = _LITTLE_VARIANCE * rows * covariance.variance
    if covariance.noise > little:
        return None
    factor = cholesky(own.copy())
    if np.median(factor.diagonal()) ** 2 > little:
        return None
    return lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]


def _sum(
    covariance: Covariance, x: Floats, weights: Floats, linear: Floats | None, bias: Floats | None
) -> GroupSum:
    """A group for each term. The first holds the polynomial."""
    groups: list[Group] = []
    for term in covariance.terms:
        units = x, weights
        if groups and len(term.inputs) == 1:
            units = _without_redundant(term, x, weights, covariance.noise)
        groups += replace(covariance, terms=(term,)).units(*units).groups
    first, *others = groups
    slopes = None if linear is None else linear[list(first.inputs)]
    network = replace(first.network, linear=slopes, bias=bias)
    return GroupSum((replace(first, network=network), *others))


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
