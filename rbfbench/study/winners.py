"""Which trials' models are saved. Test rows play no part.

Training error always favors the larger network. So where rows were held out, different settings
are compared on rows that they were not trained on: by the trials' own validation errors if all
have one, and otherwise by extra fits on parts of the first run's training rows. A validation
error counts wrong classes, which overlooks a rare one, so such data always get the extra fits.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from rbfbench.data import Dataset
from rbfbench.results.ranking import best_trial
from rbfbench.results.record import Row
from rbfbench.study.plan import Plan, Slot
from rbfbench.study.trial import Trial

_ENOUGH_ROWS = 150  # held out by a candidate's extra fits together
_MOST_FITS = 3  # for each candidate

_Candidate = tuple[str, str]  # the digest of the data set, and the recipe


@dataclass(frozen=True)
class Winner:
    slot: Slot
    by: str  # a column of trials.csv, or "extra_fits"
    error: float  # its value there


class Contest:
    """The choice among a plan's trials, once they have all ended.

    Attributes
    ----------
    fits : list of Trial
        The extra fits that the choice needs.
    rows : dict
        Their rows by key, which the caller fills in before it asks for a winner.
    """

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.rows: dict[str, Row] = {}
        self._entrants: dict[int | None, list[Slot]] = {None: []}
        for slot in plan.slots:
            if self._row(slot)["status"] == "ok" and not slot.trial.is_baseline:
                self._entrants.setdefault(slot.combination, []).append(slot)
                self._entrants[None] += [slot] * plan.has_one_model
        folds = functools.cache(self._folds)
        self._fits: dict[_Candidate, list[Trial]] = {}
        for slots in filter(self._needs_fits, self._entrants.values()):
            for slot in self._with_most_rows(slots):
                if (candidate := _candidate(slot)) not in self._fits:
                    count = folds(plan.data[slot.combination])
                    self._fits[candidate] = [plan.extra_fit(slot, inner) for inner in range(count)]
        self.fits = [fit for fits in self._fits.values() for fit in fits]

    def winner(self, combination: int | None = None) -> Winner | None:
        """The trial for a combination's model file, or for model.json."""
        if not (entrants := self._entrants.get(combination)):
            return None
        slots = self._with_most_rows(entrants)
        if self._needs_fits(entrants):
            best = min(slots, key=lambda s: (self._error(s), self._row(s)["parameters"]))
            alike = [slot for slot in slots if _candidate(slot) == _candidate(best)]
            return Winner(self._best_run(alike).slot, "extra_fits", self._error(best))
        winner = self._best_run(slots)
        if len(slots) < len(entrants) and len(set(map(_candidate, slots))) == 1:
            return Winner(winner.slot, "train_rows", self._row(winner.slot)["train_rows"])
        return winner

    def _row(self, slot: Slot) -> Row:
        return self._plan.rows[slot.trial.key]

    def _has_rare_class(self, slots: Sequence[Slot]) -> bool:
        return self._plan.data[slots[0].combination].has_rare_class

    def _lacks_validation(self, slots: Sequence[Slot], entrants: Sequence[Slot]) -> bool:
        """Whether rows were held out, but the slots have no validation error that can decide."""
        if all(self._row(slot).get("validation_error") is not None for slot in slots):
            return self._has_rare_class(slots)
        return any(self._row(slot)["test_rows"] for slot in entrants)

    def _needs_fits(self, entrants: list[Slot]) -> bool:
        slots = self._with_most_rows(entrants)
        differ = len(set(map(_candidate, slots))) > 1
        return differ and self._lacks_validation(slots, entrants)

    def _with_most_rows(self, slots: list[Slot]) -> list[Slot]:
        """Without the splits that always train on fewer rows than another does."""
        counts: dict[str, list[int]] = {}
        for slot in slots:
            counts.setdefault(slot.trial.data, []).append(self._row(slot)["train_rows"])
        needed = max(map(min, counts.values()), default=0)
        kept = {data for data, rows in counts.items() if max(rows) >= needed}
        return [slot for slot in slots if slot.trial.data in kept]

    def _best_run(self, slots: list[Slot]) -> Winner:
        if self._lacks_validation(slots, slots):
            # Runs of a method that finds its own size: training error may rank equal sizes only.
            sizes = [self._row(slot)["parameters"] for slot in slots]
            usual = sorted(sizes)[(len(sizes) - 1) // 2]
            slots = [slot for slot, size in zip(slots, sizes, strict=True) if size == usual]
        rows = [self._row(slot) for slot in slots]
        position, column = best_trial(rows, self._has_rare_class(slots)) or (0, "train_rows")
        return Winner(slots[position], column, self._row(slots[position])[column])

    def _folds(self, dataset: Dataset) -> int:
        folds = dataset.inner_folds(self._plan.combinations[0].seed, 1)
        enough = math.ceil(_ENOUGH_ROWS / len(folds[0][1])) if folds else 0
        return min(enough, _MOST_FITS, len(folds))

    def _error(self, slot: Slot) -> float:
        """Over the held-out rows of all its extra fits; infinite if one failed or none was made."""
        rows = [self.rows[fit.key] for fit in self._fits[_candidate(slot)]]
        if not rows or any(row.get("loss") is None for row in rows):
            return math.inf
        loss = sum(row["loss"] * row["rows"] for row in rows) / sum(row["rows"] for row in rows)
        return loss if self._plan.data[slot.combination].classification else math.sqrt(loss)


def _candidate(slot: Slot) -> _Candidate:
    return slot.trial.data, slot.trial.method
