"""BFGS for the few dozen parameters of a covariance (Nocedal and Wright 2006, algorithm 6.1).

SciPy's spends longer between evaluations than a small likelihood takes. This one also returns its
curvature, from which a search on similar rows converges in a few steps.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats

_ARMIJO = 1e-4
_LONGEST_STEP = 1.5  # along any one parameter
_BACKTRACKS = 5


class Minimum(NamedTuple):
    point: Floats
    inverse_hessian: Floats | None = None
    loss: float = np.inf
    evaluations: int = 0


def minimize(
    function: Callable[[Floats], tuple[float, Floats]],
    start: Minimum,
    tolerance: float,
    most_evaluations: float,
) -> Minimum:
    """Descend until two steps in a row lower the loss by less than `tolerance`.

    `function` gives the loss and its gradient. The loss may be infinite.
    """
    if most_evaluations < 1:
        return start._replace(evaluations=0)
    point, inverse = start.point, start.inverse_hessian
    loss, slope = function(point)
    evaluations, slow_steps = 1, 0
    while slow_steps < 2 and evaluations < most_evaluations and loss < np.inf:
        step = -slope if inverse is None else -inverse @ slope
        step *= min(1.0, _LONGEST_STEP / (abs(step).max() or 1.0))
        for _ in range(int(min(_BACKTRACKS, most_evaluations - evaluations))):
            new_loss, new_slope = function(point + step)
            evaluations += 1
            if new_loss < loss + _ARMIJO * (slope @ step):
                break
            step *= 0.3
        else:
            break
        change = new_slope - slope
        if (curvature := step @ change) > 0:
            if inverse is None:
                inverse = np.eye(len(point)) * (step @ step) / curvature
            moved = inverse @ change / curvature
            half = np.outer(step, (1 + change @ moved) / (2 * curvature) * step - moved)
            inverse = inverse + half + half.T  # eq. 6.17
        slow_steps = slow_steps + 1 if loss - new_loss < tolerance else 0
        point, loss, slope = point + step, new_loss, new_slope
    return Minimum(point, inverse, loss, evaluations)
