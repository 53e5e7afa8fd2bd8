"""A file's rows, written again as CSV with a model's columns after them."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from rbfbench.core.errors import InputError
from rbfbench.core.files import inert, replacing_output
from rbfbench.data.read.sheet import Chunk, Sheet, column_names
from rbfbench.model.columns import label
from rbfbench.use.outputs import FLAG_COLUMN, check_csv_name, check_holds_predictions

ASIDE = "may be a total or a note"


@dataclass
class Predicted:
    rows: int = 0
    doubts: list[str] = field(default_factory=list)  # a sentence for each cause of those
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class OutputRows(NamedTuple):
    """Some rows of the file, with the new columns and each row's warning."""

    chunk: Chunk
    columns: Iterable[np.ndarray]
    flags: list[str]


def check_paths(path: Path, out: Path) -> None:
    if not path.exists():
        raise InputError(f"There is no file {path}; correct the path.")
    if out.exists() and out.samefile(path):
        raise InputError(f"{out} is the input, which is never overwritten; choose another --out.")
    check_csv_name(out)


def write_rows(
    sheet: Sheet, new_names: list[str], parts: Iterable[OutputRows], out: Path
) -> Predicted:
    """The output keeps the input's delimiter and decimal mark, so the same program opens it."""
    added = [*new_names, FLAG_COLUMN]
    # Where the input already has such a column, it is the old one that gets another name.
    names = column_names([*added, *sheet.names])[len(added) :] + added
    delimiter = "\t" if out.suffix.lower() == ".tsv" else (sheet.delimiter or " ").replace(" ", ",")
    header = _lines([[inert(name)] for name in names], delimiter)[0]
    check_holds_predictions(out)
    # Excel shows letters beyond ASCII only after a byte order mark.
    is_plain = sheet.encoding == "ascii" and header.isascii()
    result, mark = Predicted(), sheet.decimal or "."
    try:
        with (
            replacing_output(out, sheet.remarks.notes) as scratch,
            scratch.open("w", encoding="utf-8" if is_plain else "utf-8-sig", newline="") as file,
        ):
            file.write(header)
            for chunk, columns, flags in parts:
                new = [*(_written(column, mark) for column in columns), _copied(flags)]
                file.write("".join(_extended(chunk, new, delimiter, sheet.delimiter)))
                result.rows += len(flags)
    except OSError as error:
        raise InputError(f"Writing {out} failed: {error.strerror}; choose another --out.") from None
    result.notes, result.warnings = sheet.remarks.notes, sheet.remarks.warnings
    return result


def _extended(
    chunk: Chunk, new: list[Sequence[object]], delimiter: str, was: str | None
) -> list[str]:
    """The chunk's rows as lines of CSV, with the new columns."""
    if chunk.text is None:
        return _lines([*map(_copied, chunk.columns), *new], delimiter)
    rows = chunk.text.split("\n")[:-1]
    texts = (set(cells) for cells in chunk.columns if np.asarray(cells).dtype.kind not in "iuf")
    if delimiter != was or any(inert(cell) is not cell for cells in texts for cell in cells):
        split = csv.reader(rows, delimiter=was or ",", skipinitialspace=True)
        written = zip(*(map(str.split, rows) if was == " " else split), strict=True)
        return _lines([*map(_copied, written), *new], delimiter)
    return [f"{row}{delimiter}{end}" for row, end in zip(rows, _lines(new, delimiter), strict=True)]


def _lines(columns: list[Sequence[object]], delimiter: str) -> list[str]:
    lines: list[str] = []
    writer = csv.writer(
        SimpleNamespace(write=lines.append), delimiter=delimiter, lineterminator="\n"
    )
    writer.writerows(zip(*columns, strict=True))
    return lines


def _written(column: np.ndarray, mark: str) -> Sequence[object]:
    if column.dtype == object:
        return _copied(column)
    return [repr(v).replace(".", mark) if v == v else "" for v in column.tolist()]


def _copied(cells: Sequence[object] | np.ndarray) -> Sequence[object]:
    cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
    return [cell and inert(cell) if type(cell) is str else label(cell) for cell in cells]
