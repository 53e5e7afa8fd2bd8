"""Everything that says how to train one network."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from rbfbench.core.errors import InputError
from rbfbench.core.settings import Settings
from rbfbench.model.network import NetworkSettings
from rbfbench.model.parameters import Layout
from rbfbench.training.objective.bounds import Bounds
from rbfbench.training.objective.constraints import Constraints
from rbfbench.training.objective.ledger import Budget
from rbfbench.training.objective.network_cost import Strategy
from rbfbench.training.optimizers import OPTIMIZERS
from rbfbench.training.optimizers.optimizer import Optimizer
from rbfbench.training.optimizers.population import PopulationOptimizer
from rbfbench.training.placement import PLACEMENTS
from rbfbench.training.placement.clustering import Clustering
from rbfbench.training.placement.exact import Exact
from rbfbench.training.placement.placement import Placement

AnyOptimizer = Annotated[SerializeAsAny[Optimizer], BeforeValidator(OPTIMIZERS.parse)]
AnyPlacement = Annotated[SerializeAsAny[Placement], BeforeValidator(PLACEMENTS.parse)]


class Recipe(Settings):
    """Validation fills in the defaults that depend on other keys, so a dump is complete."""

    network: NetworkSettings = Field(default_factory=NetworkSettings)
    """The kind and size of network."""
    placement: AnyPlacement | None = None
    """How the units are placed before tuning. Strategies 1 and 2 default to `kmeans`. Strategy 3
    needs no placement, but starts from one if it is given."""
    strategy: Strategy = 3
    """What the optimizer tunes: 1 is the weights, 2 the weights and widths, and 3 the centers too.
    After a placement that finds its own size, such as `ols` or `grnn`, the default is 1."""
    optimizer: AnyOptimizer = Field(default_factory=lambda: OPTIMIZERS.parse("auto"))
    """The method that tunes the network. The default is `auto`. After a placement that finds its
    own size it is `none`, unless you give a strategy."""
    bounds: Bounds = Field(default_factory=Bounds)
    """The ranges within which the parameters must stay."""
    constraints: Constraints = Field(default_factory=Constraints)
    """Conditions on the weights."""
    budget: Budget = Field(default_factory=Budget)
    """When training stops, whichever optimizer is used."""
    penalty: Annotated[float, Field(ge=0)] | Literal["auto"] | None = None
    """The strength of the regularization that keeps the network smooth. At 0 the optimizer
    minimizes exactly the training RMSE, and `auto` chooses it on validation rows. The default is
    `auto` when the optimizer `auto` trains on a table or on a function with `noise`, and 0
    otherwise. Under `budget.evaluations` the default is 0 for every optimizer, so that all minimize
    the same cost. With `placement: exact` it is the ridge, `auto` by default, and 0
    interpolates."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        given = set(self.model_fields_set)
        if self.sizes_itself and "strategy" not in given:
            self.strategy = 1
            if "optimizer" not in given:
                self.optimizer = OPTIMIZERS.parse("none")
        self._check_blend()
        self._check_sigmoid()
        self._check_width()
        if self.placement is None and self.strategy != 3:
            self.placement = PLACEMENTS.parse("kmeans")
        if self.placement is not None:
            self.network = self.placement.adapt(self.network)
        elif not self.optimizer.tunes:
            raise ValueError("with optimizer none, nothing makes a network; add a placement")
        if isinstance(self.optimizer, PopulationOptimizer) and self.optimizer.start is None:
            start = "placed" if self.sizes_itself or self.strategy == 3 else "random"
            self.optimizer = self.optimizer.model_copy(update={"start": start})
        self.optimizer.check(self.network, self.strategy)
        if self.constraints.weights:
            self.optimizer.check_constraints(self.constraints, self.bounds)
        return self

    def _check_blend(self) -> None:
        network = self.network
        if network.basis == "auto" and (keys := _of_one_network(self.model_dump())):
            raise ValueError(
                f"network.basis: auto chooses its own networks, so it does not go with {keys[0]}; "
                "drop that, or name a basis such as gaussian"
            )
        if network.max_units is not None and not self.chooses_units:
            raise ValueError(
                "network.max_units limits units: auto; drop it, or the number of units or the "
                "placement that sets the size"
            )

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
        if units != "auto" and not self.sizes_itself:
            layout = Layout.of(network.shapes(inputs, outputs))
            self.optimizer.check_size(layout.size, layout.size - layout.first_tuned(self.strategy))

    def check_weighs_rows(self) -> None:
        if not self.weighs_rows:
            raise InputError(
                f"The placement {self.placement and self.placement.name} cannot weigh rows; drop "
                "the weights, or add `strategy: 1`, which then solves the output weights with them."
            )

    def unused(self) -> set[str]:
        """The dotted names of the settings that the others leave without effect."""
        names = {f"optimizer.{name}" for name in self.optimizer.unused(self.budget)}
        if not self.optimizer.tunes:
            names |= {"strategy", "penalty", *(f"budget.{name}" for name in Budget.model_fields)}
        if isinstance(self.placement, Exact):
            names -= {"penalty"}
        if self.network.basis == "auto":
            names |= {"network.variant", "network.units", "strategy", "penalty", "budget.target"}
        if self.network.width is not None and isinstance(self.placement, Clustering):
            names |= {"placement.neighbors", "placement.overlap"}
        return names

    @property
    def sizes_itself(self) -> bool:
        """Whether the placement sets the number of units."""
        return self.placement is not None and self.placement.sizes_itself

    @property
    def chooses_units(self) -> bool:
        return self.network.units == "auto" and not self.sizes_itself

    @property
    def chooses_penalty(self) -> bool:
        return self.penalty == "auto" and self.optimizer.tunes

    @property
    def weighs_rows(self) -> bool:
        return self.optimizer.tunes or bool(self.placement and self.placement.weighs_rows)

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
        penalized = noisy and self.optimizer.is_automatic and self.budget.evaluations is None
        exact = isinstance(self.placement, Exact) and not self.optimizer.tunes
        chosen = penalized or exact or self.network.basis == "auto"
        return self.model_copy(update={"penalty": "auto" if chosen else 0.0})


def with_fit_defaults(keys: dict[str, Any]) -> dict[str, Any]:
    """A recipe's keys with the defaults of `rbfbench fit` and of the estimators: the blend, unless
    a key asks for one network."""
    network = {"variant": "classical", **keys.get("network", {})}
    if network["variant"] == "classical" and not _of_one_network(keys):
        network.setdefault("basis", "auto")
    return keys | {"network": network}


def _of_one_network(keys: dict[str, Any]) -> list[str]:
    """The names of those keys that say how to make one network."""
    network, optimizer = keys.get("network", {}), keys.get("optimizer", "auto")
    given = {
        "network.units": network.get("units", "auto") != "auto",
        "network.variant": network.get("variant") == "sigmoid",
        **{f"network.{name}": network.get(name) for name in ("normalized", "linear", "width")},
        "placement": keys.get("placement"),
        "strategy": keys.get("strategy", 3) != 3,
        "optimizer": optimizer not in ("auto", {"name": "auto"}),
        "penalty": keys.get("penalty") not in (None, "auto"),
    }
    for name in "bounds", "constraints":
        given[name] = isinstance(section := keys.get(name), dict) and any(section.values())
    return [name for name, is_given in given.items() if is_given]
