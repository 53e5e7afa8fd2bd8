"""The built-in dynamic systems. Two are chaotic, so all use only arithmetic that rounds alike on
every machine."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.data.table import Table

_TEST_STEPS = 1000


def sample(name: str, points: int, noise: float, own_test: bool, rng: np.random.Generator) -> Table:
    """A training record of `points` rows, and with `own_test` a noise-free test record."""
    if name == "narendra":
        inputs = [np.random.default_rng(0).uniform(-1, 1, points), _narendra_test_input()]
        records = [({"u": u}, narendra(u)) for u in inputs]
    else:
        whole = {"lorenz": lorenz, "mackey_glass": mackey_glass}[name](points + _TEST_STEPS)
        records = [({}, whole[:points]), ({}, whole[points:])]
    records[0] = records[0][0], records[0][1] + rng.normal(0, noise, points)
    train, test = (
        Table(dict(u), {"y": y}, order=np.arange(len(y)), records=np.zeros(len(y), np.int64))
        for u, y in records
    )
    return train.with_test(test) if own_test else train


@lru_cache(maxsize=1)
def mackey_glass(length: int) -> Floats:
    """dx/dt = 0.2 x(t - 17) / (1 + x(t - 17)^10) - 0.1 x(t), from x = 1.2, at whole times.

    The trapezoid rule in steps of 0.1, after a transient of 200.
    """
    past = [1.2] * 171
    series: list[float] = []
    while len(series) < 200 + length:
        delayed = np.array(past)
        square = delayed * delayed
        drive = 0.2 * delayed / (1 + square * square * square * square * square)
        past = past[-1:]
        for push in (0.05 * (drive[:-1] + drive[1:])).tolist():
            past.append((0.995 * past[-1] + push) / 1.005)
        series += past[10::10]
    return np.array(series[200 : 200 + length])


@lru_cache(maxsize=1)
def lorenz(length: int) -> Floats:
    """The x of Lorenz's system with sigma = 10, rho = 28 and beta = 8/3, every 0.05 time units.

    The classical Runge-Kutta method in steps of 0.01 from (1, 1, 1), after a transient of 10.
    """

    def slope(x: float, y: float, z: float) -> tuple[float, float, float]:
        return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z

    state, series = [1.0, 1.0, 1.0], []
    for _ in range(5 * (200 + length)):
        series.append(state[0])
        slopes = [slope(*state)]
        for step in (0.005, 0.005, 0.01):
            slopes.append(slope(*(s + step * k for s, k in zip(state, slopes[-1], strict=True))))
        pairs = zip(state, *slopes, strict=True)
        state = [s + 0.01 * (a + 2 * b + 2 * c + d) / 6 for s, a, b, c, d in pairs]
    return np.array(series[1000::5])


def narendra(inputs: Floats) -> Floats:
    """The response, from rest, of the plant in example 4 of Narendra and Parthasarathy (1990):

    y(k+1) = (y(k) y(k-1) y(k-2) u(k-1) (y(k-2) - 1) + u(k)) / (1 + y(k-1)^2 + y(k-2)^2)
    """
    y, u = [0.0, 0.0, 0.0], [0.0, *inputs.tolist()]
    for before, now in pairwise(u[:-1]):
        c, b, a = y[-3:]
        y.append((a * b * c * before * (c - 1) + now) / (1 + b * b + c * c))
    return np.array(y[2:])


def _narendra_test_input() -> Floats:
    k = np.arange(800)
    slow, fast = np.sin(2 * np.pi * k / 250), np.sin(2 * np.pi * k / 25)
    return np.where(k <= 500, slow, 0.8 * slow + 0.2 * fast).round(12)
