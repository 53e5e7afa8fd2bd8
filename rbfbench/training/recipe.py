"""Everything that says how to train one network."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from rbfbench.core.settings import Settings
from rbfbench.model.layout import Layout
from rbfbench.model.network import NetworkSettings
from rbfbench.training.objective.bounds import Bounds
from rbfbench.training.objective.constraints import Constraints
from rbfbench.training.objective.ledger import Budget
from rbfbench.training.objective.network_cost import Strategy
from rbfbench.training.optimizers import OPTIMIZERS
from rbfbench.training.optimizers.base import Optimizer
from rbfbench.training.optimizers.population import PopulationOptimizer
from rbfbench.training.placement import PLACEMENTS
from rbfbench.training.placement.base import Placement
from rbfbench.training.placement.clustering import Clustering

AnyOptimizer = Annotated[SerializeAsAny[Optimizer], BeforeValidator(OPTIMIZERS.parse)]
AnyPlacement = Annotated[SerializeAsAny[Placement], BeforeValidator(PLACEMENTS.parse)]


class Recipe(Settings):
    """Validation fills in the defaults that depend on other keys, so a dump is complete."""

    network: NetworkSettings = Field(default_factory=NetworkSettings)
    """The kind and size of network."""
    placement: AnyPlacement | None = None
    """How units are placed before tuning. Strategies 1 and 2 default to `kmeans`; under strategy 3
    a placement is the starting point."""
    strategy: Strategy = 3
    """What the optimizer tunes: 1 the weights, 2 the widths too, 3 everything. After a growing or
    GRNN placement the default is 1."""
    optimizer: AnyOptimizer = Field(default_factory=lambda: OPTIMIZERS.parse("auto"))
    """`auto` by default; after a growing or GRNN placement `none`, unless a strategy is given."""
    bounds: Bounds = Field(default_factory=Bounds)
    """Ranges of the parameters."""
    constraints: Constraints = Field(default_factory=Constraints)
    """Conditions on the weights."""
    budget: Budget = Field(default_factory=Budget)
    """One budget for every optimizer."""
    penalty: Annotated[float, Field(ge=0)] | Literal["auto"] | None = None
    """Keeps the network smooth. At 0 the tune step minimizes exactly the training RMSE; `auto`
    chooses on validation rows. The default is `auto` when the optimizer `auto` trains on a table or
    on a function with `noise`, and 0 otherwise. Under `budget.evaluations` it is 0 for every
    optimizer, so that all minimize the same cost."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        given = set(self.model_fields_set)
        grows = self.placement is not None and self.placement.sizes_itself
        if grows and "strategy" not in given:
            self.strategy = 1
            if "optimizer" not in given:
                self.optimizer = OPTIMIZERS.parse("none")
        self._check_sigmoid()
        self._check_width()
        if self.placement is None and self.strategy != 3:
            self.placement = PLACEMENTS.parse("kmeans")
        if self.placement is not None:
            self.network = self.placement.adapt(self.network)
        elif self.optimizer.name == "none":
            raise ValueError("with optimizer none, nothing makes a network; add a placement")
        if isinstance(self.optimizer, PopulationOptimizer) and self.optimizer.start is None:
            start = "placed" if grows or self.strategy == 3 else "random"
            self.optimizer = self.optimizer.model_copy(update={"start": start})
        self.optimizer.check(self.network, self.strategy)
        if self.constraints.weights:
            self.optimizer.check_constraints(self.constraints, self.bounds)
        return self

    def _check_sigmoid(self) -> None:
        if self.network.variant != "sigmoid":
            if self.bounds.all is not None:
                raise ValueError("bounds.all is for sigmoid networks; use centers, widths, weights")
        elif self.strategy != 3 or self.placement is not None:
            raise ValueError("sigmoid units are not placed; use strategy: 3 with no placement")
        elif self.bounds.centers or self.bounds.widths:
            raise ValueError("sigmoid units have no centers or widths; use bounds.all")

    def _check_width(self) -> None:
        width, ends = self.network.width, self.bounds.widths
        if width is not None and ends is not None and not ends[0] <= width <= ends[1]:
            raise ValueError(
                f"network.width ({width:g}) is outside bounds.widths [{ends[0]:g}, {ends[1]:g}]; "
                "change or drop one"
            )

    def check_size(self, rows: int, inputs: int, outputs: int) -> None:
        """Raise the TrainingError that training on data of this size is sure to end in."""
        network, units = self.network, self.network.units
        if self.placement is not None:
            self.placement.check_size(network, rows)
        if units != "auto" and not (self.placement and self.placement.sizes_itself):
            layout = Layout.of(network.shapes(inputs, outputs))
            self.optimizer.check_size(layout.size, layout.size - layout.first_tuned(self.strategy))

    def unused(self) -> set[str]:
        """The dotted names of the settings that the others leave without effect."""
        names = {f"optimizer.{name}" for name in self.optimizer.unused(self.budget)}
        if self.optimizer.name == "none":
            names |= {"strategy", "penalty", *(f"budget.{name}" for name in Budget.model_fields)}
        if self.network.width is not None and isinstance(self.placement, Clustering):
            names |= {"placement.neighbors", "placement.overlap"}
        return names

    @property
    def fixed_penalty(self) -> float:
        """The penalty where it is a number, else 0."""
        return self.penalty if isinstance(self.penalty, float) else 0.0

    def penalty_times(self, factor: float) -> Self:
        return self.model_copy(update={"penalty": factor * self.fixed_penalty})

    def with_units(self, units: int) -> Self:
        return self.model_copy(update={"network": self.network.model_copy(update={"units": units})})

    def with_default_penalty(self, noisy: bool) -> Self:
        """Penalize `auto` on noisy data, unless a budget of evaluations makes it a comparison."""
        if self.penalty is not None:
            return self
        penalized = noisy and self.optimizer.name == "auto" and self.budget.evaluations is None
        return self.model_copy(update={"penalty": "auto" if penalized else 0.0})
