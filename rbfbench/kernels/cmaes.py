"""The steps of CMA-ES with active covariance updates. Equation numbers are those of Hansen, "The
CMA Evolution Strategy: A Tutorial", arXiv 1604.00772.

A Cholesky factor stands in for the covariance's square root (Krause, Arbonès and Igel, 2016), so no
eigenvectors are needed. The diagonal form is that of Ros and Hansen (2008). Coordinates are in
shares of their spans, and rows are padded to whole lanes.
"""

import math
from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats, Ints, Reals
from rbfbench.kernels.draws import fill_normals, new_normals
from rbfbench.kernels.generation import Generation, Space, new_generation, new_order, rank
from rbfbench.kernels.jit import bare_kernel, inline
from rbfbench.kernels.lanes import (
    LANES,
    Vector,
    aligned,
    load,
    maximum,
    minimum,
    muladd,
    splat,
    store,
    total,
)

_FLAT = 1e-5  # a change in the cost, as a share, that float32's rounding can cause


class Rates(NamedTuple):
    mu_eff: float
    c_sigma: float
    d_sigma: float
    c_c: float
    c_1: float
    c_mu: float
    chi: float  # the expected length of a standard normal vector
    factor_every: int  # generations
    patience: int  # generations with a flat cost, after which the search restarts


class Distribution(NamedTuple):
    generation: Generation
    free: Ints  # the coordinates that have a span
    space: Space  # of those
    rates: Rates
    weights: Floats  # by rank; those of the worse half are negative
    mean: Floats
    covariance: Floats  # its upper triangle; one row for the diagonal form
    factor: Floats  # upper triangular U, with U^T U the covariance
    normals: Floats  # a row z per point, then the path of the step size
    steps: Floats  # a row y = z U per point, then the path of the covariance, then the mean's y
    outside: Floats  # each point's squared distance beyond the limits
    shares: Floats  # scratch: a factor for each row of `steps`
    terms: Floats
    draws: Reals
    order: Ints
    scalars: Floats


SIGMA, _AGE, _LEVEL, _LEVEL_AGE = range(4)


def _rates(n: int, size: int, diagonal: bool) -> tuple[Rates, Floats]:
    """The default strategy parameters, (49) to (58)."""
    raw = math.log((size + 1) / 2) - np.log(np.arange(1, size + 1))
    better, worse = raw[: size // 2], np.minimum(raw[size // 2 :], 0)
    mu_eff, mu_eff_worse = (float(half.sum() ** 2 / (half @ half)) for half in (better, worse))
    boost = (n + 2) / 3 if diagonal else 1
    c_1 = boost * 2 / ((n + 1.3) ** 2 + mu_eff)
    c_mu = min(1 - c_1, boost * 2 * (mu_eff - 2 + 1 / mu_eff) / ((n + 2) ** 2 + mu_eff))
    negative = min(1 + c_1 / c_mu, 1 + 2 * mu_eff_worse / (mu_eff + 2), (1 - c_1 - c_mu) / n / c_mu)
    c_sigma = (mu_eff + 2) / (n + mu_eff + 5)
    rates = Rates(
        mu_eff=mu_eff,
        c_sigma=c_sigma,
        d_sigma=1 + 2 * max(0, math.sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma,
        c_c=(4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n),
        c_1=c_1,
        c_mu=c_mu,
        chi=math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2)),
        factor_every=max(1, int(0.5 / (n * (c_1 + c_mu)))),
        patience=10 + math.ceil(30 * n / size),
    )
    return rates, np.append(better / better.sum(), -negative * worse / worse.sum())


def new_distribution(
    mean: Reals, space: Space, size: int, sigma: float, diagonal: bool
) -> Distribution:
    """Its first generation is the mean alone. At least one coordinate must have a span."""
    free = np.flatnonzero(space.span > 0)
    n, runs = len(free), -(-len(free) // LANES)

    def rows(count: int) -> Floats:
        return aligned((count, runs), np.float64).reshape(count, -1)

    covariance, factor = rows(1 if diagonal else n), rows(1 if diagonal else n)
    covariance[:, :n] = factor[:, :n] = 1 if diagonal else np.eye(n)
    span, (low, high, spans, center) = space.span[free].astype(np.float64), rows(4)
    low[:n], high[:n], center[:n] = (values[free] / span for values in (*space[:2], mean))
    spans[:n] = span
    return Distribution(
        new_generation(np.tile(mean, (size, 1))),
        free,
        Space(low, high, spans),
        *_rates(n, size, diagonal),
        mean=center,
        covariance=covariance,
        factor=factor,
        normals=rows(size + 1),
        steps=rows(size + 2),
        outside=np.zeros(size),
        shares=np.zeros(size + 1),
        terms=np.zeros(max(runs * LANES, size + 1)),
        draws=new_normals(size * n),
        order=new_order(size),
        scalars=np.array([sigma, 0, 0, 0], np.float64),
    )


@inline
def _combine(factors: Floats, count: int, rows: Floats, run: int) -> Vector:
    """One run of lanes of `factors[:count] @ rows[:count]`."""
    runs, whole = rows.shape[1] // LANES, splat(rows, 0)
    for k in range(count):
        whole = muladd(load(rows, k * runs + run), factors[k], whole)
    return whole


@inline
def _squared_length(row: Floats) -> float:
    squares = splat(row, 0)
    for run in range(len(row) // LANES):
        squares = muladd(load(row, run), load(row, run), squares)
    return total(squares)


@inline
def _follow_paths(state: Distribution) -> float:
    """Move the mean (42), the paths (43, 45) and sigma (44). Returns delta(h_sigma)."""
    rates, size, n = state.rates, len(state.weights), len(state.free)
    (low, high, _), sigma = state.space, state.scalars[SIGMA]
    p_sigma, p_c, moved = state.normals[size], state.steps[size], state.steps[size + 1]
    for place in range(size):
        state.shares[state.order[0, place]] = max(state.weights[place], 0.0)
    gain = math.sqrt(rates.c_sigma * (2 - rates.c_sigma) * rates.mu_eff)
    for run in range(len(p_c) // LANES):
        mean_normal = _combine(state.shares, size, state.normals, run)
        store(p_sigma, run, load(p_sigma, run) * (1 - rates.c_sigma) + mean_normal * gain)
        store(moved, run, _combine(state.shares, size, state.steps, run))
    length = math.sqrt(_squared_length(p_sigma))
    settled = math.sqrt(1 - (1 - rates.c_sigma) ** (2 * state.scalars[_AGE]))
    stalls = length / settled >= (1.4 + 2 / (n + 1)) * rates.chi
    gain = 0.0 if stalls else math.sqrt(rates.c_c * (2 - rates.c_c) * rates.mu_eff)
    for k in range(n):
        p_c[k] = (1 - rates.c_c) * p_c[k] + gain * moved[k]
        # The mean may pass a limit, so that points settle on it, but some must still fall inside.
        slack = sigma * math.sqrt(state.covariance[min(k, len(state.covariance) - 1), k])
        state.mean[k] = min(max(state.mean[k] + sigma * moved[k], low[k] - slack), high[k] + slack)
    state.scalars[SIGMA] *= math.exp(rates.c_sigma / rates.d_sigma * (length / rates.chi - 1))
    return stalls * rates.c_c * (2 - rates.c_c)


@inline
def _adapt_covariance(state: Distribution, delta: float) -> None:
    """The rank-one and rank-mu updates, (46) and (47)."""
    rates, size, n = state.rates, len(state.weights), len(state.free)
    steps, shares, runs = state.steps, state.shares, state.steps.shape[1] // LANES
    kept, shares[size] = 1 + rates.c_1 * (delta - 1), rates.c_1
    for place in range(size):
        point, share = state.order[0, place], rates.c_mu * state.weights[place]
        shares[point] = share if share >= 0 else share * n / _squared_length(state.normals[point])
        kept -= share
    for i in range(len(state.covariance)):
        row = state.covariance[i]
        for point in range(size + 1):
            state.terms[point] = shares[point] * steps[point, i]
        for run in range(i // LANES, runs):
            if len(state.covariance) < n:
                change = splat(steps, 0)
                for point in range(size + 1):
                    step = load(steps, point * runs + run)
                    change = muladd(step * step, shares[point], change)
            else:
                change = _combine(state.terms, size + 1, steps, run)
            store(row, run, muladd(load(row, run), kept, change))


@inline
def _factorize(state: Distribution) -> bool:
    """Cholesky's method, a row at a time. Tells whether the covariance is positive definite."""
    factor, n = state.factor, len(state.free)
    if len(factor) < n:
        for k in range(n):
            factor[0, k] = math.sqrt(state.covariance[0, k])
        return math.isfinite(_squared_length(factor[0]))
    for i in range(n):
        row = factor[i]
        for k in range(i):
            state.terms[k] = factor[k, i]
        for run in range(i // LANES, len(row) // LANES):
            store(row, run, load(state.covariance[i], run) - _combine(state.terms, i, factor, run))
        if not row[i] > 0:
            return False
        scale = 1 / math.sqrt(row[i])
        for run in range(i // LANES, len(row) // LANES):
            store(row, run, load(row, run) * scale)
        for k in range(i):
            row[k] = 0
    return True


@inline
def _sample(state: Distribution, key: np.uint64) -> None:
    """Draw the points, (38) to (40), and put each on the nearest place within the limits."""
    (low, high, span), n, sigma = state.space, len(state.free), state.scalars[SIGMA]
    fill_normals(key, state.draws)
    for point in range(len(state.weights)):
        z, outside = state.normals[point], splat(low, 0)
        for k in range(n):
            z[k] = state.draws[np.uintp(point * n + k)]
        for run in range(len(z) // LANES):
            if len(state.factor) < n:
                y = load(z, run) * load(state.factor, run)
            else:
                y = _combine(z, min(n, (run + 1) * LANES), state.factor, run)
            x = muladd(y, sigma, load(state.mean, run))
            inside = minimum(maximum(x, load(low, run)), load(high, run))
            outside = muladd(x - inside, x - inside, outside)
            store(state.steps[point], run, y)
            store(state.terms, run, inside * load(span, run))
        for k in range(n):
            state.generation.points[point, np.uintp(state.free[k])] = state.terms[k]
        state.outside[point] = total(outside)


@inline
def _has_stalled(state: Distribution, cost: float) -> bool:
    scalars = state.scalars
    if abs(cost - scalars[_LEVEL]) > _FLAT * abs(scalars[_LEVEL]):
        scalars[_LEVEL], scalars[_LEVEL_AGE] = cost, scalars[_AGE]
    return scalars[_AGE] - scalars[_LEVEL_AGE] > state.rates.patience


@bare_kernel
def advance_distribution(state: Distribution, spent: int, planned: int, key: np.uint64) -> int:
    """Learn from the ranks of the points, and draw the next ones."""
    costs, size, age = state.generation.costs, len(state.weights), int(state.scalars[_AGE])
    if age:
        # Beyond a limit the cost is flat, so the distance is charged to lead the search back.
        for point in range(size):
            charge = (1 + state.outside[point]) ** 2
            costs[point] *= charge if costs[point] > 0 else 1 / charge
        rank(costs, size, state.order)
        if _has_stalled(state, costs[state.order[0, 0]]):
            return 0
        _adapt_covariance(state, _follow_paths(state))
        if age % state.rates.factor_every == 0 and not _factorize(state):
            return 0
    state.scalars[_AGE] += 1
    _sample(state, key)
    return size
