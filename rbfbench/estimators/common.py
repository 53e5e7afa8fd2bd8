"""What the regressor and the classifier share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from inspect import cleandoc
from typing import Any, ClassVar, TypeVar

import numpy as np
from pydantic import BaseModel, ValidationError
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

from rbfbench.core import cores
from rbfbench.core.arrays import Floats
from rbfbench.core.complaints import complaint
from rbfbench.core.errors import InputError
from rbfbench.core.settings import Settings
from rbfbench.data.builtin.catalog import Scale
from rbfbench.data.dataset_settings import TransformSetting
from rbfbench.data.scaling import Shifts, encoded_samples, fit_encoding
from rbfbench.data.table import Table
from rbfbench.estimators.stream import IncrementalFit
from rbfbench.estimators.weights import in_canonical_order, weighted
from rbfbench.model.columns import Labels, Values, label
from rbfbench.model.encoding import Encoding
from rbfbench.model.model import Model
from rbfbench.model.network import NetworkSettings
from rbfbench.training.placement.sequential import Learner, Sequential
from rbfbench.training.recipe import Recipe, with_fit_defaults
from rbfbench.training.selection import Selection
from rbfbench.training.train import train

X_CHECKS: dict[str, Any] = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}

S = TypeVar("S", bound=BaseModel)
T = TypeVar("T")


class _DataSettings(Settings):
    """The parameters that a config has under `dataset`."""

    scale: Scale
    transform: TransformSetting


class _Unreadable:
    """A parameter that only `get_params` reads back. scikit-learn takes whatever has an attribute
    `transform` for a transformer."""

    def __get__(self, estimator: object, owner: type) -> None:
        if estimator is not None:
            raise AttributeError("This is no transformer; use get_params()['transform'].")

    def __set__(self, estimator: object, value: Any) -> None:
        vars(estimator)["transform"] = value


@dataclass(eq=False, repr=False, kw_only=True)
class RBFEstimator(BaseEstimator):
    """
    Parameters
    ----------
    basis : str, optional
        The radial basis function: "gaussian", "matern52", "matern32", "exponential",
        "inverse_multiquadric", "multiquadric", "thin_plate" or "cubic". "auto" blends several
        models by validation. That is the default, unless another parameter asks for one network,
        whose units are then Gaussian.
    max_units : int, optional
        The most units that may be chosen. By default 5,000 for each target of a blend, and 64 for
        one network.
    variant : {"classical", "reduced", "simplified", "sigmoid"}, default="classical"
        A width for each unit and input, for each unit, or for all; or sigmoid units.
    units : int or "auto", default="auto"
        The number of units of one network.
    normalized : bool, default=False
        Divide each unit's response by the sum of all.
    bias : bool, optional
        Add a constant. On by default; sigmoid and normalized networks have none.
    linear : bool, default=False
        Add a linear term in the inputs to one network.
    width : float, optional
        A fixed width for all units, in scaled units.
    placement : str or dict, optional
        How units are placed before tuning, such as "kmeans", "exact" or
        `{"name": "ols", "goal": 0.01}`. `rbfbench list` shows all.
    strategy : {1, 2, 3}, optional
        What is tuned: the weights, the widths too, or everything.
    optimizer : str or dict, optional
        What tunes it, such as "lm" or `{"name": "pso", "particles": 40}`.
    bounds : dict, optional
        Ranges `[low, high]` for "centers", "widths" and "weights", in scaled units.
    constraints : dict, optional
        `{"weights": "ordered"}`, `"simplex"`, or both in a list.
    budget : dict, optional
        Limits on the "evaluations" or "seconds" of training, or a "target" cost.
    penalty : float or "auto", optional
        Keeps one network smooth. With `placement="exact"` it is the ridge, and 0 interpolates.
    scale : {"standard", "minmax", "shared", "none"}, optional
        The scaling of the columns: by default "standard" for regression, "minmax" for classes.
    transform : {"auto", "none"} or dict, optional
        Log and power transforms. "auto", the default, learns them; a dict names them by column,
        as in `{"load": "log"}`. Columns without names are "x1", "x2", ... and "y".
    shuffle : bool, default=True
        If false, training takes the rows in the given order.
    random_state : int, RandomState or None, default=0
        Seeds all that is random.
    n_jobs : int, optional
        The number of cores; one by default, and -1 for all. It changes no result.

    Attributes
    ----------
    model_ : Model
        The fitted model, to save or export.
    chosen_ : dict
        The settings that were chosen from the data.
    selections_ : tuple of Selection
        For each target of a blend: the candidates with their validation errors and weights, and
        the positions in X of the `outliers` that were left out.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        If X had column names.
    """

    default_scale: ClassVar[Scale]
    __metadata_request__fit: ClassVar = {"groups": True, "sample_weight": True}

    basis: str | None = None
    max_units: int | None = None
    variant: str = "classical"
    units: int | str = "auto"
    normalized: bool = False
    bias: bool | None = None
    linear: bool = False
    width: float | None = None
    placement: str | dict[str, Any] | None = None
    strategy: int | None = None
    optimizer: str | dict[str, Any] | None = None
    bounds: dict[str, Any] | None = None
    constraints: dict[str, Any] | None = None
    budget: dict[str, Any] | None = None
    penalty: float | str | None = None
    scale: str | None = None
    transform: Any = _Unreadable()
    shuffle: bool = True
    random_state: int | np.random.RandomState | None = 0
    n_jobs: int | None = None

    def __init_subclass__(cls, **options: Any) -> None:
        """Put the shared parameters into a subclass's docstring, before its examples."""
        super().__init_subclass__(**options)
        if cls.__doc__ and RBFEstimator in cls.__bases__:
            about, mark, rest = cleandoc(cls.__doc__).partition("Examples\n")
            cls.__doc__ = f"{about}{cleandoc(RBFEstimator.__doc__ or '')}\n\n{mark}{rest}"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name. None of them is an estimator, so `deep` changes nothing."""
        return {name: vars(self)[name] for name in self._get_param_names()}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _given(self, settings: type[BaseModel]) -> dict[str, Any]:
        given = {name: vars(self).get(name) for name in settings.model_fields}
        return {name: _plain(value) for name, value in given.items() if value is not None}

    def _recipe(self) -> Recipe:
        keys = with_fit_defaults(self._given(Recipe) | {"network": self._given(NetworkSettings)})
        return _validated(Recipe, keys).with_default_penalty(noisy=True)

    def _data_settings(self, recipe: Recipe) -> _DataSettings:
        scale = "minmax" if recipe.bounds.miss_standardized_data else self.default_scale
        return _validated(
            _DataSettings, {"scale": scale, "transform": "auto"} | self._given(_DataSettings)
        )

    def _is_sequential(self) -> bool:
        """Whether a sequential learner does all the work, so that it can go on later."""
        return _learner(self._recipe()) is not None

    def _fit(self, x: Floats, targets: dict[str, Values], groups: Any, weights: Any) -> None:
        recipe = self._recipe()
        check_consistent_length(x, groups)
        codes = None if groups is None else Labels.of(groups).codes
        table, rows = weighted(Table(self._columns(x), targets, codes), weights, recipe)
        entropy = check_random_state(self.random_state).randint(2**31)
        shuffling, training = np.random.SeedSequence(entropy).spawn(2)
        if self.shuffle:
            table, first = in_canonical_order(table, merge=recipe.weighs_rows)
            order = np.random.default_rng(shuffling).permutation(len(table))
            table, rows = table.take(order), rows[first[order]]
        encoding, transform = self._encoding(table, recipe), self._data_settings(recipe).transform
        samples = encoded_samples(table, encoding, transform, Shifts.for_network(recipe.network))
        self.learner_, self._stream = _learner(recipe), None
        self.chosen_: dict[str, float] = {}
        self.selections_: tuple[Selection, ...] = ()
        with cores.use(self._threads()), _blas().limit(limits=1):  # its sums vary with its threads
            if self.learner_ is not None:
                self._stream = IncrementalFit(self.learner_, encoding)
                self.model_ = self._stream.feed(samples.x, samples.y)
                return
            trained = train(recipe, samples, training)
        self.model_, self.chosen_ = trained.model(encoding), trained.chosen
        self.selections_ = trained.selections_for(encoding, rows, table.target_matrix())

    def _partial_fit(self, x: Floats, targets: dict[str, Values]) -> None:
        """The first rows fix the scaling."""
        if not self.__sklearn_is_fitted__():
            recipe = self._recipe()
            encoding = self._encoding(Table(self._columns(x), targets), recipe)
            self.learner_, self.chosen_, self.selections_ = _learner(recipe), {}, ()
            self._stream = IncrementalFit(self.learner_, encoding) if self.learner_ else None
        if self._stream is None:
            raise InputError("This model was not fitted by a sequential learner; call fit again.")
        encoding = self._stream.encoding
        if len(targets) != len(encoding.target_names):
            raise InputError(f"Earlier rows had {len(encoding.target_names)} targets.")
        named = dict(zip(encoding.target_names, targets.values(), strict=True))
        self.model_ = self._stream.feed(encoding.encode(x), encoding.encode_targets(named))

    def _encoding(self, table: Table, recipe: Recipe) -> Encoding:
        settings, shifts = self._data_settings(recipe), Shifts.for_network(recipe.network)
        streams = _learner(recipe) is not None
        return fit_encoding(table, settings.scale, settings.transform, shifts, streams)

    def _columns(self, x: Floats) -> dict[str, Values]:
        names = list(map(label, getattr(self, "feature_names_in_", ())))
        if len(set(names)) != x.shape[1]:
            names = [f"x{number}" for number in range(1, x.shape[1] + 1)]
        return dict(zip(names, x.T, strict=True))

    def _evaluate(self, method: Callable[[Model, Floats], T], x: Any) -> T:
        """Check new rows, and call a method of the model on them."""
        check_is_fitted(self)
        checked = validate_data(self, x, reset=False, **X_CHECKS)
        with cores.use(self._threads()):
            return method(self.model_, checked)

    def _threads(self) -> int:
        jobs = self.n_jobs or 1
        return jobs if jobs > 0 else max(1, cores.available() + 1 + jobs)


@cache
def _blas() -> ThreadpoolController:
    """The BLAS libraries. Cached, since finding them takes as long as a small fit."""
    import scipy.linalg  # noqa: F401  (it brings a BLAS of its own)

    return ThreadpoolController()


def _validated(settings: type[S], keys: dict[str, Any]) -> S:
    """The settings, or an InputError that names the first invalid parameter."""
    try:
        return settings.model_validate(keys)
    except ValidationError as error:
        path = error.errors()[0]["loc"]
        path = path[: 2 if isinstance(keys.get(str(*path[:1])), dict) else 1]
        details = [each for each in error.errors() if each["loc"][: len(path)] == path]
        name = ".".join(str(part) for part in path if part != "network")
        raise InputError(complaint(name, details)) from None


def _learner(recipe: Recipe) -> Learner | None:
    if isinstance(recipe.placement, Sequential) and not recipe.optimizer.tunes:
        return Learner(recipe.placement, recipe.network)
    return None


def _plain(value: Any) -> Any:
    """Grid searches pass NumPy numbers, which the strict settings would refuse."""
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value
