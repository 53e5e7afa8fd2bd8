"""Copying rows into the blocks that kernels read, in one pass and with no temporary array."""

from rbfbench.core.arrays import Floats, Ints, Reals
from rbfbench.kernels.jit import bare_kernel, inline
from rbfbench.kernels.lanes import LANES, item


@bare_kernel
def fill_blocks(rows: Floats, order: Ints, origin: Floats, factor: Floats, blocks: Reals) -> None:
    """Put `(rows[order] - origin) * factor` in the first columns of `blocks`."""
    columns = rows.shape[1]
    for i in range(len(order)):
        block, first = blocks[i // LANES], order[i] * columns
        for k in range(columns):
            block[k, i % LANES] = (item(rows, first + k) - origin[k]) * factor[k]


@inline
def read_block(rows: Floats, first: int, block: Floats) -> None:
    """Put up to LANES rows from `first` on into `block`, of shape (columns, LANES)."""
    for lane in range(min(LANES, len(rows) - first)):
        for k in range(rows.shape[1]):
            block[k, lane] = rows[first + lane, k]
