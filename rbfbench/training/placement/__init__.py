"""The ways to place units, by name. Each is one file."""

from rbfbench.core.settings import Registry
from rbfbench.training.placement.placement import Placement

PLACEMENTS: Registry[Placement] = Registry(
    "placement",
    {
        "kmeans": "rbfbench.training.placement.kmeans:KMeans",
        "fcm": "rbfbench.training.placement.fcm:FuzzyCMeans",
        "ols": "rbfbench.training.placement.ols:OrthogonalLeastSquares",
        "exact": "rbfbench.training.placement.exact:Exact",
        "ran": "rbfbench.training.placement.ran:Ran",
        "ranekf": "rbfbench.training.placement.ranekf:RanEkf",
        "mran": "rbfbench.training.placement.mran:Mran",
        "gap": "rbfbench.training.placement.gap:GapRbf",
        "bugmann": "rbfbench.training.placement.bugmann:Bugmann",
        "grnn": "rbfbench.training.placement.grnn:Grnn",
        "grnn_ga": "rbfbench.training.placement.grnn_ga:GrnnGa",
    },
    hint=" (your own needs --plugin FILE)",
)
