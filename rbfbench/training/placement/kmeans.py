"""Lloyd's k-means."""

from typing import Literal

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.training.placement.clustering import Clustering, ClusterRows


class KMeans(Clustering):
    """Centers by k-means on the inputs."""

    name: Literal["kmeans"] = "kmeans"

    def improve(self, rows: ClusterRows, centers: Floats) -> Floats:
        from rbfbench.kernels.clusters import add_by_cluster

        sums, counts = np.zeros_like(centers), np.zeros(len(centers))
        add_by_cluster(rows.x, rows.nearest(centers)[0], sums, counts)
        return np.divide(sums, counts[:, None], out=centers.copy(), where=counts[:, None] > 0)
