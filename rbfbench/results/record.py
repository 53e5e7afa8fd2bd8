"""One finished trial, as it is stored in trials/."""

import base64
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rbfbench.core.arrays import Ints
from rbfbench.core.progress import Curve, Curves, History
from rbfbench.model.model import Model
from rbfbench.results.manifest import VERSION
from rbfbench.results.packing import pack, unpack

Row = dict[str, Any]  # cells of trials.csv, by column


@dataclass(frozen=True)
class Record:
    row: Row  # what the trial measured
    model: Model
    train_rows: Ints  # positions in the data set; ascending once stored
    test_rows: Ints
    history: History  # may be empty
    curves: Curves  # each is rows of (x, y)

    def to_bytes(self) -> bytes:
        return pack(
            {
                "version": VERSION,
                "row": self.row,
                "model": self.model.to_dict(),
                "train_rows": _to_bits(self.train_rows),
                "test_rows": _to_bits(self.test_rows),
                "history": self.history.tolist(),
                "curves": {name: curve.tolist() for name, curve in self.curves.items()},
            }
        )

    @classmethod
    def read(cls, path: Path) -> "Record":
        stored = unpack(path)
        return cls(
            row=stored["row"],
            model=Model.from_dict(stored["model"]),
            train_rows=_from_bits(stored["train_rows"]),
            test_rows=_from_bits(stored["test_rows"]),
            history=History.of(stored["history"]),
            curves={Curve(name): np.array(rows, float) for name, rows in stored["curves"].items()},
        )


def _to_bits(rows: Ints) -> str:
    """One bit per row of the data, so that a split of a million rows takes about 200 kB."""
    mask = np.zeros(rows.max(initial=-1) + 1, bool)
    mask[rows] = True
    return base64.b64encode(np.packbits(mask).tobytes()).decode()


def _from_bits(text: str) -> Ints:
    return np.flatnonzero(np.unpackbits(np.frombuffer(base64.b64decode(text), np.uint8)))
