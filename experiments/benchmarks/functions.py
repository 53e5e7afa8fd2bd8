"""Published test functions beside the built-in ones, and Latin-hypercube designs on them."""

import numpy as np
from numpy import cos, exp, pi, sin, sqrt

from rbfbench.data.builtin.designs import DESIGNS, Design, latin_hypercube

UNIT = 0, 1


def on(function, *ranges):
    """`function` takes an array of shape (inputs, rows)."""
    return Design(lambda *x: function(np.array(x)), ranges)


def robot_arm(x):
    return abs((x[4:] * exp(1j * np.cumsum(x[:4], axis=0))).sum(axis=0))


def franke(x):
    a, b = 9 * x
    hills = exp(-((a - 2) ** 2 + (b - 2) ** 2) / 4) + exp(-((a + 1) ** 2) / 49 - (b + 1) / 10)
    dip = exp(-((a - 4) ** 2) - (b - 7) ** 2)
    return 0.75 * hills + 0.5 * exp(-((a - 7) ** 2 + (b - 3) ** 2) / 4) - 0.2 * dip


def goldstein_price(x):
    a, b = x
    first = 1 + (a + b + 1) ** 2 * (19 - 14 * a + 3 * a * a - 14 * b + 6 * a * b + 3 * b * b)
    second = 18 - 32 * a + 12 * a * a + 48 * b - 36 * a * b + 27 * b * b
    return first * (30 + (2 * a - 3 * b) ** 2 * second)


def sobol_g(x):
    a = np.array([[0], [1], [4.5], [9], [99], [99]])
    return ((abs(4 * x - 2) + a) / (1 + a)).prod(axis=0)


def ackley(x):
    return 20 + np.e - 20 * exp(-0.2 * sqrt((x**2).mean(0))) - exp(cos(2 * pi * x).mean(0))


def camel(x):
    a, b = x
    return (4 - 2.1 * a**2 + a**4 / 3) * a**2 + a * b + (4 * b**2 - 4) * b**2


def currin(x):
    ratio = np.polyval([2300, 1900, 2092, 60], x[0]) / np.polyval([100, 500, 4, 20], x[0])
    return (1 - exp(-1 / (2 * x[1]))) * ratio


def park(x):
    a, b, c, d = x
    return a / 2 * (sqrt(1 + (b + c**2) * d / a**2) - 1) + (a + 3 * d) * exp(1 + sin(c))


def zakharov(x):
    slope = np.arange(1, len(x) + 1) @ x / 2
    return (x**2).sum(axis=0) + slope**2 + slope**4


def beale(x):
    return sum((c - x[0] + x[0] * x[1] ** k) ** 2 for k, c in ((1, 1.5), (2, 2.25), (3, 2.625)))


def michalewicz(x):
    return -(sin(x) * sin(np.array([[1], [2]]) * x**2 / pi) ** 20).sum(axis=0)


DEVELOPMENT = DESIGNS | {
    "Forrester": on(lambda x: (6 * x[0] - 2) ** 2 * sin(12 * x[0] - 4), UNIT),
    "Gramacy-Lee": on(lambda x: sin(10 * pi * x[0]) / (2 * x[0]) + (x[0] - 1) ** 4, (0.5, 2.5)),
    "Franke": on(franke, UNIT, UNIT),
    "Goldstein-Price": on(goldstein_price, (-2, 2), (-2, 2)),
    "six-hump camel": on(camel, (-2, 2), (-1, 1)),
    "Ackley": on(ackley, *[(-5, 5)] * 3),
    "Rosenbrock": on(
        lambda x: (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum(0), *[(-2, 2)] * 4
    ),
    "Genz's oscillation": on(lambda x: cos(1 + np.array([2.5, 1.5, 2, 1, 3]) @ x), *[UNIT] * 5),
    "Sobol's g": on(sobol_g, *[UNIT] * 6),
    "robot arm": on(robot_arm, *[(0, 2 * pi)] * 4, *[UNIT] * 4),
}
FURTHER = {
    "damped cosine": on(lambda x: exp(-1.4 * x[0]) * cos(3.5 * pi * x[0]), UNIT),
    "Currin": on(currin, UNIT, UNIT),
    "Lim": on(
        lambda x: ((30 + 5 * x[0] * sin(5 * x[0])) * (4 + exp(-5 * x[1])) - 100) / 6, UNIT, UNIT
    ),
    "Gramacy's exponential": on(lambda x: x[0] * exp(-(x**2).sum(0)), (-2, 6), (-2, 6)),
    "Michalewicz": on(michalewicz, (0, pi), (0, pi)),
    "Beale": on(beale, (-4.5, 4.5), (-4.5, 4.5)),
    "Park": on(park, *[UNIT] * 4),
    "Zakharov": on(zakharov, *[(-5, 10)] * 4),
    "Genz's product peak": on(lambda x: (1 / (0.25 + (x - 0.4) ** 2)).prod(0), *[UNIT] * 4),
    "Styblinski-Tang": on(lambda x: (x**4 - 16 * x**2 + 5 * x).sum(0) / 2, *[(-5, 5)] * 5),
    "Genz's corner peak": on(lambda x: (1 + np.linspace(0.2, 0.8, 6) @ x) ** -7, *[UNIT] * 6),
    "Trid": on(lambda x: ((x - 1) ** 2).sum(0) - (x[1:] * x[:-1]).sum(0), *[(-20, 20)] * 12),
}


def drawn(design, seed, noise=0.0, repeats=1):
    """Training inputs and targets on max(40, 12 x inputs) points, and 1,000 clean test points.

    `noise` is a share of the function's standard deviation. With `repeats`, there are as many
    runs, on so many times fewer points.
    """
    inputs = len(design.ranges)
    rng = np.random.default_rng([seed, inputs])
    unit = latin_hypercube(max(40, 12 * inputs) // repeats, inputs, rng).repeat(repeats, axis=0)
    (x, y), (new, truth) = design.at(unit), design.at(rng.random((1000, inputs)))
    return x, y + noise * truth.std() * rng.standard_normal(len(y)), new, truth
