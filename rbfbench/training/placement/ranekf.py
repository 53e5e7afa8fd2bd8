"""Kadirkamanathan and Niranjan's RAN with an extended Kalman filter."""

from typing import Literal

from rbfbench.training.placement.sequential.hyperparameters import Kalman


class RanEkf(Kalman):
    """RANEKF: RAN with a Kalman filter in place of the gradient step."""

    name: Literal["ranekf"] = "ranekf"
