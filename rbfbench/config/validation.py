"""Validation whose errors name the file, the line and the remedy."""

import re
import typing
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from rbfbench.config.document import inline
from rbfbench.config.keys import REGISTRIES, ConfigFile
from rbfbench.config.layer import Key, Layer, dotted, nest, overlap
from rbfbench.core.errors import InputError
from rbfbench.core.settings import suggest

_SECTIONS = ("network", "optimizer", "bounds", "constraints", "budget", "report")
_SHOWN = 5
_EXPECTED = {
    "int_type": "a whole number",
    "float_type": "a number",
    "finite_number": "a finite number",
    "bool_type": "true or false",
    "string_type": "text (in quotes, if it looks like a number)",
    "string_pattern_mismatch": "a plain name, fit for a folder",
    "list_type": "a list such as [a, b]",
    "tuple_type": "[low, high]",
    "dict_type": "keys with values",
    "model_type": "keys with values",
}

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
    name = dotted(location)
    first = next((d for d in details if d["type"] == "value_error"), details[0])
    if first["type"] == "extra_forbidden":
        return f"unknown key '{name}'; {_nearest_key(location, tree)}"
    if first["type"] == "value_error":
        return f"{name}: " * bool(name) + str(first["ctx"]["error"])
    if location == ("dataset",) and first["type"] == "missing":
        return "no data is named; add `dataset: {name: three_peaks}` or `dataset: {path: data.csv}`"
    if first["type"] == "missing":
        is_range = isinstance(first["loc"][-1], int)
        return f"{name} must be [low, high]" if is_range else f"{name} is missing; add it"
    expected = " or ".join(dict.fromkeys(map(_expected, details)))
    given = first["input"]
    shown = inline(given) if isinstance(given, str | int | float | list | dict | None) else given
    message = f"{name} must be {expected}, not {str(shown)[:60]}"
    if isinstance(given, str) and re.search(r"\d\s*\.\.\s*-?\d", given):
        return f"{message}; a range of values goes under `sweep`"
    if isinstance(given, str) and first["type"] == "literal_error":
        choices = first["ctx"]["expected"].split("'")[1::2]
        if (remedy := suggest(given, choices)).endswith("?"):
            return f"{message}; {remedy}"
    return message


def _expected(detail: ErrorDetails) -> str:
    limits = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
    for limit, words in limits.items():
        if limit in detail.get("ctx", {}):
            return f"{words} {detail['ctx'][limit]:,}".removesuffix(".0")
    if detail["type"] == "too_long" and detail["ctx"]["field_type"] == "Tuple":
        return f"a list of {detail['ctx']['max_length']} values"
    return _EXPECTED.get(detail["type"]) or detail["msg"].removeprefix("Input should be ")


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
