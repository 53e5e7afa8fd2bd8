"""Levenberg-Marquardt on a lagged network's simulation error."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.model.lags import Lags, Runs
from rbfbench.model.network import Network
from rbfbench.training.dynamic.arx import Poles
from rbfbench.training.dynamic.stretches import Records

WIDEST = 1e12  # the width along a regressor that a unit ignores
_TRIES = 8  # rejected steps, each damped more, before a point counts as a minimum
_TOLERANCE = 2e-3  # the relative fall of the loss below which a step counts as slow
_SLOW_STEPS = 3
_ROUGH = 0.01  # the NRMSE above which the prior outweighs the rounding of single precision


class NormalPrior(NamedTuple):
    """Independent normal priors on the flat parameters, with the widths inverted."""

    mean: Floats
    precision: Floats


def descend(
    records: Records, lags: Lags, network: Network, prior: NormalPrior, runs: Runs
) -> Iterator[Floats]:
    """Yield the flat parameters of ever better networks with a stable linear term.

    The loss is the squared error of the runs, plus the prior weighed by the present error's
    variance. The damping has the prior's scales, so no step depends on the signals' units.
    """
    from scipy.linalg import lapack

    from rbfbench.kernels.sensitivities import NormalEquations

    simulate = lags.simulator(network, records.signals, runs, traced=True)
    normal_equations, poles = NormalEquations(simulate), Poles(records, lags)
    layout, measured, outputs = network.layout, records.y[runs.rows], len(records.targets)

    def inverted(flat: Floats) -> Floats:
        flat = flat.copy()
        flat[layout.widths] = 1 / np.maximum(np.abs(flat[layout.widths]), 1 / WIDEST)
        return flat

    def run(theta: Floats) -> tuple[float, Floats]:
        residuals = simulate(theta) - measured
        return float(np.vdot(residuals, residuals)), residuals

    fed_back = network.per_parameter(-1, linear=lags.array[:, :1].astype(float)) >= records.inputs
    rough_above = _ROUGH**2 * measured.size * measured.var(axis=0).max()
    theta, damping, slow = network.flatten(), 1e-3, 0
    squares, residuals = run(theta)
    while 0 < squares < np.inf and slow < _SLOW_STEPS:
        point, ridge = inverted(theta), prior.precision * (squares / measured.size)
        matrix, vector = normal_equations(point, residuals, squares > rough_above)
        solve = lapack.sposv if matrix.dtype == np.float32 else lapack.dposv
        vector += ridge * (point - prior.mean)
        loss, diagonal = squares + ridge @ (point - prior.mean) ** 2, matrix.diagonal() + ridge
        scales = prior.precision * squares + 1e-4 * diagonal
        for attempt in range(1, _TRIES + 1):
            matrix.flat[:: len(matrix) + 1] = diagonal + damping * scales
            _, step, failed = solve(matrix.T, vector, lower=True)
            theta = inverted(moved := point - step)
            if not failed and not poles.are_stable(theta[layout.linear].reshape(-1, outputs)):
                scales[fed_back] += 100 * diagonal[fed_back] / damping  # the rest can still move
                continue
            tried = run(theta)
            fall = loss - tried[0] - ridge @ (moved - prior.mean) ** 2
            if fall > 0 and not failed:
                break
            damping *= 4 * attempt
        else:
            return
        # Nielsen's rule: less damping the better the quadratic model foretold the fall.
        promised = step @ (vector + damping * scales * step)
        damping *= max(0.2, 1 - (2 * min(1, fall / promised) - 1) ** 3)
        slow = slow + 1 if fall < _TOLERANCE * loss else 0
        squares, residuals = tried
        yield theta
