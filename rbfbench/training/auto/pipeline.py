"""`network.basis: auto`: try candidates, blend them by validation, and deliver a small blend."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.progress import Stage, announce
from rbfbench.core.samples import Samples
from rbfbench.model.groups import GroupSum
from rbfbench.model.transforms import Transform, applied
from rbfbench.model.uncertainty import Uncertainty
from rbfbench.training.auto import kernel_models, target
from rbfbench.training.auto.allowance import Allowance
from rbfbench.training.auto.blend import Blend, grown, shrunk, smallest
from rbfbench.training.auto.candidate import Candidate
from rbfbench.training.auto.folds import Validation, reported_error, rmse
from rbfbench.training.auto.intervals import calibrated
from rbfbench.training.auto.kernel_models import Kernel
from rbfbench.training.auto.linear_models import Constant, KernelLogistic, Logistic, Ridge
from rbfbench.training.auto.networks import Distilled, TunedNetworks
from rbfbench.training.auto.outliers import find_outliers
from rbfbench.training.auto.probabilities import calibrate
from rbfbench.training.auto.sizing import SIZES
from rbfbench.training.kriging.estimation import Estimate
from rbfbench.training.kriging.family import Form
from rbfbench.training.selection import Selection, Tried

DEFAULT_MOST_UNITS = 5000  # for each target
_NETWORK_ROWS, _NETWORK_ROWS_PER_INPUT = 250, 5  # the fewest for which tuned units are tried


@dataclass(frozen=True)
class Delivered:
    """The model of one target, or of all classes."""

    sum: GroupSum
    selection: Selection
    validation_error: float  # the RMSE on the scale of the samples, or the share of wrong classes
    uncertainty: Uncertainty | None = None
    temperature: float | None = None


@dataclass(frozen=True)
class _Scale:
    """A scale for the target, and the candidates on it that are quick to fit."""

    transform: Transform | None
    pilot: Kernel
    forms: list[Form]  # but for the pilot's

    @classmethod
    def of(
        cls, transform: Transform | None, first: Estimate, forms: list[Form], validation: Validation
    ) -> "_Scale":
        if transform:
            validation = validation.changed(lambda s: replace(s, y=applied((transform,), s.y)))
            first = kernel_models.estimate(
                first.family.form, validation.sample, first, validation.allowance
            )
        return cls(transform, Kernel(first, validation), forms)

    @cached_property
    def kernels(self) -> list[Kernel]:
        return kernel_models.kernel_candidates(self.pilot, self.forms)

    @cached_property
    def linear(self) -> list[Candidate]:
        """None without a bias, since a line through the middle of the data has a constant."""
        validation, bias = self.pilot.validation, self.pilot.estimate.family.form.bias
        line = Logistic if validation.sample.classification else Ridge
        return [line(validation), Constant(validation)] if bias else []

    @property
    def _has_few_rows(self) -> bool:
        return len(self.pilot.validation.sample) <= kernel_models.FEW_ROWS

    def with_linear(self, kernels: list[Kernel]) -> list[Candidate]:
        """On a small design the linear candidates only compete on their own. Its folds lack a
        fifth of the few runs, and so would mix them into a model that needs no shrinking."""
        is_design = self._has_few_rows and not _misleads_likelihood(self.pilot.validation.sample)
        return [*kernels] if is_design else [*kernels, *self.linear]

    def trial_blend(self) -> Blend:
        """Enough to compare two scales."""
        return Blend(self.with_linear(self.kernels if self._has_few_rows else [self.pilot]))

    def shift(self, blend: Blend) -> float:
        if not self.transform:
            return 0.0
        return target.shift_to_mean(self.transform, blend.held_out[:, 0], blend.error)

    def undone(self, blend: Blend) -> Floats:
        """A blend's held-out predictions on the scale of the samples."""
        held_out = blend.held_out + self.shift(blend)
        return self.transform.undo(held_out) if self.transform else held_out


def deliver(samples: Samples, most_units: int, bias: bool, allowance: Allowance) -> Delivered:
    """The whole pipeline, for one target or for all classes."""
    announce(Stage.WIDTHS)
    first_form, *other_forms = kernel_models.forms(samples, bias)
    validation = Validation.of(samples, allowance)
    first = kernel_models.pilot(first_form, validation.sample, allowance)
    outliers = _outliers(validation, first)
    if len(outliers):
        samples = samples.take(np.delete(np.arange(len(samples)), outliers))
        validation = Validation.of(samples, allowance)
        first = kernel_models.pilot(first_form, validation.sample, allowance)

    announce(Stage.CANDIDATES)
    scale = _Scale.of(None, first, other_forms, validation)
    if transform := target.likeliest_transform(validation.sample, first, allowance):
        both = scale, _Scale.of(transform, first, other_forms, validation)
        scale = min(both, key=lambda s: rmse(validation.squares(s.undone(s.trial_blend()))))

    candidates = scale.with_linear(scale.kernels)
    if samples.classification and bias and not validation.exhausted:
        candidates.append(KernelLogistic(validation))
    if _suits_networks(validation.sample) and not validation.exhausted:
        candidates.append(_tuned_networks(min(scale.kernels, key=lambda k: Blend([k]).error)))
    tried = _sizes(Blend(candidates), scale, most_units)
    blend = smallest([b for b in tried if b.units <= most_units])

    announce(Stage.ALL_ROWS)
    selection = _selection(blend, tried, scale, validation, outliers)
    error = reported_error(scale.undone(blend), validation.held)
    if samples.classification:
        temperature, offsets = calibrate(blend.held_out, validation.held, bias)
        error = reported_error(blend.held_out + offsets, validation.held)
        return Delivered(
            _shifted(blend.on_all_rows(), offsets), selection, error, None, temperature
        )
    shift = scale.shift(blend)
    held_out = blend.held_out[:, 0] + shift
    uncertainty = calibrated(blend.validation, held_out, scale.kernels[0], selection.holds_inputs)
    transform = scale.transform or target.floor_above_zero(samples)
    model = _shifted(blend.on_all_rows(), shift)
    return Delivered(replace(model, transforms=(transform,)), selection, error, uncertainty)


def _outliers(validation: Validation, first: Estimate) -> Ints:
    """Of very many rows, all are examined only if the sample has some."""
    if validation.sample.classification:
        return np.empty(0, np.int64)
    found = find_outliers(validation.sample, first, validation.allowance)
    if len(found) and len(validation.everything) > len(validation.sample):
        return find_outliers(validation.everything, first, validation.allowance)
    return found


def _misleads_likelihood(samples: Samples) -> bool:
    return samples.is_dependent or samples.classification


def _suits_networks(samples: Samples) -> bool:
    """Each unit has two parameters for each input, and those need rows. A network takes its penalty
    from the folds, so it is also tried on few rows where the likelihood is misled."""
    rows, inputs = samples.x.shape
    is_wanted = rows >= _NETWORK_ROWS or _misleads_likelihood(samples)
    return is_wanted and rows >= _NETWORK_ROWS_PER_INPUT * inputs


def _tuned_networks(pilot: Kernel) -> TunedNetworks:
    announce(Stage.NETWORKS)
    estimate = pilot.estimate
    return TunedNetworks(
        pilot.validation, estimate.covariance.transforms, estimate.family.form.bias
    )


def _sizes(start: Blend, scale: _Scale, most_units: int) -> list[Blend]:
    """Blends of many sizes, at least one of them within the limit."""
    announce(Stage.SIZE)
    tried = list(grown(start, max(most_units, DEFAULT_MOST_UNITS)))
    best = min(tried, key=lambda blend: blend.error)
    tried += shrunk(best, most_units)
    if scale.linear:
        tried.append(Blend(scale.linear))
        if start.validation.sample.is_dependent:  # ridge's own choice of a penalty is misled
            tried.append(Blend(scale.linear[-1:]))
    if smallest(tried).units > most_units and most_units < DEFAULT_MOST_UNITS:
        tuned = next((c for c in best.candidates if isinstance(c, TunedNetworks)), None)
        tuned = tuned or _tuned_networks(scale.pilot)
        student = Distilled(best, tuned, min(most_units, SIZES[-1]))
        others = [c for c in best.candidates if c is not tuned]
        tried += [Blend([student]), *shrunk(Blend([student, *others]), most_units)]
    return tried


def _shifted(model: GroupSum, shift: Floats | float) -> GroupSum:
    first, *others = model.groups
    if first.network.bias is None:
        return model
    network = replace(first.network, bias=first.network.bias + shift)
    return GroupSum((replace(first, network=network), *others))


def _selection(
    blend: Blend, tried: list[Blend], scale: _Scale, validation: Validation, outliers: Ints
) -> Selection:
    def error(each: Blend) -> float:
        return rmse(validation.squares(scale.undone(each))) if scale.transform else each.error

    weights = dict(blend.members)
    latest = {c.structure: c for c in (*tried[0].candidates, *scale.linear, *blend.candidates)}
    return Selection(
        tuple(Tried(s, c.units, error(Blend([c])), weights.get(c, 0.0)) for s, c in latest.items()),
        tuple(sorted({each.units: error(each) for each in tried}.items())),
        blend.units,
        error(blend),
        tuple(outliers.tolist()),
        holds_inputs=any(member.structure.holds_inputs for member in weights),
    )
