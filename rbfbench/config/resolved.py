"""The resolved config, which a results folder keeps as config.yaml."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rbfbench.config import document
from rbfbench.config.axes import LABELLED
from rbfbench.config.config import Config
from rbfbench.config.keys import REGISTRIES
from rbfbench.config.layer import Key, Layer, dotted, nest, override, value_of, values_of
from rbfbench.core.errors import InputError

_MAX_FILLED = 2000  # combinations; with more, writing out the defaults would take seconds


def to_yaml(config: Config, found: Sequence[dict[Key, Any]] = ()) -> str:
    """The config with its defaults written out and its files named in full.

    `found` holds, for each combination, the defaults that only its data could settle.
    """
    if len(config.combinations()) > _MAX_FILLED:
        return document.dump(_tree(config))

    def settings_of(version: Config) -> list[dict[Key, Any]]:
        pairs = itertools.zip_longest(version.combinations(), found)
        return [combination.settings() | (more or {}) for combination, more in pairs]

    settings = settings_of(config)
    filled = _with_defaults(config, settings)
    # Some defaults depend on which other keys are given, so writing one out can change another.
    try:
        same = settings == settings_of(filled)
    except InputError:
        same = False
    return document.dump(_tree(filled if same else config))


def _with_defaults(config: Config, settings: list[dict[Key, Any]]) -> Config:
    base = _filled(settings, config.base)
    labelled = []
    for axis in config.labelled:
        groups: dict[Any, list[dict[Key, Any]]] = {label: [] for label in axis.points}
        for combination, values in zip(config.combinations(), settings, strict=True):
            groups[combination.labels[axis.name]].append(values)
        points = {}
        for label, given in axis.points.items():
            inherited = override(base, given)
            own = _filled(groups[label], given).items()
            points[label] = {k: node for k, node in own if k in given or k not in inherited}
        labelled.append(replace(axis, points=points))
    return replace(config, base=base, labelled=labelled)


def _tree(config: Config) -> dict[str, Any]:
    tree: dict[str, Any] = {"name": config.name, **nest(values_of(config.base))}
    sections = {column: section for section, column in LABELLED.items()}
    for axis in config.labelled:
        points = {label: nest(values_of(layer)) for label, layer in axis.points.items()}
        tree[sections[axis.name]] = points
    for axis in config.swept:
        key, written = tuple(axis.name.split(".")), axis.written
        values = written.value
        if isinstance(values, list):
            values = [_swept_value(key, node) for node in values]
        tree.setdefault("sweep", {})[dotted(key)] = values
    report = config.report.model_dump(exclude_defaults=True)
    study = {"refit": config.refit, "linear_baseline": config.linear_baseline, "report": report}
    return tree | {name: value for name, value in study.items() if value}


def _filled(members: list[dict[Key, Any]], given: Layer) -> Layer:
    """`given`, and the settings that all these combinations have in common."""
    common = {
        key: document.wrap(value, "default")
        for key, value in members[0].items()
        if value is not None and all(other.get(key) == value for other in members)
    }
    # What two different optimizers happen to share belongs under each of them.
    common = {
        k: node for k, node in common.items() if k[0] not in REGISTRIES or (k[0], "name") in common
    }
    merged = override(common, given)
    return {key: merged[key] for key in (*common, *merged) if key in merged}


def _swept_value(key: Key, node: document.Node) -> Any:
    if isinstance(node.value, dict):
        return {name: _swept_value((*key, name), child) for name, child in node.value.items()}
    return value_of(key, node)
