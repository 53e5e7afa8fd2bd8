"""One pass of RAN, RANEKF, MRAN or GAP-RBF: for each sample grow or update, then prune."""

import math
from typing import NamedTuple

from rbfbench.core.arrays import Floats, Ints
from rbfbench.kernels.growing import (
    DECOUPLED,
    FULL,
    LMS,
    PENDING,
    SEEN,
    UNITS,
    GrowthRules,
    GrowthState,
    Sample,
    add_unit,
    differentiate,
    observe,
    remove_unit,
)
from rbfbench.kernels.jit import bare_kernel, inline
from rbfbench.kernels.kalman import (
    BATCH,
    add_to_diagonal,
    apply_batch,
    multiply_blocks,
    multiply_stored,
    postpone,
    subtract_pending,
    update_blocks,
)

FINE, NEEDS_ROOM, DIVERGED = range(3)

_NEGLIGIBLE_RESPONSE = 2.0**-53  # a weaker response moves its unit by less than rounding does
_DIVERGENCE = 1e6  # a weight this many times the largest target means divergence
_WORK_PER_CALL = 200_000_000  # about 0.2 s, after which Python can notice Ctrl-C


class UpdateScratch(NamedTuple):
    active: Ints
    g: Floats  # this and the next two hold a number per parameter, in whole lanes
    v: Floats
    step: Floats


@inline
def _norm(values: Floats, count: int) -> float:
    square = 0.0
    for i in range(count):
        square += values[i] ** 2
    return math.sqrt(square)


@inline
def _significance(rules: GrowthRules, weight: float, width: float, inputs: int) -> float:
    """GAP-RBF's `|a| (1.8 s)^l / S`, with `S = space_side^l` so that neither power overflows."""
    return weight * (1.8 * abs(width) / rules.space_side) ** inputs


@inline
def _is_novel(
    rules: GrowthRules, state: GrowthState, error: float, distance: float, inputs: int
) -> bool:
    count, n = state.counts[UNITS], state.counts[SEEN] + 1
    if error <= rules.e_min or count >= rules.max_units:
        return False
    if count == 0:
        return True
    if distance <= rules.eps_min or distance <= rules.eps_max * rules.gamma ** float(n):
        return False
    if rules.window:
        squares = 0.0
        for square in state.recent:
            squares += square
        return math.sqrt(squares / rules.window) > rules.e_window
    if rules.space_side:
        return _significance(rules, error, rules.kappa * distance, inputs) > rules.e_min
    return True


@inline
def _descend(
    rules: GrowthRules, scratch: UpdateScratch, size: int, active: Ints, error: float
) -> None:
    """Add one output's LMS correction to the step."""
    _, g, _, step = scratch
    slope = 0.0
    if rules.limit_step:
        for unit in active:
            for i in range(unit * size, (unit + 1) * size):
                slope += g[i] ** 2
    gain = error * rules.eta / max(1.0, 2 * rules.eta * slope)
    for unit in active:
        for i in range(unit * size, (unit + 1) * size):
            step[i] += gain * g[i]


@inline
def _filter(
    rules: GrowthRules, state: GrowthState, scratch: UpdateScratch, active: Ints, error: float
) -> bool:
    """Add one output's correction to the step. False if P is no longer positive definite."""
    _, g, v, step = scratch
    size, p = state.units.shape[1], state.covariance
    parameters = state.counts[UNITS] * size
    if rules.update == FULL:
        multiply_stored(p, parameters, size, active, g, v)
        subtract_pending(state.pending, state.counts[PENDING], parameters, g, v)
    else:
        multiply_blocks(p, active, g, v)
    variance = rules.r
    for unit in active:
        for i in range(unit * size, (unit + 1) * size):
            variance += g[i] * v[i]
            error -= g[i] * step[i]  # what the earlier outputs have already corrected
    if not 0 < variance < math.inf:
        return False
    gain = error / variance
    if rules.update == DECOUPLED:
        update_blocks(p, active, v, variance)
        for unit in active:
            for i in range(unit * size, (unit + 1) * size):
                step[i] += gain * v[i]
        return True
    for i in range(parameters):
        step[i] += gain * v[i]
    postpone(state.pending, state.counts[PENDING], parameters, v, variance)
    state.counts[PENDING] = (state.counts[PENDING] + 1) % BATCH
    if state.counts[PENDING] == 0:
        apply_batch(p, state.pending, parameters)
    return True


@inline
def _update(
    rules: GrowthRules, state: GrowthState, sample: Sample, scratch: UpdateScratch, nearest: int
) -> bool:
    """Move the units toward the sample. False if they diverged."""
    units, count, g, step = state.units, state.counts[UNITS], scratch.g, scratch.step
    size, outputs = units.shape[1], len(sample.y)
    responding = 0
    for unit in range(count):
        if (unit == nearest) if rules.space_side else (sample.phi[unit] > _NEGLIGIBLE_RESPONSE):
            scratch.active[responding] = unit
            responding += 1
    active = scratch.active[:responding]
    for output in range(outputs):
        differentiate(rules, units, sample, output, active, g)
        if rules.update == LMS:
            _descend(rules, scratch, size, active, sample.error[output])
        elif not _filter(rules, state, scratch, active, sample.error[output]):
            return False

    if rules.update == FULL:
        add_to_diagonal(state.covariance, 0, count * size, rules.q0)
    finite, largest = True, _DIVERGENCE * state.peak[0]
    alone = rules.space_side > 0 and rules.update == DECOUPLED
    for unit in range(nearest if alone else 0, nearest + 1 if alone else count):
        if rules.update == DECOUPLED:
            for j in range(size):
                state.covariance[unit, j, j] += rules.q0
        if alone or rules.update == FULL or sample.phi[unit] > _NEGLIGIBLE_RESPONSE:
            for j in range(size):
                i = unit * size + j
                units[unit, j] += step[i]
                g[i] = step[i] = 0
                finite &= abs(units[unit, j]) <= (largest if j < outputs else 1e150)
            finite &= abs(units[unit, -1]) > 1e-150  # its square is a divisor
    return finite


@inline
def _count_idle(rules: GrowthRules, state: GrowthState, sample: Sample) -> None:
    """MRAN's counters. A normalized unit matters by its share, even at weight 0."""
    largest = 0.0
    for counting in (False, True):
        for unit in range(state.counts[UNITS]):
            weight = 1.0 if rules.normalized else _norm(state.units[unit], len(sample.y))
            part = weight * sample.phi[unit]
            largest = max(largest, part)
            if counting:
                state.idle[unit] = state.idle[unit] + 1 if part < rules.prune_below * largest else 0


@inline
def _learn_sample(
    rules: GrowthRules, state: GrowthState, sample: Sample, scratch: UpdateScratch
) -> int:
    inputs, outputs = len(sample.x), len(sample.y)
    nearest, distance = observe(rules, state, sample)
    error = _norm(sample.error, outputs)
    if not error < math.inf:
        return DIVERGED
    state.peak[0] = max(state.peak[0], _norm(sample.y, outputs))
    if rules.window:
        state.recent[state.counts[SEEN] % rules.window] = error**2
    novel = _is_novel(rules, state, error, distance, inputs)
    if novel and state.counts[UNITS] == len(state.units):
        return NEEDS_ROOM  # nothing above minds being done again
    if rules.window:
        _count_idle(rules, state, sample)

    weak = -1
    if novel:
        if not distance < math.inf:
            return DIVERGED
        add_unit(rules, state, sample, rules.kappa * distance)
    elif state.counts[UNITS]:
        if not _update(rules, state, sample, scratch, nearest):
            return DIVERGED
        if rules.space_side:
            weight, width = _norm(state.units[nearest], outputs), state.units[nearest, -1]
            if _significance(rules, weight, width, inputs) < rules.e_min:
                weak = nearest
    if rules.window or weak >= 0:
        for unit in range(state.counts[UNITS] - 1, -1, -1):
            if unit == weak or 0 < rules.window <= state.idle[unit]:
                remove_unit(rules, state, unit)
    state.counts[SEEN] += 1
    return FINE


@bare_kernel
def learn(
    rules: GrowthRules,
    state: GrowthState,
    sample: Sample,
    scratch: UpdateScratch,
    x: Floats,
    y: Floats,
    sizes: Ints,
) -> tuple[int, int]:
    """Learn from the first rows, noting the units after each. Returns how many, and a status."""
    work, size = 0, state.units.shape[1]
    for row in range(len(x)):
        if work > _WORK_PER_CALL:
            return row, FINE
        for k in range(x.shape[1]):
            sample.x[k] = x[row, k] / rules.input_scale
        for j in range(y.shape[1]):
            sample.y[j] = y[row, j] / rules.target_scale
        status = _learn_sample(rules, state, sample, scratch)
        if status != FINE:
            return row, status
        sizes[row] = state.counts[UNITS]
        parameters = (sizes[row] + 1) * size
        coupled = parameters if rules.update == FULL else size * (rules.update == DECOUPLED)
        work += parameters * y.shape[1] * (4 + coupled // 2) + rules.window
    return len(x), FINE
