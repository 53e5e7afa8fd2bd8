"""One finished trial, as it is stored in trials/."""

import base64
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from rbfbench.core.arrays import Ints
from rbfbench.core.held_out import HeldOut
from rbfbench.core.progress import Curve, Curves, History
from rbfbench.model.model import Model
from rbfbench.results.gzip_json import read_gzip_json, to_gzip_json
from rbfbench.results.manifest import VERSION
from rbfbench.training.selection import Selection

Row = dict[str, Any]  # cells of trials.csv, by column


@dataclass(frozen=True)
class Record:
    """A finished trial.

    Attributes
    ----------
    row : dict
        What it measured, by column of trials.csv.
    model : Model or None
        None for a baseline.
    train_rows, test_rows : array of int
        Positions in the data set, ascending once stored.
    history : History
        The optimizer's `evaluations`, `seconds` and best `cost`; it may be empty.
    curves : dict
        Arrays of shape (points, 2), by `Curve`.
    held_out : HeldOut or None
        In a cross-validation, the targets and predictions of the test rows. For a dynamic model,
        those of its simulation, which the report draws.
    selections : tuple of Selection
        Under `network.basis: auto`, what was tried and chosen for each target.
    """

    row: Row
    model: Model | None
    train_rows: Ints
    test_rows: Ints
    history: History = field(default_factory=History.of)
    curves: Curves = field(default_factory=dict)
    held_out: HeldOut | None = None
    selections: tuple[Selection, ...] = ()

    def to_bytes(self) -> bytes:
        return to_gzip_json(
            {
                "version": VERSION,
                "row": self.row,
                "model": self.model and self.model.to_dict(),
                "train_rows": _to_bits(self.train_rows),
                "test_rows": _to_bits(self.test_rows),
                "history": self.history.tolist(),
                "curves": {name: curve.tolist() for name, curve in self.curves.items()},
                "held_out": self.held_out and [part.tolist() for part in self.held_out],
                "selections": [asdict(selection) for selection in self.selections],
            }
        )

    @classmethod
    def read(cls, path: Path) -> "Record":
        stored = read_gzip_json(path)
        return cls(
            row=stored["row"],
            model=stored["model"] and Model.from_dict(stored["model"]),
            train_rows=_from_bits(stored["train_rows"]),
            test_rows=_from_bits(stored["test_rows"]),
            history=History.of(stored["history"]),
            curves={
                c: np.array(stored["curves"][c], float) for c in Curve if c in stored["curves"]
            },
            held_out=held_out_of(stored),
            selections=tuple(map(_selection, stored.get("selections", ()))),
        )


def _selection(stored: dict[str, Any]) -> Selection:
    return TypeAdapter(Selection).validate_python(stored)


def held_out_of(stored: dict[str, Any]) -> HeldOut | None:
    actual, predicted = stored.get("held_out") or (None, None)
    return None if actual is None else HeldOut(np.array(actual), np.array(predicted, float))


def _to_bits(rows: Ints) -> str:
    """One bit per row of the data, so that a split of a million rows takes about 200 kB."""
    mask = np.zeros(rows.max(initial=-1) + 1, bool)
    mask[rows] = True
    return base64.b64encode(np.packbits(mask).tobytes()).decode()


def _from_bits(text: str) -> Ints:
    return np.flatnonzero(np.unpackbits(np.frombuffer(base64.b64decode(text), np.uint8)))
