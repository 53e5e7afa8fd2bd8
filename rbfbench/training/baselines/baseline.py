"""What a baseline is."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from rbfbench.core.errors import TrainingError
from rbfbench.core.samples import Samples
from rbfbench.core.settings import Method


@dataclass(frozen=True)
class SearchSpace:
    """A scikit-learn estimator, and the values of its parameters that tuning chooses from."""

    estimator: Any
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    final: Mapping[str, Any] = field(default_factory=dict)  # too slow to tune with: more trees
    stepwise: bool = False  # walk downhill on an ordered grid, in place of trying all of it


class Baseline(Method):
    """A model that is trained in place of a network. The docstring's first line is shown by
    `list`."""

    library: ClassVar[str] = "sklearn"  # imported before the clock starts
    most_rows: ClassVar[float] = math.inf
    tuning_rows: ClassVar[int] = 10_000  # a sample of this size tunes for larger data
    standardizes_inputs: ClassVar[bool] = False
    standardizes_targets: ClassVar[bool] = True  # so that a grid suits any units

    def check_size(self, rows: int) -> None:
        if rows > self.most_rows:
            raise TrainingError(
                f"the baseline {self.name} takes up to {self.most_rows:,} training rows, not "
                f"{rows:,}; set dataset.train_rows, or choose another"
            )

    @abstractmethod
    def search_space(self, samples: Samples, rng: np.random.Generator) -> SearchSpace:
        """For one target, or for classes. A regressor learns those from their one-hot columns."""
