"""Users' own optimizers, placements, baselines and data sets: one marked function each."""

from rbfbench.plugins.as_baseline import baseline
from rbfbench.plugins.as_dataset import dataset
from rbfbench.plugins.as_optimizer import optimizer
from rbfbench.plugins.as_placement import placement
from rbfbench.plugins.registering import digest, load
from rbfbench.training.optimizers.problem import Problem

__all__ = ["Problem", "baseline", "dataset", "digest", "load", "optimizer", "placement"]
