"""Running users' plugin files, and entering what they define under its name."""

import hashlib
import inspect
import sys
import types
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rbfbench.core.errors import InputError
from rbfbench.core.settings import Method
from rbfbench.data.builtin.catalog import BUILT_IN
from rbfbench.plugins.as_dataset import DatasetPlugin
from rbfbench.plugins.marked import Plugin, describe

_MODULE_PREFIX = "rbfbench_plugin_"
_OUR_DATA = frozenset(BUILT_IN)


def load(files: Iterable[str | Path]) -> None:
    """Run each file, once, and register the methods and data sets that it marks.

    Raises
    ------
    InputError
        If a file cannot be run, marks nothing, or uses a name that is taken.
    """
    found: dict[tuple[str, str], tuple[dict[str, Any], Any]] = {}
    for file in files:
        for plugin in _plugins_in(Path(file)):
            if isinstance(plugin, DatasetPlugin):
                kind, name, taken = "data set", plugin.name, plugin.name in _OUR_DATA
                place: tuple[dict[str, Any], Any] = BUILT_IN, plugin.entry
            else:
                kind, name = plugin.registry.kind, plugin.__name__
                taken, place = name in plugin.registry.built_in, (plugin.registry.entries, plugin)
            if taken or found.setdefault((kind, name), place)[1] is not place[1]:
                article = "an" if kind[0] in "aeiou" else "a"
                raise InputError(f"{file}: there is already {article} {kind} {name}; rename yours")
    for (_, name), (entries, entry) in found.items():
        entries[name] = entry


def digest(method: Method) -> str | None:
    """A hash of the file that a user's method comes from; None for one of ours."""
    module = type(method).__module__
    if module.startswith("rbfbench."):
        return None
    if module.startswith(_MODULE_PREFIX):
        return module.removeprefix(_MODULE_PREFIX)
    return _hash(Path(inspect.getfile(type(method))).read_bytes())


def _hash(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()[:16]


def _plugins_in(file: Path) -> list[type[Plugin] | DatasetPlugin]:
    try:
        source = file.read_bytes()
    except OSError as error:
        raise InputError(f"{file}: cannot read this plugin ({error.strerror})") from error
    # Named by content, so that a worker's copy in another folder is the same module.
    name = _MODULE_PREFIX + _hash(source)
    if (beside := str(file.resolve().parent)) not in sys.path:
        sys.path.append(beside)  # last, so that a file there hides no library
    if name not in sys.modules:
        module = sys.modules[name] = types.ModuleType(name)
        module.__file__ = str(file)
        try:
            exec(compile(source, file, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            del sys.modules[name]
            raise InputError(f"{file}: loading raised {describe(error, str(file))}") from error
    if plugins := list(filter(_is_marked, vars(sys.modules[name]).values())):
        return plugins
    raise InputError(
        f"{file}: no function here is marked with @optimizer, @placement, @baseline or @dataset "
        "from rbfbench.plugins"
    )


def _is_marked(value: object) -> bool:
    is_method = isinstance(value, type) and issubclass(value, Plugin) and hasattr(value, "function")
    return is_method or isinstance(value, DatasetPlugin)
