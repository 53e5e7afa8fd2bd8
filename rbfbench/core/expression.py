"""Formulas as data, so that one definition serves NumPy, the kernels and every exporter."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

Operations = Mapping[str, Callable[..., Any]]

#: Every operation that an expression can hold. Another backend is a mapping with the same keys.
NUMPY: Operations = {
    "number": float,
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "negative": operator.neg,
    "maximum": np.maximum,
    "minimum": np.minimum,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
}


def _method(operation: str, reflected: bool = False) -> Callable[..., "Expression"]:
    return lambda *operands: _apply(operation, *(operands[::-1] if reflected else operands))


@dataclass(frozen=True)
class Expression:
    """A formula, built from variables and numbers with arithmetic and this module's functions.

    Examples
    --------
    >>> bell = 1 / (1 + variable("x"))
    >>> bell(3.0)
    0.25
    >>> text = {"number": repr, "add": "({} + {})".format, "divide": "({} / {})".format}
    >>> bell("r2", operations=text)
    '(1.0 / (1.0 + r2))'
    """

    operation: str  # a key of NUMPY, or "variable"
    operands: tuple[Any, ...]  # expressions; or a number's value, or a variable's name

    __add__, __radd__ = _method("add"), _method("add", reflected=True)
    __sub__, __rsub__ = _method("subtract"), _method("subtract", reflected=True)
    __mul__, __rmul__ = _method("multiply"), _method("multiply", reflected=True)
    __truediv__, __rtruediv__ = _method("divide"), _method("divide", reflected=True)
    __neg__ = _method("negative")

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """Kept, or every look-up would walk the whole formula."""
        return hash((self.operation, self.operands))

    def __reduce__(self) -> tuple[Any, ...]:
        return Expression, (self.operation, self.operands)  # another process hashes differently

    def __pow__(self, exponent: int) -> "Expression":
        if not isinstance(exponent, int) or exponent < 1:
            return NotImplemented
        return self if exponent == 1 else self * self ** (exponent - 1)

    def __call__(self, x: Any, operations: Operations = NUMPY, **others: Any) -> Any:
        """The formula's value, given the variable `x` and any others by name."""
        return evaluate([self], operations, x=x, **others)[0]


def evaluate(formulas: Sequence[Expression], operations: Operations, **variables: Any) -> list[Any]:
    """The value of each formula. A part that occurs several times is computed once."""
    known = {variable(name): value for name, value in variables.items()}
    return [_value(formula, operations, known) for formula in formulas]


def _value(node: Any, operations: Operations, known: dict[Expression, Any]) -> Any:
    if not isinstance(node, Expression):
        return node
    if (value := known.get(node)) is None:
        operands = [_value(operand, operations, known) for operand in node.operands]
        value = known[node] = operations[node.operation](*operands)
    return value


def _apply(operation: str, *operands: Expression | float) -> Expression:
    parts = (part if isinstance(part, Expression) else number(part) for part in operands)
    return Expression(operation, tuple(parts))


def variable(name: str) -> Expression:
    return Expression("variable", (name,))


def number(value: float) -> Expression:
    return Expression("number", (float(value),))


exp, log, sqrt, maximum, minimum = map(_method, ("exp", "log", "sqrt", "maximum", "minimum"))

#: The backend whose values are expressions again: for substituting and rewriting.
SYMBOLIC: Operations = {name: _method(name) for name in NUMPY} | {"number": number}
