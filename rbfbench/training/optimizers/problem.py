"""What a user's optimizer is given."""

import contextlib
import threading
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rbfbench.core.arrays import Floats, read_only
from rbfbench.core.errors import TrainingError
from rbfbench.training.objective.bounded import BoundedSearch
from rbfbench.training.objective.ledger import BudgetSpent
from rbfbench.training.objective.search import Search


class Problem:
    """A cost to minimize within a box. The search ends by itself when the budget is spent.

    Attributes
    ----------
    low, high : ndarray of shape (D,)
        The box, which is always finite.
    budget : int
        The evaluations that it may spend.
    rng : numpy.random.Generator
        The source of its random numbers.
    """

    def __init__(self, search: Search, budget: int, rng: np.random.Generator) -> None:
        self.low, self.high = search.region.low.copy(), search.region.high.copy()
        self.budget = budget
        self.rng = rng
        self.has_own_loss = False  # whether it has asked for residuals
        self._start_read = False
        self._kept: Floats | None = None
        self._search, self._size = search, len(self.low)
        self._turn = threading.Lock()  # a plugin's threads would share the kernel's scratch

    @property
    def start(self) -> Floats | None:
        """The placed network as a point, or None when the search starts at random."""
        self._start_read = True
        return None if self._search.start is None else self._search.start.copy()

    def first_population(self, size: int) -> Floats:
        """The points (size, D) that the built-in optimizers begin with: uniform in the box, with
        `start` as the first if there is one."""
        points = self._search.region.draw(self.rng, size)
        if (start := self.start) is not None:
            points[0] = start
        return points

    def feasible(self, points: ArrayLike) -> Floats:
        """Points (P, D), or one point, as they would be evaluated: within the box and any
        constraints. It counts no evaluation."""
        array = self._checked(points, dimensions=(1, 2))
        return self._search.feasible(np.atleast_2d(array)).reshape(array.shape)

    def cost(self, points: ArrayLike) -> Any:
        """The costs (P,) of points (P, D), or the cost of one point (D,)."""
        array = self._checked(points, dimensions=(1, 2))
        with self._turn:
            if array.ndim == 2:
                return self._search.costs(array)
            return float(self._search.costs(array[None])[0])

    def gradient(self, point: ArrayLike) -> tuple[float, Floats]:
        """The cost of one point, and its gradient."""
        return self._search.gradient(self._one(point))

    @property
    def x(self) -> Floats:
        """The training inputs (rows, K), scaled as the network sees them."""
        return read_only(self._bounded.objective.task.samples.x)

    @property
    def y(self) -> Floats:
        """The training targets (rows, M), scaled, or one-hot for classes."""
        return read_only(self._bounded.objective.task.samples.y)

    @property
    def parts(self) -> dict[str, slice]:
        """Where a point holds each array that is tuned: centers, widths, weights, linear, bias."""
        return dict(self._bounded.parts)

    def residuals(self, point: ArrayLike) -> Floats:
        """The network's outputs minus `y`, in float64. It counts as one evaluation.

        The last one that the budget allows still returns, so that the plugin can use it.
        """
        objective, ledger = self._bounded.objective, self._search.ledger
        ledger.check()
        self.has_own_loss, point = True, self._one(point)
        residuals = objective.residuals(point)
        with contextlib.suppress(BudgetSpent):
            ledger.record(point, objective.cost_of(point, residuals))
        return residuals

    def keep(self, point: ArrayLike) -> None:
        """Make this point the result, even if another has a lower cost."""
        self._kept = self._bounded.feasible(self._checked(point, dimensions=(1,))[None])[0]

    def close(self) -> None:
        """Tell the ledger how the search ended. rbfbench calls this."""
        ledger = self._search.ledger
        if self._search.start is not None:
            ledger.chosen["start_read"] = float(self._start_read)
        if (kept := self._kept) is not None:
            objective = self._bounded.objective
            ledger.best_point = kept
            ledger.best_cost = objective.cost_of(kept, objective.residuals(kept))

    @property
    def _bounded(self) -> BoundedSearch:
        if not isinstance(self._search, BoundedSearch):
            raise TrainingError("with `project: true` a plugin has only costs; drop that key")
        return self._search

    def _one(self, point: ArrayLike) -> Floats:
        return self.feasible(self._checked(point, dimensions=(1,)))

    def _checked(self, points: ArrayLike, dimensions: tuple[int, ...]) -> Floats:
        array = np.asarray(points, np.float64)
        if array.ndim not in dimensions or array.shape[-1] != self._size:
            raise ValueError(f"a point has {self._size} numbers, but got shape {array.shape}")
        return array
