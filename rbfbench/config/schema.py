"""The JSON Schema of a config, for editors. It knows each key, but not how they go together."""

import ast
import inspect
import itertools
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from rbfbench.config.keys import REGISTRIES, ConfigFile, StudyKeys, TrialKeys

Schema = dict[str, Any]
_RANGE = {"type": "string", "pattern": r"^\s*-?\d+\s*\.\.\s*-?\d+\s*$"}
_DOTTED = {r"^\w+\.": True}


class _Documented(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> Schema:
        result = super().model_schema(schema)
        for owner in schema["cls"].__mro__:
            for name, text in _field_docstrings(owner).items():
                result["properties"].get(name, {}).setdefault("description", text)
        return result


def _field_docstrings(model: type) -> dict[str, str]:
    """pydantic can collect these too, but as each class is defined, which slows every command."""
    if not model.__module__.startswith("rbfbench."):
        return {}
    (definition,) = ast.parse(inspect.getsource(model)).body
    texts = {}
    for pair in itertools.pairwise(ast.iter_child_nodes(definition)):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(ast.Constant(str(text))):
                texts[name] = inspect.cleandoc(text)
    return texts


def declared() -> tuple[Schema, dict[str, dict[str, Schema]], dict[str, Schema]]:
    """As the settings classes declare them: the top level, each registry's methods by name, and
    all the definitions that these refer to."""
    classes = {
        (section, name): registry[name]
        for section, registry in REGISTRIES.items()
        for name in registry.entries
    }
    models = [(model, "validation") for model in (ConfigFile, *classes.values())]
    references, whole = models_json_schema(models, schema_generator=_Documented)  # type: ignore[arg-type]
    definitions = whole["$defs"]
    methods: dict[str, dict[str, Schema]] = {section: {} for section in REGISTRIES}
    for (section, name), model in classes.items():
        methods[section][name] = definitions[referred(references[model, "validation"])]
    return definitions.pop("ConfigFile"), methods, definitions


def referred(schema: Schema) -> str:
    return schema.get("$ref", "").rpartition("/")[2]


def json_schema() -> Schema:
    top, methods, definitions = declared()
    keys = top["properties"]
    for name, definition in definitions.items():
        definition.pop("required", None)  # another layer may give them
        if name not in ("DatasetSettings", "ReportSettings"):
            _allow_between(definition.get("properties", {}))
    keys["penalty"] = _or_between(keys["penalty"])
    for section, by_name in methods.items():
        keys[section] = _described(keys[section], _method_choice(by_name))
    keys["dataset"] = _described(
        keys["dataset"], {"anyOf": [{"type": "string"}, {"$ref": keys["dataset"]["$ref"]}]}
    )
    varying = {name: key for name, key in keys.items() if name not in StudyKeys.model_fields}
    own = definitions["DatasetSettings"]["properties"]
    definitions["MethodKeys"] = _keys(_shared(varying))
    definitions["DatasetKeys"] = _keys(_shared(varying) | own)
    definitions["Between"] = {
        "type": "object",
        "description": "Drawn anew for each run, and recorded in trials.csv.",
        "properties": {
            "between": {"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2}
        },
        "required": ["between"],
        "additionalProperties": False,
    }
    values = {"anyOf": [{"type": "array", "minItems": 1}, _RANGE, {"$ref": "#/properties/sweep"}]}
    labels = {
        "sweep": values,
        "methods": {"anyOf": [{"$ref": "#/$defs/MethodKeys"}, {"type": "null"}]},
        "datasets": {"anyOf": [{"$ref": "#/$defs/DatasetKeys"}, {"type": ["string", "null"]}]},
    }
    for name, each in labels.items():
        axis = {"type": "object", "minProperties": 1, "additionalProperties": each}
        keys[name] = _described(keys[name], axis)
    order = [*TrialKeys.model_fields, *keys]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "rbfbench config",
        **_keys({name: keys[name] for name in order}),
        "$defs": definitions,
    }


def _keys(properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "patternProperties": _DOTTED,
        "additionalProperties": False,
    }


def _shared(keys: Schema) -> Schema:
    return {name: {"$ref": f"#/properties/{name}"} for name in keys}


def _described(original: Schema, schema: Schema) -> Schema:
    return {
        name: original[name] for name in ("description", "default") if name in original
    } | schema


def _allow_between(properties: Schema) -> None:
    for name, key in properties.items():
        properties[name] = _or_between(key)


def _or_between(key: Schema) -> Schema:
    members = key.get("anyOf", [key])
    if not any(member.get("type") in ("integer", "number") for member in members):
        return key
    return _described(key, {"anyOf": [*members, {"$ref": "#/$defs/Between"}]})


def _method_choice(methods: dict[str, Schema]) -> Schema:
    names = {"enum": list(methods)}
    cases = [
        {"if": {"properties": {"name": {"const": name}}, "required": ["name"]}, "then": method}
        for name, method in methods.items()
    ]
    settings = {"type": "object", "properties": {"name": names}, "allOf": cases}
    return {"anyOf": [names, settings, {"type": "null"}]}
