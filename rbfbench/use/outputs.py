"""The columns that `predict` and `optimize` add to a row."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np

from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.errors import InputError
from rbfbench.core.files import check_replaceable
from rbfbench.core.settings import suggest
from rbfbench.model.model import Model
from rbfbench.model.transforms import undone
from rbfbench.model.uncertainty import LEVEL

FLAG_COLUMN = "warning"
_OUR_COLUMN = re.compile(rb"predicted_|\A[^\r\n]*\b%b\b" % FLAG_COLUMN.encode())


def check_csv_name(out: Path) -> None:
    if out.suffix.lower() in (".xlsx", ".xls", ".parquet", ".npz", ".json"):
        raise InputError("Predictions are written as CSV; give --out a file name ending in .csv.")


def check_holds_predictions(out: Path) -> None:
    """Refuse an existing file unless it is an earlier output, however edited or saved since."""

    def names_a_column(old: BinaryIO) -> bool:
        start = old.read(1 << 22).replace(b"\0", b"")  # so that UTF-16 matches too
        return _OUR_COLUMN.search(start) is not None

    check_replaceable(out, names_a_column, "a file of predictions")


@dataclass(frozen=True)
class Outputs:
    """A model's predictions, with their intervals or class scores.

    Parameters
    ----------
    model : Model
    level : float or None
        The share of measurements that the intervals should hold; None for no intervals.
    thresholds : mapping
        For some labels, the probability from which that label is named.
    """

    model: Model
    level: float | None = LEVEL
    thresholds: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.level is not None and not 0 < self.level < 1:
            raise InputError(f"--level must lie between 0 and 1, such as 0.9, not {self.level:g}.")
        classes = self.model.encoding.classes
        for text, threshold in self.thresholds.items():
            if classes is None:
                raise InputError("--threshold is only for a classifier; remove it.")
            if text not in classes.labels:
                raise InputError(
                    f"The model has no class '{text}'; {suggest(text, classes.labels)}"
                )
            if not 0 <= threshold <= 1:
                raise InputError(f"A threshold is a probability from 0 to 1, not {threshold:g}.")

    @property
    def has_intervals(self) -> bool:
        return self.level is not None and not self.model.why_no_intervals

    @property
    def names(self) -> list[str]:
        encoding = self.model.encoding
        if classes := encoding.classes:
            return [f"predicted_{classes.name}", *(f"score_{text}" for text in classes.labels)]
        kinds = ("predicted", "lower", "upper") if self.has_intervals else ("predicted",)
        return [f"{kind}_{name}" for name in encoding.target_names for kind in kinds]

    def columns(self, x: Floats) -> list[np.ndarray]:
        """An array for each of `names`, from encoded rows."""
        model, encoding = self.model, self.model.encoding
        summed = model.sum.summed(x)
        outputs = undone(model.sum.transforms, summed)
        if encoding.classes:
            scores = model.scores_of(outputs)
            return [np.array(encoding.classes.labels, object)[self._named(scores)], *scores.T]
        bounds = model.bounds_of(x, self.level, summed) if self.level and self.has_intervals else ()
        kinds = [encoding.decode(each).T for each in (outputs, *bounds)]
        return [column for target in zip(*kinds, strict=True) for column in target]

    def _named(self, scores: Floats) -> Ints:
        """The likeliest label that reaches its threshold, or else the likeliest that has none."""
        labels = getattr(self.model.encoding.classes, "labels", ())
        limits = np.array([self.thresholds.get(text, np.nan) for text in labels])
        rank = (scores >= limits).astype(np.int8) - (scores < limits)
        return np.where(rank == rank.max(axis=1, keepdims=True), scores, -np.inf).argmax(axis=1)
