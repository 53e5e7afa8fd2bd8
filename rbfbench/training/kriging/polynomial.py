"""The constant and linear terms beside the units, and the side conditions that they bring."""

import numpy as np

from rbfbench.core.arrays import Floats

_CHUNK_ROWS = 256


class Polynomial:
    """The polynomials on some rows. The units' weights must be orthogonal to all of them."""

    def __init__(self, x: Floats, bias: bool, linear: bool) -> None:
        self.bias, self.linear = bias, linear
        if linear:
            self._middle = (x.min(axis=0) + x.max(axis=0)) / 2 * bias
            columns = np.column_stack([x - self._middle, np.ones((len(x), int(bias)))])
            sizes = np.linalg.norm(columns, axis=0)
            sizes[sizes == 0] = 1
            left, singular, right = np.linalg.svd(columns / sizes, full_matrices=False)
            kept = singular > 1e-10 * singular[0]
            self._span = left[:, kept]
            self._to_coefficients = right[kept].T / singular[kept] / sizes[:, None]
        else:
            self._span = np.full((len(x), int(bias)), len(x) ** -0.5)
            self._to_coefficients = self._span[:1]
        self._identity = np.eye(self.rank)

    @property
    def rank(self) -> int:
        return self._span.shape[1]

    def remainder(self, values: Floats) -> Floats:
        """Each column less its least-squares polynomial."""
        return values - self._span @ (self._span.T @ values)

    def project(self, matrix: Floats) -> Floats:
        """Make a symmetric matrix act as before on weights that meet the side conditions, and as
        the identity on polynomials. It is then positive definite for every basis that has its
        polynomial. Returns what `coefficients` needs of the matrix as it was."""
        span = self._span
        product = matrix @ span
        half = product - span @ (span.T @ product + self._identity) / 2
        left, right = np.concatenate([span, half], 1), np.concatenate([half, span], 1).T
        for first in range(0, len(matrix), _CHUNK_ROWS):
            matrix[first : first + _CHUNK_ROWS] -= left[first : first + _CHUNK_ROWS] @ right
        return product

    def coefficients(
        self, y: Floats, weights: Floats, product: Floats
    ) -> tuple[Floats | None, Floats | None]:
        """The linear term and the bias that fit what these weights leave of the targets."""
        fitted = self._to_coefficients @ (self._span.T @ y - product.T @ weights)
        if not self.linear:
            return None, fitted[0] if self.bias else None
        slopes = fitted[: len(self._middle)]
        return slopes, fitted[-1] - self._middle @ slopes if self.bias else None
