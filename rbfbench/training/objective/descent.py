"""Local descents on an objective, counted in its ledger."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.kernels import marquardt, quasi_newton
from rbfbench.kernels.derivatives import make_normal, make_tile
from rbfbench.training.objective.bounds import Box
from rbfbench.training.objective.curvature import curvatures
from rbfbench.training.objective.linear import solve_weights
from rbfbench.training.objective.network_cost import GRADIENT_EVALUATIONS, Objective
from rbfbench.training.objective.scaled import Gradient

_SMALL_WORK = 1e8
_WORK_TO_REFINE = 2e10
_WORK_PER_LOOK = 100_000_000  # a few hundredths of a second between looks at the budget


class Effort(NamedTuple):
    """When one descent stops."""

    iterations: int
    tolerance: float  # the least relative fall of the squared cost per iteration
    to_beat: float = math.inf  # give up when the present rate of descent will not reach this loss


class Descent(ABC):
    """A local optimizer. Its points `q` and its losses are those of `Objective.scaled`."""

    work: float  # of one iteration, in the units of Objective.work
    evaluations: int  # that one iteration counts
    rough: Effort  # enough to rank local optima
    thorough: Effort

    def __init__(self, objective: Objective) -> None:
        self.scaled, self.ledger = objective.scaled, objective.ledger

    @abstractmethod
    def run(self, q: Floats, effort: Effort) -> float:
        """Move `q`, in place, toward a local optimum; return its loss."""

    @abstractmethod
    def solve_coefficients(self, q: Floats) -> float:
        """Give `q` the best coefficients for its units, in place; return its loss. Not counted."""

    def refine(self) -> None:
        """Descend thoroughly from the ledger's best point."""
        if self.ledger.best_point is not None:
            iterations = min(self.thorough.iterations, max(50, int(_WORK_TO_REFINE / self.work)))
            effort = self.thorough._replace(iterations=iterations)
            self.run(self.scaled.from_point(self.ledger.best_point), effort)


class Marquardt(Descent):
    """Levenberg-Marquardt in a box, with variable projection."""

    rough = Effort(200, 1e-3)
    thorough = Effort(1000, 1e-7)

    def __init__(self, objective: Objective) -> None:
        size = len(objective.flat)
        super().__init__(objective)
        scaled = self.scaled
        self.work, self.evaluations = self.work_for(objective), size - scaled.first + 1
        data = scaled.shape, scaled.rows(np.float64), scaled.ridge, scaled.box, scaled.first
        room = make_tile(scaled.shape, np.float64), make_normal(size), make_normal(size)
        self._problem = marquardt.LeastSquaresProblem(*data, *room)

    @staticmethod
    def work_for(objective: Objective) -> float:
        tuned = len(objective.flat) - objective.first
        products = tuned**2 * (objective.task.samples.y.size + tuned / 2)
        return 1.5 * products + 6 * objective.work + 300_000

    def solve_coefficients(self, q: Floats) -> float:
        return marquardt.solve_coefficients(self._problem, q)

    def run(self, q: Floats, effort: Effort) -> float:
        scaled, loss = self.scaled, self.solve_coefficients(q)
        scaled.record(q, loss, 1)
        progress = marquardt.make_progress(loss)
        left, over = effort.iterations, False
        while left and not over:
            # Short calls early in a search let its history show the first iterations.
            step = min(_WORK_PER_LOOK / self.work, self.ledger.evaluations / self.evaluations / 2)
            iterations = min(left, max(1, int(step)))
            limit = self.ledger.remaining or 2**62
            stop = marquardt.Stop(scaled.goal, effort.tolerance, effort.to_beat, limit)
            loss, spent, over = marquardt.descend(self._problem, q, iterations, stop, progress)
            scaled.record(q, loss, spent)
            left -= iterations
        return loss


class QuasiNewton(Descent):
    """L-BFGS in a box, preconditioned by the diagonal of the Gauss-Newton matrix."""

    rough = Effort(500, 1e-4)
    thorough = Effort(2000, 1e-6)
    evaluations = GRADIENT_EVALUATIONS
    _WINDOW = 25  # iterations over which progress is judged
    _RESCALE = 2 * _WINDOW  # iterations between estimates of the curvature
    _ROWS_PER_UNIT = 100  # enough for the weights that a descent starts from

    def __init__(self, objective: Objective, memory: int = 10) -> None:
        super().__init__(objective)
        self.memory = memory
        self.work = self.work_for(objective)

    @staticmethod
    def work_for(objective: Objective) -> float:
        return 2 * objective.work + 200 * len(objective.flat) + 400_000

    def run(self, q: Floats, effort: Effort) -> float:
        scaled = self.scaled
        if not q[scaled.layout.coefficients].any():
            # Huge weights that cancel would be a poor start, and beyond float32.
            self._solve_weights(q, self._ROWS_PER_UNIT * scaled.shape.units, least_ridge=1e-6)
        loss, left = self._iterate(q, effort, scaled.fast)
        if left and loss < 1e-6 * scaled.given.y.size:  # rounding, not the network, stopped it
            loss, _ = self._iterate(q, effort._replace(iterations=left), scaled.exact)
        return loss

    def solve_coefficients(self, q: Floats) -> float:
        self._solve_weights(q, len(self.scaled.given), least_ridge=0.0)
        return self.scaled.exact(q)[0]

    def _solve_weights(self, q: Floats, most_rows: int, least_ridge: float) -> None:
        scaled, linear = self.scaled, self.scaled.layout.coefficients
        rows = len(scaled.given)
        samples = scaled.samples(np.arange(0, rows, -(-rows // most_rows)))
        ridge = np.maximum(scaled.ridge[linear] / scaled.given.y.size, least_ridge)
        solved = solve_weights(scaled.network_at(q), samples, ridge, Box(*scaled.box[:, linear]))
        q[linear] = solved.flatten()[linear]

    def _iterate(self, q: Floats, effort: Effort, gradient: Gradient) -> tuple[float, int]:
        """The loss reached, and the iterations left."""
        scaled, state = self.scaled, quasi_newton.make_state(q, self.memory)
        left, loss, going = effort.iterations, math.inf, True
        while left and going:
            affordable = (self.ledger.remaining or 2**62) // self.evaluations
            batch = min(left, self._WINDOW, max(1, affordable))
            before, done = loss, 0
            if (effort.iterations - left) % self._RESCALE == 0:
                metric = 1 / curvatures(scaled, q)
            while done < batch and going:
                trial_loss, slope = gradient(state.trial)
                going = quasi_newton.advance(state, trial_loss, slope, scaled.box, metric)
                done, loss = done + 1, float(state.scalars[quasi_newton.LOSS])
                going = going and loss > scaled.goal and not self._out_of_time()
            q[:], left = state.point, left - done
            scaled.record(q, loss, done * self.evaluations if affordable else 1)
            if going:
                rate = math.log(before / loss) / done
                going = rate >= effort.tolerance and loss * math.exp(-rate * left) <= effort.to_beat
        return loss, left

    def _out_of_time(self) -> bool:
        limit = self.ledger.budget.seconds
        return limit is not None and self.ledger.seconds >= limit


def descent_for(objective: Objective) -> Descent:
    """Levenberg-Marquardt while its iterations are cheap; it needs far fewer."""
    small = Marquardt.work_for(objective) <= _SMALL_WORK
    return Marquardt(objective) if small else QuasiNewton(objective)
