"""Where descents start: with units inside the data, not anywhere in the box."""

import math

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.training.objective.scaled import ScaledObjective


def _by_unit(scaled: ScaledObjective, q: Floats) -> Floats:
    """A row per unit: its center and then its inverse widths, or its slopes and its threshold."""
    shape = scaled.shape
    units = np.empty((shape.units, shape.inputs + shape.width_columns))
    units[:, : shape.inputs] = q[scaled.layout.centers].reshape(shape.units, -1)
    units[:, shape.inputs :] = q[scaled.layout.widths].reshape(shape.width_rows, -1)
    return units


def _with_units(scaled: ScaledObjective, q: Floats, units: Floats) -> Floats:
    shape = scaled.shape
    centers, widths = units[:, : shape.inputs], units[: shape.width_rows, shape.inputs :]
    return scaled.clip(np.concatenate([centers, widths, q[scaled.layout.coefficients]], axis=None))


def _draw(scaled: ScaledObjective, factors: Floats, rng: np.random.Generator) -> Floats:
    """Units on random rows, each sharper than is typical by its factor."""
    shape, size, count = scaled.shape, len(scaled.given), len(factors)
    rows = scaled.samples(rng.choice(size, count, replace=count > size)).x
    # N units tile K dimensions N^(1/K) to a side, and distances grow as the root of K.
    typical = shape.units ** (1 / shape.inputs) / math.sqrt(shape.inputs)
    sharpness = typical * factors[:, None]
    if scaled.network.basis_function.radial:
        return np.concatenate([rows, sharpness.repeat(shape.width_columns, axis=1)], axis=1)
    directions = rng.standard_normal(rows.shape)
    slopes = sharpness * directions / np.sqrt(np.vecdot(directions, directions))[:, None]
    units = np.concatenate([slopes, -np.vecdot(slopes, rows)[:, None]], axis=1)
    # Flattening a unit that is too steep for its box keeps its transition in place.
    low, high = scaled.box[:, [*range(shape.inputs), shape.widths_at]]
    reach = np.maximum(-low, high) + 1e-100
    return units / np.maximum(1, (abs(units) / reach).max(axis=1, keepdims=True))


def fresh(scaled: ScaledObjective, rng: np.random.Generator, widest: float = 7.0) -> Floats:
    """All units new, up to `widest` times as wide as is typical, with weights near 0.

    Wide units lead to optima where weights cancel, and narrow ones to sums of separate bumps.
    """
    factors = rng.lognormal(0, 0.3, scaled.shape.units) / widest ** rng.random()
    units = _draw(scaled, factors, rng)
    return _with_units(scaled, np.zeros(len(scaled.ridge)), units)


def first(scaled: ScaledObjective, rng: np.random.Generator) -> Floats:
    """The placed network, if there is one."""
    start = scaled.start
    return fresh(scaled, rng, widest=1.0) if start is None else scaled.from_point(start)


def reseeded(scaled: ScaledObjective, q: Floats, rng: np.random.Generator) -> Floats:
    """`q` with one or two of its units drawn again."""
    shape, units = scaled.shape, _by_unit(scaled, q)
    slots = rng.permutation(shape.units)[: rng.integers(1, 3)]
    keeps_width = shape.width_rows < shape.units and scaled.first == 0
    columns = slice(shape.inputs if keeps_width else None)
    drawn = _draw(scaled, rng.lognormal(-0.5, 0.7, len(slots)), rng)
    if rng.random() < 0.5:  # a near copy of a unit lets the pair take shapes that one cannot
        copied = units[rng.integers(shape.units, size=len(slots))]
        drawn = copied + 0.1 * (drawn - copied)
    units[slots, columns] = drawn[:, columns]
    return _with_units(scaled, q, units)
