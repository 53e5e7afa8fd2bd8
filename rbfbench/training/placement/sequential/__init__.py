"""What the sequential learners share: their settings, their pass, and learning from a stream."""

from rbfbench.training.placement.sequential.hyperparameters import Sequential
from rbfbench.training.placement.sequential.learner import Learner

__all__ = ["Learner", "Sequential"]
