"""Yingwei, Sundararajan and Saratchandran's minimal resource-allocating network."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from rbfbench.training.placement.sequential.data_scales import DataScales
from rbfbench.training.placement.sequential.hyperparameters import Kalman


class Mran(Kalman):
    """MRAN: RANEKF that grows only while recent errors are large, and prunes idle units."""

    paper: ClassVar[dict[str, Any]] = Kalman.paper | {
        "window": 50,
        "e_window": 1e-4,
        "prune_below": 1e-4,
    }

    name: Literal["mran"] = "mran"
    window: int | None = Field(default=None, ge=1, le=100_000)
    """The number of recent rows, M, that the tests for growing and pruning look at. The preset has
    50; the paper takes 80 for Boston housing."""
    e_window: float | None = Field(default=None, ge=0)
    """No unit is added unless the RMS error over the window is above this."""
    prune_below: float | None = Field(default=None, ge=0, lt=1)
    """A unit is removed once its output has stayed below this share of the largest unit's for a
    whole window."""

    def derive(self, scales: DataScales, normalized: bool) -> dict[str, Any]:
        return super().derive(scales, normalized) | {
            "window": 4 * self.planned_units(scales),
            "e_window": 0.02 * scales.variation,
            "prune_below": 0.03,
        }

    def own_rules(self, given: dict[str, Any], inputs: int) -> dict[str, Any]:
        e_window = given["e_window"] / given["target_scale"]
        return super().own_rules(given, inputs) | {"e_window": e_window}
