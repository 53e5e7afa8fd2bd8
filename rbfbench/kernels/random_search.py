"""The step of random search."""

from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Reals
from rbfbench.kernels.draws import uniform
from rbfbench.kernels.generation import Generation
from rbfbench.kernels.jit import bare_kernel


class UniformSampler(NamedTuple):
    generation: Generation
    low: Reals
    span: Reals


@bare_kernel
def advance_sampler(sampler: UniformSampler, spent: int, planned: int, key: np.uint64) -> int:
    """Draw all points again. One matters only if it beats the best so far, which is its ceiling."""
    (points, ceilings, costs), low, span = sampler
    lowest = ceilings[0]
    for cost in costs:
        lowest = min(lowest, cost)
    for i in range(len(points)):
        ceilings[i] = lowest
        for k in range(len(low)):
            points[i, k] = low[k] + span[k] * uniform(key, i * len(low) + k)
    return len(points)
