"""The axes of a study: labelled data sets, labelled methods and swept keys."""

import re
from dataclasses import dataclass

from rbfbench.config.document import Node, inline
from rbfbench.config.keys import MAX_COMBINATIONS, REGISTRIES, ConfigFile, StudyKeys
from rbfbench.config.layer import Key, Layer, dotted, extend, flatten, is_drawn
from rbfbench.core.settings import Label
from rbfbench.data.builtin.catalog import BUILT_IN
from rbfbench.data.dataset_settings import DatasetSettings
from rbfbench.training.recipe import Recipe

LABELLED = {"datasets": "dataset", "methods": "method"}  # the config's key, and its column
_RANGE = re.compile(r"\s*(-?\d{1,18})\s*\.\.\s*(-?\d{1,18})\s*")


@dataclass(frozen=True)
class Axis:
    name: str  # of its column
    written: Node
    points: dict[Label, Layer]


def labelled_axis(section: str, node: Node) -> Axis:
    if not isinstance(node.value, dict) or not node.value:
        raise node.refuse(f"{section} needs labels, each with its keys; add some or remove it")
    points: dict[Label, Layer] = {}
    for label, given in node.value.items():
        if not label.strip():
            raise given.refuse(f"a label in {section} is empty; give it a name")
        if given.value is None and (meant := _meant_by(section, label.lower())):
            raise given.refuse(
                f"'{label}' is only a label; write `{label}: {{{meant}: {label.lower()}}}`, or "
                f"`{label}: {{}}` to change nothing"
            )
        points[label] = overrides(section, given)
    return Axis(LABELLED[section], node, points)


def _meant_by(section: str, label: str) -> str | None:
    """The key of which a label that stands alone looks like a value."""
    if section == "datasets":
        return "name" if label in BUILT_IN else None
    return next((key for key, known in REGISTRIES.items() if label in known.entries), None)


def overrides(section: str, node: Node) -> Layer:
    """What one label sets. A data set's own keys need no `dataset.` before them."""
    if section == "datasets" and isinstance(node.value, str):
        return flatten(node, ("dataset",))
    if node.value is None:
        return {}
    if not isinstance(node.value, dict):
        raise node.refuse(f"a label in {section} takes keys, such as {{optimizer: pso}}")
    layer: Layer = {}
    for name, child in node.value.items():
        key = tuple(name.split("."))
        own = key[0] in DatasetSettings.model_fields or key[0] not in ConfigFile.model_fields
        extend(layer, flatten(child, ("dataset", *key) if section == "datasets" and own else key))
    for key, child in layer.items():
        _check_varies(key, child)
        if key[0] in Recipe.model_fields and ("baseline", "name") in layer:
            raise child.refuse(f"{dotted(key)} is for a network, not for a baseline; remove it")
    return layer


def swept_axes(node: Node) -> list[Axis]:
    if not isinstance(node.value, dict) or not node.value:
        raise node.refuse("the sweep is empty; add keys such as `network.units: 3..8` or remove it")
    found: Layer = {}
    for name, child in node.value.items():
        key = tuple(name.split("."))
        extend(found, flatten(child, key) if isinstance(child.value, dict) else {key: child})
    return [swept_axis(key, child) for key, child in found.items()]


def swept_axis(key: Key, node: Node) -> Axis:
    name = dotted(key)
    _check_varies(key, node)
    if not isinstance(node.value, list) and not _RANGE.fullmatch(str(node.value)):
        raise node.refuse(
            f"the sweep of {name} needs a list such as [a, b], or whole numbers such as 3..8"
        )
    points: dict[Label, Layer] = {}
    for item in node.value if isinstance(node.value, list) else [node]:
        for value in _expand(item, name, room=MAX_COMBINATIONS - len(points)):
            label = value.value if isinstance(value.value, Label) else inline(value.plain())
            if is_drawn(value):
                raise value.refuse(f"{name} is both swept and drawn; put each range in `methods`")
            if label in points:
                raise value.refuse(f"the sweep of {name} has {label} twice; keep one")
            points[label] = flatten(value, key)
    if not points:
        raise node.refuse(f"the sweep of {name} is empty; list some values or remove it")
    return Axis(name, node, points)


def _expand(node: Node, name: str, room: int) -> list[Node]:
    found = _RANGE.fullmatch(node.value) if isinstance(node.value, str) else None
    if found is None:
        return [node]
    low, high = map(int, found.groups())
    if low > high:
        raise node.refuse(f"{name}: low ({low}) is above high ({high}); write {high}..{low}")
    if high - low >= room:
        raise node.refuse(f"the sweep of {name} has over {MAX_COMBINATIONS:,} values; list fewer")
    return [node.holding(value) for value in range(low, high + 1)]


def _check_varies(key: Key, node: Node) -> None:
    if key[0] in StudyKeys.model_fields:
        raise node.refuse(f"{key[0]} holds for the whole study; move it to the top level")
