"""docs/config-reference.md, made from the schema."""

from collections.abc import Iterator

from rbfbench.config.document import inline
from rbfbench.config.schema import Schema, declared, referred

_HEAD = """\
# Config reference

This page lists every key of a config; [Configs](config.md) explains the terms and how keys combine.
It is written by `rbfbench schema --markdown` from the docstrings of the settings.
"""
_TYPES = {"integer": "whole number", "string": "text", "boolean": "`true`, `false`"}
_LIMITS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
_METHOD_BASES = ("Optimizer", "Placement", "Baseline")


def reference() -> str:
    top, methods, definitions = declared()
    parts = [_HEAD, "## Top level\n", _table(top["properties"])]
    for name, key in top["properties"].items():
        if section := _section(key, definitions):
            parts += [f"## `{name}`\n", _prose(section), _table(section["properties"], definitions)]
    for kind, by_name in methods.items():
        parts.append(f"## `{kind}`\n")
        seen: list[tuple[str, Schema]] = []
        for name, method in by_name.items():
            parts += [f"### `{kind}: {name}`\n", _prose(method)]
            parts += _method(name, method["properties"], seen, definitions)
    return "\n".join(parts).rstrip()


def _method(
    name: str, keys: Schema, seen: list[tuple[str, Schema]], definitions: Schema
) -> Iterator[str]:
    """A key that an earlier method has in the very same form is not described again."""
    own, shared = {}, dict[str, list[str]]()
    for key, schema in keys.items():
        earlier = next((other for other, theirs in seen if theirs.get(key) == schema), None)
        if earlier is not None:
            shared.setdefault(earlier, []).append(f"`{key}`")
        elif key != "name":
            own[key] = schema
    seen.append((name, keys))
    if own:
        yield _table(own, definitions)
    for other, names in shared.items():
        yield f"It also takes these keys of `{other}`: {', '.join(names)}.\n"


def _section(key: Schema, definitions: Schema) -> Schema | None:
    for member in key.get("anyOf", [key]):
        if referred(member) not in _METHOD_BASES:
            found = definitions.get(referred(member), {})
            if "properties" in found:
                return found
    return None


def _prose(schema: Schema) -> str:
    return " ".join(schema.get("description", "").split()) + "\n"


def _table(keys: Schema, definitions: Schema | None = None) -> str:
    rows = ["| key | value | default | meaning |", "| --- | --- | --- | --- |"]
    return "\n".join([*rows, *_rows(keys, definitions or {}, "")]) + "\n"


def _rows(keys: Schema, definitions: Schema, prefix: str) -> Iterator[str]:
    for name, key in keys.items():
        default = "" if key.get("default") is None else f"`{inline(key['default'])}`"
        cells = [f"`{prefix}{name}`", _values(key), default, _prose(key).strip()]
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
        if section := _section(key, definitions):
            yield from _rows(section["properties"], definitions, f"{prefix}{name}.")


def _values(key: Schema) -> str:
    if "anyOf" in key:
        members = [_values(member) for member in key["anyOf"] if member.get("type") != "null"]
        return "; ".join(dict.fromkeys(members))
    if "enum" in key or "const" in key:
        return ", ".join(f"`{inline(value)}`" for value in key.get("enum", [key.get("const")]))
    if "prefixItems" in key:
        return "`[low, high]`"
    if key.get("type") == "array":
        return f"list of ({_values(key['items'])})"
    if key.get("type", "object") == "object":
        return "keys"
    limits = [
        f"{sign} {key[name]:,}".removesuffix(".0") for name, sign in _LIMITS.items() if name in key
    ]
    return f"{_TYPES.get(key['type'], key['type'])} {', '.join(limits)}".strip()
