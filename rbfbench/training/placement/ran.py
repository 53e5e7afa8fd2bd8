"""Platt's resource-allocating network."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from rbfbench.training.placement.sequential.data_scales import DataScales
from rbfbench.training.placement.sequential.hyperparameters import Sequential


class Ran(Sequential):
    """RAN: one pass that adds a unit for each novel row and otherwise takes a gradient step."""

    paper: ClassVar[dict[str, Any]] = Sequential.paper | {"eta": 0.02, "limit_step": False}

    name: Literal["ran"] = "ran"
    eta: float | None = Field(default=None, gt=0)
    """The learning rate of the gradient (LMS) step."""
    move_widths: bool = True
    """Whether the gradient step adjusts the widths as well as the weights and centers."""
    limit_step: bool = True
    """Shorten a step that would remove more than half of the error. Without this, as published, the
    steps of many overlapping units can add up and diverge."""

    def derive(self, scales: DataScales, normalized: bool) -> dict[str, Any]:
        values = super().derive(scales, normalized)
        # Normalized responses sum to 1, so a step of the same rate corrects less of the error.
        return values | {"eta": 0.15 if normalized else 0.05, "input_scale": 2 * values["eps_min"]}
