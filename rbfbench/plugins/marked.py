"""What all plugins share: settings made of a function's parameters, and calling that function."""

import contextlib
import inspect
import random
import traceback
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeVar, get_type_hints

import numpy as np
from pydantic import create_model

from rbfbench.core.errors import TrainingError
from rbfbench.core.settings import Method, Registry


class Plugin(Method):
    """A method whose work is done by a user's function."""

    is_plugin: ClassVar[bool] = True
    registry: ClassVar[Registry[Any]]
    function: ClassVar[Callable[..., Any]]
    arguments: ClassVar[dict[str, str]]  # what each parameter that is no setting is given

    def call(self, rng: np.random.Generator, /, **offered: Any) -> Any:
        """The function's result, for its settings and what it asks for of `offered`."""
        function = type(self).function
        given = inspect.signature(function).bind_partial()
        given.arguments |= {key: value for key, value in self if key in given.signature.parameters}
        given.arguments |= {name: offered[what] for name, what in self.arguments.items()}
        try:
            with _seeded_globals(rng):
                return function(*given.args, **given.kwargs)
        except (Exception, SystemExit) as error:
            cause = describe(error, function.__code__.co_filename)
            raise TrainingError(f"the plugin {self.name} raised {cause}") from error


P = TypeVar("P", bound=Plugin)


def method_of(function: Callable[..., Any], base: type[P], arguments: dict[str, str]) -> type[P]:
    """A class named after the function, with a setting for each parameter not in `arguments`."""
    hints, fields = get_type_hints(function, include_extras=True), dict[str, Any]()
    for name, parameter in inspect.signature(function).parameters.items():
        if name in arguments or parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if name in base.model_fields or hasattr(base, name):
            raise TypeError(f"the setting '{name}' of {function.__name__} is taken; rename it")
        required = parameter.default is parameter.empty
        fields[name] = (hints.get(name, Any), ... if required else parameter.default)
    fields["name"] = (Literal[function.__name__], function.__name__)
    method = create_model(
        function.__name__,
        __base__=base,
        __module__=function.__module__,
        __doc__=inspect.getdoc(function) or "A plugin.",
        **fields,
    )
    method.function, method.arguments = function, arguments
    return method


def asked_for(function: Callable[..., Any], offered: Collection[str]) -> dict[str, str]:
    """The `arguments` of a function that names what it wants."""
    return {name: name for name in inspect.signature(function).parameters if name in offered}


def describe(error: BaseException, file: str) -> str:
    """The error, and the line of the user's file that it came from."""
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
    where = f" ({Path(file).name}, line {lines[-1]})" if lines else ""
    return f"{type(error).__name__}: {error}{where}"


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
