"""A model's predictions for a file, a chunk at a time."""

import codecs
import csv
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from rbfbench.core.errors import InputError
from rbfbench.core.files import check_replaceable, inert, replacing_output
from rbfbench.data.read import open_sheet
from rbfbench.data.read.matching import Matched, sizes_of
from rbfbench.data.read.sheet import Cells, Chunk, Sheet, column_names
from rbfbench.data.read.summaries import summary_labels
from rbfbench.data.settings import FileSettings
from rbfbench.model.columns import label
from rbfbench.model.doubts import Doubts
from rbfbench.model.model import Model
from rbfbench.use.outputs import FLAG_COLUMN, LEVEL, Outputs, check_csv_name

_ASIDE = "may be a total or a note"
_IMAGES_AT_ONCE = 200


@dataclass
class Predicted:
    rows: int = 0
    flagged: int = 0  # rows with a warning
    doubts: list[str] = field(default_factory=list)  # a sentence for each cause of those
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Source:
    sheet: Sheet
    parts: Iterator[tuple[Chunk, Any]]  # the cells to copy, and the model's inputs
    marks: dict[str, str] = field(default_factory=dict)  # decimal marks, filled as they are met


def predict_file(
    model: Model,
    path: Path,
    out: Path,
    settings: FileSettings | None = None,
    *,
    level: float | None = LEVEL,
    thresholds: Mapping[str, float] | None = None,
) -> Predicted:
    """Write each row of `path` to the CSV file `out`, with its prediction and any warning.

    `level` and `thresholds` are those of `Outputs`.
    """
    settings, outputs = settings or FileSettings(), Outputs(model, level, thresholds or {})
    if not path.exists():
        raise InputError(f"There is no file {path}; correct the path.")
    if out.exists() and out.samefile(path):
        raise InputError(f"{out} is the input, which is never overwritten; choose another --out.")
    check_csv_name(out)
    if (source := _images(model, path)) is not None:
        return _write(outputs, source, out)
    sizes = sizes_of(model.encoding.inputs)
    with open_sheet(path, settings, list(sizes)) as sheet:
        sheet.every_row = True
        matched = Matched(sheet, sizes, model.encoding.reading, settings.decimal)
        parts = ((chunk, matched.read(chunk)) for chunk in sheet.chunks)
        return _write(outputs, _Source(sheet, parts, matched.parser.marks), out)


def _images(model: Model, path: Path) -> _Source | None:
    if (shape := model.encoding.reading.image) is None:
        if path.is_dir():
            raise InputError(f"{path} is a folder, but the model takes a table; give its file.")
        return None
    from rbfbench.data.images import open_album

    if (album := open_album(path)) is None:
        return None
    rows = range(len(album.names))
    pages = (album.take(rows[k : k + _IMAGES_AT_ONCE]) for k in rows[::_IMAGES_AT_ONCE])
    parts = (
        (Chunk((), [p.names]), p.pixels((shape[1], shape[0]), shape[2] == 1)[0]) for p in pages
    )
    return _Source(Sheet(album.where, names=["image"]), parts)


def _write(outputs: Outputs, source: _Source, out: Path) -> Predicted:
    """The output keeps the input's delimiter and decimal mark, so the same program opens it."""
    sheet, encoding = source.sheet, outputs.model.encoding
    added = [*outputs.names, FLAG_COLUMN]
    # Where the input already has such a column, it is the old one that gets another name.
    names = column_names([*added, *sheet.names])[len(added) :] + added
    delimiter = "\t" if out.suffix.lower() == ".tsv" else (sheet.delimiter or " ").replace(" ", ",")
    header = _lines([[inert(name)] for name in names], delimiter)[0]
    check_replaceable(
        out,
        lambda old: old.readline(1 << 22).removeprefix(codecs.BOM_UTF8) == header.encode(),
        "a file of predictions with these very columns",
    )
    # Excel shows letters beyond ASCII only after a byte order mark.
    is_plain = sheet.encoding == "ascii" and header.isascii()
    result, mark = Predicted(), None
    doubts, asides = Doubts(encoding), 0
    try:
        with (
            replacing_output(out, sheet.remarks.notes) as scratch,
            scratch.open("w", encoding="utf-8" if is_plain else "utf-8-sig", newline="") as file,
        ):
            file.write(header)
            for chunk, inputs in source.parts:
                mark = mark or ("," if set(source.marks.values()) == {","} else ".")
                flags = doubts.flags(inputs, len(chunk.columns[0])).tolist()
                for row in {*chunk.aside, *_called_totals(chunk, sheet, encoding.input_names)}:
                    flags[row] = "; ".join(filter(None, [_ASIDE, flags[row]]))
                    asides += 1
                new = [*_predictions(outputs, inputs, mark), _copied(flags)]
                file.write("".join(_extended(chunk, new, delimiter, sheet.delimiter)))
                result.rows += len(flags)
                result.flagged += len(flags) - flags.count("")
    except OSError as error:
        raise InputError(f"Writing {out} failed: {error.strerror}; choose another --out.") from None
    result.notes, result.warnings = sheet.remarks.notes, sheet.remarks.warnings
    result.doubts = doubts.sentences() + [f"{asides:,} of the rows {_ASIDE}."] * bool(asides)
    return result


def _called_totals(chunk: Chunk, sheet: Sheet, inputs: list[str]) -> list[int]:
    """The chunk's last rows, if a first column that is no input gives them a label like Total."""
    if not sheet.free_form or sheet.names[0] in map(sheet.find, inputs):
        return []
    first = max(1, len(chunk.lines) - 10)
    return [first + row for row in summary_labels(np.array(chunk.columns[0][first:], object))]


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


def _predictions(outputs: Outputs, inputs: Any, mark: str) -> list[Sequence[object]]:
    return [
        _copied(column)
        if column.dtype == object
        else [repr(v).replace(".", mark) for v in column.tolist()]
        for column in outputs.columns(outputs.model.encoded(inputs, warn=False))
    ]


def _copied(cells: Cells) -> Sequence[object]:
    cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
    return [cell and inert(cell) if type(cell) is str else label(cell) for cell in cells]
