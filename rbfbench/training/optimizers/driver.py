"""Running a population optimizer's compiled steps, with its budget and its threads."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rbfbench.core import cores
from rbfbench.core.arrays import Floats, Reals
from rbfbench.kernels.evolve import Evaluator, Segment, State, evolve
from rbfbench.kernels.generation import Space
from rbfbench.kernels.indirect import address_of
from rbfbench.training.objective.bounded import BoundedSearch
from rbfbench.training.objective.bounds import Box
from rbfbench.training.objective.search import Search

_MOST_GENERATIONS = 1000  # of a segment
_FIRST_SEGMENT = 3  # generations; their best point already tells the hard rows from the easy ones
_LEAST_PER_SORT = 25  # generations; sorting the rows costs about as much as a few
_UNLIMITED = 2**62


class Driver:
    """Runs the methods of `kernels.generation` on a search, until its ledger ends it.

    Points are float32, in a frame where that suffices. On a network's cost, a segment of many
    generations is one kernel call. The same loop runs in Python if the cost is a Python function,
    or if a generation is worth sharing among threads, which gives the same numbers.
    """

    def __init__(self, search: Search, rng: np.random.Generator) -> None:
        self.search, self.rng, ledger = search, rng, search.ledger
        self._compiled = search.compiled if isinstance(search, BoundedSearch) else None
        region = search.region
        if self._compiled is None:
            self._offset = (region.low + region.high) / 2
            self._scale = np.where(region.span > 0, region.span, 1.0)
        else:
            self._offset, self._scale = self._compiled.batch.offset, self._compiled.batch.scale
        self.space = self.space_of(region)
        self._best, self._lowest = self.to_frame(region.low), np.inf
        self._spent, self._generations, self._sort_at = 0, 0, _FIRST_SEGMENT
        self._limit, self._started = ledger.remaining or _UNLIMITED, ledger.seconds

    def to_frame(self, points: Floats) -> Reals:
        return ((points - self._offset) / self._scale).astype(np.float32, order="C")

    def space_of(self, region: Box) -> Space:
        """The search's limits in the frame, with steps sized by `region`."""
        limits = self.search.limits
        span = self.to_frame(region.high) - self.to_frame(region.low)
        return Space(self.to_frame(limits.low), self.to_frame(limits.high), span)

    def from_frame(self, points: Reals) -> Floats:
        """A coordinate that is on a limit in float32 is exactly on it."""
        limits, given = self.search.limits, points * self._scale + self._offset
        given = np.where(points == self.space.low, limits.low, given)
        return limits.clip(np.where(points == self.space.high, limits.high, given))

    def run(
        self, advance: Callable[..., int], state: State, *, stops_early: bool, size: int = 0
    ) -> None:
        """Evolve `state` until it asks for a restart.

        Parameters
        ----------
        advance, state
            A method's kernel and its state.
        stops_early : bool
            Whether it sets ceilings, so that it pays to sum the largest errors first.
        size : int
            The points of the first generation, if not all.
        """
        most, coordinates = state.generation.points.shape
        compiled, size = self._compiled, size or most
        # A step costs up to a matrix product, which can outweigh the cost when only weights move.
        work = max(compiled.batch.work if compiled else 0, coordinates * min(coordinates, 200))
        longest = min(_MOST_GENERATIONS, cores.items_per_call(most * work))
        loop: Any = evolve.py_func  # type: ignore[attr-defined]
        step: Any = advance
        evaluator = Evaluator(self._evaluate, (), ())
        if compiled is not None and compiled.suits_one_call(most):
            loop, evaluator = evolve, compiled.evaluator
            step = address_of(advance, (state, 0, 0, np.uint64(0)))
        while size:
            worth_sorting = self._limit - self._spent >= _LEAST_PER_SORT * size
            if compiled and stops_early and worth_sorting and self._generations >= self._sort_at:
                compiled.batch.put_worst_rows_first(self._best)
                self._sort_at = self._generations + _LEAST_PER_SORT
            segment = self._next_segment(size, longest)
            done, size = loop(evaluator, step, state, size, segment)
            self._record(segment, done)

    def _evaluate(self, points: Reals, ceilings: Floats, costs: Floats) -> None:
        if self._compiled is not None:
            costs[:] = self._compiled.batch.sums(points, ceilings)
            return
        feasible = self.search.feasible(self.from_frame(points))
        points[:] = self.to_frame(feasible)
        costs[:] = self.search.costs(feasible)

    def _next_segment(self, size: int, longest: int) -> Segment:
        """Under a budget of time, the evaluations still to come are estimated from the pace."""
        ledger, planned = self.search.ledger, self._limit
        count = min(
            longest, max(self._generations, _LEAST_PER_SORT) if self._spent else _FIRST_SEGMENT
        )
        if (seconds := ledger.budget.seconds) is not None:
            share = max(ledger.seconds - self._started, 1e-9) / max(seconds - self._started, 1e-9)
            affordable = int(min(self._spent / share, _UNLIMITED))
            count = max(1, min(count, (affordable - self._spent) // size))
            if planned == _UNLIMITED and self._spent:
                planned = max(affordable, self._spent + size)
        target = ledger.budget.target
        goal = self._compiled.batch.to_sum(target) if self._compiled and target else -np.inf
        keys = self.rng.bit_generator.random_raw(count)
        bests, spent = np.full(count + 1, self._lowest), np.full(count + 1, self._spent)
        return Segment(keys, planned, self._limit, goal, self._best, bests, spent)

    def _record(self, segment: Segment, done: int) -> None:
        """A cost that is a Python function has already told the ledger."""
        spent, bests = segment.spent[: done + 1], segment.bests[1 : done + 1]
        self._spent, self._lowest = int(spent[-1]), bests[-1]
        self._generations += done
        if self._compiled is not None:
            costs = self._compiled.batch.to_cost(bests)
            self.search.ledger.record_steps(
                self.from_frame(self._best), costs, spent[1:] - spent[0]
            )
