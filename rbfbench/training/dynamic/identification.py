"""The search for a dynamic model: candidates of several orders and sizes, judged by simulation."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from rbfbench.core import clock, cores
from rbfbench.core.errors import TrainingError
from rbfbench.model.lags import Lags
from rbfbench.model.network import Network
from rbfbench.training.dynamic import arx
from rbfbench.training.dynamic.fold_networks import Member, averaged, refined, start
from rbfbench.training.dynamic.stretches import STRETCHES, Fold, Records, folds, pooled
from rbfbench.training.dynamic.structures import NarxStructure, integrating, thinned, with_slopes
from rbfbench.training.objective.ledger import Budget

_MANY_ROWS = 6000  # from which more training pays better than a blend
_MOST_PARAMETERS = 600  # of a member: a step costs their square
_MOST_ASKED = 3000  # parameters of a network whose size is given
_WORTHWHILE = 1.1  # the ratio of errors by which a larger model must beat a smaller
_NEAR = 1.25  # candidates within this ratio of the best error are averaged
_SHORT_LIST = 1.5  # the ratio within which they stay in the running
_HOPELESS = 4  # the ratio from which a plant is taken not to integrate
_MOST_AVERAGED = 4
_HELD_OUT, _TRAINING = attrgetter("model.error"), attrgetter("model.training_error")


class Identified(NamedTuple):
    """A dynamic model, with its free-run errors in scaled units."""

    lags: Lags
    network: Network
    error: float  # on the held-out stretches
    training_error: float


@dataclass(frozen=True, eq=False)
class _Validated:
    structure: NarxStructure
    members: list[Member]  # one for each fold
    model: Identified


class Identification:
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
        self._longest = arx.longest_lag(records) if lags is None else lags.depth
        self._rows = records.rows_after(self._longest)
        self._folds = folds(records, self._rows)
        self._budget, self._started = budget or Budget(), clock.now()
        self.evaluations = 0  # of a simulation; a Jacobian counts one for each parameter
        self.tried: dict[NarxStructure, _Validated] = {}

    def choose_lags(self) -> Lags:
        """The plain lags of the candidate that simulates best."""
        self._try_orders()
        lags = min(self.tried.values(), key=_HELD_OUT).structure.lags
        return Lags.of([lags.of_signal(s) for s in range(self._records.signals.shape[1])])

    def identify(self) -> Identified:
        """The average of the best candidates, or the linear model where that is about as good."""
        self._try_orders()
        self._try_more_units()
        leaders = self._leaders()
        if math.isinf(leaders[0].model.error):
            raise TrainingError("every model diverged on the held-out stretches")
        if len(self._rows) > _MANY_ROWS:
            return self._on_all_rows(leaders[0]).model
        blend = self._blend(leaders)
        plain = [c.model for c in leaders if not c.structure.units]
        return plain[0] if plain and plain[0].error <= arx.AS_GOOD * blend.error else blend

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
        members = self._train(structure, members).members
        whole = Fold(self._records, self._rows, self._rows)
        errors = [whole.error(structure.lags, member.network) for member in members]
        best, held_out = members[np.argmin(errors)], pooled([member.error for member in members])
        return Identified(structure.lags, best.network, held_out, min(errors))

    def _try_orders(self) -> None:
        records = self._records
        plain = self._given or arx.best_orders(records, self._folds).lags(records)
        self._try(NarxStructure(plain, 0))
        forms = [with_slopes]
        # A pole whose time constant rivals the record's length may be an integrator.
        fitted = arx.ArxSolver(records, plain, self._folds[0].some_rows(_MANY_ROWS)).fit(plain)
        largest = arx.Poles(records, plain).largest(fitted.arrays["linear"])
        if largest > 1 - 10 / len(self._folds[0].train):
            forms.append(integrating)
            self._try(integrating(records, plain)._replace(units=0))
        for form in forms:
            first = self._try(form(records, plain)).model.error
            if form is integrating and first > _HOPELESS * min(map(_HELD_OUT, self.tried.values())):
                break
            errors, size = list[float](), 0
            for order in () if self._given else (2, 4, 8, 16):
                # A costly order must look promising: the last on many rows, or any on many signals.
                costly = 8 < order < self._longest or size > _MOST_PARAMETERS
                if costly and errors[-1] * _WORTHWHILE > min(errors[:-1], default=first):
                    break
                orders = arx.Orders(*[min(order, self._longest)] * 2)
                tried = self._try(thinned(form(records, orders.lags(records))))
                errors, size = [*errors, tried.model.error], tried.members[0].network.parameters

    def _try_more_units(self) -> None:
        """Double those of the smallest good candidate for as long as that pays."""
        good = _within(self._leaders(), _WORTHWHILE, _HELD_OUT)
        best = min(good, key=lambda candidate: candidate.model.network.parameters)
        while all(leader.structure.units for leader in self._leaders()):
            if 2 * best.members[0].network.parameters > _MOST_PARAMETERS:
                break
            larger = self._try(best.structure._replace(units=2 * best.structure.units))
            if larger.model.error > best.model.error:  # or its training error could still rank it
                del self.tried[larger.structure]
            if larger.model.error * _WORTHWHILE >= best.model.error:
                break
            best = larger

    def _blend(self, leaders: list[_Validated]) -> Identified:
        """The average of as many of the first as do not spoil one another, within `max_units`."""
        for count in range(len(leaders), 1, -1):
            blend = _judged([(c.structure.lags, c.members) for c in leaders[:count]], self._folds)
            worst = max(map(_HELD_OUT, leaders[:count]))
            if blend.error <= worst and blend.network.units <= self._max_units:
                return blend
        return leaders[0].model

    def _try(self, structure: NarxStructure) -> _Validated:
        per_unit = 2 * len(structure.lags.regressors) + len(self._records.targets)
        units = min(
            structure.units, max(1, _MOST_PARAMETERS // per_unit), self._max_units / STRETCHES
        )
        structure = structure._replace(units=int(units))
        if structure not in self.tried:
            late = clock.now() - self._started > (self._budget.seconds or math.inf)
            if self.tried and (late or self.evaluations > (self._budget.evaluations or math.inf)):
                return min(self.tried.values(), key=_HELD_OUT)
            members = [start(structure, fold, self._rng) for fold in self._folds]
            self.tried[structure] = self._train(structure, members)
        return self.tried[structure]

    def _on_all_rows(self, candidate: _Validated) -> _Validated:
        """Carry on training a candidate that the search may have shown only part of the rows."""
        trained = self._train(candidate.structure, [*candidate.members], on_all_rows=True)
        return trained if math.isfinite(trained.model.error) else candidate

    def _train(
        self, structure: NarxStructure, members: list[Member], on_all_rows: bool = False
    ) -> _Validated:
        on = self._folds

        def task(part: slice) -> None:
            for k in range(len(on))[part]:
                members[k] = refined(members[k], structure.lags, on[k], on_all_rows)

        cores.share(task, len(on), len(self._rows) * members[0].network.parameters ** 2)
        self.evaluations += sum(m.steps * (1 + m.network.parameters) for m in members)
        return _Validated(structure, members, _judged([(structure.lags, members)], on))

    def _leaders(self) -> list[_Validated]:
        """The candidates to average, best first."""
        ranked = sorted(self.tried.values(), key=lambda candidate: candidate.model.error)
        # A model that ignores the level is the safer one where a record drifts to new levels.
        # An average of it and one that does not would do neither well.
        kind = any(c.structure.integrating for c in _within(ranked, _WORTHWHILE, _HELD_OUT))
        ranked = [candidate for candidate in ranked if candidate.structure.integrating == kind]
        near = _within(ranked, _NEAR, _HELD_OUT)
        if all(candidate.structure.units for candidate in near):
            # Units clearly pay. A member that has never seen a stretch must extrapolate there,
            # which counts against rich candidates more than their average deserves. So the held-out
            # error only draws up a short list, and the average's error on all rows ranks that.
            near = _within(_within(ranked, _SHORT_LIST, _HELD_OUT), _NEAR, _TRAINING)
        return near[:_MOST_AVERAGED]


def _within(
    candidates: list[_Validated], ratio: float, error: Callable[[_Validated], float]
) -> list[_Validated]:
    """Those within a ratio of the least error, best first."""
    ranked = sorted(candidates, key=error)
    return [candidate for candidate in ranked if error(candidate) <= ratio * error(ranked[0])]


def _judged(candidates: list[tuple[Lags, list[Member]]], on: list[Fold]) -> Identified:
    """All their members as one model. On each stretch it is judged by those that have not trained
    there. The whole must be stable, and answers for its training error if that is larger."""
    by_fold = [[(lags, members[k].network) for lags, members in candidates] for k in range(len(on))]
    error = pooled([f.error(*averaged(models)) for f, models in zip(on, by_fold, strict=True)])
    lags, network = averaged([model for models in by_fold for model in models])
    records, rows = on[0].records, np.concatenate([fold.held_out for fold in on])
    stable = arx.Poles(records, lags).are_stable(network.arrays["linear"])
    own = Fold(records, rows, rows).error(lags, network) if stable else math.inf
    return Identified(lags, network, max(error, own), own)
