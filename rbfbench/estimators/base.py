"""What the regressor and the classifier share."""

import copy
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, get_args

import numpy as np
from pydantic import ValidationError
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

from rbfbench.core import cores
from rbfbench.core.arrays import Floats
from rbfbench.core.errors import InputError
from rbfbench.core.samples import Samples
from rbfbench.core.settings import suggest
from rbfbench.data.builtin.catalog import Scale
from rbfbench.data.scaling import Shifts, fit_encoding
from rbfbench.data.table import Table
from rbfbench.model.columns import Labels, Values, label
from rbfbench.model.encoding import Encoding
from rbfbench.model.model import Model
from rbfbench.training.placement.sequential import Learner, Sequential
from rbfbench.training.recipe import Recipe
from rbfbench.training.train import train

X_CHECKS: dict[str, Any] = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}
_NETWORK_KEYS = ("variant", "units", "normalized", "bias", "width")
_RECIPE_KEYS = ("placement", "strategy", "optimizer", "bounds", "budget", "penalty")


@dataclass(eq=False, repr=False, kw_only=True)
class RBFEstimator(BaseEstimator):
    """Parameters are the config keys of the same name, and None means that key's default."""

    default_scale: ClassVar[Scale]

    variant: str = "classical"
    units: int | str = "auto"
    normalized: bool = False
    bias: bool | None = None
    width: float | None = None
    placement: str | dict[str, Any] | None = None
    strategy: int | None = None
    optimizer: str | dict[str, Any] | None = None
    bounds: dict[str, Any] | None = None
    budget: dict[str, Any] | None = None
    penalty: float | str | None = None
    scale: str | None = None
    shuffle: bool = True
    random_state: int | np.random.RandomState | None = 0
    n_jobs: int | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _recipe(self) -> Recipe:
        def given(names: tuple[str, ...]) -> dict[str, Any]:
            values = {name: getattr(self, name) for name in names}
            return {name: _plain(value) for name, value in values.items() if value is not None}

        try:
            recipe = Recipe.model_validate({"network": given(_NETWORK_KEYS), **given(_RECIPE_KEYS)})
        except ValidationError as error:
            raise InputError(_described(error)) from None
        return recipe.with_default_penalty(noisy=True)

    def _streams(self) -> bool:
        """Whether a sequential learner does all the work, so that it can go on later."""
        return _learner(self._recipe()) is not None

    def _fit(self, x: Floats, targets: dict[str, Values], groups: Any) -> None:
        recipe = self._recipe()
        check_consistent_length(x, groups)
        table = Table(
            self._columns(x), targets, None if groups is None else Labels.of(groups).codes
        )
        entropy = check_random_state(self.random_state).randint(2**31)
        shuffling, training = np.random.SeedSequence(entropy).spawn(2)
        if self.shuffle:
            table = table.take(np.random.default_rng(shuffling).permutation(len(table)))
        encoding = self._encoding(table)
        x, y = encoding.encode(table.inputs), encoding.encode_targets(table.targets)
        self.learner_ = _learner(recipe)
        with cores.use(self._threads()), _blas().limit(limits=1):  # its sums vary with its threads
            if self.learner_ is not None:
                network, self.chosen_ = self.learner_.feed(x, y).network, {}
            else:
                samples = Samples(x, y, table.classes is not None, table.groups)
                trained = train(recipe, samples, training)
                network, self.chosen_ = trained.network, trained.chosen
        self.model_ = Model(encoding, network)

    def _partial_fit(self, x: Floats, targets: dict[str, Values]) -> None:
        """The first rows fix the scaling."""
        if not self.__sklearn_is_fitted__():
            encoding = self._encoding(Table(self._columns(x), targets))
            self.learner_, self.chosen_ = _learner(self._recipe()), {}
        else:
            encoding = self.model_.encoding
        if self.learner_ is None:
            raise InputError("This model was not fitted by a sequential learner; call fit again.")
        if len(targets) != len(encoding.target_names):
            raise InputError(f"Earlier rows had {len(encoding.target_names)} targets.")
        named = dict(zip(encoding.target_names, targets.values(), strict=True))
        self.learner_.feed(encoding.encode(x), encoding.encode_targets(named))
        self.model_ = Model(encoding, copy.deepcopy(self.learner_.network))

    def _encoding(self, table: Table) -> Encoding:
        unit_range = self._recipe().bounds.miss_standardized_data
        scale: Any = self.scale or ("minmax" if unit_range else self.default_scale)
        if scale not in get_args(Scale):
            raise InputError(f"Unknown scale {scale!r}; {suggest(scale, get_args(Scale))}")
        recipe = self._recipe()
        shifts, sequential = Shifts.for_network(recipe.network), _learner(recipe) is not None
        return fit_encoding(table, scale, shifts=shifts, more_rows_follow=sequential)

    def _columns(self, x: Floats) -> dict[str, Values]:
        names = list(map(label, getattr(self, "feature_names_in_", ())))
        if len(set(names)) != x.shape[1]:
            names = [f"x{number}" for number in range(1, x.shape[1] + 1)]
        return dict(zip(names, x.T, strict=True))

    def _checked(self, x: Any) -> Floats:
        check_is_fitted(self)
        return validate_data(self, x, reset=False, **X_CHECKS)

    def _outputs(self, x: Any) -> Floats:
        checked = self._checked(x)
        with cores.use(self._threads()):
            return self.model_.outputs(checked)

    def _threads(self) -> int:
        jobs = self.n_jobs or 1
        return jobs if jobs > 0 else max(1, cores.available() + 1 + jobs)


@cache
def _blas() -> ThreadpoolController:
    """Finding the libraries takes as long as a small fit."""
    return ThreadpoolController()


def _described(error: ValidationError) -> str:
    """The first problem, under the parameter's name."""
    first = error.errors()[0]
    path = [str(part) for part in first["loc"]]
    place = ".".join(path[1:2] if path[:1] == ["network"] else path[:2])
    unknown = first["type"] == "extra_forbidden"
    problem = "there is no such setting" if unknown else first["msg"].removeprefix("Value error, ")
    return f"{place}: {problem}" if place else problem


def _learner(recipe: Recipe) -> Learner | None:
    if isinstance(recipe.placement, Sequential) and recipe.optimizer.name == "none":
        return Learner(recipe.placement, recipe.network)
    return None


def _plain(value: Any) -> Any:
    """Grid searches pass NumPy numbers, which the strict settings would refuse."""
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value
