"""The covariance function of a Gaussian process: a sum of radial terms, and noise."""

from dataclasses import dataclass

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.model.basis import BASES
from rbfbench.model.transforms import Transforms, applied

_CHUNK_CELLS = 16_000  # so that a basis's intermediate arrays stay in the cache


def squared_distances(a: Floats, b: Floats) -> Floats:
    """Between the rows of two matrices, or of two stacks of them, by one matrix product."""
    return np.abs(_padded(a, first=True) @ _padded(b, first=False).swapaxes(-1, -2))


def _padded(rows: Floats, first: bool) -> Floats:
    """Rows whose products are `|a|² + |b|² - 2 a.b`."""
    padded = np.ones((*rows.shape[:-1], rows.shape[-1] + 2))
    padded[..., 2:] = rows if first else -2 * rows
    padded[..., int(first)] = (rows * rows).sum(axis=-1)
    return padded


@dataclass(frozen=True, eq=False)
class Term:
    """`variance * basis(r²)`, with the distance r measured along some of the inputs."""

    basis: str
    inputs: tuple[int, ...]
    widths: Floats  # one for each of `inputs`
    variance: float

    def between(self, a: Floats, b: Floats) -> Floats:
        """For two sets of rows that hold all inputs: (len(a), len(b))."""
        middle = b[:, self.inputs].mean(axis=0)  # far from it, the distances would lose digits
        a, b = ((rows[:, self.inputs] - middle) / self.widths for rows in (a, b))
        matrix, step = squared_distances(a, b), max(1, _CHUNK_CELLS // len(b))
        for first in range(0, len(a), step):
            chunk = matrix[first : first + step]
            np.multiply(BASES[self.basis].value(chunk), self.variance, out=chunk)
        return matrix


@dataclass(frozen=True, eq=False)
class Covariance:
    """How alike the targets of two rows are expected to be.

    Parameters
    ----------
    terms : tuple of Term
        They are summed. Their variances are on the scale of the squared target.
    noise : float
        The variance of what the inputs do not explain, in a row of weight 1.
    transforms : tuple of Transform or None
        One for each input, applied before distances are measured; empty if there are none.
    """

    terms: tuple[Term, ...]
    noise: float
    transforms: Transforms = ()

    @property
    def variance(self) -> float:
        """Of the noise-free target at any one point, for bases that are 1 at their center."""
        return sum(term.variance for term in self.terms)

    def seen(self, x: Floats) -> Floats:
        """The transformed inputs, which `between` takes."""
        return applied(self.transforms, x)

    def coordinates(self, x: Floats) -> Floats:
        """The inputs in units of the first term's widths, so that near rows are alike."""
        return self.seen(x)[:, self.terms[0].inputs] / self.terms[0].widths

    def between(self, a: Floats, b: Floats) -> Floats:
        """The noise-free covariances of two sets of transformed rows: (len(a), len(b))."""
        matrix = self.terms[0].between(a, b)
        for term in self.terms[1:]:
            matrix += term.between(a, b)
        return matrix


def cholesky(matrix: Floats) -> Floats:
    """The lower factor of a symmetric matrix, which it overwrites.

    Where rounding has left the matrix indefinite, its diagonal is raised until it is not.
    """
    from scipy.linalg import lapack

    matrix = np.asfortranarray(matrix.T)  # no copy
    diagonal = matrix.diagonal().copy()
    for raised in 10.0 ** np.arange(-15, 1):
        if not lapack.dpotrf(matrix, lower=True, overwrite_a=True, clean=False)[1]:
            return matrix
        for k in range(len(matrix)):  # the upper triangle is untouched
            matrix[k + 1 :, k] = matrix[k, k + 1 :]
        np.fill_diagonal(matrix, diagonal + raised * abs(diagonal).max())
    raise np.linalg.LinAlgError("the covariance matrix is not positive definite")
