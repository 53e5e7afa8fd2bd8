"""A basis function's formulas as machine code on lanes.

The formulas travel in the *type* of a kernel's argument. So numba compiles a kernel only for the
bases that it meets, with the formula inlined, and its cache tells an edited basis from the old one.
"""

import collections
import functools
import hashlib
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from numba import types
from numba.extending import NativeValue, models, register_model, typeof_impl, unbox

from rbfbench.core.expression import Expression
from rbfbench.kernels.exp2 import LOG2_E, build_exp2, build_log
from rbfbench.kernels.jit import intrinsic
from rbfbench.kernels.lanes import build_call, build_maximum, build_minimum, constant

# Kernels hold a unit's argument times this. They fold it into the widths, and a Gaussian is then
# a bare power of 2.
GAIN = -LOG2_E / 2


class Formulas(NamedTuple):
    """A basis and its slope, then both in the form for normalized networks."""

    value: Expression
    slope: Expression
    relative_value: Expression
    relative_slope: Expression
    radial: bool


class _BasisType(types.Opaque):
    def __init__(self, formulas: Formulas) -> None:
        self.formulas = formulas
        super().__init__(f"Basis_{hashlib.sha256(repr(formulas).encode()).hexdigest()[:16]}")


register_model(_BasisType)(models.OpaqueModel)
unbox(_BasisType)(lambda _type, _object, c: NativeValue(c.context.get_dummy_value()))


@functools.cache
def basis_token(formulas: Formulas) -> Any:
    """The value to pass to kernels. It is an empty named tuple, since numba's dispatcher recognizes
    those by their name without calling back into Python."""
    basis_type = _BasisType(formulas)
    token_class = collections.namedtuple(basis_type.name, "")  # type: ignore[misc]
    typeof_impl.register(token_class)(lambda *_: basis_type)
    return token_class()


class _Multiple(NamedTuple):
    """`factor * vector`, or with no vector a number. Constant factors cost nothing until needed."""

    factor: float
    vector: Any = None


class _Emitter:
    """The operations of `core.expression`, as LLVM instructions."""

    def __init__(self, builder: Any, element: Any, reach_zero: bool) -> None:
        self._builder, self._element, self._reach_zero = builder, element, reach_zero
        self.operations: dict[str, Callable[..., _Multiple]] = {
            "number": _Multiple,
            "add": self._add,
            "subtract": lambda a, b: self._add(a, _Multiple(-b.factor, b.vector)),
            "negative": lambda a: _Multiple(-a.factor, a.vector),
            "multiply": self._multiply,
            "divide": self._divide,
            "maximum": self._on_vectors(build_maximum),
            "minimum": self._on_vectors(build_minimum),
            "exp": self._exp,
            # Rounding can leave a squared distance just below 0, hence the absolute values.
            "log": self._on_vectors(lambda b, v: build_log(b, build_call(b, "fabs", v))),
            "sqrt": self._sqrt,
        }

    def vector(self, term: _Multiple) -> Any:
        factor = constant(self._element, term.factor)
        if term.vector is None:
            return factor
        if math.isclose(term.factor, 1, rel_tol=5e-16):
            return term.vector
        return self._builder.fmul(term.vector, factor, flags=["contract"])

    def _on_vectors(self, build: Callable[..., Any]) -> Callable[..., _Multiple]:
        return lambda *terms: _Multiple(1.0, build(self._builder, *map(self.vector, terms)))

    def _add(self, a: _Multiple, b: _Multiple) -> _Multiple:
        builder = self._builder
        if a.vector and b.vector and a.factor == -b.factor:
            return _Multiple(a.factor, builder.fsub(a.vector, b.vector, flags=["contract"]))
        return _Multiple(1.0, builder.fadd(self.vector(a), self.vector(b), flags=["contract"]))

    def _multiply(self, a: _Multiple, b: _Multiple) -> _Multiple:
        if a.vector and b.vector:
            product = self._builder.fmul(a.vector, b.vector, flags=["contract"])
            return _Multiple(a.factor * b.factor, product)
        return _Multiple(a.factor * b.factor, a.vector or b.vector)

    def _divide(self, a: _Multiple, b: _Multiple) -> _Multiple:
        if b.vector is None:
            return _Multiple(a.factor / b.factor, a.vector)
        return _Multiple(1 / b.factor, self._builder.fdiv(self.vector(a), b.vector))

    def _exp(self, a: _Multiple) -> _Multiple:
        power = self.vector(_Multiple(a.factor * LOG2_E, a.vector))
        return _Multiple(1.0, build_exp2(self._builder, power, self._reach_zero))

    def _sqrt(self, a: _Multiple) -> _Multiple:
        builder = self._builder
        root = a.vector and build_call(builder, "sqrt", build_call(builder, "fabs", a.vector))
        return _Multiple(math.sqrt(abs(a.factor)), root)


def _formula(field: str) -> Callable[..., Any]:
    """The intrinsic `f(basis, argument, nearest)`; both lanes are in multiples of GAIN."""

    def typer(_: Any, basis: Any, argument: Any, nearest: Any) -> Any:
        formula = getattr(basis.formulas, field)

        def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            # A polynomial in r would blow the floor of exp up again.
            reach_zero = basis.formulas.value.operation != "exp"
            emitter = _Emitter(builder, values[1].type.element, reach_zero)
            x, least = (_Multiple(1 / GAIN, vector) for vector in values[1:])
            return emitter.vector(formula(x, emitter.operations, nearest=least))

        return argument(basis, argument, nearest), lower

    return intrinsic(typer)


value, slope, relative_value, relative_slope = map(_formula, Formulas._fields[:4])


@intrinsic
def is_radial(_: Any, basis: Any) -> Any:
    """A constant to the compiler, which drops the other branch."""
    radial = basis.formulas.radial
    return types.boolean(basis), lambda context, *_: context.get_constant(types.boolean, radial)
