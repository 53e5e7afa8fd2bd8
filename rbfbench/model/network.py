"""The one kind of network that every method trains, and its output."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from rbfbench.core.arrays import Floats
from rbfbench.core.samples import Samples
from rbfbench.core.settings import Settings, suggest
from rbfbench.model.basis import BASES, Basis, basis_named

if TYPE_CHECKING:
    from rbfbench.kernels.layer import Shape

Variant = Literal["classical", "reduced", "simplified", "sigmoid"]
MAX_UNITS = 100_000  # that a placement may store
_MOST_ASKED = 10_000  # exact weights for more would take hours and gigabytes


class NetworkSettings(Settings):
    """The kind and size of network to train."""

    variant: Variant = "reduced"
    """Radial units with a width per unit and input (classical), per unit (reduced) or for all
    (simplified); or sigmoid units."""
    basis: str = Field(default="gaussian", json_schema_extra={"enum": [*BASES]})
    """The radial basis function."""
    units: Annotated[int, Field(ge=1, le=_MOST_ASKED)] | Literal["auto"] = "auto"
    """The number of units; `auto` chooses it on validation rows, inside the trial."""
    normalized: bool = False
    """Divide each unit's response by the sum of all. The basis must be one that decays."""
    bias: bool | None = None
    """Add a constant to each output. On by default; sigmoid and normalized networks have none."""
    linear: bool = False
    """Add a linear term in the inputs."""
    width: float | None = Field(default=None, gt=0)
    """A fixed width, in scaled units, in place of the width rule. No strategy tunes it."""

    @field_validator("basis")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in BASES:
            raise ValueError(f"unknown basis {name!r}; {suggest(name, BASES)}")
        return name

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        sigmoid = self.variant == "sigmoid"
        if sigmoid and (self.normalized or self.width is not None):
            raise ValueError("sigmoid units have no width and cannot be normalized; drop that key")
        if sigmoid and self.basis != "gaussian":
            raise ValueError("sigmoid units have no radial basis; drop basis, or change variant")
        if self.normalized and self.basis in BASES and not BASES[self.basis].decays:
            decaying = ", ".join(name for name, basis in BASES.items() if basis.decays)
            raise ValueError(f"{self.basis} units cannot be normalized; these can: {decaying}")
        self.bias = self.bias is not False and not (sigmoid or self.normalized)
        return self


def width_shape(variant: Variant, units: int, inputs: int) -> tuple[int, int]:
    return {"classical": (units, inputs), "simplified": (1, 1)}.get(variant, (units, 1))


@dataclass(frozen=True, eq=False)
class Network:
    """`y = h @ weights + x @ linear + bias`, for N units, K inputs and M outputs.

    A radial unit is `h_j = basis(sum_k ((x_k - centers_jk) / widths_jk)^2)`, with `widths`
    broadcast against `centers`. A sigmoid unit is `h_j = sigmoid(centers_j . x + widths_j)`: the
    same two arrays hold its slopes and its threshold.
    """

    variant: Variant
    centers: Floats  # (N, K)
    widths: Floats  # (N or 1, K or 1)
    weights: Floats  # (N, M)
    bias: Floats | None = None  # (M,)
    normalized: bool = False
    basis: str = "gaussian"  # "sigmoid" for that variant
    linear: Floats | None = None  # (K, M)

    def __post_init__(self) -> None:
        if self.variant == "sigmoid":
            object.__setattr__(self, "basis", "sigmoid")

    @property
    def basis_function(self) -> Basis:
        return basis_named(self.basis)

    @property
    def units(self) -> int:
        return len(self.centers)

    @property
    def arrays(self) -> dict[str, Floats]:
        """The parameter arrays, in the order of the flat vector."""
        names = ("centers", "widths", "weights", "linear", "bias")
        return {name: array for name in names if (array := getattr(self, name)) is not None}

    @property
    def parameters(self) -> int:
        return sum(group.size for group in self.arrays.values())

    def flatten(self) -> Floats:
        return np.concatenate([group.ravel() for group in self.arrays.values()], dtype=np.float64)

    def per_parameter(self, default: float, /, **given: Floats | float) -> Floats:
        """A flat vector with each group's given value, broadcast, and `default` for the others."""
        parts = [np.full(a.shape, given.get(name, default)) for name, a in self.arrays.items()]
        return np.concatenate(parts, axis=None)

    def unflatten(self, flat: Floats) -> "Network":
        """A network of this shape with the parameters `flat`."""
        groups, start = {}, 0
        for name, group in self.arrays.items():
            groups[name] = flat[start : start + group.size].reshape(group.shape).copy()
            start += group.size
        return replace(self, **groups)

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
        if self.basis in ("gaussian", "sigmoid") and self.linear is None:
            return evaluate(self.kernel_shape(), self.flatten(), x, hidden)
        r2 = (((x[:, None] - self.centers) / self.widths) ** 2).sum(axis=2)
        h: Floats = self.basis_function.value(r2)
        if self.normalized:
            h = self.basis_function.relative.value(r2, nearest=r2.min(axis=1, keepdims=True))
            h /= h.sum(axis=1, keepdims=True)
        if hidden:
            return h
        y = h @ self.weights + (0 if self.bias is None else self.bias)
        return y if self.linear is None else y + x @ self.linear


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
        basis=settings.basis,
        linear=np.zeros((inputs, outputs)) if settings.linear else None,
    )
