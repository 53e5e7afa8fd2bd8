"""What the sequential learners share: their settings, their pass, and learning from a stream."""

from rbfbench.training.placement.sequential.learner import Learner
from rbfbench.training.placement.sequential.settings import Sequential

__all__ = ["Learner", "Sequential"]
