"""Classic test functions of computer experiments, to be sampled on Latin hypercubes.

Each takes its inputs by name. Formulas and ranges are the usual ones of the literature on
surrogate models.
"""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature

import numpy as np
from numpy import cos, exp, log, pi, sin, sqrt

from rbfbench.core.arrays import Floats


@dataclass(frozen=True)
class Design:
    """A function, and the range of each of its inputs."""

    function: Callable[..., Floats]
    ranges: tuple[tuple[float, float], ...]

    @property
    def names(self) -> list[str]:
        return list(signature(self.function).parameters)

    def at(self, unit: Floats) -> tuple[Floats, Floats]:
        """The inputs and the values at points (rows, inputs) of the unit cube."""
        low, high = np.array(self.ranges).T
        x = low + (high - low) * unit
        return x, self.function(*x.T)


DESIGNS: dict[str, Design] = {}


def latin_hypercube(points: int, inputs: int, rng: np.random.Generator) -> Floats:
    """Points of the unit cube, with one in each of `points` equal slices of every input."""
    slices = rng.permuted(np.tile(np.arange(points), (inputs, 1)), axis=1).T
    return (slices + rng.random((points, inputs))) / points


def _on(*ranges: tuple[float, float]) -> Callable[[Callable[..., Floats]], None]:
    def register(function: Callable[..., Floats]) -> None:
        DESIGNS[function.__name__] = Design(function, ranges)

    return register


@_on((-5, 10), (0, 15))
def branin(x1: Floats, x2: Floats) -> Floats:
    valley = x2 - 5.1 / (4 * pi**2) * x1**2 + 5 / pi * x1 - 6
    return valley**2 + 10 * (1 - 1 / (8 * pi)) * cos(x1) + 10


@_on(*[(-pi, pi)] * 3)
def ishigami(x1: Floats, x2: Floats, x3: Floats) -> Floats:
    return sin(x1) + 7 * sin(x2) ** 2 + 0.1 * x3**4 * sin(x1)


@_on(*[(0, 1)] * 3)
def dette_pepelyshev(x1: Floats, x2: Floats, x3: Floats) -> Floats:
    curve = 16 * sqrt(x3 + 1) * (2 * x3 - 1) ** 2
    return 4 * (x1 - 2 + 8 * x2 - 8 * x2**2) ** 2 + (3 - 4 * x2) ** 2 + curve


@_on(*[(0, 1)] * 5)
def friedman(x1: Floats, x2: Floats, x3: Floats, x4: Floats, x5: Floats) -> Floats:
    return 10 * sin(pi * x1 * x2) + 20 * (x3 - 0.5) ** 2 + 10 * x4 + 5 * x5


@_on((1, 4), (1, 4), (2.5e7, 3.3e7), (300, 700), (800, 1200))
def cantilever(
    width: Floats, thickness: Floats, modulus: Floats, side_load: Floats, top_load: Floats
) -> Floats:
    bending = np.hypot(top_load / thickness**2, side_load / width**2)
    return 4 * 100**3 / (modulus * width * thickness) * bending


@_on((50, 150), (25, 70), (0.5, 3), (1.2, 2.5), (0.25, 1.2), (50, 300))
def otl_circuit(
    rb1: Floats, rb2: Floats, rf: Floats, rc1: Floats, rc2: Floats, gain: Floats
) -> Floats:
    base, load = 12 * rb2 / (rb1 + rb2), gain * (rc2 + 9)
    return ((base + 0.74) * load + 11.35 * rf + 0.74 * rf * load / rc1) / (load + rf)


@_on((30, 60), (0.005, 0.02), (0.002, 0.01), (1e3, 5e3), (9e4, 11e4), (290, 296), (340, 360))
def piston(
    mass: Floats, area: Floats, v0: Floats, spring: Floats, p0: Floats, ta: Floats, t0: Floats
) -> Floats:
    force, gas = p0 * area + 19.62 * mass - spring * v0 / area, p0 * v0 * ta / t0
    volume = area / (2 * spring) * (sqrt(force**2 + 4 * spring * gas) - force)
    return 2 * pi * sqrt(mass / (spring + area**2 * gas / volume**2))


@_on(
    *[(0.05, 0.15), (100, 50_000), (63_070, 115_600), (990, 1110)],
    *[(63.1, 116), (700, 820), (1120, 1680), (9855, 12_045)],
)
def borehole(
    rw: Floats, r: Floats, tu: Floats, hu: Floats, tl: Floats, hl: Floats, ell: Floats, kw: Floats
) -> Floats:
    radii = log(r / rw)
    return 2 * pi * tu * (hu - hl) / (radii * (1 + 2 * ell * tu / (radii * rw**2 * kw) + tu / tl))


@_on(
    *[(150, 200), (220, 300), (6, 10), (-10, 10), (16, 45)],
    *[(0.5, 1), (0.08, 0.18), (2.5, 6), (1700, 2500), (0.025, 0.08)],
)
def wing_weight(
    area: Floats,
    fuel: Floats,
    aspect: Floats,
    sweep: Floats,
    pressure: Floats,
    taper: Floats,
    thickness: Floats,
    load_factor: Floats,
    gross: Floats,
    paint: Floats,
) -> Floats:
    slant = cos(np.radians(sweep))
    shape = (aspect / slant**2) ** 0.6 * taper**0.04 * (100 * thickness / slant) ** -0.3
    loads = fuel**0.0035 * pressure**0.006 * (load_factor * gross) ** 0.49
    return 0.036 * area**0.758 * shape * loads + area * paint


def _hartmann(x: list[Floats], sharpness: list[list[float]], centers: list[list[int]]) -> Floats:
    offsets = np.array(x).T[:, None] - 1e-4 * np.array(centers)
    return -exp(-(sharpness * offsets**2).sum(axis=2)) @ [1, 1.2, 3, 3.2]


@_on(*[(0, 1)] * 3)
def hartmann3(x1: Floats, x2: Floats, x3: Floats) -> Floats:
    centers = [[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]]
    return _hartmann([x1, x2, x3], [[3, 10, 30], [0.1, 10, 35]] * 2, centers)


@_on(*[(0, 1)] * 6)
def hartmann6(x1: Floats, x2: Floats, x3: Floats, x4: Floats, x5: Floats, x6: Floats) -> Floats:
    sharpness = [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
    centers = [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
    return _hartmann([x1, x2, x3, x4, x5, x6], sharpness, centers)
