"""PSO on a network's compiled cost: in float32, and with sums that stop early."""

from typing import TYPE_CHECKING

import numpy as np

from rbfbench.core import cores
from rbfbench.core.arrays import Floats
from rbfbench.kernels.cost import new_scratch
from rbfbench.kernels.flight import fly
from rbfbench.training.objective.bounds import Box
from rbfbench.training.objective.network_cost import Objective
from rbfbench.training.optimizers.population import Schedule
from rbfbench.training.optimizers.pso.swarm import Swarm, draw_keys

if TYPE_CHECKING:
    from rbfbench.training.optimizers.pso.settings import ParticleSwarm

_WORK_PER_LEG = 500_000_000  # a few hundredths of a second between looks at the budget
_LEAST_STEPS_PER_SORT = 25  # sorting the rows costs about as much as an iteration


class Flight:
    """Each leg of iterations runs fused in one kernel or, when the particles are worth sharing
    among cores, step by step. Both give the same numbers."""

    def __init__(self, settings: "ParticleSwarm", objective: Objective, points: Floats) -> None:
        self.settings, self.objective, self.batch = settings, objective, objective.batch
        limits, region = (
            Box(*self.batch.to_frame(np.array([box.low, box.high])).astype(np.float64))
            for box in (objective.limits, objective.region)
        )
        self.swarm = Swarm(settings, self.batch.to_frame(points), limits, region.span)
        self.limits = limits
        # A particle's cost matters only if it beats its own best, so its sum can stop there.
        never = np.full(len(points), np.inf)
        self.ceilings = self.swarm.own_cost if settings.early_stop else never

    def run(self, schedule: Schedule, rng: np.random.Generator) -> None:
        size, ledger = len(self.ceilings), self.objective.ledger
        work = size * self.batch.work
        leg = min(1000, max(1, _WORK_PER_LEG // work))
        shared = leg == 1 or cores.threads_for(size, work) > 1
        step = sorted_at = 0
        while step < (iterations := schedule.length(step)):
            if step - sorted_at >= _LEAST_STEPS_PER_SORT:
                self.batch.put_worst_rows_first(self.swarm.leader)
                sorted_at = step
            whole = iterations - step if ledger.remaining is None else ledger.remaining // size
            count = max(1, min(leg, whole, max(step, _LEAST_STEPS_PER_SORT)))
            inertias = self.settings.inertia(np.arange(step, step + count), iterations)
            keys = draw_keys(rng, count)
            (self._step_by_step if shared or not whole else self._fused)(inertias, keys)
            step += count

    def _fused(self, inertias: Floats, keys: np.ndarray) -> None:
        swarm, batch, target = self.swarm, self.batch, self.objective.ledger.budget.target
        bests = np.empty(len(keys))
        done = fly(
            (swarm.state, swarm.rule),
            (batch.shape, batch.rows, batch.ridge, new_scratch(batch.shape, batch.theta)),
            (swarm.position, self.ceilings, np.empty(len(self.ceilings))),
            (inertias, keys),
            -1.0 if target is None else batch.to_sum(target),
            bests,
        )
        costs = batch.to_cost(bests[:done])
        self.objective.ledger.record_steps(self._leader(), costs, len(self.ceilings))

    def _step_by_step(self, inertias: Floats, keys: np.ndarray) -> None:
        swarm, ledger = self.swarm, self.objective.ledger
        for inertia, key in zip(inertias, keys, strict=True):
            points = swarm.position[: ledger.remaining]
            swarm.remember(self.batch.sums(points, self.ceilings))
            cost = self.batch.to_cost(swarm.state.leader_cost)[0]
            ledger.record(self._leader() if cost < ledger.best_cost else None, cost, len(points))
            swarm.move(inertia, key)

    def _leader(self) -> Floats:
        """In the caller's units; a coordinate on a bound in float32 is exactly on it there."""
        leader, given = self.swarm.leader, self.objective.limits
        point = np.where(leader == self.limits.low, given.low, self.batch.from_frame(leader))
        return given.clip(np.where(leader == self.limits.high, given.high, point))
