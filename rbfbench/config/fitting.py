"""The settings that `fit` and `predict` make of their options."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rbfbench.config import document
from rbfbench.config.document import Node
from rbfbench.config.layer import Key, Layer, dotted, flatten, nest, values_of
from rbfbench.config.loading import assignment
from rbfbench.config.validation import validate
from rbfbench.core.errors import InputError
from rbfbench.data.builtin.catalog import BUILT_IN
from rbfbench.data.dataset_settings import FileSettings
from rbfbench.training.recipe import with_fit_defaults


def fit_config(
    data: Path,
    dataset: dict[str, Any],
    network: dict[str, str | None],
    overrides: Sequence[str] = (),
) -> Node:
    """`dataset` and `network` hold the options as they were typed, under their config keys.

    The `overrides` are applied when the config is loaded. Here they only decide the defaults.
    """
    is_built_in = str(data) in BUILT_IN and not data.exists()
    keys = {"name" if is_built_in else "path": document.wrap(str(data), "DATA")}
    keys |= _given(dataset)
    sizes = _given(network)
    asked: list[tuple[Key, Node]] = [(("network", name), node) for name, node in sizes.items()]
    asked += _recipe_keys(overrides)
    recipe: dict[str, Any] = {"network": {"variant": "classical"}}
    defaults = (with_fit_defaults(nest({key: node.plain()})) for key, node in asked)
    if all("basis" in each["network"] for each in defaults):
        recipe = with_fit_defaults({})
    elif "lags" in keys and ("network", "units") in dict(asked):
        recipe["network"]["linear"] = True  # the kind of network that is fitted to its simulations
    root = document.wrap(_defaults(data, keys) | recipe, "fit")
    root.value["dataset"].value.update(keys)
    root.value["network"].value.update(sizes)
    return root


def _recipe_keys(overrides: Sequence[str]) -> Iterator[tuple[Key, Node]]:
    """The values that the overrides give, be it to all trials, to a sweep or to a method."""
    for start, node in map(assignment, overrides):
        for full, value in flatten(node, start).items():
            parts = tuple(dotted(full).split("."))
            key = parts[{"sweep": 1, "methods": 2}.get(parts[0], 0) :]
            if key not in ((), ("network",)):
                yield key, value


def file_settings(options: dict[str, Any]) -> FileSettings:
    layer: Layer = {(name,): node for name, node in _given(options).items()}
    return validate(FileSettings, values_of(layer), layer, "predict")


def _defaults(data: Path, keys: dict[str, Node]) -> dict[str, Any]:
    test = keys["test"].value if "test" in keys else None
    name = "".join(c if c.isprintable() and c not in "\\:" else "_" for c in data.absolute().stem)
    return {
        "name": name.lstrip(".")[:100] or "fit",
        "dataset": {"transform": "auto"} | ({"folds": "auto"} if test is None else {}),
        "refit": test != 0,
        "linear_baseline": True,
    }


def _given(options: dict[str, Any]) -> dict[str, Node]:
    return {name: _value(name, typed) for name, typed in options.items() if typed is not None}


def _value(name: str, typed: Any) -> Node:
    option = f"--{name.replace('_', '-')}"
    if name in ("header", "units", "max_units") or (name == "test" and not Path(typed).is_file()):
        return document.parse(typed, option)
    if name == "lags":
        return _lags(typed)
    if name in ("fill", "transform"):
        typed = _by_column(typed, option)
    if name == "transform" and isinstance(typed, dict):  # an exponent is a number
        typed = {column: document.parse(how, option).value for column, how in typed.items()}
    if name == "missing" and typed == ["none"]:
        typed = "none"
    return document.wrap(typed, option)


def _lags(choices: list[str]) -> Node:
    """`auto`, `3`, or parts like `y=3` and `u=[4,5]`, repeated or joined by commas."""
    text = ",".join(choices)
    if "=" not in text:
        return document.parse(text, "--lags")
    part = r"\s*([^=]+?)\s*=\s*(\[[^\]]*\]|[^,=]*)\s*(?:,|$)"
    if re.sub(part, "", text):
        raise InputError("--lags takes auto, a number, or parts like y=3 and u=[4,5].")
    node = document.wrap({}, "--lags")
    node.value.update({name: document.parse(n, "--lags") for name, n in re.findall(part, text)})
    return node


def _by_column(choices: list[str], option: str) -> str | dict[str, str]:
    if all("=" in choice for choice in choices):
        return dict(choice.rsplit("=", 1) for choice in choices)
    if len(choices) > 1:
        raise InputError(f"{option} takes one choice for all columns, or COLUMN=HOW for each.")
    return choices[0]
