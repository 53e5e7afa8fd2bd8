"""The marginal likelihood of a covariance's parameters, and its gradient.

It is the restricted likelihood (Patterson and Thompson 1971): that of the targets with their
polynomial part projected out, so it exists for thin-plate, cubic and multiquadric units too. The
overall variance is profiled out. Blocks of rows count as independent, so that time grows only as
the rows do. The gradient is Rasmussen and Williams (2006), eq. 5.9.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from rbfbench.core.arrays import Floats, Ints
from rbfbench.model.basis import BASES
from rbfbench.model.covariance import squared_distances
from rbfbench.training.kriging.family import JITTER, Family
from rbfbench.training.kriging.polynomial import Polynomial


class _Terms(NamedTuple):
    """A part's terms on one block."""

    z: Floats  # (terms, rows, inputs of each), in units of the widths
    value: Floats  # (terms, rows, rows): the basis
    slope: Floats  # and its derivative by r²


class _Solved(NamedTuple):
    """One block at one point."""

    parts: list[_Terms]
    inverse: Floats  # of its covariance matrix, with the polynomial projected out
    alpha: Floats  # that times the targets
    squares: float  # and times the targets again
    log_determinant: float


@dataclass(frozen=True, eq=False)
class _Block:
    rows: Ints
    polynomial: Polynomial
    noisiness: Floats  # the inverse of each row's weight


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

    def __call__(self, theta: Floats) -> tuple[float, Floats]:
        family = self.family
        (x, x_slopes), (y, y_slopes) = family.x(theta), family.y(theta)
        if (solved := self._solve(theta, x, y)) is None:
            return math.inf, np.zeros_like(theta)
        variance, outputs = self._variance(solved), y.shape[1]
        log_determinant = sum(each.log_determinant for each in solved)
        loss = outputs * (self._freedom * math.log(variance) + log_determinant) / 2
        gradient, by_x = np.zeros(len(theta)), np.zeros_like(x)
        for block, each in zip(self._blocks, solved, strict=True):
            by_matrix = outputs / 2 * each.inverse - each.alpha @ (each.alpha.T / (2 * variance))
            by_x[block.rows] = self._add_gradient(theta, block, each.parts, by_matrix, gradient)
            if y_slopes is not None:
                gradient[family.target_power] += (
                    np.vdot(each.alpha, y_slopes[block.rows]) / variance
                )
        gradient[family.powers] = (by_x[:, family.powered] * x_slopes).sum(axis=0)
        if y_slopes is not None:  # the Jacobian of the target's transform
            logs = family.log_y[self.rows].sum()
            loss -= (theta[family.target_power][0] - 1) * logs
            gradient[family.target_power] -= logs
        pull = family.precision @ (theta - family.typical)
        return loss + pull @ (theta - family.typical) / 2, gradient + pull

    def variance(self, theta: Floats) -> float:
        """The likeliest variance of the first part."""
        solved = self._solve(theta, self.family.x(theta)[0], self.family.y(theta)[0])
        return 1.0 if solved is None else self._variance(solved)

    def _variance(self, solved: list[_Solved]) -> float:
        count = self._freedom * solved[0].alpha.shape[1]
        return sum(each.squares for each in solved) / count + 1e-30

    def _solve(self, theta: Floats, x: Floats, y: Floats) -> list[_Solved] | None:
        """None if a matrix is not positive definite."""
        family, solved = self.family, []
        variances = family.part_variances(theta)
        ridge, jitter = math.exp(theta[family.ridge][0]), JITTER * sum(map(np.sum, variances))
        for block in self._blocks:
            matrix, parts = np.diag(ridge * block.noisiness + jitter), []
            for part, widths, shares in zip(
                family.form.parts, family.widths, variances, strict=True
            ):
                z = x[block.rows] / np.exp(theta[widths])
                z = z.T[:, :, None] if part.additive else z[None]
                r2 = squared_distances(z, z)
                _diagonals(r2)[:] = 0
                parts.append(_Terms(z, *BASES[part.basis].value_and_slope(r2)))
                matrix += (shares @ parts[-1].value.reshape(len(z), -1)).reshape(matrix.shape)
            block.polynomial.project(matrix)
            factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
            if failed:
                return None
            log_determinant = 2 * np.log(factor.diagonal()).sum()
            root = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
            root = block.polynomial.remainder(root.T)
            white = root.T @ y[block.rows]
            squares = float(np.vdot(white, white))
            solved.append(_Solved(parts, root @ root.T, root @ white, squares, log_determinant))
        return solved

    def _add_gradient(
        self, theta: Floats, block: _Block, parts: list[_Terms], by_matrix: Floats, gradient: Floats
    ) -> Floats:
        """From the derivative by a block's matrix. Returns that by its inputs."""
        family, diagonal, by_x = self.family, by_matrix.diagonal(), 0.0
        gradient[family.ridge] += np.exp(theta[family.ridge]) * (diagonal @ block.noisiness)
        for number, shares in enumerate(family.part_variances(theta)):
            (z, value, by_r2), widths = parts[number], family.widths[number]
            if number:
                by_share = value.reshape(len(z), -1) @ by_matrix.ravel() + JITTER * diagonal.sum()
                gradient[family.variances[number]] += shares * by_share
            by_r2 *= by_matrix
            _diagonals(by_r2)[:] = 0
            by_z = 4 * shares[:, None, None] * (by_r2.sum(axis=2, keepdims=True) * z - by_r2 @ z)
            by_width = -(by_z * z).sum(axis=1).ravel()
            gradient[widths] += by_width.sum() if family.form.shared_width else by_width
            by_x += by_z.transpose(1, 0, 2).reshape(len(diagonal), -1) / np.exp(theta[widths])
        return np.asarray(by_x)


def _diagonals(matrices: Floats) -> Floats:
    """A writable view of the diagonal of each in a stack."""
    return matrices.reshape(len(matrices), -1)[:, :: matrices.shape[1] + 1]
