"""What training records as it goes: the history of its cost, its curves, and its stage."""

from collections.abc import Callable
from enum import StrEnum
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rbfbench.core.arrays import Floats


class History(np.ndarray):
    """Rows of (evaluations, seconds, best cost so far in scaled units), with named columns."""

    @classmethod
    def of(cls, rows: ArrayLike = ()) -> Self:
        return np.asarray(rows, float).reshape(-1, 3).view(cls)

    @property
    def evaluations(self) -> Floats:
        return np.asarray(self)[:, 0]

    @property
    def seconds(self) -> Floats:
        return np.asarray(self)[:, 1]

    @property
    def cost(self) -> Floats:
        return np.asarray(self)[:, 2]


class Curve(StrEnum):
    """What a curve of (x, y) rows measures. A member's value is its name in a stored trial.

    Attributes
    ----------
    y_label, x_label : str
        The titles of its axes.
    is_error : bool
        Whether y is an error, which is then given in the units of the reported scores.
    """

    y_label: str
    x_label: str
    is_error: bool

    GROWTH = "units", "samples seen", False
    VALIDATION_BY_UNITS = "validation error", "units", True
    TRAINING_BY_UNITS = "training error", "units", True
    VALIDATION_BY_PENALTY = "validation error", "penalty", True

    def __new__(cls, y_label: str, x_label: str, is_error: bool) -> Self:
        name = f"{y_label} against {x_label}"
        member = str.__new__(cls, name)
        member._value_ = name
        member.y_label, member.x_label, member.is_error = y_label, x_label, is_error
        return member


Curves = dict[Curve, Floats]


class Stage(StrEnum):
    """What a long trial is busy with."""

    WIDTHS = "estimating widths"
    CANDIDATES = "validating candidates"
    NETWORKS = "tuning networks"
    SIZE = "choosing the size"
    ALL_ROWS = "fitting all training rows"


on_stage: list[Callable[[Stage], None]] = []


def announce(stage: Stage) -> None:
    for listener in on_stage:
        listener(stage)
