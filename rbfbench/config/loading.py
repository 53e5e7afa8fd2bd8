"""From a file, a shipped name or a dict, and the command line's changes, to a Config."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rbfbench.config import document
from rbfbench.config.axes import LABELLED, Axis, labelled_axis, overrides, swept_axes, swept_axis
from rbfbench.config.config import Config
from rbfbench.config.document import Node
from rbfbench.config.keys import StudyKeys
from rbfbench.config.layer import Key, Layer, dotted, flatten, overlap, override, values_of
from rbfbench.config.validation import validate
from rbfbench.core import shipped
from rbfbench.core.errors import InputError
from rbfbench.core.settings import did_you_mean, suggest
from rbfbench.data.builtin.catalog import BUILT_IN

Source = str | Path | Mapping[str, Any] | Node
_AXES = (*LABELLED, "sweep")


def shipped_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped.CONFIGS.glob("*.yaml"))}


def load(
    source: Source, overrides: Sequence[str] | Mapping[str, Any] = (), sweeps: Sequence[str] = ()
) -> Config:
    """Read a config and validate each of its combinations.

    `overrides` are `KEY=VALUE`, or values by key, and win over the whole file. `sweeps` are
    `KEY=A,B` or `KEY=3..8`, and add or replace axes.
    """
    if isinstance(source, Mapping | Node):
        root = source if isinstance(source, Node) else document.wrap(source, "config")
        name, origin = "study", root.where
    else:
        path = _find(source)
        name, origin, root = path.stem, str(path), document.read(path)
    if not isinstance(root.value, dict):
        raise root.refuse("a config holds keys with values; `rbfbench init` writes an example")
    draft = _Draft(root)
    if isinstance(overrides, Mapping):
        given = document.wrap(overrides, "overrides").value
        draft.change([(tuple(name.split(".")), node) for name, node in given.items()])
    else:
        draft.change([assignment(text) for text in overrides])
    draft.change([_swept(text) for text in sweeps])
    draft.share_clean_test()
    own = {key: node for key, node in draft.base.items() if key[0] in StudyKeys.model_fields}
    study = validate(StudyKeys, values_of(own), own, origin)
    config = Config(
        name=study.name or name,
        source=origin,
        base={key: node for key, node in draft.base.items() if key not in own},
        labelled=[draft.labelled[section] for section in LABELLED if section in draft.labelled],
        swept=list(draft.swept.values()),
        report=study.report,
        refit=study.refit,
        linear_baseline=study.linear_baseline,
    )
    _check_axes(config, own)
    config.combinations()
    return config


def _find(source: str | Path) -> Path:
    path, known = Path(source), shipped_configs()
    if path.exists() and not path.is_dir():
        return path
    name = str(source).removeprefix("configs/").removesuffix(".yaml")
    # A missing `mine.yaml` is a mistake, even if a shipped config has that name.
    if name in known and str(source) != f"{name}.yaml":
        return known[name]
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a config file, such as {path / 'config.yaml'}.")
    nearby = [str(other) for other in sorted(path.parent.glob("*.y*ml"))]
    remedy = did_you_mean(source, [*nearby, *known]) or (
        "`rbfbench list` shows the shipped ones, and `rbfbench init` writes a new one"
    )
    raise InputError(f"There is no config {source}; {remedy}")


def assignment(text: str) -> tuple[Key, Node]:
    """The key and the value of one `--set`."""
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise InputError(f"--set {text}: write KEY=VALUE, such as network.units=8")
    return tuple(name.strip().split(".")), document.parse(value, f"--set {text}")


def _swept(text: str) -> tuple[Key, Node]:
    name, equals, values = text.partition("=")
    if not equals or not name.strip():
        raise InputError(f"--over {text}: write KEY=A,B, such as network.units=4,8")
    node = document.parse(f"[{values}]", f"--over {text}")
    return ("sweep", *name.strip().split(".")), node


def _check_axes(config: Config, own: Layer) -> None:
    if config.axes.count("dataset") > 1:
        raise config.labelled[0].written.refuse("`dataset` is swept as well; keep one of the two")
    control = config.report.control
    methods = [axis for axis in (*config.labelled, *config.swept) if axis.name != "dataset"]
    labels = [str(label) for axis in methods for label in axis.points]
    if control is not None and not any(label in control for label in labels):
        remedy = suggest(control, labels) if labels else "add `methods` or remove it"
        raise own["report", "control"].refuse(f"report.control: no method is '{control}'; {remedy}")


def _names_function(layer: Layer) -> bool:
    node = layer.get(("dataset", "name"))
    known = BUILT_IN.get(str(node.value)) if node else None
    return known is not None and known.points is not None


class _Draft:
    """A config's layers while the command line changes them."""

    def __init__(self, root: Node) -> None:
        shared = {name: node for name, node in root.value.items() if name not in _AXES}
        self.base = flatten(root.holding(shared))
        self.labelled: dict[str, Axis] = {}
        self.swept: dict[str, Axis] = {}
        for section in _AXES:
            if section in root.value:
                self._replace(section, root.value[section])
        for key, node in self.base.items():
            if key[0] in _AXES:
                raise node.refuse(f"write {dotted(key[1:])} on its own line under `{key[0]}:`")

    def change(self, assignments: list[tuple[Key, Node]]) -> None:
        shared: Layer = {}
        for key, node in assignments:
            if key[0] not in _AXES:
                shared = override(shared, flatten(node, key))
        self._set_everywhere(shared)
        for key, node in assignments:
            if key[0] in _AXES:
                self._change_axis(key[0], key[1:], node)

    def share_clean_test(self) -> None:
        """Noise brings a function's clean test set. Where levels are compared, 0 needs it too."""
        axes = [axis for name, axis in (self.labelled | self.swept).items() if name != "datasets"]
        levels = [
            layer.get(("dataset", "noise")) for axis in axes for layer in axis.points.values()
        ]
        if not (noisy := next((node for node in levels if node is not None and node.value), None)):
            return
        own: Layer = {("dataset", "test"): noisy.holding("own")}
        if _names_function(self.base):
            self.base = override(own, self.base)
        elif not {("dataset", "test"), ("dataset", "folds")} & self.base.keys():
            for points in (axis.points for axis in (self.labelled | self.swept).values()):
                points |= {k: override(own, v) for k, v in points.items() if _names_function(v)}

    def _set_everywhere(self, changes: Layer) -> None:
        for axis in self.labelled.values():
            for label, layer in axis.points.items():
                sections = {key[0] for key in layer}
                touched = {key: node for key, node in changes.items() if key[0] in sections}
                axis.points[label] = override(layer, touched)
        self.base = override(self.base, changes)
        for name, axis in list(self.swept.items()):
            swept = {key for layer in axis.points.values() for key in layer}
            if any(overlap(key, other) for key in changes for other in swept):
                del self.swept[name]
                continue
            for label, layer in axis.points.items():  # a swept name would drop the base's keys
                named = {key[:-1] for key in layer if key[-1] == "name"}
                axis.points[label] = layer | {k: n for k, n in changes.items() if k[:-1] in named}

    def _replace(self, section: str, node: Node) -> None:
        if section == "sweep":
            self.swept = {axis.name: axis for axis in swept_axes(node)}
        else:
            self.labelled[section] = labelled_axis(section, node)

    def _change_axis(self, section: str, key: Key, node: Node) -> None:
        """A null removes a whole section, one swept key or one label."""
        remove = node.value is None
        if not key and not remove:
            self._replace(section, node)
        elif section == "sweep":
            if not remove:
                self.swept[dotted(key)] = swept_axis(key, node)
            self.swept = {
                name: axis
                for name, axis in self.swept.items()
                if not (remove and overlap(key, tuple(name.split("."))))
            }
        elif not key:
            self.labelled.pop(section, None)
        else:
            self._change_label(section, key, node)

    def _change_label(self, section: str, key: Key, node: Node) -> None:
        axis = self.labelled.get(section) or Axis(LABELLED[section], node, {})
        points, label = dict(axis.points), key[0]
        if label not in points and (len(key) > 1 or node.value is None):
            raise node.refuse(f"{section} has no '{label}'; {suggest(label, map(str, points))}")
        if len(key) > 1:
            changes = overrides(section, node.holding({dotted(key[1:]): node}))
            points[label] = override(points[label], changes)
        elif node.value is not None:
            points[label] = overrides(section, node)
        else:
            del points[label]
        if not points:
            raise node.refuse(f"no label is left in {section}; use {section}=null to remove it")
        self.labelled[section] = replace(axis, points=points)
