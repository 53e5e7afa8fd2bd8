"""The built-in functions: training points, and a noise-free test set for each."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy import cos, exp, pi, sin

from rbfbench.core.arrays import Floats
from rbfbench.data.builtin.designs import DESIGNS, latin_hypercube
from rbfbench.data.builtin.systems import mackey_glass
from rbfbench.data.table import Table
from rbfbench.model.columns import Labels, Values

# Height, center and widths of each peak.
PEAKS = (
    (0.3977, (0.85, 0.65), (0.13, 0.22)),
    (0.30, (0.25, 0.75), (0.20, 0.11)),
    (0.25, (0.40, 0.20), (0.22, 0.12)),
)


def three_peaks(x1: Floats, x2: Floats) -> Floats:
    peaks = [
        height * exp(-0.5 * (((x1 - c1) / s1) ** 2 + ((x2 - c2) / s2) ** 2))
        for height, (c1, c2), (s1, s2) in PEAKS
    ]
    return np.sum(peaks, axis=0)


SURFACES: dict[str, Callable[[Floats, Floats], Floats]] = {  # on the unit square
    "three_peaks": three_peaks,
    "bugmann_mapping": lambda x1, x2: 0.5 + 0.4 * sin(2 * pi * x1) * cos(pi * x2),
    "bugmann_classes": lambda x1, x2: np.where(x2 > 0.5 + 0.2 * sin(2 * pi * x1), 1.0, 0.0),
}
CURVES: dict[str, tuple[float, float, Callable[[Floats], Floats]]] = {  # with their intervals
    "pinter1": (0, 1, lambda x: sin(2 * pi * x) * cos(4 * pi * x)),
    "pinter2": (0, 1, lambda x: sin(2 * pi * x) * sin(3 * pi * x) * sin(5 * pi * x)),
    "pinter3": (0, 1, lambda x: sin(5 * pi * x) * sin(7 * pi * x) * sin(11 * pi * x) * np.log1p(x)),
    "sinc": (-10, 10, lambda x: np.sinc(x / pi)),
    "hermite": (-4, 4, lambda x: 1.1 * (1 - x + 2 * x**2) * exp(-(x**2) / 2)),
}
DRAWN_PER_RUN = ("bugmann_classes", "bugmann_mapping", *DESIGNS)
_CLASSES = ("bugmann_classes", "two_spirals")
_TEST_POINTS = 1000
_HORIZON = 6  # of mackey_glass

Sample = tuple[dict[str, Floats], Floats]  # inputs by name, and the target


def sample(
    name: str,
    points: int,
    noise: float,
    own_test: bool,
    rng: np.random.Generator,
    horizon: int | None = None,
) -> Table:
    draw = partial(_points, name, points, rng, horizon=horizon or _HORIZON)
    inputs, y = draw(test=False)
    if noise and name in _CLASSES:
        inputs = {key: x + rng.normal(0, noise, points) for key, x in inputs.items()}
    elif noise:
        y = y + rng.normal(0, noise, points)
    table = _table(name, (inputs, y))
    return table.with_test(_table(name, draw(test=True))) if own_test else table


def _table(name: str, sample: Sample) -> Table:
    inputs: dict[str, Values] = dict(sample[0])
    return Table(inputs, {"class": Labels.of(sample[1])} if name in _CLASSES else {"y": sample[1]})


def _points(name: str, points: int, rng: np.random.Generator, test: bool, horizon: int) -> Sample:
    if name in CURVES:
        low, high, curve = CURVES[name]
        unit = (np.arange(_TEST_POINTS) + 0.5) / _TEST_POINTS if test else np.linspace(0, 1, points)
        x = low + (high - low) * unit
        return {"x": x}, curve(x)
    if design := DESIGNS.get(name):
        x, y = design.at(latin_hypercube(_TEST_POINTS if test else points, len(design.ranges), rng))
        return dict(zip(design.names, np.ascontiguousarray(x.T), strict=True)), y
    if name == "two_spirals":
        return _spirals(_TEST_POINTS if test else points)
    if name == "mackey_glass":
        now = np.arange(points, points + _TEST_POINTS) if test else np.arange(points)
        series = mackey_glass(points + _TEST_POINTS + 18 + horizon)
        lags = {f"lag{lag}": series[now + 18 - lag] for lag in (18, 12, 6, 0)}
        return lags, series[now + 18 + horizon]
    if name in DRAWN_PER_RUN:
        x1, x2 = _grid(np.linspace(0, 1, 41)) if test else rng.random((2, points))
    elif test:
        x1, x2 = _grid((np.arange(40) + 0.5) / 40)
    elif math.isqrt(points) ** 2 == points:
        x1, x2 = _grid(np.linspace(0, 1, math.isqrt(points)))
    else:
        x1, x2 = np.random.default_rng(0).random((2, points))
    return {"x1": x1, "x2": x2}, SURFACES[name](x1, x2)


def _grid(ticks: Floats) -> Floats:
    return np.array([np.repeat(ticks, len(ticks)), np.tile(ticks, len(ticks))])


def _spirals(points: int) -> Sample:
    """Three turns each, with the radius falling from 6.5 to 0.5."""
    arm = np.arange(points) % 2
    along = np.linspace(0, 1, (points + 1) // 2).repeat(2)[:points]
    radius = (6.5 - 6 * along) * (1 - 2 * arm)
    return {"x1": radius * sin(6 * pi * along), "x2": radius * cos(6 * pi * along)}, arm.astype(
        np.float64
    )
