"""The one kind of network that every method trains, and its output."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from rbfbench.core.arrays import Floats
from rbfbench.core.samples import Samples
from rbfbench.core.settings import Settings

if TYPE_CHECKING:
    from rbfbench.kernels.layer import Shape

Variant = Literal["classical", "reduced", "simplified", "sigmoid"]
MAX_UNITS = 100_000  # that a placement may store
_MOST_ASKED = 10_000  # exact weights for more would take hours and gigabytes


class NetworkSettings(Settings):
    """The kind and size of network to train."""

    variant: Variant = "reduced"
    """Gaussian units with a width per unit and input (classical), per unit (reduced) or for all
    (simplified); or sigmoid units."""
    units: Annotated[int, Field(ge=1, le=_MOST_ASKED)] | Literal["auto"] = "auto"
    """The number of units; `auto` chooses it on validation rows, inside the trial."""
    normalized: bool = False
    """Divide each Gaussian by the sum of all."""
    bias: bool | None = None
    """Add a constant to each output. On by default; sigmoid and normalized networks have none."""
    width: float | None = Field(default=None, gt=0)
    """A fixed width, in scaled units, in place of the width rule. No strategy tunes it."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        sigmoid = self.variant == "sigmoid"
        if sigmoid and (self.normalized or self.width is not None):
            raise ValueError("sigmoid units have no width and cannot be normalized; drop that key")
        self.bias = self.bias is not False and not (sigmoid or self.normalized)
        return self


def width_shape(variant: Variant, units: int, inputs: int) -> tuple[int, int]:
    return {"classical": (units, inputs), "simplified": (1, 1)}.get(variant, (units, 1))


@dataclass(frozen=True, eq=False)
class Network:
    """`y = bias + h @ weights`, for N units, K inputs and M outputs.

    A Gaussian unit is `h_j = exp(-sum_k (x_k - centers_jk)^2 / (2 widths_jk^2))`, with `widths`
    broadcast against `centers`. A sigmoid unit is `h_j = sigmoid(centers_j . x + widths_j)`: the
    same two arrays hold its slopes and its threshold.
    """

    variant: Variant
    centers: Floats  # (N, K)
    widths: Floats  # (N or 1, K or 1)
    weights: Floats  # (N, M)
    bias: Floats | None = None  # (M,)
    normalized: bool = False

    @property
    def units(self) -> int:
        return len(self.centers)

    @property
    def groups(self) -> dict[str, Floats]:
        """The parameter arrays, in the order of the flat vector."""
        groups = {"centers": self.centers, "widths": self.widths, "weights": self.weights}
        return groups if self.bias is None else {**groups, "bias": self.bias}

    @property
    def parameters(self) -> int:
        return sum(group.size for group in self.groups.values())

    def flatten(self) -> Floats:
        return np.concatenate([group.ravel() for group in self.groups.values()], dtype=np.float64)

    def per_parameter(self, default: float, /, **given: Floats | float) -> Floats:
        """A flat vector with each group's given value, broadcast, and `default` for the others."""
        parts = [np.full(a.shape, given.get(name, default)) for name, a in self.groups.items()]
        return np.concatenate(parts, axis=None)

    def unflatten(self, flat: Floats) -> "Network":
        """A network of this shape with the parameters `flat`."""
        groups, start = {}, 0
        for name, group in self.groups.items():
            groups[name] = flat[start : start + group.size].reshape(group.shape).copy()
            start += group.size
        return Network(self.variant, normalized=self.normalized, **groups)

    def kernel_shape(self) -> "Shape":
        from rbfbench.kernels.layer import Shape

        return Shape(
            units=self.units,
            inputs=self.centers.shape[1],
            outputs=self.weights.shape[1],
            width_rows=self.widths.shape[0],
            width_columns=self.widths.shape[1],
            sigmoid=self.variant == "sigmoid",
            normalized=self.normalized,
            bias=self.bias is not None,
        )

    def predict(self, x: Floats) -> Floats:
        """The outputs, (rows, M), in float64 and in memory that does not grow with the units."""
        return self._forward(x, hidden=False)

    def hidden(self, x: Floats) -> Floats:
        """The units' responses `h`, (rows, N)."""
        return self._forward(x, hidden=True)

    def _forward(self, x: Floats, hidden: bool) -> Floats:
        from rbfbench.kernels.forward import evaluate

        x = np.asarray(x)
        if x.ndim != 2 or x.shape[1] != self.centers.shape[1]:
            raise ValueError(f"expected rows of {self.centers.shape[1]} inputs, not {x.shape}")
        return evaluate(self.kernel_shape(), self.flatten(), x, hidden)


def blank_network(settings: NetworkSettings, samples: Samples) -> Network:
    """A network of the right shape for `samples`, with nothing placed yet."""
    units, inputs, outputs = int(settings.units), samples.x.shape[1], samples.y.shape[1]
    return Network(
        settings.variant,
        centers=np.zeros((units, inputs)),
        widths=np.ones(width_shape(settings.variant, units, inputs)),
        weights=np.zeros((units, outputs)),
        bias=np.zeros(outputs) if settings.bias else None,
        normalized=settings.normalized,
    )
