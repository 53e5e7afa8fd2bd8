"""The product of a small matrix with one block of rows: the inner loop of the batch cost."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config

from rbfbench.core.arrays import Reals
from rbfbench.kernels.jit import inline, intrinsic
from rbfbench.kernels.lanes import Lanes, as_lanes, build_muladd

# AVX-512 has the registers for six running sums on float32 lanes; other CPUs have room for two.
_ASKED: str | None = config.CPU_FEATURES  # type: ignore[attr-defined]
_MANY_REGISTERS = "+avx512f" in (codegen.get_host_cpu_features() if _ASKED is None else _ASKED)


def _keep_rolled(module: ir.Module, last_block: ir.Block) -> None:
    """Unrolling a loop of a few turns only adds tests. LLVM's loop metadata refers to itself."""
    disable = module.add_metadata(["llvm.loop.unroll.disable"])
    loop = ir.MDValue(module, [], name=str(len(module.metadata)))
    loop.operands = loop, disable
    last_block.terminator.set_metadata("llvm.loop", loop)


def _rows_at_once(count: int) -> Callable[..., Any]:
    """The intrinsic `f(matrix, first, block, out)`, which fills `count` runs of `out` from `first`
    on. They share each load of the block, and their sums overlap in time."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        matrix, block, out = (
            context.make_array(signature.args[i])(context, builder, values[i]) for i in (0, 2, 3)
        )
        lanes, columns = Lanes(signature.args[0].dtype), builder.extract_value(block.shape, 0)
        step = builder.add(columns, columns.type(1))
        rows = [builder.add(values[1], step.type(i)) for i in range(count)]
        starts = [builder.gep(matrix.data, [builder.mul(row, step)]) for row in rows]

        def entry(start: Any, column: Any) -> Any:
            number = builder.load(builder.gep(start, [column]))
            return as_lanes(context, builder, number, lanes.dtype, lanes)

        def run(array: Any, index: Any) -> Any:
            pointer = builder.bitcast(array.data, context.get_value_type(lanes).as_pointer())
            return builder.gep(pointer, [index])

        sums = [cgutils.alloca_once_value(builder, entry(start, columns)) for start in starts]
        with cgutils.for_range(builder, columns) as loop:
            x = builder.load(run(block, loop.index), align=4)
            for start, whole in zip(starts, sums, strict=True):
                term = entry(start, loop.index)
                builder.store(build_muladd(builder, x, term, builder.load(whole)), whole)
            body = builder.block
        _keep_rolled(builder.module, body)
        for row, whole in zip(rows, sums, strict=True):
            builder.store(builder.load(whole), run(out, row), align=4)

    def typer(_: Any, matrix: Any, first: Any, block: Any, out: Any) -> Any:
        return types.none(matrix, types.intp, block, out), lower

    return intrinsic(typer)


_two_rows, _four_rows, _six_rows = map(_rows_at_once, (2, 4, 6))


@inline
def fill_products(matrix: Reals, block: Reals, out: Reals) -> None:
    """`out = matrix[:, :-1] @ block + matrix[:, -1:]`, for an even number of rows in `matrix`."""
    done = 0
    while done < len(matrix):
        left = len(matrix) - done
        if not _MANY_REGISTERS or left == 2:
            _two_rows(matrix, done, block, out)
            done += 2
        elif left == 6:
            _six_rows(matrix, done, block, out)
            done += 6
        else:
            _four_rows(matrix, done, block, out)
            done += 4
