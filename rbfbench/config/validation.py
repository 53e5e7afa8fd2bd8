"""Validation whose errors name the file, the line and the remedy."""

import re
import typing
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from rbfbench.config.document import inline
from rbfbench.config.keys import REGISTRIES, ConfigFile
from rbfbench.config.layer import Key, Layer, dotted, nest, overlap
from rbfbench.core.complaints import complaint
from rbfbench.core.errors import InputError
from rbfbench.core.settings import suggest

_SECTIONS = ("network", "optimizer", "bounds", "constraints", "budget", "report")
_SHOWN = 5

S = TypeVar("S", bound=BaseModel)


def validate(model: type[S], values: dict[Key, Any], layer: Layer, source: str) -> S:
    """`values` as a `model`. `layer` says where each was written."""
    tree = nest(values)
    for section in _SECTIONS:
        if tree.get(section, ...) is None:  # as when all its lines are commented out
            del tree[section]
    try:
        return model.model_validate(tree)
    except ValidationError as error:
        # A value that fits no member of a union has one error for each.
        grouped: dict[tuple[Key | None, Key], list[ErrorDetails]] = {}
        for detail in error.errors():
            location = tuple(map(str, detail["loc"]))
            key = _blamed(location, detail["msg"], layer)
            grouped.setdefault((key, location[: len(key or location)]), []).append(detail)
        lines = [
            f"{layer[key].where if key else source}: {_describe(location, details, tree)}"
            for (key, location), details in grouped.items()
        ]
        raise InputError("\n".join(list(dict.fromkeys(lines))[:_SHOWN])) from None


def _blamed(location: Key, message: str, layer: Layer) -> Key | None:
    """Of the keys at an error's location, the latest one that its message mentions."""
    near = [key for key in layer if overlap(key, location)]

    def mentions(key: Key) -> tuple[bool, bool]:
        named = repr(layer[key].value) in message or f"/{layer[key].value}" in message
        return named, any(name in message for name in key[len(location) :] if name != "name")

    return max(reversed(near), key=mentions, default=None)


def _describe(location: Key, details: list[ErrorDetails], tree: dict[str, Any]) -> str:
    name, first = dotted(location), details[0]
    if first["type"] == "extra_forbidden":
        return f"unknown key '{name}'; {_nearest_key(location, tree)}"
    if location == ("dataset",) and first["type"] == "missing":
        return "no data is named; add `dataset: {name: three_peaks}` or `dataset: {path: data.csv}`"
    message = complaint(name, details, inline)
    if isinstance(first["input"], str) and re.search(r"\d\s*\.\.\s*-?\d", first["input"]):
        return f"{message}; a range of values goes under `sweep`"
    return message


def _section(model: type[BaseModel], name: str, tree: dict[str, Any]) -> type[BaseModel] | None:
    """The class that validates the keys under `name`."""
    given = tree.get(name)
    if name in REGISTRIES and isinstance(given, dict):
        known = isinstance(given.get("name"), str) and given["name"] in REGISTRIES[name].entries
        return REGISTRIES[name][given["name"]] if known else None
    annotation = model.model_fields[name].annotation if name in model.model_fields else None
    for member in (annotation, *typing.get_args(annotation)):
        if isinstance(member, type) and issubclass(member, BaseModel):
            return member
    return None


def _nearest_key(location: Key, tree: dict[str, Any]) -> str:
    model: type[BaseModel] = ConfigFile
    for name in location[:-1]:
        model = _section(model, name, tree) or model
    name = location[-1]
    if len(location) > 1 and name in ConfigFile.model_fields:
        return f"'{name}' belongs at the top level, without indentation"
    for section in ConfigFile.model_fields:
        other = _section(ConfigFile, section, tree)
        if other is not None and name in other.model_fields:
            return f"did you mean '{section}.{name}'?"
    return suggest(name, model.model_fields)
