"""One point of a sweep, with the settings that it draws anew for each run."""

import functools
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rbfbench.config.keys import TrialKeys
from rbfbench.config.layer import Key, Layer, dotted, is_drawn, values_of
from rbfbench.config.validation import validate
from rbfbench.core.errors import InputError
from rbfbench.core.seeds import Stream, spawned
from rbfbench.core.settings import Label
from rbfbench.data.builtin.catalog import BUILT_IN
from rbfbench.data.dataset_settings import DatasetSettings
from rbfbench.training.baselines.baseline import Baseline
from rbfbench.training.recipe import Recipe

_TRIAL_KEYS = set(TrialKeys.model_fields)


@dataclass(frozen=True)
class Combination:
    labels: dict[str, Label]  # its value on each axis
    dataset: DatasetSettings
    runs: int
    seed: int
    recipe: Recipe  # with each drawn setting at its low end
    between: dict[Key, tuple[float, float]]  # whole numbers for a setting that counts
    layer: Layer  # the recipe's keys as they were written
    unused: tuple[str, ...] = ()  # the swept axes whose value it is not trained with
    baseline: Baseline | None = None  # trained in place of the recipe

    @property
    def used_labels(self) -> dict[str, Label]:
        return {axis: label for axis, label in self.labels.items() if axis not in self.unused}

    def draw(self, seed: int, run: int) -> tuple[Recipe, dict[str, float]]:
        """The recipe of one run, and the values drawn for it by dotted name.

        Each value depends only on the seed, the run and its own key and range.
        """
        if not self.between:
            return self.recipe, {}
        drawn = {key: _draw(seed, run, dotted(key), *ends) for key, ends in self.between.items()}
        recipe = _recipe(self.layer, drawn, self.dataset)
        return recipe, {dotted(key): value for key, value in drawn.items()}

    def largest(self) -> Recipe:
        """The recipe with each drawn setting at its high end."""
        highs = {key: ends[1] for key, ends in self.between.items()}
        return _recipe(self.layer, highs, self.dataset) if highs else self.recipe

    def ignores(self, key: Key) -> bool:
        """Whether training goes without the value that was written for this key."""
        if self.baseline is not None:
            return key[0] in Recipe.model_fields
        if key[0] == "network" and key in self.layer and len(key) == 2:
            return self.layer[key].value not in (None, getattr(self.recipe.network, key[1]))
        return dotted(key) in self.recipe.unused()

    def settings(self) -> dict[Key, Any]:
        """Every setting, defaults included, as a config would give it."""
        method = self.recipe.model_dump(mode="json")
        if self.baseline is not None:
            method = {"baseline": self.baseline.model_dump(mode="json")}
        tree = {
            "dataset": self.dataset.model_dump(mode="json"),
            **method,
            "runs": self.runs,
            "seed": self.seed,
        }
        return _leaves(tree) | {key: {"between": list(ends)} for key, ends in self.between.items()}


def combine(labels: dict[str, Label], layer: Layer, source: str) -> Combination:
    outer = {key: node for key, node in layer.items() if key[0] in _TRIAL_KEYS}
    for key, node in outer.items():
        if is_drawn(node):
            raise node.refuse(f"{dotted(key)} cannot be drawn per run; list its values in `sweep`")
    inner = {key: node for key, node in layer.items() if key not in outer}
    between = {key: _ends(key, inner) for key, node in inner.items() if is_drawn(node)}
    # The recipe comes first, since a misspelled `dataset` is one of its unknown keys.
    recipe = _recipe(inner, {key: ends[0] for key, ends in between.items()})
    trial = validate(TrialKeys, values_of(outer), outer, source)
    if trial.baseline and trial.dataset.lags is not None:
        raise InputError("A baseline cannot be simulated; remove it, or dataset.lags.")
    if trial.dataset.weight is not None:
        (trial.baseline or recipe).check_weighs_rows()
    if between:
        _recipe(inner, {key: ends[1] for key, ends in between.items()})
        typed = _leaves(recipe.model_dump())
        for key, (low, high) in between.items():
            if isinstance(typed.get(key), float):
                between[key] = float(low), float(high)
    dataset = _scaled_for(recipe, trial.dataset)
    recipe = recipe.with_default_penalty(_is_noisy(dataset))
    drawn = {} if trial.baseline else between
    place = labels, dataset, trial.runs, trial.seed
    return Combination(*place, recipe, drawn, inner, baseline=trial.baseline)


def _recipe(layer: Layer, drawn: dict[Key, float], data: DatasetSettings | None = None) -> Recipe:
    recipe = validate(Recipe, values_of(layer) | drawn, layer, "config")
    return recipe if data is None else recipe.with_default_penalty(_is_noisy(data))


def _is_noisy(data: DatasetSettings) -> bool:
    return data.is_table or data.noise > 0


def _scaled_for(recipe: Recipe, data: DatasetSettings) -> DatasetSettings:
    """Scale a table to [0, 1] by default when the bounds on its centers are meant for that."""
    pixels = BUILT_IN[data.name].scale if data.name else Path(data.path or "").is_dir()
    if recipe.bounds.miss_standardized_data and data.is_table and not (data.scale or pixels):
        return data.model_copy(update={"scale": "minmax"})
    return data


def _ends(key: Key, layer: Layer) -> tuple[float, float]:
    node = layer[key]
    match node.plain():
        case {"between": [int() | float() as low, int() | float() as high], **rest} if not rest:
            if low > high:
                raise node.refuse(
                    f"{dotted(key)}: low ({low}) is above high ({high}); write [low, high]"
                )
            return low, high
    raise node.refuse(f"{dotted(key)}: write {{between: [low, high]}}, with two numbers")


@functools.lru_cache(maxsize=4096, typed=True)
def _draw(seed: int, run: int, name: str, low: float, high: float) -> float:
    rng = np.random.default_rng(spawned(seed, Stream.SETTINGS, run, zlib.crc32(name.encode())))
    if isinstance(low, int) and isinstance(high, int):
        return int(rng.integers(low, high, endpoint=True))
    return float(rng.uniform(low, high))


def _leaves(tree: dict[str, Any], key: Key = ()) -> dict[Key, Any]:
    leaves: dict[Key, Any] = {}
    for name, value in tree.items():
        if isinstance(value, dict):
            leaves |= _leaves(value, (*key, name))
        else:
            leaves[*key, name] = value
    return leaves
