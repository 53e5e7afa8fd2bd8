"""Levenberg-Marquardt on a lagged network's simulation error."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.model.lags import Lags, Runs
from rbfbench.model.network import Network
from rbfbench.training.dynamic.arx import is_stable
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
) -> Iterator[Network]:
    """Yield ever better networks with a stable linear term, until progress stalls.

    The loss is the squared error of the runs, plus the prior weighed by the present error's
    variance. The damping has the prior's scales, so no step depends on the signals' units.
    """
    from scipy.linalg.lapack import dposv

    from rbfbench.kernels.simulation import Trace, normal_equations, simulate

    shape, widths, measured = network.kernel_shape(), network.layout.widths, records.y[runs.rows]

    def inverted(flat: Floats) -> Floats:
        flat = flat.copy()
        flat[widths] = 1 / np.maximum(np.abs(flat[widths]), 1 / WIDEST)
        return flat

    def run(theta: Floats) -> tuple[float, Floats, Trace]:
        outputs, trace = simulate(shape, theta, lags.array, records.signals, *runs, traced=True)
        residuals = outputs - measured
        return float(np.vdot(residuals, residuals)), residuals, trace

    fed_back = network.per_parameter(-1, linear=lags.array[:, :1].astype(float)) >= records.inputs
    rough_above = _ROUGH**2 * measured.size * measured.var(axis=0).max()
    theta, damping, slow = network.flatten(), 1e-3, 0
    squares, residuals, trace = run(theta)
    while 0 < squares < np.inf and slow < _SLOW_STEPS:
        arrays = network.centers, 1 / network.widths, network.weights, network.arrays["linear"]
        matrix, vector = normal_equations(
            arrays, lags.array, records.inputs, runs.steps, trace, residuals, squares > rough_above
        )
        point, ridge = inverted(theta), prior.precision * squares / measured.size
        vector += ridge * (point - prior.mean)
        loss, diagonal = squares + ridge @ (point - prior.mean) ** 2, matrix.diagonal() + ridge
        scales = prior.precision * squares + 1e-4 * diagonal
        for attempt in range(1, _TRIES + 1):
            np.fill_diagonal(matrix, diagonal + damping * scales)
            _, step, failed = dposv(matrix.T, vector, lower=True)
            moved = network.unflatten(theta := inverted(point - step))
            if not failed and not is_stable(records, lags, moved):
                scales[fed_back] += 100 * diagonal[fed_back] / damping  # the rest can still move
                continue
            tried = run(theta)
            fall = loss - tried[0] - ridge @ (point - step - prior.mean) ** 2
            if fall > 0 and not failed:
                break
            damping *= 4 * attempt
        else:
            return
        # Nielsen's rule: less damping the better the quadratic model foretold the fall.
        promised = step @ (vector + damping * scales * step)
        damping *= max(0.2, 1 - (2 * min(1, fall / promised) - 1) ** 3)
        slow = slow + 1 if fall < _TOLERANCE * loss else 0
        squares, residuals, trace = tried
        yield (network := moved)
