"""Constraints on the weights beyond their box: (7) and (8) of Pintér (2010)."""

from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator

from rbfbench.core.arrays import Floats
from rbfbench.core.settings import Settings


class Constraints(Settings):
    """Conditions on the units' weights, for the population optimizers and plugins."""

    weights: list[Literal["ordered", "simplex"]] = Field(default_factory=list)
    """`ordered` keeps each output's weights in falling order, and `simplex` keeps them at least 0
    with a sum of 1. Give one, or both in a list."""

    @field_validator("weights", mode="before")
    @classmethod
    def _as_list(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else [] if value is None else value

    def repair(self, weights: Floats) -> Floats:
        """Weights (..., units, outputs) that meet the constraints; those that do are unchanged.

        Sorting and rescaling keep a random population spread out, whereas the nearest ordered
        vector to a random one is almost constant.
        """
        if "simplex" in self.weights:
            weights = np.maximum(weights, 0)
            weights = np.where(weights.any(axis=-2, keepdims=True), weights, 1)
            weights = weights / weights.sum(axis=-2, keepdims=True)
        if "ordered" in self.weights:
            weights = -np.sort(-weights, axis=-2)
        return weights
