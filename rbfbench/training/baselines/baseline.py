"""The base class of baselines, and the settings that one is tuned over."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from rbfbench.core.errors import InputError, TrainingError
from rbfbench.core.samples import Samples
from rbfbench.core.settings import Method


@dataclass(frozen=True)
class SearchSpace:
    """A scikit-learn estimator, and the values of its parameters that tuning chooses from."""

    estimator: Any
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    final: Mapping[str, Any] = field(default_factory=dict)  # for the last fit: more trees
    stepwise: bool = False  # walk downhill on an ordered grid, in place of trying all of it


class Baseline(Method):
    """A model that is trained in place of a network. The docstring's first line is shown by
    `list`."""

    library: ClassVar[str] = "sklearn"  # imported before the clock starts
    most_rows: ClassVar[float] = math.inf
    weighs_rows: ClassVar[bool] = True
    tuning_rows: ClassVar[int] = 10_000  # a sample of this size tunes for larger data
    standardizes_inputs: ClassVar[bool] = False
    standardizes_targets: ClassVar[bool] = True  # so that a grid suits any units

    def check_size(self, rows: int) -> None:
        if rows > self.most_rows:
            raise TrainingError(
                f"the baseline {self.name} takes up to {self.most_rows:,} training rows, not "
                f"{rows:,}; set dataset.train_rows, or choose another"
            )

    def check_weighs_rows(self) -> None:
        if not self.weighs_rows:
            raise InputError(
                f"The baseline {self.name} cannot weigh rows; drop dataset.weight, or choose "
                "another."
            )

    @abstractmethod
    def search_space(self, samples: Samples, rng: np.random.Generator) -> SearchSpace:
        """The estimator and grid for one target, or for classes. A regressor learns classes from
        their one-hot columns."""
