"""The account of a search: evaluations spent, the best point, and how the cost fell."""

import contextlib
import math
from collections.abc import Iterator

import numpy as np
from pydantic import Field

from rbfbench.core import clock
from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.settings import Settings

_HISTORY_POINTS = 100  # kept evenly spaced, and as many again on a logarithmic axis


class Budget(Settings):
    """Limits that apply to every optimizer. The first one that is reached ends the search."""

    evaluations: int | None = Field(default=None, ge=1, le=10**12)
    """Stop after this many evaluations of the cost. It replaces an optimizer's own number of
    iterations, and schedules such as PSO's inertia are stretched to fit it."""
    target: float | None = Field(default=None, ge=0)
    """Stop at this cost: the training RMSE in scaled units, with any penalty added."""
    seconds: float | None = Field(default=None, gt=0)
    """Stop after this many seconds. Without `evaluations`, schedules are stretched to fit that
    time. Results then depend on the machine's speed."""

    @property
    def sets_length(self) -> bool:
        """Whether it takes the place of an optimizer's own count of iterations or evaluations."""
        return self.evaluations is not None or self.seconds is not None

    def share(self, part: float) -> "Budget":
        evaluations = self.evaluations and math.ceil(part * self.evaluations)
        seconds = self.seconds and part * self.seconds
        return Budget(evaluations=evaluations, target=self.target, seconds=seconds)


class BudgetSpent(BaseException):
    """Ends a search normally. Not an Exception, so that no optimizer swallows it by accident."""


class Ledger:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.evaluations = 0
        self.best_cost = math.inf
        self.best_point: Floats | None = None
        self.chosen: dict[str, float] = {}  # settings that the search took from the data
        self._started = clock.now()
        self._recorded_at = 0.0
        self._improvements: list[Floats] = []

    @property
    def seconds(self) -> float:
        return clock.now() - self._started

    @property
    def remaining(self) -> int | None:
        """Evaluations left, or None when their number is not limited."""
        limit = self.budget.evaluations
        return None if limit is None else max(0, limit - self.evaluations)

    @contextlib.contextmanager
    def stage(self, budget: Budget) -> Iterator[None]:
        """Run a block under another budget, and go on after it unless the whole one is spent."""
        whole, self.budget = self.budget, budget
        try:
            with contextlib.suppress(BudgetSpent):
                yield
        finally:
            self.budget = whole
        self.check()

    def record(self, point: Floats | None, cost: float, evaluations: int = 1) -> None:
        """Count evaluations whose lowest cost was at `point`; raise BudgetSpent at a limit."""
        self.evaluations += evaluations
        self._recorded_at = self.seconds
        if point is not None and cost < self.best_cost:
            self.best_cost, self.best_point = float(cost), point.copy()
            self._improvements.append(np.array([[self.evaluations, self._recorded_at, cost]]))
        self.check()

    def check(self) -> None:
        """Raise BudgetSpent if a limit has been reached."""
        budget = self.budget
        if (
            self.remaining == 0
            or (budget.target is not None and self.best_cost <= budget.target)
            or (budget.seconds is not None and self.seconds >= budget.seconds)
        ):
            raise BudgetSpent

    def record_steps(self, point: Floats, costs: Floats, spent: Ints) -> None:
        """`record` for a compiled loop. After each step, `costs` is the lowest so far and `spent`
        the loop's evaluations; `point` has the last cost."""
        steps = np.flatnonzero(costs < np.minimum(self.best_cost, np.append(np.inf, costs[:-1])))
        if len(steps):
            seconds = np.linspace(self._recorded_at, self.seconds, len(costs) + 1)[steps + 1]
            evaluations = self.evaluations + spent[steps]
            self._improvements.append(np.column_stack([evaluations, seconds, costs[steps]]))
            self.best_cost, self.best_point = float(costs[-1]), point.copy()
        self.record(None, math.inf, int(spent[-1]))

    def history(self) -> Floats:
        """A few hundred rows of (evaluations, seconds, best cost), up to the search's end."""
        if not self._improvements:
            return np.empty((0, 3))
        rows = np.vstack([*self._improvements, [self.evaluations, self.seconds, self.best_cost]])
        if len(rows) <= 2 * _HISTORY_POINTS:
            return rows
        first, last = rows[0, 0], rows[-1, 0]
        marks = [space(first, last, _HISTORY_POINTS) for space in (np.linspace, np.geomspace)]
        kept = np.searchsorted(rows[:, 0], np.concatenate(marks), side="right") - 1
        return rows[np.unique(np.append(kept, len(rows) - 2))]
