"""The model's formulas, from the one definition of each basis and transform, and their text."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from rbfbench.core.expression import SYMBOLIC, Expression, variable
from rbfbench.model.encoding import Number
from rbfbench.model.model import Model
from rbfbench.model.network import Network
from rbfbench.model.transforms import Transform, scaled, unscaled

X = variable("x")
_SUM, _PRODUCT, _ATOM = range(3)  # how tightly each binds
_INFIX = {
    "add": ("+", _SUM),
    "subtract": ("-", _SUM),
    "multiply": ("*", _PRODUCT),
    "divide": ("/", _PRODUCT),
}


def forward(transform: Transform | None) -> Expression:
    return transform.forward if transform else X


def encoded(column: Number) -> Expression:
    """From a number in its own units to the encoded input."""
    return scaled(forward(column.transform), column.offset, column.scale)


def response(network: Network) -> Expression:
    """From r² to a unit's response. For a normalized network it also takes `nearest`, the least r²,
    and the responses are then divided by their sum."""
    basis = network.basis_function
    return basis.relative.value if network.normalized else basis.value


def decoded(model: Model) -> list[Expression]:
    """For each output, from the sum of the groups to the target in its own units, or to the
    class's score before any softmax."""
    transforms = model.sum.transforms or (None,) * model.encoding.outputs
    formulas = [transform.inverse if transform else X for transform in transforms]
    for m, target in enumerate(model.encoding.targets):
        formulas[m] = unscaled(formulas[m], target.offset, target.scale)
        if target.transform:
            formulas[m] = target.transform.inverse(formulas[m], SYMBOLIC)
    return formulas


@dataclass(eq=False)
class _Operation:
    operation: str
    operands: tuple["_Operation", ...] = ()
    text: str = ""  # of a number or a variable, or once it has been given a name
    uses: int = 0


@dataclass(frozen=True)
class Syntax:
    """How one language writes a formula.

    Parameters
    ----------
    functions : mapping
        A format string for `exp`, `log`, `sqrt`, `maximum` and `minimum`.
    number : callable
        From a float to its literal.
    elementwise : str
        What stands before `*` and `/`.
    """

    functions: Mapping[str, str]
    number: Callable[[float], str] = repr
    elementwise: str = ""

    def inline(self, formula: Expression, x: str, **others: str) -> str:
        """The formula as one expression. Each variable's text must bind as tightly as a name."""
        return self._text(self._terms(formula, x, others), None)[0]

    def steps(self, formula: Expression, x: str, **others: str) -> tuple[dict[str, str], str]:
        """The parts that occur more than once, by their names t1, t2, ..., and the result."""
        named: dict[str, str] = {}
        return named, self._text(self._terms(formula, x, others), named)[0]

    def _terms(self, formula: Expression, x: str, others: dict[str, str]) -> _Operation:
        def term(operation: str, *operands: _Operation) -> _Operation:
            for operand in operands:
                operand.uses += 1
            return _Operation(operation, operands)

        def leaf(text: str) -> _Operation:
            return _Operation("leaf", text=text)

        operations = {name: partial(term, name) for name in SYMBOLIC}
        numbers = {"number": lambda value: leaf(self.number(value))}
        return formula(leaf(x), operations | numbers, **{n: leaf(v) for n, v in others.items()})

    def _text(self, term: _Operation, named: dict[str, str] | None) -> tuple[str, int]:
        if term.text:
            return term.text, _ATOM
        parts = [self._text(operand, named) for operand in term.operands]
        if term.operation in _INFIX:
            sign, binding = _INFIX[term.operation]
            sign = self.elementwise + sign if binding == _PRODUCT else sign
            text = f"{_bound(*parts[0], binding)} {sign} {_bound(*parts[1], binding + 1)}"
        elif term.operation == "negative":
            text, binding = f"-{_bound(*parts[0], _ATOM)}", _SUM
        else:
            text, binding = self.functions[term.operation].format(*(t for t, _ in parts)), _ATOM
        if named is None or term.uses < 2:
            return text, binding
        term.text = f"t{len(named) + 1}"
        named[term.text] = text
        return term.text, _ATOM


def _bound(text: str, binding: int, needed: int) -> str:
    return text if binding >= needed else f"({text})"
