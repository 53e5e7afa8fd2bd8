"""Python and C source. A user's text enters only as an escaped string literal."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from rbfbench import __version__
from rbfbench.model.columns import typed
from rbfbench.model.model import Model


def source(model: Model, language: str, prefix: str) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"python": _python, "c": _c}
    network, encoding = model.network, model.encoding
    return environment.get_template(f"{language}.jinja").render(
        version=__version__,
        prefix=prefix,
        network=network,
        sigmoid=network.variant == "sigmoid",
        bias=np.zeros(encoding.outputs) if network.bias is None else network.bias,
        encoding=encoding,
        marks=[mark for mark in encoding.reading.missing_numbers if np.isfinite(mark)],
        labels=typed(encoding.classes.labels) if encoding.classes else None,
    )


def _python(value: Any) -> str:
    return _literal(value, "[]", ascii)


def _c(value: Any) -> str:
    return _literal(value, "{}", lambda one: _c_text(one) if isinstance(one, str) else repr(one))


def _c_text(text: str) -> str:
    """UTF-8, with octal escapes for all that could end the literal or form a trigraph."""
    plain = set(range(32, 127)) - set(b'"\\?')
    return '"' + "".join(chr(b) if b in plain else f"\\{b:03o}" for b in text.encode()) + '"'


def _literal(value: Any, brackets: str, scalar: Callable[[Any], str]) -> str:
    """A matrix has a line per row."""
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if not isinstance(value, list | tuple):
        return scalar(value)
    items = [_literal(item, brackets, scalar) for item in value]
    if value and isinstance(value[0], list | tuple):
        return brackets[0] + "".join(f"\n    {item}," for item in items) + f"\n{brackets[1]}"
    return brackets[0] + ", ".join(items) + brackets[1]
