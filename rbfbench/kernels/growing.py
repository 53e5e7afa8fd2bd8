"""A growing network in the middle of its pass: its rules, its arrays, and its formulas.

A unit is one row (a_1..a_M, mu_1..mu_l, s) with the response `phi = exp(-|x - mu|^2 / s^2)`.
All numbers are in multiples of the rules' input and target scales.
"""

import math
from typing import NamedTuple

from rbfbench.core.arrays import Floats, Ints
from rbfbench.kernels.exp2 import LOG2_E, exp2
from rbfbench.kernels.jit import inline
from rbfbench.kernels.kalman import add_to_diagonal, move_parameter, panels_for
from rbfbench.kernels.lanes import load, store

LMS, FULL, DECOUPLED = range(3)  # GrowthRules.update
UNITS, SEEN, PENDING = range(3)  # GrowthState.counts


class GrowthRules(NamedTuple):
    """The four learners differ only in these. Defaults switch a rule off."""

    input_scale: float
    target_scale: float
    eps_max: float
    eps_min: float
    gamma: float
    kappa: float
    e_min: float
    max_units: int
    normalized: bool
    update: int = LMS
    eta: float = 0.0
    move_widths: bool = True
    limit_step: bool = False
    p0: float = 0.0
    q0: float = 0.0
    r: float = 1.0
    memory_limit_mb: float = 0.0
    window: int = 0  # above 0 for MRAN's growth test and pruning
    e_window: float = 0.0
    prune_below: float = 0.0
    space_side: float = 0.0  # above 0 for GAP-RBF's significance and nearest-unit update


class GrowthState(NamedTuple):
    """All that a pass remembers. The arrays have room for more units than there are."""

    counts: Ints
    units: Floats
    idle: Ints  # per unit, for how many samples in a row it has contributed next to nothing
    recent: Floats  # the last `window` squared errors, as a ring
    peak: Floats  # one number: the largest target so far
    covariance: Floats
    pending: Floats


class Sample(NamedTuple):
    """One observation, and what the network makes of it."""

    x: Floats
    y: Floats
    error: Floats
    squares: Floats  # per unit, |x - mu|^2 / s^2; this and phi fill whole lanes
    phi: Floats


@inline
def observe(rules: GrowthRules, state: GrowthState, sample: Sample) -> tuple[int, float]:
    """Fill in the responses and the error. Returns the nearest unit and its distance."""
    units, count, outputs = state.units, state.counts[UNITS], len(sample.y)
    nearest, least, lowest = 0, math.inf, math.inf
    for unit in range(count):
        square = 0.0
        for k in range(len(sample.x)):
            square += (sample.x[k] - units[unit, outputs + k]) ** 2
        if square < least:
            nearest, least = unit, square
        sample.squares[unit] = square / units[unit, -1] ** 2
        lowest = min(lowest, sample.squares[unit])
    # Measuring from the strongest unit avoids 0/0 far from every center.
    shift, whole = lowest if rules.normalized else 0.0, 0.0
    for part in range(panels_for(count)):
        store(sample.phi, part, exp2((shift - load(sample.squares, part)) * LOG2_E))
    if rules.normalized:
        for unit in range(count):
            whole += sample.phi[unit]
        for unit in range(count):
            sample.phi[unit] /= whole
    for output in range(outputs):
        predicted = 0.0
        for unit in range(count):
            predicted += units[unit, output] * sample.phi[unit]
        sample.error[output] = sample.y[output] - predicted
    return nearest, math.sqrt(least) if count else rules.eps_max


@inline
def differentiate(
    rules: GrowthRules, units: Floats, sample: Sample, output: int, active: Ints, g: Floats
) -> None:
    """The gradient of one output, for the parameters of the active units."""
    outputs, size = len(sample.y), units.shape[1]
    level = sample.y[output] - sample.error[output] if rules.normalized else 0.0
    for unit in active:
        first, phi, s = unit * size, sample.phi[unit], units[unit, -1]
        factor = 2 * (units[unit, output] - level) * phi / s
        for j in range(outputs):
            g[first + j] = phi if j == output else 0.0
        for k in range(len(sample.x)):
            g[first + outputs + k] = (factor / s) * (sample.x[k] - units[unit, outputs + k])
        g[first + size - 1] = factor * sample.squares[unit] if rules.move_widths else 0.0


@inline
def add_unit(rules: GrowthRules, state: GrowthState, sample: Sample, width: float) -> None:
    unit, size, outputs = state.counts[UNITS], state.units.shape[1], len(sample.y)
    for j in range(outputs):
        # A normalized unit takes over from its neighbors instead of adding to them.
        state.units[unit, j] = sample.y[j] if rules.normalized else sample.error[j]
    for k in range(len(sample.x)):
        state.units[unit, outputs + k] = sample.x[k]
    state.units[unit, -1] = width
    state.idle[unit] = 0
    if rules.update == FULL:
        add_to_diagonal(state.covariance, unit * size, (unit + 1) * size, rules.p0)
    elif rules.update == DECOUPLED:
        for i in range(size):
            for j in range(size):
                state.covariance[unit, i, j] = rules.p0 if i == j else 0.0
    state.counts[UNITS] += 1


@inline
def remove_unit(rules: GrowthRules, state: GrowthState, unit: int) -> None:
    """The last unit takes its place, so that the rest of the covariance stays where it is."""
    last, size, p = state.counts[UNITS] - 1, state.units.shape[1], state.covariance
    state.idle[unit] = state.idle[last]
    for i in range(size):
        state.units[unit, i] = state.units[last, i]
        if rules.update == FULL:
            move_parameter(p, state.pending, (last + 1) * size, last * size + i, unit * size + i)
        elif rules.update == DECOUPLED:
            for j in range(size):
                p[unit, i, j] = p[last, i, j]
    state.counts[UNITS] = last
