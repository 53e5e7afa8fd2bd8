"""The marginal likelihood of a covariance's parameters, and its gradient.

It is the restricted likelihood (Patterson and Thompson 1971): that of the targets with their
polynomial part projected out, so it exists for thin-plate, cubic and multiquadric units too. The
overall variance is profiled out. Blocks of rows count as independent, so that time grows only as
the rows do. The gradient is Rasmussen and Williams (2006), eq. 5.9.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from rbfbench.core.arrays import Floats, Ints
from rbfbench.kernels.gram import add_terms, through_terms
from rbfbench.model.basis import BASES
from rbfbench.training.kriging.family import JITTER, Family, Point
from rbfbench.training.kriging.polynomial import Polynomial


class _Block(NamedTuple):
    rows: Ints
    polynomial: Polynomial
    noisiness: Floats  # the inverse of each row's weight


class _Factored(NamedTuple):
    """The blocks' covariance matrices at one point, with the polynomials projected out."""

    loss: float  # without the prior
    variance: float  # the likeliest of the first part
    factors: list[Floats]  # Cholesky's
    whitened: list[Floats]  # the targets over those


class Likelihood:
    """Called with parameters, it gives the negative log posterior and its gradient."""

    def __init__(self, family: Family, blocks: list[Ints]) -> None:
        self.family, samples, form = family, family.samples, family.form
        noisiness = 1 / samples.row_weights
        self._blocks = [
            _Block(rows, Polynomial(samples.x[rows], form.bias, form.linear), noisiness[rows])
            for rows in blocks
        ]
        self.rows = np.concatenate(blocks)
        self._freedom = max(1, len(self.rows) - sum(b.polynomial.rank for b in self._blocks))
        self._bases = [BASES[part.basis].kernel_token for part in form.parts]

    def loss(self, theta: Floats) -> float:
        """The negative log posterior alone."""
        factored, offset = self._factor(self.family.at(theta)), theta - self.family.typical
        return factored.loss + offset @ self.family.precision @ offset / 2

    def variance(self, theta: Floats) -> float:
        """The likeliest variance of the first part."""
        return self._factor(self.family.at(theta)).variance

    def __call__(self, theta: Floats) -> tuple[float, Floats]:
        family, point = self.family, self.family.at(theta)
        factored, gradient = self._factor(point), np.zeros(len(theta))
        by_x, outputs = np.zeros((len(self._bases), *point.x.shape)), point.y.shape[1]
        for block, factor, white in zip(self._blocks, *factored[2:], strict=False):
            root = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
            root = block.polynomial.remainder(root.T)
            alpha = root @ white / math.sqrt(factored.variance * outputs)
            by_matrix = root @ root.T  # the inverse; then the derivative, over outputs / 2
            by_matrix -= alpha @ alpha.T
            diagonal, x = by_matrix.diagonal(), point.x[block.rows]
            gradient[family.ridge] += point.ridge * (diagonal @ block.noisiness)
            for number, (basis, part) in enumerate(zip(self._bases, point.parts, strict=True)):
                by_x[number, block.rows], by_variances = through_terms(basis, x, *part, by_matrix)
                if number:
                    by_jitter = JITTER * diagonal.sum() * part[1]
                    gradient[family.variances[number]] += by_variances + by_jitter
            if point.y_slopes is not None:
                change = np.vdot(alpha, point.y_slopes[block.rows]) / math.sqrt(factored.variance)
                gradient[family.target_power] += 2 * (change - family.log_y[block.rows].sum())
        for at, by_width in zip(family.widths, (by_x * point.x).sum(axis=1), strict=True):
            gradient[at] = -by_width.sum() if family.form.shared_width else -by_width
        if len(family.powered):
            gradient[family.powers] = (by_x.sum(axis=0)[:, family.powered] * point.x_slopes).sum(0)
        offset = theta - family.typical
        pull = family.precision @ offset
        return factored.loss + pull @ offset / 2, outputs / 2 * gradient + pull

    def _factor(self, point: Point) -> _Factored:
        """The loss is infinite if a matrix is not positive definite."""
        factors, whitened, log_determinant, squares = [], [], 0.0, 0.0
        jitter = JITTER * sum(variances.sum() for _, variances in point.parts)
        for block in self._blocks:
            matrix, x = np.diag(point.ridge * block.noisiness + jitter), point.x[block.rows]
            for basis, part in zip(self._bases, point.parts, strict=True):
                add_terms(basis, x, x, *part, matrix)
            block.polynomial.project(matrix)
            factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
            if failed:
                return _Factored(math.inf, 1.0, [], [])
            y = block.polynomial.remainder(point.y[block.rows])
            factors.append(factor)
            whitened.append(lapack.dtrtrs(factor, y, lower=True)[0])
            log_determinant += 2 * np.log(factor.diagonal()).sum()
            squares += np.vdot(whitened[-1], whitened[-1])
        outputs = point.y.shape[1]
        variance = float(squares) / (self._freedom * outputs) + 1e-30
        loss = outputs * (self._freedom * math.log(variance) + log_determinant) / 2
        if point.y_slopes is not None:  # the Jacobian of the target's transform
            loss -= (point.target_power - 1) * self.family.log_y[self.rows].sum()
        return _Factored(loss, variance, factors, whitened)
