"""`Lanes`: 32 numbers that kernels compute with as one.

LLVM splits such a vector into whatever registers the CPU has (two of AVX-512, four of AVX2, eight
of NEON for float32), so one source is tuned everywhere and sums keep one order. `+ - * /` work
between lanes, and between lanes and a scalar, which is converted to the lanes' type.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from rbfbench.core.arrays import Reals
from rbfbench.kernels.jit import intrinsic

LANES = 32
SPEEDUP = 4  # of a network's kernels on lanes, over the multiply-adds that `cores.share` counts

Vector = Any  # the annotation of a Lanes value inside a kernel


class Lanes(types.Type):
    def __init__(self, dtype: types.Type) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, LANES))


def aligned(shape: tuple[int, ...], dtype: Any) -> Reals:
    """Zeros of shape (*shape, LANES) that start on a cache line, so that no load straddles two."""
    size = math.prod(shape) * LANES
    buffer = np.zeros(size + 16, dtype)
    skip = -buffer.ctypes.data % 64 // buffer.itemsize
    return buffer[skip : skip + size].reshape(*shape, LANES)


def to_blocks(rows: Reals, dtype: Any) -> Reals:
    """(rows, columns) as (blocks, columns, LANES), the last block padded with zeros."""
    full, rest = divmod(len(rows), LANES)
    blocks = aligned((full + (rest > 0), rows.shape[1]), dtype)
    by_row = blocks.transpose(0, 2, 1)
    by_row[:full] = rows[: full * LANES].reshape(full, LANES, rows.shape[1])
    by_row[full:, :rest] = rows[full * LANES :]
    return blocks


def constant(element: ir.Type, value: float) -> ir.Constant:
    return ir.Constant(ir.VectorType(element, LANES), [value] * LANES)


def as_lanes(context: Any, builder: Any, value: Any, given: types.Type, wanted: Lanes) -> Any:
    if isinstance(given, Lanes):
        return value
    empty = ir.Constant(context.get_value_type(wanted), ir.Undefined)
    scalar = context.cast(builder, value, given, wanted.dtype)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, constant(ir.IntType(32), 0))


def _common(arguments: tuple[types.Type, ...]) -> Lanes | None:
    others = {argument for argument in arguments if not isinstance(argument, types.Number)}
    only = others.pop() if len(others) == 1 else None
    return only if isinstance(only, Lanes) else None


def _lowering(build: Callable[..., Any]) -> Callable[..., Any]:
    """Code for `build(builder, *vectors)`, with scalar arguments spread over the lanes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        wanted = signature.return_type
        return build(builder, *(as_lanes(context, builder, *pair, wanted) for pair in pairs))

    return lower


def _lanewise(build: Callable[..., Any], *arguments: types.Type) -> Any:
    result = _common(arguments)
    return None if result is None else (result(*arguments), _lowering(build))


def _define_operator(symbol: Any, build: Callable[..., Any]) -> None:
    type_callable(symbol)(lambda _: lambda left, right: _common((left, right)))
    for pair in (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes):
        lower_builtin(symbol, *pair)(_lowering(build))


for _symbols, _build in {
    (operator.add, operator.iadd): ir.IRBuilder.fadd,
    (operator.sub, operator.isub): ir.IRBuilder.fsub,
    (operator.mul, operator.imul): ir.IRBuilder.fmul,
    (operator.truediv, operator.itruediv): ir.IRBuilder.fdiv,
}.items():
    for _symbol in _symbols:
        _define_operator(_symbol, _build)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    row = context.cast(builder, values[1], signature.args[1], types.intp)
    start = builder.gep(array.data, [builder.mul(row, row.type(LANES))], inbounds=True)
    vector = context.get_value_type(Lanes(signature.args[0].dtype))
    return builder.bitcast(start, vector.as_pointer())


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """The `row`-th run of LANES numbers in a C-contiguous array of any shape."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return (Lanes(array.dtype)(array, row), lower) if array.layout == "C" else None


@intrinsic
def item(_: Any, array: Any, index: Any) -> Any:
    """`array.flat[index]` of a C-contiguous array, without numba's test for a negative index."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        return builder.load(builder.gep(data, [values[1]], inbounds=True))

    fits = array.layout == "C" and isinstance(index, types.Integer)
    return (array.dtype(array, types.intp), lower) if fits else None


@intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    fits = array.layout == "C" and value == Lanes(array.dtype)
    return (types.none(array, row, value), lower) if fits else None


@intrinsic
def splat(_: Any, like: Any, value: Any) -> Any:
    """`value` in every lane, in the precision of `like` (an array or lanes)."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return as_lanes(context, builder, values[1], value, signature.return_type)

    return Lanes(like.dtype)(like, value), lower


def build_call(builder: Any, name: str, *vectors: Any) -> Any:
    """A call of LLVM's own function of that name."""
    kind = vectors[0].type
    signature = ir.FunctionType(kind, [kind] * len(vectors))
    name = f"llvm.{name}.v{LANES}{kind.element.intrinsic_name}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), vectors)


def build_muladd(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return build_call(builder, "fmuladd", a, b, c)


@intrinsic
def muladd(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, as one instruction where the CPU has it."""
    return _lanewise(build_muladd, a, b, c)


def build_maximum(builder: Any, value: Any, floor: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", floor, value), floor, value)


@intrinsic
def maximum(_: Any, value: Any, floor: Any) -> Any:
    """The larger in each lane; a NaN in `value` stays."""
    return _lanewise(build_maximum, value, floor)


def build_minimum(builder: Any, value: Any, ceiling: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", ceiling, value), ceiling, value)


@intrinsic
def minimum(_: Any, value: Any, ceiling: Any) -> Any:
    """The smaller in each lane; a NaN in `value` stays."""
    return _lanewise(build_minimum, value, ceiling)


@intrinsic
def where_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then if a < b else otherwise`, in each lane."""

    def build(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)

    return _lanewise(build, a, b, then, otherwise)


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes, by halves."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = values[0]
        while (half := vector.type.count // 2) > 0:
            indices = ir.VectorType(ir.IntType(32), half)
            low, high = (
                builder.shuffle_vector(vector, vector, indices(list(range(start, start + half))))
                for start in (0, half)
            )
            vector = builder.fadd(low, high)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return value.dtype(value), lower
