"""Huang, Saratchandran and Sundararajan's growing and pruning RBF network."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from rbfbench.model.network import NetworkSettings
from rbfbench.training.placement.sequential.data_scales import DataScales
from rbfbench.training.placement.sequential.hyperparameters import Kalman


class GapRbf(Kalman):
    """GAP-RBF: adds and prunes units by their significance, and adjusts only the nearest one."""

    paper: ClassVar[dict[str, Any]] = Kalman.paper | {"filter": "decoupled", "space_size": 1.0}

    name: Literal["gap"] = "gap"
    filter: Literal["full", "decoupled"] = "decoupled"
    """`decoupled` (DEKF) keeps a covariance per unit. As only one unit moves at a time, `full`
    gives nearly the same network in more time and memory."""
    space_size: float | None = Field(default=None, gt=0)
    """The volume S that the inputs fill. A unit is kept while its significance,
    `|weight| (1.8 s)^inputs / S`, is above `e_min`. The preset has 1; the paper takes 1.5676e-6 for
    Boston housing and 0.0225 for auto MPG."""
    space_side: float | None = Field(default=None, gt=0)
    """S as the side of a cube of that volume, which is handier with many inputs. It overrides
    `space_size`."""

    def adapt(self, network: NetworkSettings) -> NetworkSettings:
        if network.normalized:
            raise ValueError(
                "gap judges a unit by the volume under its Gaussian, which means nothing in a "
                "normalized network; drop normalized, or use ran, ranekf or mran"
            )
        return super().adapt(network)

    def missing(self) -> list[str]:
        others = [name for name in super().missing() if name != "space_size"]
        return others if self.space_size or self.space_side else [*others, "space_side"]

    def derive(self, scales: DataScales, normalized: bool) -> dict[str, Any]:
        values = super().derive(scales, normalized)
        # A little more than the narrowest new unit fills: it is kept only for an error above e_min.
        side = 1.2 * 1.8 * values["kappa"] * values["eps_min"]
        return values | {"space_side": side, "r": 0.2, "input_scale": values["eps_min"]}

    def own_rules(self, given: dict[str, Any], inputs: int) -> dict[str, Any]:
        side = self.space_side or given["space_size"] ** (1 / inputs)
        return super().own_rules(given, inputs) | {"space_side": side / given["input_scale"]}
