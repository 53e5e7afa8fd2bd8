"""Calibrating a target's intervals on the held-out rows."""

import math
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from rbfbench.core.arrays import Floats, take_columns
from rbfbench.core.samples import Samples
from rbfbench.core.splitting import count_distinct
from rbfbench.model.covariance import Covariance, Term
from rbfbench.model.groups import Group, GroupSum
from rbfbench.model.network import Network
from rbfbench.model.uncertainty import Uncertainty
from rbfbench.training.auto.folds import Validation
from rbfbench.training.auto.kernel_models import Kernel
from rbfbench.training.kriging.estimation import neighborhoods
from rbfbench.training.kriging.solve import merged

_FEWEST_FOR_LIKELIHOOD = 8  # distinct rows; with fewer, each fold finds another variance
_NORMAL_90 = 1.645
_MOST_ANCHORS = 512
_MEANS, _FEWEST_IN_A_MEAN = 64, 4  # anchors and their rows, in a model that holds no row
_ROWS_PER_UNIT, _MOST_UNITS, _UNITS_ALONG_PREDICTION = 25, 32, 6  # of the local factor
_PRIOR_DEVIATION = 0.35  # of those units' weights
_WIDEST = 4.0  # in standard deviations of an input
_MOST_LEVELS = 200


def calibrated(
    validation: Validation,
    held_out: Floats,
    kernel: Kernel | None = None,
    holds_inputs: bool = False,
) -> Uncertainty:
    """Split conformal prediction (Lei et al. 2018), with errors in kriging standard deviations.

    Parameters
    ----------
    validation : Validation
        Of one target, on the scale on which the groups are summed.
    held_out : array of shape (held-out rows,)
    kernel : Kernel, optional
        Gives the covariance, on each fold and on all rows. By default it is a plain one.
    holds_inputs : bool
        Whether the model may hold training inputs.
    """
    sample, errors = validation.sample, held_out - validation.held.y[:, 0]
    distinct = count_distinct(sample.x.T)
    size = _rows_per_anchor(distinct, holds_inputs)  # alike in the folds, or they would mislead
    if kernel is None or distinct < _FEWEST_FOR_LIKELIHOOD:
        covariance = _plain_covariance(sample, errors)
        folds = [(covariance, sample.x)] * len(validation.splits)
    else:
        covariance = kernel.estimate.scaled_covariance()
        folds = [each.family.standardized(each.theta, each.variance) for each in kernel.estimates]
    deviations, noise_free = [], []
    for (own, x), (train, held) in zip(folds, validation.splits, strict=True):
        fold = Uncertainty(own, _anchors(own, replace(sample, x=x).take(train), size))
        deviations.append(fold.deviation(x[held], held_out))
        noise_free.append(np.mean(1 - own.noise / deviations[-1] ** 2))
    whole = Uncertainty(covariance, _anchors(covariance, sample, size)).with_reach(sample.x)
    sizes, noisiness = abs(errors) / np.concatenate(deviations), None
    if len(sizes) >= _ROWS_PER_UNIT * _UNITS_ALONG_PREDICTION and sizes.any():
        noisiness, sizes = _noisiness(covariance, validation, held_out, sizes)
    factor = float(np.quantile(sizes, 0.9)) / _NORMAL_90 or 1.0
    ranks = np.unique(np.linspace(0, len(sizes) - 1, _MOST_LEVELS).round().astype(int))
    clusters = validation.clusters.max() + 1  # the next is as likely as any to err most
    levels = (ranks + 1) / len(sizes) * clusters / (clusters + 1)
    quantiles = np.sort(sizes)[ranks] / factor
    if sample.inputs_recur:  # repeats say nothing of the errors between the points
        factor = max(factor, 1.0)
    if kernel:
        # Kriging takes its estimated parameters as known, and so understates the noise-free part
        # of the error by about their number over that of the rows.
        factor *= 1 + float(np.mean(noise_free)) * min(1, len(kernel.estimate.theta) / distinct)
    return replace(whole, factor=factor, noisiness=noisiness, levels=levels, quantiles=quantiles)


def _plain_covariance(samples: Samples, errors: Floats) -> Covariance:
    """As wide as the data, with the held-out errors for its noise."""
    spreads, variance = samples.spreads(), float(samples.y.var()) or 1.0
    inputs = np.flatnonzero(spreads) if spreads.any() else np.arange(1)
    widths = np.where(spreads, spreads, 1.0)[inputs] * math.sqrt(len(inputs))
    term = Term("gaussian", tuple(inputs.tolist()), widths, variance)
    return Covariance((term,), float(np.mean(errors**2)) + 1e-9 * variance)


def _rows_per_anchor(rows: int, holds_inputs: bool) -> int:
    if holds_inputs:
        return math.ceil(rows / _MOST_ANCHORS)
    return max(_FEWEST_IN_A_MEAN, math.ceil(rows / _MEANS))


def _anchors(covariance: Covariance, samples: Samples, size: int) -> Floats:
    x = merged(samples).x
    return x if size == 1 else _local_means(x, covariance.coordinates(x), size)


def _local_means(values: Floats, coordinates: Floats, size: int) -> Floats:
    return np.array([values[rows].mean(axis=0) for rows in neighborhoods(coordinates, size)])


def _noisiness(
    covariance: Covariance, validation: Validation, predicted: Floats, sizes: Floats
) -> tuple[GroupSum | None, Floats]:
    """Gaussian units, on the inputs and on the prediction, that follow the logarithm of the errors'
    sizes, if that pays in cross-validation; and each size over what other rows expect of it."""
    x, term, transforms = validation.held.x, covariance.terms[0], covariance.transforms
    seen = take_columns(covariance.seen(x), term.inputs)
    # An input may change the noise and not the mean, so its width counts only half, up to a limit.
    spreads = np.where(np.ptp(seen, axis=0), seen.std(axis=0), term.widths)
    widths = spreads * np.sqrt(np.minimum(term.widths / spreads, _WIDEST))
    z = seen / widths
    centers = _local_means(z, z, max(_ROWS_PER_UNIT, -(-len(x) // _MOST_UNITS)))
    reach = math.sqrt(np.median(cdist(z, centers, "sqeuclidean").min(axis=1))) or 1.0
    marks = np.quantile(predicted, np.linspace(0.02, 0.98, _UNITS_ALONG_PREDICTION))
    spans = np.maximum(np.gradient(marks), 0.05 * predicted.std() or 1.0)
    own = transforms and tuple(transforms[k] for k in term.inputs)
    unweighted = [
        _group(centers * widths, 1.5 * reach * widths[None], term.inputs, own),
        _group(marks[:, None], spans[:, None], (x.shape[1],), ()),
    ]
    inputs = np.column_stack([x, predicted])
    design = np.hstack([group.network.hidden(group.seen(inputs)) for group in unweighted])
    logs, fifths = np.empty(len(x)), 5 * validation.clusters // (validation.clusters.max() + 1)
    for fifth in range(5):
        others = fifths != fifth
        logs[~others] = design[~others] @ _gamma_regression(design[others], sizes[others])
    ratios = sizes * np.exp(-logs)
    if math.log(ratios.mean()) + logs.mean() > math.log(sizes.mean()):  # Laplace's likelihood
        return None, sizes
    weights = np.split(_gamma_regression(design, sizes)[:, None], [len(centers)])
    parts = zip(unweighted, weights, strict=True)
    groups = (replace(g, network=replace(g.network, weights=part)) for g, part in parts)
    return GroupSum(tuple(groups)), ratios


def _group(centers: Floats, widths: Floats, inputs: tuple[int, ...], transforms: tuple) -> Group:
    network = Network("classical", centers, widths, np.zeros((len(centers), 1)))
    return Group(network, inputs, (0,), transforms)


def _gamma_regression(design: Floats, sizes: Floats) -> Floats:
    """The weights in `E(sizes) = c exp(design @ weights)`, by penalized Fisher scoring."""
    if not sizes.any():
        return np.zeros(design.shape[1])
    design = np.column_stack([design, np.ones(len(design))])
    penalty = np.append(np.full(design.shape[1] - 1, _PRIOR_DEVIATION**-2), 0.0)
    inverse = np.linalg.inv(design.T @ design + np.diag(penalty))
    weights = np.append(np.zeros(len(penalty) - 1), math.log(sizes.mean()))
    for _ in range(12):
        excess = sizes * np.exp(-design @ weights) - 1
        weights += np.clip(inverse @ (design.T @ excess - penalty * weights), -0.5, 0.5)
    return weights[:-1]
