"""The one kind of network that every method trains, and its output."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from rbfbench.core.arrays import Floats
from rbfbench.core.samples import Samples
from rbfbench.core.settings import Settings, suggest
from rbfbench.model.basis import BASES, Basis, basis_named
from rbfbench.model.parameters import Layout

if TYPE_CHECKING:
    from rbfbench.kernels.network import Shape

Variant = Literal["classical", "reduced", "simplified", "sigmoid"]
MAX_UNITS = 100_000  # that a placement may store
_MOST_ASKED = 10_000  # exact weights for more would take hours and gigabytes


class NetworkSettings(Settings):
    """The kind and size of network to train."""

    variant: Variant = "reduced"
    """How the widths are shared: one for each unit and input (`classical`), one for each unit
    (`reduced`) or one for all (`simplified`). `sigmoid` uses sigmoid units in place of radial
    ones."""
    basis: str = Field(default="gaussian", json_schema_extra={"enum": [*BASES, "auto"]})
    """The radial basis function. `auto` blends several models, and is the default of `fit`."""
    units: Annotated[int, Field(ge=1, le=_MOST_ASKED)] | Literal["auto"] = "auto"
    """The number of units; `auto` chooses it on validation rows, inside the trial."""
    max_units: int | None = Field(default=None, ge=1, le=_MOST_ASKED)
    """The largest number of units that `auto` may choose, for all targets together. By default 64
    for one network, and 5,000 for each target of a blend."""
    normalized: bool = False
    """Divide each unit's response by the sum of all. The basis must be one that decays."""
    bias: bool | None = None
    """Add a constant to each output. On by default; sigmoid and normalized networks have none.
    With `false` the targets are not centered either, so that the model holds no constant."""
    linear: bool = False
    """Add a linear term in the inputs."""
    width: float | None = Field(default=None, gt=0)
    """A fixed width for all units, in scaled units. It replaces the placement's own choice, and no
    strategy tunes it."""

    @field_validator("basis")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in (names := [*BASES, "auto"]):
            raise ValueError(f"unknown basis {name!r}; {suggest(name, names)}")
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
        # Sigmoid units get no bias, but only an explicit `false` keeps the target uncentered too.
        if self.bias is not False:
            self.bias = None if sigmoid else not self.normalized
        return self

    def shapes(self, inputs: int, outputs: int) -> dict[str, tuple[int, ...]]:
        """The shape of each parameter array, once `units` is a number."""
        units = int(self.units)
        return {
            "centers": (units, inputs),
            "widths": width_shape(self.variant, units, inputs),
            "weights": (units, outputs),
            **({"linear": (inputs, outputs)} if self.linear else {}),
            **({"bias": (outputs,)} if self.bias else {}),
        }


def width_shape(variant: Variant, units: int, inputs: int) -> tuple[int, int]:
    return {"classical": (units, inputs), "simplified": (1, 1)}.get(variant, (units, 1))


@dataclass(frozen=True, eq=False)
class Network:
    """`y = h @ weights + x @ linear + bias`, for N units, K inputs and M outputs.

    A radial unit is `h_j = basis(sum_k ((x_k - centers_jk) / widths_jk)^2)`, with `widths`
    broadcast against `centers`. A sigmoid unit is `h_j = sigmoid(centers_j . x + widths_j)`: the
    same two arrays hold its slopes and its threshold.

    Parameters
    ----------
    variant : {"classical", "reduced", "simplified", "sigmoid"}
    centers : ndarray of shape (N, K)
    widths : ndarray of shape (N or 1, K or 1)
    weights : ndarray of shape (N, M)
    bias : ndarray of shape (M,), optional
    normalized : bool
        Whether each response is divided by the sum of all.
    basis : str
        A key of `rbfbench.model.basis.BASES`. For sigmoid units it becomes "sigmoid".
    linear : ndarray of shape (K, M), optional

    Examples
    --------
    >>> one = np.ones((1, 1))
    >>> Network("reduced", centers=0 * one, widths=one, weights=2 * one, basis="cubic").predict(one)
    array([[2.]])
    """

    variant: Variant
    centers: Floats
    widths: Floats
    weights: Floats
    bias: Floats | None = None
    normalized: bool = False
    basis: str = "gaussian"
    linear: Floats | None = None

    def __post_init__(self) -> None:
        if self.variant == "sigmoid":
            object.__setattr__(self, "basis", "sigmoid")

    @property
    def basis_function(self) -> Basis:
        return basis_named(self.basis)

    @property
    def units(self) -> int:
        return len(self.centers)

    @cached_property
    def arrays(self) -> dict[str, Floats]:
        """The parameter arrays by name, in the order of the flat vector."""
        named = ((name, getattr(self, name)) for name in Layout._fields)
        return {name: array for name, array in named if array is not None}

    @cached_property
    def layout(self) -> Layout:
        return Layout.of({name: array.shape for name, array in self.arrays.items()})

    @property
    def parameters(self) -> int:
        return self.layout.size

    @property
    def terms(self) -> int:
        """The number of coefficients of each output."""
        return (
            self.units + (0 if self.linear is None else len(self.linear)) + (self.bias is not None)
        )

    @property
    def work(self) -> int:
        """Roughly the arithmetic operations for one row. Every estimate of time starts here."""
        inputs, outputs = self.centers.shape[1], self.weights.shape[1]
        linear = 0 if self.linear is None else self.linear.size
        return self.units * (3 * inputs + outputs + 12) + linear

    @property
    def inverted(self) -> slice:
        """The flat parameters whose reciprocals are penalized and descended on: radial widths."""
        return self.layout.widths if self.basis_function.radial else slice(0)

    def invert_widths(self, flat: Floats) -> Floats:
        """A copy of a flat vector with the reciprocals of the `inverted` entries."""
        result = flat.copy()
        result[self.inverted] = 1 / flat[self.inverted]
        return result

    def flatten(self) -> Floats:
        return np.concatenate(list(self.arrays.values()), axis=None, dtype=np.float64)

    def per_parameter(self, default: float, /, **given: Floats | float) -> Floats:
        """A flat vector with each array's given value, broadcast, and `default` for the others."""
        parts = [np.full(a.shape, given.get(name, default)) for name, a in self.arrays.items()]
        return np.concatenate(parts, axis=None)

    def unflatten(self, flat: Floats) -> "Network":
        """A network of this shape with the parameters `flat`."""
        arrays: dict[str, Any] = {
            name: flat[getattr(self.layout, name)].reshape(array.shape).copy()
            for name, array in self.arrays.items()
        }
        return replace(self, **arrays)

    def kernel_shape(self) -> "Shape":
        from rbfbench.kernels.network import Shape

        normalized = bool(self.normalized and self.units)
        return Shape(self.basis_function.kernel_token, normalized, *self._sizes)

    @cached_property
    def _sizes(self) -> tuple[int, ...]:
        sizes = *self.centers.shape, self.weights.shape[1], *self.widths.shape
        return *sizes, *(part.start for part in self.layout[1:]), self.layout.size

    def predict(self, x: Floats) -> Floats:
        """The outputs, in float64 and in memory that does not grow with rows times units.

        Parameters
        ----------
        x : ndarray of shape (rows, K)

        Returns
        -------
        ndarray of shape (rows, M)
        """
        from rbfbench.kernels.forward import outputs

        return outputs(*self._kernel_arguments(x))

    def gradient(self, x: Floats) -> Floats:
        """The derivative of each output by each input. At its own center, a unit adds 0.

        Parameters
        ----------
        x : ndarray of shape (rows, K)

        Returns
        -------
        ndarray of shape (rows, M, K)
        """
        from rbfbench.kernels.forward import input_gradients

        return input_gradients(*self._kernel_arguments(x))

    def hidden(self, x: Floats) -> Floats:
        """The units' responses `h`, of shape (rows, N)."""
        from rbfbench.kernels.forward import responses

        units = replace(self, weights=np.zeros((self.units, 1)), linear=None, bias=None)
        return responses(*units._kernel_arguments(x))

    def design(self, x: Floats) -> Floats:
        """What the coefficients multiply: `h`, then `x` for a linear term and 1 for a bias."""
        return np.hstack([self.hidden(x), self.polynomial_design(x)])

    def polynomial_design(self, x: Floats) -> Floats:
        """The columns of `design` that belong to no unit."""
        ones = np.ones((len(x), int(self.bias is not None)))
        return ones if self.linear is None else np.hstack([x, ones])

    def _kernel_arguments(self, x: Floats) -> tuple["Shape", Floats, Floats, int]:
        x = np.asarray(x)
        if x.ndim != 2 or x.shape[1] != self.centers.shape[1]:
            raise ValueError(f"expected rows of {self.centers.shape[1]} inputs, not {x.shape}")
        return self.kernel_shape(), self.flatten(), x, self.work


def blank_network(settings: NetworkSettings, samples: Samples) -> Network:
    """A network of the right shape for `samples`, with nothing placed yet."""
    shapes = settings.shapes(samples.x.shape[1], samples.y.shape[1])
    arrays = {name: np.full(shape, float(name == "widths")) for name, shape in shapes.items()}
    return Network(settings.variant, normalized=settings.normalized, basis=settings.basis, **arrays)
