"""What every member of a blend offers."""

from abc import ABC, abstractmethod
from functools import cached_property

from rbfbench.core.arrays import Floats
from rbfbench.model.groups import GroupSum
from rbfbench.training.auto.folds import Validation
from rbfbench.training.selection import Structure


class Candidate(ABC):
    """A way to fit a model, on each fold or on all rows."""

    def __init__(self, structure: Structure, validation: Validation) -> None:
        self.structure, self.validation = structure, validation

    @abstractmethod
    def on_folds(self) -> list[GroupSum]:
        """The model of each fold."""

    @cached_property
    def held_out(self) -> Floats:
        return self.validation.held_out(self.on_folds())

    @property
    def units(self) -> int:
        """Of `on_all_rows`."""
        return 0

    @abstractmethod
    def on_all_rows(self) -> GroupSum:
        """The model to deliver."""

    @property
    def larger(self) -> "Candidate | None":
        """The same with more units, if there is such a thing."""
        return None

    @property
    def is_worth_halving(self) -> bool:
        """Whether to try `smaller` although no limit asks for it."""
        return False

    @property
    def smaller(self) -> "Candidate | None":
        """The same with fewer units, if there is such a thing."""
        return None
