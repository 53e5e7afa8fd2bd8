"""The covariance function of a Gaussian process: a sum of radial terms, and noise."""

from dataclasses import dataclass

import numpy as np

from rbfbench.core import cores
from rbfbench.core.arrays import Floats, take_columns
from rbfbench.model.basis import BASES
from rbfbench.model.groups import Group, GroupSum
from rbfbench.model.network import Network
from rbfbench.model.transforms import Transforms, applied

_ROWS_PER_CALL = 256


@dataclass(frozen=True, eq=False)
class Term:
    """`variance * basis(r²)`, with the distance r measured along some of the inputs."""

    basis: str
    inputs: tuple[int, ...]
    widths: Floats  # one for each of `inputs`
    variance: float

    def add_to(self, matrix: Floats, a: Floats, b: Floats) -> None:
        """Add its values for two sets of rows, which hold all inputs, to (len(a), len(b))."""
        from rbfbench.kernels.gram import add_terms

        a, b = (np.require(take_columns(rows, self.inputs), None, ["C", "W"]) for rows in (a, b))
        basis, terms = BASES[self.basis].kernel_token, (1 / self.widths, np.array([self.variance]))
        cores.share(
            lambda rows: add_terms(basis, a[rows], b, *terms, matrix[rows]),
            len(a),
            matrix.size * (3 * len(self.inputs) + 12),
            _ROWS_PER_CALL,
        )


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
        return take_columns(self.seen(x), self.terms[0].inputs) / self.terms[0].widths

    def between(self, a: Floats, b: Floats) -> Floats:
        """The noise-free covariances of two sets of transformed rows: (len(a), len(b))."""
        matrix = np.zeros((len(a), len(b)))
        for term in self.terms:
            term.add_to(matrix, a, b)
        return matrix

    def units(self, centers: Floats, weights: Floats) -> GroupSum:
        """`between(seen(x), centers) @ weights` as a function of x, with a group for each term."""
        groups = []
        for term in self.terms:
            own = centers.take(term.inputs, axis=1), term.widths[None]
            scaled = np.multiply(term.variance, weights, order="C")
            transforms = self.transforms and tuple(self.transforms[k] for k in term.inputs)
            network = Network("classical", *own, scaled, basis=term.basis)
            groups.append(Group(network, term.inputs, tuple(range(weights.shape[1])), transforms))
        return GroupSum(tuple(groups))


def cholesky(matrix: Floats) -> Floats:
    """The lower factor of a symmetric matrix, which it overwrites.

    Where rounding has left the matrix indefinite, its diagonal is raised until it is not.
    """
    from scipy.linalg import lapack

    matrix = np.asfortranarray(matrix.T)  # no copy
    diagonal = matrix.diagonal().copy()
    for raised in 10.0 ** np.arange(-15, 6):  # the last are for one that is all rounding error
        if not lapack.dpotrf(matrix, lower=True, overwrite_a=True, clean=False)[1]:
            return matrix
        for k in range(len(matrix)):  # the upper triangle is untouched
            matrix[k + 1 :, k] = matrix[k, k + 1 :]
        np.fill_diagonal(matrix, diagonal + raised * abs(diagonal).max())
    raise np.linalg.LinAlgError("the covariance matrix is not positive definite")
