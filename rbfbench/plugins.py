"""Users' own optimizers: the decorator that makes one, and the loading of their files."""

import contextlib
import hashlib
import inspect
import random
import reprlib
import sys
import traceback
import types
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar, Literal, get_type_hints

import numpy as np
from pydantic import create_model

from rbfbench.core import clock
from rbfbench.core.arrays import Floats
from rbfbench.core.errors import InputError, TrainingError
from rbfbench.training.objective.ledger import Budget
from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers import OPTIMIZERS
from rbfbench.training.optimizers.base import Optimizer
from rbfbench.training.optimizers.population import CountingOptimizer
from rbfbench.training.optimizers.problem import Problem

_MODULE_PREFIX = "rbfbench_plugin_"


class Plugin(CountingOptimizer):
    """The settings class that `optimizer` derives from a user's function."""

    function: ClassVar[Callable[..., Any]]

    def unused(self, budget: Budget) -> set[str]:
        """Under a budget of time alone, `evaluations` is still what a plugin plans by."""
        return super().unused(budget) if budget.evaluations else set()

    def spend(self, search: Search, rng: np.random.Generator) -> None:
        ledger = search.ledger
        if search.start is not None:  # as for the built-in optimizers, it is the first point
            search.costs(search.start[None])
        problem = Problem(search, ledger.remaining or self.evaluations, rng)
        try:
            result = self._call(problem, ledger.budget.seconds)
            if result is not None:
                use = problem.keep if problem.has_own_loss else problem.cost
                use(self._as_point(result, len(problem.low)))
        finally:
            problem.close()

    def _call(self, problem: Problem, seconds: float | None) -> Any:
        function = type(self).function
        settings = {key: value for key, value in self if key not in Plugin.model_fields}
        try:
            with _seeded_globals(problem.rng), clock.watched(seconds):
                return function(problem, **settings)
        except (Exception, SystemExit) as error:
            cause = _describe(error, function.__code__.co_filename)
            raise TrainingError(f"the plugin {self.name} raised {cause}") from error

    def _as_point(self, result: Any, size: int) -> Floats:
        try:
            return np.asarray_chkfinite(result, dtype=np.float64).reshape(size)
        except (TypeError, ValueError):
            raise TrainingError(
                f"the plugin {self.name} returned {reprlib.repr(result)}; "
                f"return nothing, or one point of {size} finite numbers"
            ) from None


@contextlib.contextmanager
def _seeded_globals(rng: np.random.Generator) -> Iterator[None]:
    """Seed the global generators for a block, since libraries that a plugin calls may use them."""
    numpy_state, python_state = np.random.get_state(), random.getstate()
    seed = int(rng.spawn(1)[0].integers(2**32))
    np.random.seed(seed)
    random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(numpy_state)
        random.setstate(python_state)


def optimizer(function: Callable[..., Any]) -> type[Plugin]:
    """Make `function(problem, setting=default, ...)` an optimizer that has the function's name."""
    hints, fields = get_type_hints(function, include_extras=True), dict[str, Any]()
    for name, parameter in list(inspect.signature(function).parameters.items())[1:]:
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if name in Plugin.model_fields or hasattr(Plugin, name):
            raise TypeError(f"the setting '{name}' of {function.__name__} is taken; rename it")
        required = parameter.default is parameter.empty
        fields[name] = (hints.get(name, Any), ... if required else parameter.default)
    fields["name"] = (Literal[function.__name__], function.__name__)
    plugin = create_model(
        function.__name__,
        __base__=Plugin,
        __module__=function.__module__,
        __doc__=inspect.getdoc(function) or "A plugin.",
        **fields,
    )
    plugin.function = function
    return plugin


def load(files: Iterable[str | Path]) -> None:
    """Run each file, once, and register the optimizers that it defines."""
    found: dict[str, type[Plugin]] = {}
    for file in files:
        for plugin in _plugins_in(Path(file)):
            name = plugin.__name__
            if name in OPTIMIZERS.built_in or found.setdefault(name, plugin) is not plugin:
                raise InputError(f"{file}: there is already an optimizer {name}; rename yours")
    if found:
        OPTIMIZERS.entries.update(found)


def digest(method: Optimizer) -> str | None:
    """A hash of the file that a user's optimizer comes from; None for one of ours."""
    module = type(method).__module__
    if method.name in OPTIMIZERS.built_in:
        return None
    if module.startswith(_MODULE_PREFIX):
        return module.removeprefix(_MODULE_PREFIX)
    return _hash(Path(inspect.getfile(type(method))).read_bytes())


def _hash(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()[:16]


def _plugins_in(file: Path) -> list[type[Plugin]]:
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
            raise InputError(f"{file}: loading raised {_describe(error, str(file))}") from error
    classes = (value for value in vars(sys.modules[name]).values() if isinstance(value, type))
    plugins = [each for each in classes if issubclass(each, Plugin) and each is not Plugin]
    if not plugins:
        raise InputError(f"{file}: no function here is marked with @rbfbench.plugins.optimizer")
    return plugins


def _describe(error: BaseException, file: str) -> str:
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
    where = f" ({Path(file).name}, line {lines[-1]})" if lines else ""
    return f"{type(error).__name__}: {error}{where}"
