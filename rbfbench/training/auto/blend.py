"""Blends of candidates, with weights from their held-out errors (stacking; Breiman 1996)."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy.optimize import nnls

from rbfbench.core.arrays import Floats, softmax
from rbfbench.core.samples import Samples
from rbfbench.core.splitting import HANDFUL
from rbfbench.model.groups import GroupSum
from rbfbench.training.auto.candidate import Candidate
from rbfbench.training.auto.folds import about_as_good, rmse
from rbfbench.training.auto.probabilities import calibrate, stack

_WORTH_DOUBLING = 0.003  # the share of the error that twice the units must save
_MARGIN = 0.005  # by which a smaller blend may be worse
_SMALL_LEAD = 0.1
_LEAST_WEIGHT = 0.05  # a smaller one is more likely to be chance than to help


class Blend:
    """The mean of candidates, with the non-negative weights that give the least held-out error;
    for classes, the least log loss, which heeds a rare class."""

    def __init__(self, candidates: Sequence[Candidate]) -> None:
        self.candidates, self.validation = list(candidates), candidates[0].validation
        held, outputs = self.validation.held, np.stack([c.held_out for c in candidates], axis=-1)
        weights = stack(outputs, held)[0] if held.classification else _least_squares(outputs, held)
        weights[weights < min(_LEAST_WEIGHT * weights.sum(), weights.max())] = 0
        self.weights = weights / weights.sum()
        self.members = [(c, float(w)) for c, w in zip(candidates, self.weights, strict=True) if w]

    @cached_property
    def held_out(self) -> Floats:
        return np.sum([weight * member.held_out for member, weight in self.members], axis=0)

    @cached_property
    def squares(self) -> Floats:
        """Each held-out row's squared error; for classes, its Brier score."""
        held = self.validation.held
        if not held.classification:
            return self.validation.squares(self.held_out)
        temperature, offsets = calibrate(self.held_out, held)
        probabilities = softmax((self.held_out + offsets) / temperature)
        return self.validation.squares(probabilities) * held.y.shape[1]

    @property
    def error(self) -> float:
        return rmse(self.squares)

    @property
    def units(self) -> int:
        return sum(member.units for member, _ in self.members)

    @property
    def is_constant(self) -> bool:
        return all(member.structure.kind == "constant" for member, _ in self.members)

    def on_folds(self) -> list[GroupSum]:
        folds = zip(*(member.on_folds() for member, _ in self.members), strict=True)
        return [self._sum(models) for models in folds]

    def on_all_rows(self) -> GroupSum:
        return self._sum([member.on_all_rows() for member, _ in self.members])

    def _sum(self, models: Sequence[GroupSum]) -> GroupSum:
        pairs = zip(models, self.members, strict=True)
        return GroupSum(tuple(g.times(w) for model, (_, w) in pairs for g in model.groups))

    def swapped(self, old: Candidate, new: Candidate | None) -> "Blend":
        return Blend([c for c in (new if c is old else c for c in self.candidates) if c])


def _least_squares(outputs: Floats, held: Samples) -> Floats:
    """A multiple of the weights, non-negative with sum 1, that give the least squared error."""
    errors = (outputs[:, 0] - held.y) * np.sqrt(held.row_weights)[:, None]
    norms = np.linalg.norm(errors, axis=0) + 1e-100
    triangle, scales = np.linalg.qr(errors / norms, mode="r"), norms.min() / norms
    # This minimizes |E w|² + (sum(w) - 1)², with E's columns brought to one size.
    return nnls(np.vstack([triangle, scales]), np.eye(len(triangle) + 1)[-1])[0] * scales


def grown(blend: Blend, most_units: int) -> Iterator[Blend]:
    """This blend, then larger ones. Each candidate in turn, the weightiest first, is enlarged for
    as long as that gains, unless it has no weight and trails by far."""
    yield blend
    for at in np.argsort(-blend.weights, kind="stable"):
        while not blend.validation.exhausted:
            member = blend.candidates[at]
            if not member.larger or member.larger.units > most_units:
                break
            if not blend.weights[at] and Blend([member]).error > (1 + _SMALL_LEAD) * blend.error:
                break
            yield (larger := blend.swapped(member, member.larger))
            if larger.error > (1 - _WORTH_DOUBLING) * blend.error:
                break
            blend = larger


def shrunk(best: Blend, most_units: int) -> Iterator[Blend]:
    """Ever smaller blends, until one is within the limit and no longer about as good as `best`.

    Each step drops or halves a member, whichever costs least.
    """
    blend = best
    while blend.units > most_units or about_as_good(blend.squares, best.squares, _MARGIN):
        members = [member for member, _ in blend.members if member.units]
        forced = blend.units > most_units
        halved = [c for c in members if (forced or c.is_worth_halving) and c.smaller]
        options = [blend.swapped(c, c.smaller) for c in halved]
        options += [blend.swapped(c, None) for c in members if len(blend.candidates) > 1]
        if not options:
            return
        yield (blend := min(options, key=lambda option: option.error))


def smallest(blends: list[Blend]) -> Blend:
    """The fewest units whose error plus one standard error is within 0.5 % of the best; or none at
    all, if the lead of the best may be chance."""
    best = min(blends, key=lambda blend: blend.error)
    good = [
        blend
        for blend in blends
        if blend is best
        or about_as_good(blend.squares, best.squares, _MARGIN)
        or (not blend.units and _leads_by_chance(best, blend))
    ]
    return min(good, key=lambda blend: (blend.units, not blend.is_constant, blend.error))


def _leads_by_chance(best: Blend, other: Blend) -> bool:
    """Among a few groups or stretches any lead can be luck. Independent rows leave only a small one
    in doubt, and a handful of runs, which can prove nothing, keep their units."""
    held = best.validation.held
    doubtful = len(held) >= HANDFUL and other.error < (1 + _SMALL_LEAD) * best.error
    if not (held.is_dependent or doubtful):
        return False
    return not best.validation.is_clearly_better(best.squares, other.squares)
