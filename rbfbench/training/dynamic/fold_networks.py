"""One small network for each held-out stretch, and the average of such networks as one network."""

import math
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.model.lags import Lags, Regressor, Runs
from rbfbench.model.network import Network
from rbfbench.training.dynamic.arx import Poles, linear_network
from rbfbench.training.dynamic.levenberg_marquardt import WIDEST, NormalPrior, descend
from rbfbench.training.dynamic.stretches import MOST_ROWS, Fold, Records
from rbfbench.training.dynamic.structures import NarxStructure

_FIRST_STEPS = 8  # at each horizon
_FIRST_ROWS = 1500  # that the short runs cover
_WORK_PER_STEP, _WORK_TO_SIMULATE = 400_000_000, 20_000  # multiply-adds; the second for one row
_MOST_STEPS = 50  # at the last horizon
_PATIENCE, _GAIN = 5, 0.98  # in so many steps the held-out error must fall by this factor


class Member(NamedTuple):
    """A network in training, with its free-run error on its own held-out stretch."""

    network: Network
    prior: NormalPrior
    error: float
    steps: int = 0  # of its latest descent


def start(structure: NarxStructure, fold: Fold, rng: np.random.Generator) -> Member:
    """A stable ARX model, with Gaussian units of zero weight on random rows.

    The prior lets a center move by about two standard deviations of the regressors, draws the units
    towards being wide, and keeps their weights on the scale of what the ARX model misses.
    """
    records, lags, units = fold.records, structure.lags, structure.units
    rows = fold.some_rows(_WORK_PER_STEP // _WORK_TO_SIMULATE)
    x, y = lags.matrix(records.signals, rows), records.y[rows]
    levels = [Regressor(target, 1) for target in records.targets] * structure.integrating
    fixed = np.array([regressor in levels for regressor in lags.regressors])
    linear, missed = _stable_arx(records, lags, x, y, levels)
    spreads = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1.0)
    widths = np.where(fixed, WIDEST, spreads * math.sqrt(len(spreads)) / 1.5)
    network = replace(
        linear,
        centers=x[rng.choice(len(x), units, replace=units > len(x))],
        widths=np.tile(widths, (units, 1)),
        weights=np.zeros((units, y.shape[1])),
    )
    scale = float(y.std(axis=0).max()) or 1.0
    deviations = network.per_parameter(
        scale,
        centers=2 * spreads,
        widths=2 / widths,
        weights=20 * missed + 1e-12,
        linear=np.where(fixed, 1 / WIDEST, scale / spreads)[:, None],
    )
    prior = NormalPrior(replace(network, widths=0 * network.widths).flatten(), deviations**-2)
    return Member(network, prior, fold.error(lags, network))


def _stable_arx(
    records: Records, lags: Lags, x: Floats, y: Floats, levels: list[Regressor]
) -> tuple[Network, Floats]:
    """Least squares, with its feedback weakened until it is stable; and its one-step RMSEs.
    Each of `levels` passes to its own target unchanged."""
    design = np.hstack([x, np.ones((len(x), 1))])
    coefficients, free = np.zeros((design.shape[1], y.shape[1])), np.ones(design.shape[1], bool)
    for output, level in enumerate(levels):
        row = lags.regressors.index(level)
        coefficients[row, output], free[row] = 1, False
    coefficients[free] = np.linalg.lstsq(design[:, free], y - design @ coefficients, rcond=1e-11)[0]
    missed = np.sqrt(np.square(y - design @ coefficients).mean(axis=0))
    fed_back, shrink = np.append(lags.array[:, 0] >= records.inputs, False) & free, 1e-4
    poles = Poles(records, lags)
    while not poles.are_stable(coefficients[:-1]):
        coefficients[fed_back] *= max(0, 1 - shrink)
        shrink *= 2
    return linear_network(coefficients), missed


def affordable_rows(network: Network) -> int:
    """The rows that a candidate trains on during a search. Each costs its parameters squared."""
    per_row = network.weights.shape[1] * (network.parameters**2 + _WORK_TO_SIMULATE)
    return max(_FIRST_ROWS, _WORK_PER_STEP // per_row)


def refined(member: Member, lags: Lags, fold: Fold, on_all_rows: bool = False) -> Member:
    """Descend on ever longer runs. Keep the network that simulates the held-out stretch best.

    Short runs give the descent on long ones a good start. That goes on for as long as it pays.
    `on_all_rows` takes only a few steps, on long runs over more rows than a search can afford.
    """
    network, steps, least = member.network, 0, member.error
    best = theta = network.flatten()
    held_out_error = fold.error_function(lags, network)
    *short, long = fold.records.horizons
    if on_all_rows:
        stages = [(Runs.over(fold.some_rows(MOST_ROWS), long), _FIRST_STEPS)]
    else:
        few, many = fold.some_rows(_FIRST_ROWS, pieces=10), fold.some_rows(affordable_rows(network))
        stages = [(Runs.over(few, horizon), _FIRST_STEPS) for horizon in short]
        stages.append((Runs.over(many, long), _MOST_STEPS))
    for runs, most in stages:
        descent = descend(fold.records, lags, network.unflatten(theta), member.prior, runs)
        errors = [least]
        for theta in islice(descent, most):
            if (error := held_out_error(theta)) < least:
                best, least = theta, error
            errors.append(least)
            if len(errors) > _FIRST_STEPS and least > _GAIN * errors[-1 - _PATIENCE]:
                break
        steps += len(errors) - 1
    return Member(network.unflatten(best), member.prior, least, steps)


def averaged(models: list[tuple[Lags, Network]]) -> tuple[Lags, Network]:
    """The mean of their one-step predictions: one network, with all their units and regressors."""
    regressors = sorted({regressor for lags, _ in models for regressor in lags.regressors})
    networks = [network for _, network in models]
    shape = sum(network.units for network in networks), len(regressors)
    centers, widths, first = np.zeros(shape), np.full(shape, WIDEST), 0
    linear = np.zeros((len(regressors), networks[0].weights.shape[1]))
    for lags, network in models:
        units = slice(first, first := first + network.units)
        own = [regressors.index(regressor) for regressor in lags.regressors]
        centers[units, own], widths[units, own] = network.centers, network.widths
        linear[own] += network.arrays["linear"]
    return Lags(tuple(regressors)), replace(
        networks[0],
        centers=centers,
        widths=widths,
        weights=np.vstack([network.weights for network in networks]) / len(models),
        linear=linear / len(models),
        bias=np.mean([network.arrays["bias"] for network in networks], axis=0),
    )
