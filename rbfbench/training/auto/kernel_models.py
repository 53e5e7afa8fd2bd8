"""The kernel candidates: units on the rows themselves, with widths from the likelihood."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.samples import Samples
from rbfbench.core.splitting import count_distinct
from rbfbench.model.covariance import Covariance
from rbfbench.model.groups import GroupSum
from rbfbench.training.auto.allowance import Allowance
from rbfbench.training.auto.candidate import Candidate
from rbfbench.training.auto.folds import Validation
from rbfbench.training.kriging.estimation import Estimate, likelihood_blocks, search, start_like
from rbfbench.training.kriging.family import Family, Form, Part
from rbfbench.training.kriging.solve import merged, on_every_row, on_some_rows
from rbfbench.training.selection import Structure

FEW_ROWS = 120

_SMOOTH, _ROUGH = Part("gaussian"), Part("exponential", width=3.0)
_TWO_SCALES = Part("gaussian", width=2.0), Part("gaussian", width=0.5, variance=0.01)
_ADDITIVE = Part("gaussian", additive=True, variance=0.1)

# Each form, with the most rows for which it is tried. The first that suits is the pilot.
FORMS = {
    Form((_SMOOTH,), powers=True): 256,
    Form((Part("matern52"),), powers=True): math.inf,
    Form((_ROUGH,), powers=True, normalizes=True): math.inf,
    Form((_SMOOTH,), noise_free=True): 256,
    Form((*_TWO_SCALES, _ADDITIVE), powers=True): 400,
    Form((_ROUGH, _ADDITIVE), powers=True): 1000,
    Form((_SMOOTH, _ADDITIVE)): FEW_ROWS,
    Form((*_TWO_SCALES, _ADDITIVE)): FEW_ROWS,
    Form(_TWO_SCALES): FEW_ROWS,
}
_ROWS_PER_WIDTH, _WIDTHS = 5, (8, 100)  # more inputs than these allow share one width
_ROWS_PER_PARAMETER = 50
_WIDE = 5  # inputs for each row
_PLAUSIBLE = 20.0  # how far a form may trail in log likelihood, on few rows
_DITHER = 0.08  # of the step between the values of a discrete target
_FIRST_CENTERS, _FEWEST_CENTERS = 1024, 4
_EXACT_IS_QUICKER = 4.6  # than twice the centers, up to this many rows for each center
_LARGEST_WEIGHT = 1e8  # over the largest target; their sum then keeps about seven digits
_MOST_WORK = 1.3e11  # rows x centers²: a few seconds
_MOST_ROWS = 16_000  # to which the weights are fitted


class Kernel(Candidate):
    """Units on every row, or on at most `centers` of them."""

    def __init__(
        self,
        estimate: Estimate,
        validation: Validation,
        like: "Kernel | None" = None,
        centers: int = _FIRST_CENTERS,
    ) -> None:
        """It is another size of `like`, if that is given."""
        self.estimate, self.centers, form = estimate, centers, estimate.family.form
        self.estimates: list[Estimate] = like.estimates if like else _refitted(estimate, validation)
        self._sizes: dict[int, Kernel] = like._sizes if like else {}
        self._sizes[centers] = self
        bases = tuple(part.basis for part in form.parts if not part.additive)
        powers = bool(len(estimate.family.powered))
        structure = Structure("kernel", bases, len(bases) < len(form.parts), powers)
        self._distinct_rows: int = (
            like._distinct_rows if like else count_distinct(validation.sample.x.T)
        )
        super().__init__(structure, validation)

    def on_folds(self) -> list[GroupSum]:
        pairs = zip(self.estimates, self.validation.training, strict=True)
        return [self._solve(estimate.covariance, part) for estimate, part in pairs]

    @cached_property
    def held_out(self) -> Floats:
        """On the standardized inputs, which spares building each fold's transforms."""
        parts = []
        for estimate, (train, held) in zip(self.estimates, self.validation.splits, strict=True):
            covariance, x = estimate.family.standardized(estimate.theta)
            model = self._solve(covariance, replace(self.validation.sample, x=x).take(train))
            parts.append(model.predict(x[held]))
        return np.vstack(parts)

    def _solve(self, covariance: Covariance, samples: Samples) -> GroupSum:
        """A fold has units on the same share of its rows as the whole."""
        samples, form = merged(samples), self.estimate.family.form
        centers = math.ceil(len(samples) * self.centers / self._distinct_rows)
        if centers < len(samples):
            rows = np.random.default_rng(0).permutation(len(samples))[:_MOST_ROWS]
            return on_some_rows(covariance, samples.take(rows), form.bias, centers)
        model = on_every_row(covariance, samples, form.bias)
        largest = max(abs(group.network.weights).max() for group in model.groups)
        excess = largest / (_LARGEST_WEIGHT * abs(samples.y).max() or math.inf)
        if excess <= 1:
            return model
        raised = replace(covariance, noise=covariance.noise * excess)
        return on_every_row(raised, samples, form.bias)

    @cached_property
    def _on_all_rows(self) -> GroupSum:
        return self._solve(self.estimate.covariance, self.validation.sample)

    def on_all_rows(self) -> GroupSum:
        return self._on_all_rows

    @property
    def units(self) -> int:
        if self.structure.additive:  # only solving tells how many each input needs
            return self._on_all_rows.units
        return min(self.centers, self._distinct_rows) * len(self.structure.bases)

    @cached_property
    def larger(self) -> "Kernel | None":
        if self.centers >= (rows := self._distinct_rows):
            return None
        quicker = rows <= _EXACT_IS_QUICKER * min(self.centers, _FIRST_CENTERS)
        if quicker:
            return self._with(rows)
        affordable = min(rows, _MOST_ROWS) * (2 * self.centers) ** 2 <= _MOST_WORK
        return self._with(2 * self.centers) if affordable else None

    @property
    def is_worth_halving(self) -> bool:
        """Few rows make a small model anyway, and cannot tell what fewer units would cost."""
        return self._distinct_rows > FEW_ROWS

    @cached_property
    def smaller(self) -> "Kernel | None":
        fewer = (1 << (min(self.centers, self._distinct_rows) - 1).bit_length()) // 2
        return self._with(fewer) if fewer >= _FEWEST_CENTERS else None

    def _with(self, centers: int) -> "Kernel":
        return self._sizes.get(centers) or Kernel(self.estimate, self.validation, self, centers)


def _refitted(estimate: Estimate, validation: Validation) -> list[Estimate]:
    """On each fold's training rows, unless so few parameters cannot flatter the validation."""
    if len(validation.sample) >= _ROWS_PER_PARAMETER * len(estimate.theta):
        return [estimate] * len(validation.splits)
    estimates = []
    for train, _ in validation.splits:
        estimates.append(estimate.on(train, validation.allowance.gradients_left()))
        validation.allowance.count_gradients(estimates[-1].minimum.evaluations)
    return estimates


def forms(samples: Samples, bias: bool) -> list[Form]:
    """Those that suit the size of the data."""
    rows, inputs = samples.x.shape
    shared = inputs > np.clip(rows / _ROWS_PER_WIDTH, *_WIDTHS)
    powers = not shared and any(column.free for column in samples.inputs)
    suited = [
        replace(form, bias=bias, shared_width=shared, powers=form.powers and powers)
        for form, most_rows in FORMS.items()
        if rows <= most_rows and not (_ADDITIVE in form.parts and (shared or inputs == 1))
    ]
    # In far more inputs than rows, all distances are alike, and so are all bases.
    return suited[:1] if inputs > _WIDE * rows else list(dict.fromkeys(suited))


def pilot(form: Form, samples: Samples, allowance: Allowance) -> Estimate:
    """The first estimate. On many rows, its widths then say which rows are neighbors."""
    family = Family(form, _dithered(samples))
    blocks = likelihood_blocks(samples, family.at(family.typical).x)
    found = _search(family, blocks[:: 1 + len(blocks) // 8], None, allowance)
    if len(blocks) == 1:
        return found
    blocks = likelihood_blocks(samples, found.covariance.coordinates(samples.x))
    return _search(family, blocks, found, allowance)


def estimate(form: Form, samples: Samples, like: Estimate, allowance: Allowance) -> Estimate:
    """On the same blocks. Few rows have many local optima, so there each form starts afresh."""
    start = like if len(like.blocks) > 1 and not form.noise_free else None
    return _search(Family(form, _dithered(samples)), like.blocks, start, allowance)


def is_discrete(samples: Samples) -> bool:
    """Whether the target takes only a few values, as classes and grades do."""
    return samples.classification or 1 < len(np.unique(samples.y)) ** 2 <= len(samples)


def _dithered(samples: Samples) -> Samples:
    """A discrete target with a little noise added. Where neighbors have equal targets, the
    likelihood would otherwise grow without bound as powers and widths squeeze them together."""
    if not is_discrete(samples):
        return samples
    step = 1.0 if samples.classification else np.diff(np.unique(samples.y)).min()
    noise = np.random.default_rng(0).normal(0, _DITHER * step, samples.y.shape)
    return replace(samples, y=samples.y + noise)


def _search(
    family: Family, blocks: list[Ints], like: Estimate | None, allowance: Allowance
) -> Estimate:
    start = start_like(family, like) if like else None
    found = search(family, blocks, start, most_evaluations=allowance.gradients_left())
    allowance.count_gradients(found.minimum.evaluations)
    return found


def kernel_candidates(first: Kernel, others: list[Form]) -> list[Kernel]:
    """The forms that are plausible, the likeliest first.

    Gaussian units take the target to be infinitely smooth. On measured data they then extrapolate
    wildly, which few held-out rows reveal, so they must be likelier than all sharper ones.
    """
    validation, found = first.validation, [first.estimate]
    for form in others:
        if not validation.exhausted:
            found.append(estimate(form, validation.sample, first.estimate, validation.allowance))
    found.sort(key=lambda each: each.minimum.loss)
    smooth = [each.family.form.parts[0].basis == "gaussian" for each in found]
    found = [each for at, each in enumerate(found) if not smooth[at] or all(smooth[:at])]
    if len(validation.sample) <= FEW_ROWS:  # more rows can judge for themselves
        found = [e for e in found if not e.minimum.loss > found[0].minimum.loss + _PLAUSIBLE]
    return [first if each is first.estimate else Kernel(each, validation) for each in found]
