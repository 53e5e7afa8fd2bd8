"""YAML 1.2 values that remember where they were written."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from rbfbench.core.errors import InputError

MAX_BYTES = 200_000
MAX_DEPTH = 20
MAX_VALUES = 100_000  # after aliases are expanded

_TAG = "tag:yaml.org,2002:"
# PyYAML follows YAML 1.1, where 1e-4 is text, `no` is false and 3:8 is 188.
_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9]{1,100}",
    "float": r"[-+]?((\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|\.(inf|Inf|INF|nan|NaN|NAN))",
    "merge": r"<<",
}


class _Resolver(yaml.resolver.BaseResolver):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is yaml.ScalarNode and implicit[0]:
            for name, pattern in _SCALARS.items():
                if re.fullmatch(pattern, value):
                    return _TAG + name
        return yaml.resolver.BaseResolver.resolve(self, kind, value, (False, False))


class _Loader(_Resolver, yaml.BaseLoader):
    pass


class _Dumper(_Resolver, yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_sequence(self, tag: Any, sequence: Any, flow_style: Any = None) -> Any:
        return super().represent_sequence(tag, sequence, flow_style=True)


@dataclass(frozen=True)
class Node:
    value: Any  # a scalar, a list of nodes, or a dict of nodes by name
    where: str  # such as "study.yaml:12"
    folder: Path  # that a relative file name starts from

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {name: node.plain() for name, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value

    def holding(self, value: Any) -> "Node":
        return Node(value, self.where, self.folder)

    def refuse(self, message: str) -> InputError:
        return InputError(f"{self.where}: {message}")


def read(path: Path) -> Node:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > MAX_BYTES:
        raise InputError(
            f"{path} is over {MAX_BYTES // 1000} kB, too large for a config. "
            "To train on a data file, use `rbfbench fit`."
        )
    return _Reader(str(path), path.absolute().parent, lines=True).parse(content)


def parse(text: str, where: str) -> Node:
    """A value typed on the command line."""
    if text in (",", "|"):  # YAML's own punctuation, but here a delimiter or a decimal mark
        return wrap(text, where)
    return _Reader(where, Path.cwd(), lines=False).parse(text)


def wrap(value: Any, where: str, depth: int = 0) -> Node:
    """A value given in Python."""
    if depth > MAX_DEPTH:
        raise InputError(f"{where}: values are nested more than {MAX_DEPTH} deep")
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        value = {str(name): wrap(item, where, depth + 1) for name, item in value.items()}
    elif isinstance(value, list | tuple | range):
        value = [wrap(item, where, depth + 1) for item in value]
    elif isinstance(value, os.PathLike):
        value = os.fspath(value)
    return Node(value, where, Path.cwd())


def dump(values: Any) -> str:
    return yaml.dump(values, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def inline(value: Any) -> str:
    """One value as it would be written on one line."""
    text = yaml.dump(
        [value], Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=MAX_BYTES
    ).strip()
    return text[1:-1]


class _Reader:
    def __init__(self, source: str, folder: Path, lines: bool) -> None:
        self.source, self.folder, self.lines = source, folder, lines
        self.values = 0

    def parse(self, content: bytes | str) -> Node:
        try:
            root = yaml.compose(content, Loader=_Loader)
        except yaml.reader.ReaderError as error:
            raise InputError(
                f"{self.source} is not UTF-8 or UTF-16 text (at byte {error.position}). "
                "Save it as UTF-8."
            ) from error
        except yaml.MarkedYAMLError as error:
            raise InputError(self._syntax(error)) from error
        except RecursionError:
            raise InputError(f"{self.source}: values are nested over {MAX_DEPTH} deep") from None
        if root is None:
            return Node(None, self.source, self.folder)
        return self._node(root, self._where(root.start_mark), 0)

    def _where(self, mark: Any) -> str:
        return f"{self.source}:{mark.line + 1}" if self.lines and mark else self.source

    def _syntax(self, error: yaml.MarkedYAMLError) -> str:
        problem = ", ".join(filter(None, [error.context, error.problem]))
        remedy = "Check the indentation, brackets and quotes"
        if self.lines and error.context_mark:
            remedy += f" from line {error.context_mark.line + 1} on"
        if r"'\t'" in problem:
            remedy = "Use spaces, not tabs"
        elif error.problem_mark and "\xa0" in (error.problem_mark.buffer or ""):
            remedy = "Replace the no-break spaces, which come with text copied from a web page"
        elif "escape" in problem:
            remedy = "Put text with backslashes in single quotes"
        return f"{self._where(error.problem_mark)}: not valid YAML ({problem}). {remedy}."

    def _node(self, source: yaml.Node, where: str, depth: int) -> Node:
        node = Node(None, where, self.folder)
        self.values += 1
        if depth > MAX_DEPTH:
            raise node.refuse(f"values are nested over {MAX_DEPTH} deep, or an alias holds itself")
        if self.values > MAX_VALUES:
            raise node.refuse(
                f"the config expands to over {MAX_VALUES:,} values; use fewer aliases"
            )
        kind = source.tag.removeprefix(_TAG)
        if isinstance(source, yaml.MappingNode) and kind == "map":
            return node.holding(self._mapping(source, depth + 1))
        if isinstance(source, yaml.SequenceNode) and kind == "seq":
            items = source.value
            return node.holding(
                [self._node(i, self._where(i.start_mark), depth + 1) for i in items]
            )
        if isinstance(source, yaml.ScalarNode) and (
            kind == "str" or (kind in _SCALARS and re.fullmatch(_SCALARS[kind], source.value))
        ):
            return node.holding(_scalar(kind, source.value))
        raise node.refuse(f"a config holds only plain values; remove the tag {source.tag}")

    def _mapping(self, source: yaml.MappingNode, depth: int) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, value in source.value:
            node = self._node(value, self._where(key.start_mark), depth)
            if not isinstance(key, yaml.ScalarNode):
                raise node.refuse("a key must be a name; remove the brackets around it")
            if key.tag == _TAG + "merge":
                for part in node.value if isinstance(node.value, list) else [node]:
                    if not isinstance(part.value, dict):
                        raise node.refuse("<< takes an alias of a group of keys")
                    merged = part.value | merged
            elif key.value in own:
                first = own[key.value].where
                raise node.refuse(f"duplicate key '{key.value}' (first at {first}); keep one")
            else:
                own[key.value] = node
        return merged | own


def _scalar(kind: str, text: str) -> Any:
    if kind not in ("int", "float"):
        return {"null": None, "bool": text.lower() == "true"}.get(kind, text)
    if kind == "int":
        return int(text)
    number = float(text.replace(".", "") if text[-1].isalpha() else text)
    is_count = "e" in text.lower() and number.is_integer() and 1 <= number < 1e15  # such as 1e5
    return int(number) if is_count else number
