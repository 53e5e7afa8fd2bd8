"""2^x and the logarithm on lanes, since numba has no vectorized exp or log."""

import math
from typing import Any, NamedTuple

from llvmlite import ir

from rbfbench.kernels.jit import intrinsic
from rbfbench.kernels.lanes import build_maximum, build_muladd, constant

LOG2_E = math.log2(math.e)


class _Format(NamedTuple):
    mantissa_bits: int
    exponent_bias: int
    floor: int
    power_series: list[float]  # 2^f on [-1/2, 1/2], lowest power first
    log_terms: int


# Minimax, relative error below 3.1e-6. The floor keeps squared tails from being denormal.
_SINGLE = _Format(
    23, 127, -40, [1.0, 0.69312419343, 0.24024098617, 0.05590642455, 0.00958285282], 4
)
# Taylor, relative error below 7e-16. At the floor the result is exactly 0.
_DOUBLE = _Format(52, 1023, -1023, [math.log(2) ** k / math.factorial(k) for k in range(13)], 10)


def _format_of(vector: Any) -> tuple[_Format, ir.IntType]:
    single = vector.type.element == ir.FloatType()
    return (_SINGLE, ir.IntType(32)) if single else (_DOUBLE, ir.IntType(64))


def _horner(builder: Any, coefficients: list[float], x: Any) -> Any:
    result = constant(x.type.element, coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        result = build_muladd(builder, result, x, constant(x.type.element, coefficient))
    return result


def build_exp2(builder: Any, value: Any, reach_zero: bool = False) -> Any:
    """Code for `exp2`. With `reach_zero` the result at the floor is 0, whatever multiplies it."""
    (form, integer), real = _format_of(value), value.type.element
    x = build_maximum(builder, value, constant(real, form.floor))
    # Adding this rounds x to a whole n, and leaves n's biased exponent in the lowest bits.
    magic = constant(real, 1.5 * 2**form.mantissa_bits + form.exponent_bias)
    shifted = builder.fadd(x, magic)
    fraction = _horner(builder, form.power_series, builder.fsub(x, builder.fsub(shifted, magic)))
    shift = constant(integer, form.mantissa_bits)
    power = builder.bitcast(builder.shl(builder.bitcast(shifted, shift.type), shift), x.type)
    if reach_zero and form is _SINGLE:
        return build_muladd(builder, fraction, power, constant(real, -(2.0**form.floor)))
    return builder.fmul(fraction, power)


def build_log(builder: Any, value: Any) -> Any:
    """Code for the natural logarithm of a positive normal number.

    With `value = m 2^n` and m within a factor of √2 of 1, `log m = 2 atanh((m - 1) / (m + 1))`.
    """
    (form, integer), real = _format_of(value), value.type.element
    shift, one = constant(integer, form.mantissa_bits), constant(real, 1.0)
    bits = builder.bitcast(value, shift.type)
    lowest = builder.bitcast(constant(real, math.sqrt(0.5)), shift.type)
    n = builder.ashr(builder.sub(bits, lowest), shift)
    m = builder.bitcast(builder.sub(bits, builder.shl(n, shift)), value.type)
    s = builder.fdiv(builder.fsub(m, one), builder.fadd(m, one))
    series = _horner(builder, [2 / (2 * k + 1) for k in range(form.log_terms)], builder.fmul(s, s))
    whole = builder.sitofp(builder.trunc(n, constant(ir.IntType(32), 0).type), value.type)
    return build_muladd(builder, whole, constant(real, math.log(2)), builder.fmul(s, series))


@intrinsic
def exp2(_: Any, value: Any) -> Any:
    """`2^value` for `value` below 127, with `value` raised to the precision's floor."""
    return value(value), lambda _context, builder, _signature, values: build_exp2(builder, *values)
