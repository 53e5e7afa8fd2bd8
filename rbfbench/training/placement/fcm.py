"""Bezdek's fuzzy c-means."""

from typing import Literal

import numpy as np
from pydantic import Field

from rbfbench.core.arrays import Floats
from rbfbench.training.placement.clustering import Clustering, ClusterRows

_CHUNK_CELLS = 50_000  # memberships are held for a cache-sized run of rows at a time


class FuzzyCMeans(Clustering):
    """Centers by fuzzy c-means on the inputs."""

    name: Literal["fcm"] = "fcm"
    fuzziness: float = Field(default=2.0, gt=1, le=10)
    """The exponent m. Near 1 it is k-means; with many inputs, 2 can draw the centers together."""

    def improve(self, rows: ClusterRows, centers: Floats) -> Floats:
        from rbfbench.kernels.clusters import fuzzy_weights
        from rbfbench.kernels.lanes import LANES

        step = max(1, _CHUNK_CELLS // (len(centers) * LANES))
        sums, totals = np.zeros_like(centers), np.zeros((len(centers), 1))
        for first in range(0, len(rows.blocks), step):
            blocks, x = rows.blocks[first : first + step], rows.x[first * LANES :][: step * LANES]
            weights = np.empty((len(blocks), len(centers), LANES))
            fuzzy_weights(blocks, centers, self.fuzziness, weights)
            weight = weights.transpose(1, 0, 2).reshape(len(centers), -1)[:, : len(x)]
            sums += weight @ x
            totals += weight.sum(axis=1, keepdims=True)
        return np.divide(sums, totals, out=centers.copy(), where=totals > 0)
