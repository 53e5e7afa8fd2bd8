"""Python, C and MATLAB source. A user's text enters only as an escaped string literal."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from rbfbench import __version__
from rbfbench.core.errors import InputError
from rbfbench.core.expression import Expression
from rbfbench.export import equations
from rbfbench.export.equations import Syntax
from rbfbench.export.precision import needs_double
from rbfbench.model.columns import typed
from rbfbench.model.model import Model


@dataclass(frozen=True)
class _Language:
    syntax: Syntax
    text: Callable[[str], str]  # a string literal
    brackets: str
    statement: str  # assigns {1} to {0}
    temporary: str = ""  # likewise, for a name that must be declared

    def literal(self, value: Any) -> str:
        """A number, a text or nested lists of them. A matrix has a line per row."""
        value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
        if isinstance(value, str):
            return self.text(value)
        if not isinstance(value, list | tuple):
            return repr(value) if isinstance(value, int) else self.syntax.number(value)
        items = [self.literal(item) for item in value]
        start, end = self.brackets[0], self.brackets[1]
        if not (value and isinstance(value[0], list | tuple)):
            return start + ", ".join(items) + end
        if self.syntax.elementwise:  # MATLAB ends a row at the end of a line
            return start + "".join(f"\n    {item[1:-1]}" for item in items) + f"\n{end}"
        return start + "".join(f"\n    {item}," for item in items) + f"\n{end}"

    def assign(self, target: str, formula: Expression, x: str, **others: str) -> str:
        """The statements that give `target` the formula's value."""
        named, result = self.syntax.steps(formula, x, **others)
        lines = [(self.temporary or self.statement).format(*step) for step in named.items()]
        lines.append(self.statement.format(target, result))
        if named and self.temporary:
            lines = ["{", *(f"    {line}" for line in lines), "}"]
        return "\n".join(lines)


def source(model: Model, language: str, name: str, float32: bool = False) -> str:
    """`name` is the prefix in C, and the function's name in MATLAB."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    real = "float" if float32 and not needs_double(model) else "double"
    written = {"python": _PYTHON, "matlab": _MATLAB, "c": _c(real)}[language]
    environment.filters["literal"] = written.literal
    # A dynamic model's rows end with the measured targets.
    encoding = model.encoding
    if model.lags:  # a row holds the measured targets too
        encoding = replace(encoding, inputs=(*encoding.inputs, *encoding.targets))
    return environment.get_template(f"{language}.jinja").render(
        version=__version__,
        name=name,
        real=real,
        io="float" if float32 else "double",
        model=model,
        encoding=encoding,
        numbers=encoding.numbers,
        marks=[mark for mark in encoding.reading.missing_numbers if np.isfinite(mark)],
        labels=typed(encoding.classes.labels) if encoding.classes else None,
        assign=written.assign,
        equations=equations,
    )


def _functions(prefix: str, suffix: str, maximum: str, minimum: str) -> dict[str, str]:
    single = {name: f"{prefix}{name}{suffix}({{}})" for name in ("exp", "log", "sqrt")}
    return single | {"maximum": maximum + "({}, {})", "minimum": minimum + "({}, {})"}


def _c(real: str) -> _Language:
    f = "f" if real == "float" else ""
    syntax = Syntax(_functions("", f, f"fmax{f}", f"fmin{f}"), _c_float if f else repr)
    return _Language(syntax, _c_text, "{}", "{} = {};", f"const {real} {{}} = {{}};")


def _c_float(value: float) -> str:
    if abs(value) > float(np.finfo(np.float32).max):
        raise InputError(f"The model holds {value:g}, too large for a float; drop --float32.")
    return f"{np.float32(value)!s}f"


def _c_text(text: str) -> str:
    """UTF-8, with octal escapes for all that could end the literal or form a trigraph."""
    plain = set(range(32, 127)) - set(b'"\\?')
    return '"' + "".join(chr(b) if b in plain else f"\\{b:03o}" for b in text.encode()) + '"'


def _matlab_text(text: str) -> str:
    """The file stays ASCII, since older releases read it in the system's own encoding."""
    if re.fullmatch(r"[ -~]*", text):
        return "'" + text.replace("'", "''") + "'"
    return f"native2unicode(uint8({list(text.encode())}), 'UTF-8')"


_PYTHON = _Language(Syntax(_functions("math.", "", "max", "min")), ascii, "[]", "{} = {}")
_MATLAB = _Language(
    Syntax(_functions("", "", "max", "min"), elementwise="."), _matlab_text, "[]", "{} = {};"
)
