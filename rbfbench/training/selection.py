"""What `network.basis: auto` tried for a target and what it chose, as plain data for reports."""

from dataclasses import dataclass, replace
from typing import Literal, Self

Kind = Literal["kernel", "logistic", "network", "distilled", "linear", "constant"]


@dataclass(frozen=True)
class Structure:
    """What a candidate is made of."""

    kind: Kind  # a kernel model has units on rows; a logistic one too, fitted by log loss
    bases: tuple[str, ...] = ()  # one for each scale
    additive: bool = False  # whether each input also has units of its own
    powers: bool = False  # whether it sees the inputs through learned power transforms

    @property
    def holds_inputs(self) -> bool:
        return self.kind in ("kernel", "logistic")

    def __str__(self) -> str:
        names = {
            "logistic": "logistic gaussian",
            "network": "tuned network",
            "distilled": "distilled network",
        }
        parts = [*self.bases] if self.kind == "kernel" else [names.get(self.kind, self.kind)]
        return " + ".join(parts + ["additive"] * self.additive) + " with powers" * self.powers


@dataclass(frozen=True)
class Tried:
    """A candidate, with its validation error alone and its weight in the delivered blend."""

    structure: Structure
    units: int
    error: float
    weight: float


@dataclass(frozen=True)
class Selection:
    """The choice for one target, or for all classes.

    An error is the RMSE on validation rows, or for classes the root of the Brier score. Training
    gives it on the scale of `Samples.y`; a trial's record has it in the target's own units.
    """

    candidates: tuple[Tried, ...]
    sizes: tuple[tuple[int, float], ...]  # the units and the error of each blend that was tried
    units: int  # of the delivered blend
    error: float  # likewise
    outliers: tuple[int, ...]  # rows left out of training: in the samples, or a record's data set
    holds_inputs: bool  # whether the model contains the inputs of training rows
    outlier_values: tuple[float, ...] = ()  # their targets; only in a record

    def in_units(self, unit: float) -> Self:
        """With every error multiplied by `unit`."""
        return replace(
            self,
            candidates=tuple(replace(c, error=c.error * unit) for c in self.candidates),
            sizes=tuple((units, error * unit) for units, error in self.sizes),
            error=self.error * unit,
        )
