"""pydantic's complaints about a setting, in plain words."""

from collections.abc import Callable
from typing import Any

from pydantic_core import ErrorDetails

from rbfbench.core.settings import did_you_mean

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


def complaint(name: str, details: list[ErrorDetails], spell: Callable[[Any], str] = repr) -> str:
    """What is wrong with one setting. A value that fits no member of a union has details for each.

    `spell` writes a value as its user would.
    """
    first = next((d for d in details if d["type"] == "value_error"), details[0])
    if first["type"] == "extra_forbidden":
        return f"{name}: there is no such setting"
    if first["type"] == "value_error":
        return f"{name}: " * bool(name) + str(first["ctx"]["error"])
    if first["type"] == "missing":
        is_range = isinstance(first["loc"][-1], int)
        return f"{name} must be [low, high]" if is_range else f"{name} is missing; add it"
    expected = " or ".join(dict.fromkeys(map(_expected, details)))
    given = first["input"]
    shown = spell(given) if isinstance(given, str | int | float | list | dict | None) else given
    message = f"{name} must be {expected}, not {str(shown)[:60]}"
    if isinstance(given, str) and first["type"] == "literal_error":
        choices = first["ctx"]["expected"].split("'")[1::2]
        if remedy := did_you_mean(given, choices):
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
