"""Calling a kernel by its address.

numba compiles a kernel again into every kernel that names it. Through an address it is compiled
once, and a caller that serves many kernels stays small and can still be cached.
"""

from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

_overloads: dict[object, Any] = {}


def _type_key(value: Any) -> object:
    """What numba's type of an argument depends on. Finding that type takes ten times as long."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.num
    return (type(value), *map(_type_key, value)) if isinstance(value, tuple) else type(value)


def _compiled(kernel: Any, arguments: tuple[Any, ...]) -> Any:
    """The arguments are arrays, numbers and tuples of them."""
    if (key := (kernel, _type_key(arguments))) not in _overloads:
        signature = tuple(map(numba.typeof, arguments))
        kernel.compile(signature)
        _overloads[key] = kernel.overloads[signature]
    return _overloads[key]


def address_of(kernel: Any, arguments: tuple[Any, ...]) -> int:
    """Where `kernel` starts, compiled for arguments like these. It returns an int or nothing."""
    compiled = _compiled(kernel, arguments)
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def specialized(kernel: Any, arguments: tuple[Any, ...]) -> Any:
    """`kernel` for Python to call with arguments of exactly these types, which are not checked.
    That saves the microseconds in which numba finds the types of nested tuples."""
    return _compiled(kernel, arguments).entry_point


def call(function: Any, arguments: tuple[Any, ...]) -> Any:
    """`function(*arguments)`. In a kernel, `function` is an address from `address_of`, and nothing
    checks that the arguments have the types which that was given."""
    return function(*arguments)


@type_callable(call)
def _type_call(_: Any) -> Any:
    return lambda address, arguments: types.intp


@lower_builtin(call, types.Integer, types.BaseTuple)
def _lower_call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    convention, argument_types = context.call_conv, list(signature.args[1])
    function_type = convention.get_function_type(types.intp, argument_types)
    function = builder.inttoptr(values[0], function_type.as_pointer())
    arguments = cgutils.unpack_tuple(builder, values[1])
    status, result = convention.call_function(
        builder, function, types.intp, argument_types, arguments
    )
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result
