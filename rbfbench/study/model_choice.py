"""Which trials' models are saved. Test rows play no part.

Training error always favors the larger network. So where rows were held out, different settings
are compared on rows that they were not trained on: by the trials' own validation errors if all
have one, and otherwise by extra fits on parts of the first run's training rows. A validation
error counts wrong classes, which overlooks a rare one, so such data always get the extra fits.
Every candidate gets one of them, and in a large sweep only the best go on to the others.
"""

import functools
import heapq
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
_LEAST_FINALISTS = 20
_FINALIST_SHARE = 0.05  # of the candidates, where that is more

_Candidate = tuple[str, str]  # a set of settings: the digest of the data set, and the recipe


@dataclass(frozen=True)
class Chosen:
    slot: Slot
    by: str  # a column of trials.csv, or "extra_fits"
    error: float  # its value there


class ModelChoice:
    """The choice among a plan's trials, once they have all ended.

    Attributes
    ----------
    rows : dict
        The rows of the extra fits, by key. The caller fills in those of `first_fits`, then those
        of `final_fits`, and can then ask for the `best`.
    """

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.rows: dict[str, Row] = {}
        self._eligible: dict[int | None, list[Slot]] = {None: []}
        for slot in plan.slots:
            if self._row(slot)["status"] == "ok" and not slot.trial.is_baseline:
                self._eligible.setdefault(slot.combination, []).append(slot)
                self._eligible[None] += [slot] * plan.has_one_model
        self._undecided = {
            combination: self._with_most_rows(slots)
            for combination, slots in self._eligible.items()
            if len(slots) > 1 and self._needs_fits(slots)
        }
        self._folds = functools.cache(self._count_folds)
        self._known_fits: dict[tuple[_Candidate, int], Trial] = {}

    def first_fits(self) -> list[Trial]:
        """One extra fit for each candidate that the trials themselves cannot rank."""
        slots = (slot for slots in self._undecided.values() for slot in slots)
        return list(dict.fromkeys(fit for slot in slots for fit in self._fits(slot, 1)))

    def final_fits(self) -> list[Trial]:
        """The further extra fits of the candidates that did best in their first."""
        slots = (slot for slots in self._undecided.values() for slot in self._finalists(slots))
        return list(dict.fromkeys(fit for slot in slots for fit in self._fits(slot)[1:]))

    def best(self, combination: int | None = None) -> Chosen | None:
        """The trial for a combination's model file, or for model.json."""
        if not (eligible := self._eligible.get(combination)):
            return None
        slots = self._with_most_rows(eligible)
        if combination in self._undecided:
            best = min(self._finalists(slots), key=self._rank)
            alike = [slot for slot in slots if _candidate(slot) == _candidate(best)]
            return Chosen(self._best_run(alike).slot, "extra_fits", self._error(best))
        chosen = self._best_run(slots)
        if len(slots) < len(eligible) and len(set(map(_candidate, slots))) == 1:
            return Chosen(chosen.slot, "train_rows", self._row(chosen.slot)["train_rows"])
        return chosen

    def _row(self, slot: Slot) -> Row:
        return self._plan.rows[slot.trial.key]

    def _has_rare_class(self, slots: Sequence[Slot]) -> bool:
        return self._plan.data[slots[0].combination].has_rare_class

    def _lacks_validation(self, slots: Sequence[Slot], eligible: Sequence[Slot]) -> bool:
        """Whether rows were held out, but the slots have no validation error that can decide."""
        if all(self._row(slot).get("validation_error") is not None for slot in slots):
            return self._has_rare_class(slots)
        return any(self._row(slot)["test_rows"] for slot in eligible)

    def _needs_fits(self, eligible: list[Slot]) -> bool:
        slots = self._with_most_rows(eligible)
        differ = len(set(map(_candidate, slots))) > 1
        return differ and self._lacks_validation(slots, eligible)

    def _with_most_rows(self, slots: list[Slot]) -> list[Slot]:
        """The slots, less those of any data set whose trials all have fewer rows than another's."""
        counts: dict[str, list[int]] = {}
        for slot in slots:
            counts.setdefault(slot.trial.data, []).append(self._row(slot)["train_rows"])
        needed = max(map(min, counts.values()), default=0)
        kept = {data for data, rows in counts.items() if max(rows) >= needed}
        return [slot for slot in slots if slot.trial.data in kept]

    def _best_run(self, slots: list[Slot]) -> Chosen:
        if self._lacks_validation(slots, slots):
            # Runs of a method that finds its own size: training error may rank equal sizes only.
            sizes = [self._row(slot)["parameters"] for slot in slots]
            usual = sorted(sizes)[(len(sizes) - 1) // 2]
            slots = [slot for slot, size in zip(slots, sizes, strict=True) if size == usual]
        rows = [self._row(slot) for slot in slots]
        position, column = best_trial(rows, self._has_rare_class(slots)) or (0, "train_rows")
        return Chosen(slots[position], column, self._row(slots[position])[column])

    def _count_folds(self, dataset: Dataset) -> int:
        folds = dataset.inner_folds(self._plan.combinations[0].seed, 1)
        enough = math.ceil(_ENOUGH_ROWS / len(folds[0][1])) if folds else 0
        return min(enough, _MOST_FITS, len(folds))

    def _fits(self, slot: Slot, most: int = _MOST_FITS) -> list[Trial]:
        count = min(most, self._folds(self._plan.data[slot.combination]))
        keys = [(_candidate(slot), inner) for inner in range(count)]
        for key in keys:
            if key not in self._known_fits:
                self._known_fits[key] = self._plan.extra_fit(slot, key[1])
        return [self._known_fits[key] for key in keys]

    def _finalists(self, slots: list[Slot]) -> list[Slot]:
        """The slots of the candidates whose first extra fit did best."""
        candidates = {_candidate(slot): slot for slot in slots}.values()
        count = max(_LEAST_FINALISTS, int(_FINALIST_SHARE * len(candidates)))
        best = set(map(_candidate, heapq.nsmallest(count, candidates, lambda s: self._rank(s, 1))))
        return [slot for slot in slots if _candidate(slot) in best]

    def _rank(self, slot: Slot, fits: int = _MOST_FITS) -> tuple[float, int]:
        return self._error(slot, fits), self._row(slot)["parameters"]

    def _error(self, slot: Slot, fits: int = _MOST_FITS) -> float:
        """Over the held-out rows of its first extra fits; infinite if one failed or none exists."""
        rows = [self.rows[fit.key] for fit in self._fits(slot, fits)]
        if not rows or any(row.get("loss") is None for row in rows):
            return math.inf
        loss = sum(row["loss"] * row["rows"] for row in rows) / sum(row["rows"] for row in rows)
        return loss if self._plan.data[slot.combination].classification else math.sqrt(loss)


def _candidate(slot: Slot) -> _Candidate:
    return slot.trial.data, slot.trial.method
