"""The search for a dynamic model: candidates of several orders and sizes, judged by simulation."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rbfbench.core import clock, cores
from rbfbench.core.arrays import Ints
from rbfbench.core.errors import TrainingError
from rbfbench.model.lags import Lags, Regressor
from rbfbench.model.network import Network
from rbfbench.training.dynamic import linear
from rbfbench.training.dynamic.members import Member, Structure, averaged, refined, start
from rbfbench.training.dynamic.records import STRETCHES, Fold, Records, folds, pooled
from rbfbench.training.objective.ledger import Budget

_SEARCH_VALUES = 6000  # rows times targets on which candidates are compared
_UNITS = 6  # of a member, at first
_MOST_PARAMETERS = 600  # of a member: a step costs their square
_MOST_ASKED = 3000  # parameters of a network whose size is given
_WORTHWHILE = 1.1  # the ratio of errors by which more units must beat fewer, or none
_NEAR = 1.25  # candidates within this ratio of the best error are averaged
_MOST_AVERAGED = 4


class Identified(NamedTuple):
    """A dynamic model, with its free-run error on the held-out stretches, in scaled units."""

    lags: Lags
    network: Network
    error: float


@dataclass(frozen=True, eq=False)
class _Candidate:
    structure: Structure
    members: list[Member]  # one for each fold
    model: Identified


def search_folds(records: Records, rows: Ints) -> list[Fold]:
    """The folds on which candidates are compared: of all `rows`, or of a part of many."""
    return folds(records, rows, _SEARCH_VALUES // len(records.targets))


class Search:
    """Trains candidates on the same folds, and keeps them in `tried`.

    Parameters
    ----------
    records : Records
    lags : Lags or None
        The lags to use, or None to choose them.
    rng : numpy.random.Generator
    max_units : int or None
        The most units that the delivered model may have.
    budget : Budget or None
        Once it is spent, no further candidate is started.
    """

    def __init__(
        self,
        records: Records,
        lags: Lags | None,
        rng: np.random.Generator,
        max_units: int | None = None,
        budget: Budget | None = None,
    ) -> None:
        self._records, self._given, self._rng = records, lags, rng
        self._max_units = math.inf if max_units is None else max_units
        self._longest = linear.longest_lag(records) if lags is None else lags.depth
        self._rows = records.rows_after(self._longest)
        self._folds = search_folds(records, self._rows)
        self._budget, self._started = budget or Budget(), clock.now()
        self.evaluations = 0  # of a simulation; a Jacobian counts one for each parameter
        self.tried: dict[Structure, _Candidate] = {}

    def choose_lags(self) -> Lags:
        """The plain lags of the candidate that simulates best."""
        self._try_orders()
        lags = self._leaders()[0].structure.lags
        return Lags.of([lags.of_signal(s) for s in range(self._records.signals.shape[1])])

    def identify(self) -> Identified:
        """The average of the best candidates, or the linear model where that is about as good."""
        self._try_orders()
        best = self._leaders()[0]
        while all(leader.structure.units for leader in self._leaders()):
            larger = self._try(best.structure._replace(units=2 * best.structure.units))
            if larger.model.error * _WORTHWHILE >= best.model.error:
                break
            best = larger
        leaders = self._leaders()
        if len(self._rows) > _SEARCH_VALUES // len(self._records.targets):
            return self._on_all_rows(leaders[0])
        parts = [(leader.structure.lags, leader.members) for leader in leaders]
        blends = (self._judged(parts[:count], self._folds) for count in range(len(leaders), 0, -1))
        limit = _WORTHWHILE * leaders[0].model.error
        blend = next(b for b in blends if b.error <= limit and b.network.units <= self._max_units)
        plain = [c.model for c in leaders if not c.structure.units]
        return plain[0] if plain and plain[0].error <= linear.AS_GOOD * blend.error else blend

    def of_size(self, units: int) -> Identified:
        """One network of so many units: of those trained on each fold, the best on all rows."""
        self._try_orders()
        structure = self._leaders()[0].structure._replace(units=units)
        members = [start(structure, fold, self._rng) for fold in self._folds]
        if (size := members[0].network.parameters) > _MOST_ASKED:
            raise TrainingError(
                f"{units} units on these lags have {size:,} parameters, and at most "
                f"{_MOST_ASKED:,} can be fitted to a simulation; use fewer units or lags"
            )
        trained = self._train(structure, members, self._folds, self._records.horizons)
        whole = Fold(self._records, self._rows, self._rows)
        best = min(trained.members, key=lambda member: whole.error(structure.lags, member.network))
        return Identified(structure.lags, best.network, pooled([m.error for m in trained.members]))

    def _try_orders(self) -> None:
        records = self._records
        arx = self._given or linear.best_orders(records, self._folds).lags(records)
        self._try(Structure(arx, 0))
        forms = [self._with_slopes]
        # A pole whose time constant rivals the record's length may be an integrator.
        fitted = linear.LeastSquares(records, arx, self._folds[0].train).fit(arx)
        if linear.spectral_radius(records, arx, fitted) > 1 - 10 / len(self._folds[0].train):
            forms.append(self._integrating)
            self._try(self._integrating(arx)._replace(units=0))
        for form in forms:
            self._try(form(arx))
            errors: list[float] = []
            for order in () if self._given else (2, 4, 8, 16):
                if order > 8 and errors[-1] > min(errors[:-1]):
                    break
                orders = linear.Orders(*[min(order, self._longest)] * 2)
                errors.append(self._try(form(orders.lags(records))).model.error)

    def _with_slopes(self, lags: Lags) -> Structure:
        """Add each target's latest change, too small beside its level for a unit to see."""
        targets = [t for t in self._records.targets if {1, 2} <= {*lags.of_signal(t)}]
        slopes = [Regressor(target, 1, difference=True) for target in targets]
        return Structure(Lags((*lags.regressors, *slopes)), _UNITS)

    def _integrating(self, lags: Lags) -> Structure:
        """The same past as each target's last value and its changes, if its lags have no gaps."""
        regressors = [r for r in lags.regressors if r.signal not in self._records.targets]
        for target in self._records.targets:
            if not (own := lags.of_signal(target)) or own[-1] != len(own):
                return self._with_slopes(lags)
            regressors += [Regressor(target, 1), *(Regressor(target, k, True) for k in own[:-1])]
        return Structure(Lags(tuple(regressors)), _UNITS, integrating=True)

    def _try(self, structure: Structure) -> _Candidate:
        per_unit = 2 * len(structure.lags.regressors) + len(self._records.targets)
        units = min(
            structure.units, max(1, _MOST_PARAMETERS // per_unit), self._max_units / STRETCHES
        )
        structure = structure._replace(units=int(units))
        seconds, evaluations = (
            self._budget.seconds or math.inf,
            self._budget.evaluations or math.inf,
        )
        if self.tried and (clock.now() - self._started > seconds or self.evaluations > evaluations):
            return self._leaders()[0]
        if structure not in self.tried:
            members = [start(structure, fold, self._rng) for fold in self._folds]
            self._train(structure, members, self._folds, self._records.horizons)
        return self.tried[structure]

    def _on_all_rows(self, candidate: _Candidate) -> Identified:
        """Carry on training a candidate that the search has shown only part of the rows."""
        structure, whole = candidate.structure, folds(self._records, self._rows)
        members = [
            member._replace(error=fold.error(structure.lags, member.network))
            for member, fold in zip(candidate.members, whole, strict=True)
        ]
        return self._train(structure, members, whole, self._records.horizons[-1:]).model

    def _train(
        self,
        structure: Structure,
        members: list[Member],
        on: list[Fold],
        horizons: tuple[int | None, ...],
    ) -> _Candidate:
        members = [*members]

        def task(part: slice) -> None:
            for k in range(len(on))[part]:
                members[k] = refined(members[k], structure.lags, on[k], horizons)

        cores.share(task, len(on), len(self._rows) * members[0].network.parameters ** 2)
        self.evaluations += sum(m.steps * (1 + m.network.parameters) for m in members)
        model = self._judged([(structure.lags, members)], on)
        self.tried[structure] = _Candidate(structure, members, model)
        return self.tried[structure]

    def _judged(self, candidates: list[tuple[Lags, list[Member]]], on: list[Fold]) -> Identified:
        """All their members as one model. On each stretch it is judged by those that have not
        trained there; the whole must be stable, and answers for its own error if that is larger."""
        by_fold = [
            [(lags, members[k].network) for lags, members in candidates] for k in range(len(on))
        ]
        error = pooled([f.error(*averaged(models)) for f, models in zip(on, by_fold, strict=True)])
        lags, network = averaged([model for models in by_fold for model in models])
        rows = np.concatenate([fold.held_out for fold in on])
        own = Fold(self._records, rows, rows).error(lags, network)
        stable = linear.is_stable(self._records, lags, network)
        return Identified(lags, network, max(error, own) if stable else math.inf)

    def _leaders(self) -> list[_Candidate]:
        """The candidates that are near the best, best first."""
        ranked = sorted(self.tried.values(), key=lambda candidate: candidate.model.error)
        # A model that ignores the level is the safer one where a record drifts to new levels.
        close = [c for c in ranked if c.model.error <= _WORTHWHILE * ranked[0].model.error]
        best = next((c for c in close if c.structure.integrating), ranked[0])
        near = [
            candidate
            for candidate in ranked
            if candidate.model.error <= _NEAR * best.model.error
            # An average of models that integrate and models that do not would do neither well.
            and candidate.structure.integrating == best.structure.integrating
        ]
        return near[:_MOST_AVERAGED]
