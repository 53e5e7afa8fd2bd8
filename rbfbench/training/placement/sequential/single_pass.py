"""One pass under fixed rules: the kernel's arrays, kept as large as the network needs."""

import math
from collections.abc import Mapping

import numpy as np

from rbfbench.core.arrays import Floats, Ints, read_only
from rbfbench.core.errors import TrainingError
from rbfbench.kernels.growing import (
    DECOUPLED,
    FULL,
    LMS,
    PENDING,
    SEEN,
    UNITS,
    GrowthRules,
    GrowthState,
    Sample,
)
from rbfbench.kernels.kalman import BATCH
from rbfbench.kernels.lanes import LANES, aligned
from rbfbench.kernels.sequential import DIVERGED, NEEDS_ROOM, UpdateScratch, learn
from rbfbench.model.network import Network

_FIRST_ROOM = 8


class SinglePass:
    """The state of a growing network, and the calls of the kernel that advance it."""

    def __init__(self, rules: GrowthRules, inputs: int, outputs: int) -> None:
        self.rules, self.inputs, self.outputs = rules, inputs, outputs
        self.size = outputs + inputs + 1
        self.diverged = False
        self._allocate(min(_FIRST_ROOM, self._affordable_units()))

    @property
    def units(self) -> int:
        return int(self.state.counts[UNITS])

    @property
    def seen(self) -> int:
        return int(self.state.counts[SEEN])

    def feed(self, x: Floats, y: Floats) -> Ints:
        """Learn from finite rows. Returns the number of units after each."""
        x, y = read_only(x), read_only(y)
        sizes, done = np.empty(len(x), np.int64), 0
        while done < len(x):
            self._check_not_diverged()
            rest = x[done:], y[done:], sizes[done:]
            rows, status = learn(self.rules, self.state, self._sample, self._scratch, *rest)
            done += rows
            self.diverged = status == DIVERGED
            if status == NEEDS_ROOM:
                self._make_room()
        return sizes

    def network(self, bias: bool) -> Network:
        self._check_not_diverged()
        rules, units = self.rules, self.state.units[: self.units]
        if not len(units):  # every target was within e_min of 0; a Network has at least one unit
            units = np.append(np.zeros(self.size - 1), rules.eps_max)[None]
        return Network(
            "reduced",
            centers=units[:, self.outputs : -1] * rules.input_scale,
            widths=abs(units[:, -1:]) * (rules.input_scale / math.sqrt(2)),
            weights=units[:, : self.outputs] * rules.target_scale,
            bias=np.zeros(self.outputs) if bias else None,
            normalized=rules.normalized,
        )

    def arrays(self) -> dict[str, np.ndarray]:
        """The state as plain matrices, whatever the kernel's layout and spare room."""
        self._check_not_diverged()
        state, count = self.state, self.units
        arrays = {"seen": state.counts[SEEN], "recent": state.recent, "peak": state.peak[0]}
        arrays |= {"units": state.units[:count], "idle": state.idle[:count]}
        if self.rules.update == DECOUPLED:
            arrays["covariance"] = state.covariance[:count]
        elif self.rules.update == FULL:
            n = count * self.size
            arrays["covariance"] = np.hstack(list(state.covariance[:, :n]))[:, :n]
            arrays["pending"] = np.hstack(list(state.pending[:, : state.counts[PENDING]]))[:, :n]
        return arrays

    def restore(self, arrays: Mapping[str, np.ndarray]) -> None:
        """The inverse of `arrays`. Raises ValueError or KeyError if they do not fit the rules."""
        count, seen = len(arrays["units"]), int(arrays["seen"])
        pending = len(arrays["pending"]) if self.rules.update == FULL else 0
        if seen < count or pending >= BATCH or count > self._affordable_units():
            raise ValueError("its counts are impossible")
        self._allocate(max(count, 1))
        state = self.state
        state.counts[[UNITS, SEEN, PENDING]] = count, seen, pending
        for name, expected in self.arrays().items():
            if arrays[name].shape != expected.shape or not np.isfinite(arrays[name]).all():
                raise ValueError(f"{name} should be finite numbers of shape {expected.shape}")
        state.units[:count], state.idle[:count] = arrays["units"], arrays["idle"]
        state.recent[:], state.peak[0] = arrays["recent"], arrays["peak"]
        if self.rules.update == DECOUPLED:
            state.covariance[:count] = arrays["covariance"]
        elif self.rules.update == FULL:
            for name in "covariance", "pending":
                for panel, first in enumerate(range(0, count * self.size, LANES)):
                    _copy_into(getattr(state, name)[panel], arrays[name][:, first : first + LANES])

    def _check_not_diverged(self) -> None:
        if self.diverged:
            remedy = "lower eta" if self.rules.update == LMS else "lower p0 and q0 or raise r"
            raise TrainingError(
                f"the learner diverged at row {self.seen + 1:,}; {remedy}, or scale the data"
            )

    def _affordable_units(self) -> int:
        cells = int(self.rules.memory_limit_mb * 2**20 / 8)
        limits = {FULL: math.isqrt(cells) // self.size, DECOUPLED: cells // self.size**2}
        return min(self.rules.max_units, limits.get(self.rules.update, self.rules.max_units))

    def _make_room(self) -> None:
        old, room = self.state, min(self.units * 3 // 2 + 1, self._affordable_units())
        if room <= self.units:
            full = self.rules.update == FULL
            remedy = "set filter: decoupled (DEKF), which needs far less" if full else "use ran"
            raise TrainingError(
                f"at row {self.seen + 1:,}, the covariance of {self.units + 1:,} units would "
                f"outgrow memory_limit_mb ({self.rules.memory_limit_mb:g}); {remedy}, "
                "or raise eps_min or set max_units for fewer units"
            )
        self._allocate(room)
        for target, source in zip(self.state, old, strict=True):
            _copy_into(target, source)

    def _allocate(self, room: int) -> None:
        update, size = self.rules.update, self.size
        panels = room * size // LANES + 1
        if update == FULL:
            covariance = aligned((panels, room * size), np.float64)
        else:
            covariance = np.zeros((room * (update == DECOUPLED), size, size))
        self.state = GrowthState(
            counts=np.zeros(3, np.int64),
            units=np.zeros((room, size)),
            idle=np.zeros(room, np.int64),
            recent=np.zeros(self.rules.window),
            peak=np.zeros(1),
            covariance=covariance,
            pending=aligned((panels * (update == FULL), BATCH), np.float64),
        )
        lengths = self.inputs, self.outputs, self.outputs, room + LANES, room + LANES
        self._sample = Sample(*map(np.zeros, lengths))
        vectors = aligned((3, panels), np.float64).reshape(3, -1)
        self._scratch = UpdateScratch(np.zeros(room, np.int64), *vectors)


def _copy_into(target: np.ndarray, source: np.ndarray) -> None:
    target[tuple(map(slice, source.shape))] = source
