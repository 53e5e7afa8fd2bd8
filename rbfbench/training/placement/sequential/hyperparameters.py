"""The settings that the sequential learners share, and where their defaults come from."""

import math
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.progress import Curve
from rbfbench.core.samples import Samples
from rbfbench.core.settings import PublishedMethod
from rbfbench.model.network import MAX_UNITS, NetworkSettings
from rbfbench.training.placement.placement import Placed, Placement
from rbfbench.training.placement.sequential.data_scales import MEASURED_ROWS, DataScales

if TYPE_CHECKING:
    from rbfbench.kernels.growing import GrowthRules

_CURVE_POINTS = 200
_QUICK_PARAMETERS = 1000  # what the defaults plan at most for a full filter of one output


class Sequential(Placement, PublishedMethod):
    """A learner that sees each row once, and either adds a unit for it or adjusts those it has.

    The published settings suit data scaled to [0, 1]. Without them, a setting that is left out is
    derived from the data.
    """

    sizes_itself: ClassVar[bool] = True
    paper: ClassVar[dict[str, Any]] = {
        "eps_max": 1.15,
        "eps_min": 0.04,
        "gamma": 0.999,
        "kappa": 0.1,
        "e_min": 1e-4,
        "max_units": MAX_UNITS,
        "input_scale": 1.0,
        "target_scale": 1.0,
    }

    eps_max: float | None = Field(default=None, gt=0)
    """The novelty distance at the start. A row gets a new unit only if it is at least that far from
    every center."""
    eps_min: float | None = Field(default=None, gt=0)
    """The smallest novelty distance. Lower it for more units."""
    gamma: float | None = Field(default=None, gt=0, le=1)
    """The factor by which the novelty distance shrinks with each row."""
    kappa: float | None = Field(default=None, gt=0, le=100)
    """The overlap factor. A new unit is `exp(-d^2 / s^2)`, where s is this factor times its
    distance from the nearest center."""
    e_min: float | None = Field(default=None, ge=0)
    """A row that is predicted within this error gets no unit."""
    max_units: int | None = Field(default=None, ge=1, le=MAX_UNITS)
    """At this size the network stops growing, and goes on learning. There is no default limit if
    `eps_min` is given or the inputs drift."""
    input_scale: float | None = Field(default=None, gt=0)
    """The update rule works on the inputs divided by this. The larger it is, the faster centers and
    widths move."""
    target_scale: float | None = Field(default=None, gt=0)
    """The update rule works on the targets divided by this."""

    @model_validator(mode="after")
    def _ordered_distances(self) -> Self:
        if self.eps_min and self.eps_max and self.eps_min > self.eps_max:
            raise ValueError(
                f"eps_min ({self.eps_min:g}) is above eps_max ({self.eps_max:g}); swap them"
            )
        return self

    def adapt(self, network: NetworkSettings) -> NetworkSettings:
        self.require_gaussian(network)
        if network.width is not None:
            raise ValueError(f"{self.name} learns each unit's width; drop network.width")
        return network.model_copy(update={"variant": "reduced", "units": "auto"})

    def place(self, samples: Samples, network: NetworkSettings, rng: np.random.Generator) -> Placed:
        from rbfbench.training.placement.sequential.single_pass import SinglePass

        x, y = samples.x, samples.y
        found = self.defaults(x, y, network.normalized)
        rules = self.model_copy(update=found).rules(x.shape[1], network.normalized)
        single = SinglePass(rules, x.shape[1], y.shape[1])
        curves = {Curve.GROWTH: _curve(single.feed(x, y))}
        if "filter" in found:
            found["decoupled"] = found.pop("filter") == "decoupled"
        chosen = {name: float(value) for name, value in found.items()}
        return Placed(single.network(bool(network.bias)), curves, chosen)

    def missing(self) -> list[str]:
        """The settings that were left out."""
        return [name for name in self.paper if getattr(self, name) is None]

    def defaults(self, x: Floats, y: Floats, normalized: bool) -> dict[str, Any]:
        """Values for the missing settings, from the first of these rows."""
        missing = self.missing()
        values = self.derive(DataScales.of(x, y), normalized) if missing else {}
        return {name: values[name] for name in missing}

    def planned_units(self, scales: DataScales) -> int:
        return math.ceil(2 * math.sqrt(scales.rows))

    def derive(self, scales: DataScales, normalized: bool) -> dict[str, Any]:
        """Every length is a multiple of one in the data, so that its scale does not matter."""
        planned = self.planned_units(scales)
        eps_min = self.eps_min or scales.spacing(planned)
        eps_max = self.eps_max or max(1.5 * scales.spread, eps_min)
        eps_min = min(eps_min, eps_max)
        return {
            "eps_max": eps_max,
            "eps_min": eps_min,
            "gamma": (eps_min / eps_max) ** (4 / scales.rows),  # down in a quarter of the rows
            "kappa": self.kappa or (0.5 if normalized else 0.8),
            "e_min": 0.02 * scales.variation,
            "max_units": MAX_UNITS if self.eps_min or scales.drifts else 2 * planned,
            "input_scale": 1.2 * eps_min / math.sqrt(scales.inputs),
            "target_scale": scales.variation,
        }

    def rules(self, inputs: int, normalized: bool) -> "GrowthRules":
        """For the kernel, once no setting is missing."""
        from rbfbench.kernels.growing import GrowthRules

        given: dict[str, Any] = vars(self)
        length, level = given["input_scale"], given["target_scale"]
        values = {name: given[name] for name in GrowthRules._fields if name in given}
        values.update(eps_max=given["eps_max"] / length, eps_min=given["eps_min"] / length)
        values.update(e_min=given["e_min"] / level, normalized=normalized)
        return GrowthRules(**values | self.own_rules(given, inputs))

    def own_rules(self, given: dict[str, Any], inputs: int) -> dict[str, Any]:
        """The rules that are not simply this learner's settings of the same name."""
        return {}


class Kalman(Sequential):
    """A sequential learner that adjusts its units with an extended Kalman filter."""

    paper: ClassVar[dict[str, Any]] = Sequential.paper | {
        "filter": "full",
        "p0": 0.9,
        "q0": 1e-5,
        "r": 1.0,
    }

    filter: Literal["full", "decoupled"] | None = None
    """`decoupled` (DEKF) drops the covariances between units, so that time and memory grow with
    the units and not with their square. By default `full`, unless `eps_min` is left out and the
    inputs and outputs are too many for it, or the inputs of a long stream drift."""
    p0: float | None = Field(default=None, gt=0)
    """The variance of a new unit's parameters."""
    q0: float | None = Field(default=None, ge=0)
    """Process noise, added to the variances at each update. Raise it to follow a drifting target.
    """
    r: float | None = Field(default=None, gt=0)
    """The variance of the measurement noise."""
    memory_limit_mb: float = Field(default=512.0, gt=0, le=1_000_000)
    """The trial fails if the covariance would need more than this many MiB."""

    def planned_units(self, scales: DataScales) -> int:
        planned = super().planned_units(scales)
        return min(planned, _quick_units(scales)) if self._filter_for(scales) == "full" else planned

    def derive(self, scales: DataScales, normalized: bool) -> dict[str, Any]:
        values = {"filter": self._filter_for(scales), "p0": 1.0, "q0": 1e-5, "r": 0.1}
        return super().derive(scales, normalized) | values

    def _filter_for(self, scales: DataScales) -> str:
        affordable = self.eps_min or 3 * _quick_units(scales) >= super().planned_units(scales)
        unbounded = scales.drifts and scales.rows == MEASURED_ROWS and not self.eps_min
        return self.filter or ("full" if affordable and not unbounded else "decoupled")

    def own_rules(self, given: dict[str, Any], inputs: int) -> dict[str, Any]:
        from rbfbench.kernels.growing import DECOUPLED, FULL

        return {"update": FULL if self.filter == "full" else DECOUPLED}


def _quick_units(scales: DataScales) -> int:
    """A full filter's work for a row is the outputs times the square of its parameters."""
    size = scales.outputs + scales.inputs + 1
    return math.ceil(_QUICK_PARAMETERS / math.sqrt(scales.outputs) / size)


def _curve(sizes: Ints) -> Floats:
    """Rows of (samples seen, units)."""
    points = min(len(sizes), _CURVE_POINTS)
    seen = np.arange(1, points + 1) * len(sizes) // points
    return np.column_stack([seen, sizes[seen - 1]]).astype(np.float64)
