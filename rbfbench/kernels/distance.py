"""The distance from one point to a whole block of others at once."""

from rbfbench.core.arrays import Reals
from rbfbench.kernels.jit import inline
from rbfbench.kernels.lanes import Vector, load, muladd, splat


@inline
def squared_distances(blocks: Reals, block: int, points: Reals, point: int) -> Vector:
    """From `points[point]` to each lane of `blocks[block]`, which is laid out by `to_blocks`."""
    inputs = points.shape[1]
    square = splat(blocks, 0)
    for k in range(inputs):
        step = load(blocks, block * inputs + k) - points[point, k]
        square = muladd(step, step, square)
    return square
