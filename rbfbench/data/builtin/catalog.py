"""The built-in data sets, and those of plugins, by name. Nothing here loads one."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

Scale = Literal["none", "minmax", "standard", "shared"]


class BuiltIn(NamedTuple):
    about: str
    points: int | None = None  # a function's default number of samples; None for a table
    tested: bool = False  # a function whose own test set is used by default
    scale: Scale | None = None
    series: bool = False  # it has a form in time, which `dataset.lags` asks for
    lags: tuple[tuple[str, int], ...] = ()  # the default, for a set with no other form
    frame: Callable[[], Any] | None = None  # makes a plugin's table, as a DataFrame
    sample: Callable[[int, bool], Any] | None = None  # a plugin's Table: points, with a test set


_DESIGNS = {  # with their numbers of inputs
    "branin": ("Branin's function of 2 inputs", 2),
    "ishigami": ("Ishigami's function of 3 inputs", 3),
    "dette_pepelyshev": ("Dette and Pepelyshev's curved function of 3 inputs", 3),
    "hartmann3": ("Hartmann's function of 3 inputs", 3),
    "friedman": ("Friedman's function of 5 inputs", 5),
    "cantilever": ("A beam's deflection from 5 inputs", 5),
    "hartmann6": ("Hartmann's function of 6 inputs", 6),
    "otl_circuit": ("A push-pull circuit's midpoint voltage from 6 inputs", 6),
    "piston": ("A piston's cycle time from 7 inputs", 7),
    "borehole": ("The water flow through a borehole from 8 inputs", 8),
    "wing_weight": ("A light aircraft's wing weight from 10 inputs", 10),
}
BUILT_IN = {
    "three_peaks": BuiltIn("Three Gaussians on the unit square; stands in for Vachkov's", 441),
    "pinter1": BuiltIn("sin(2 pi x) cos(4 pi x) on [0, 1]", 100),
    "pinter2": BuiltIn("sin(2 pi x) sin(3 pi x) sin(5 pi x) on [0, 1]", 100),
    "pinter3": BuiltIn("sin(5 pi x) sin(7 pi x) sin(11 pi x) ln(1 + x) on [0, 1]", 100),
    "sinc": BuiltIn("sin(x) / x on [-10, 10]", 200),
    "hermite": BuiltIn("1.1 (1 - x + 2 x^2) exp(-x^2 / 2) on [-4, 4]", 200),
    **{
        name: BuiltIn(f"{about}, on a Latin hypercube", max(40, 12 * inputs), True, "standard")
        for name, (about, inputs) in _DESIGNS.items()
    },
    "mackey_glass": BuiltIn(
        "The Mackey-Glass series, `horizon` steps ahead from 4 lagged values", 1000, series=True
    ),
    "lorenz": BuiltIn(
        "The x of Lorenz's chaotic system, every 0.05", 1000, series=True, lags=(("y", 6),)
    ),
    "narendra": BuiltIn(
        "Narendra and Parthasarathy's nonlinear plant", 1000, series=True, lags=(("u", 2), ("y", 3))
    ),
    "bugmann_classes": BuiltIn("Two classes split by a sine; stands in for Bugmann's", 200, True),
    "bugmann_mapping": BuiltIn("A smooth surface; stands in for Bugmann's", 200, True),
    "two_spirals": BuiltIn("Two interlocked spirals, a class each", 194),
    "abalone": BuiltIn("Rings of 4177 abalone from 8 measurements (UCI, CC BY 4.0)"),
    "auto_mpg": BuiltIn("Fuel economy of 398 cars from 7 properties (UCI, CC BY 4.0)"),
    "boston": BuiltIn(
        "House prices in 506 tracts. Column b assumes that racial segregation raises prices: "
        "use it only to reproduce published results"
    ),
    "iris": BuiltIn("150 irises of 3 species from 4 measurements (UCI, CC BY 4.0)"),
    "digits": BuiltIn("1797 handwritten digits, 8 x 8 pixels (UCI, CC BY 4.0)", scale="shared"),
}
