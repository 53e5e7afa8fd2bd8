"""A model's predictions for a file, a chunk at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rbfbench.core.errors import InputError
from rbfbench.data.dataset_settings import FileSettings
from rbfbench.data.read import open_sheet
from rbfbench.data.read.matching import Matched, sizes_of
from rbfbench.data.read.sheet import Chunk, Sheet
from rbfbench.data.read.summaries import summary_labels
from rbfbench.model.doubts import Doubts
from rbfbench.model.model import Model
from rbfbench.model.uncertainty import LEVEL
from rbfbench.use.outputs import Outputs
from rbfbench.use.simulate import one_step_file
from rbfbench.use.writing import ASIDE, OutputRows, Predicted, check_paths, write_rows

_IMAGES_AT_ONCE = 200


@dataclass(frozen=True)
class _OpenTable:
    sheet: Sheet
    parts: Iterator[tuple[Chunk, Any]]  # the cells to copy, and the model's inputs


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
    if model.lags is not None:
        return one_step_file(model, path, out, settings)
    check_paths(path, out)
    if (source := _images(model, path)) is not None:
        return _write(outputs, source, out)
    sizes = sizes_of(model.encoding.inputs)
    with open_sheet(path, settings, list(sizes)) as sheet:
        sheet.every_row = True
        matched = Matched(sheet, sizes, model.encoding.reading, settings.decimal)
        parts = ((chunk, matched.read(chunk)) for chunk in sheet.chunks)
        return _write(outputs, _OpenTable(sheet, parts), out)


def _images(model: Model, path: Path) -> _OpenTable | None:
    if (shape := model.encoding.reading.image) is None:
        if path.is_dir():
            raise InputError(f"{path} is a folder, but the model takes a table; give its file.")
        return None
    from rbfbench.data.images import list_images

    if (images := list_images(path)) is None:
        return None
    rows = range(len(images.names))
    pages = (images.take(rows[k : k + _IMAGES_AT_ONCE]) for k in rows[::_IMAGES_AT_ONCE])
    size, is_gray = (shape[1], shape[0]), shape[2] == 1
    parts = (
        (Chunk(np.arange(0), [np.array(p.names, object)]), p.pixels(size, is_gray)[0])
        for p in pages
    )
    return _OpenTable(Sheet(images.where, names=["image"]), parts)


def _write(outputs: Outputs, source: _OpenTable, out: Path) -> Predicted:
    sheet, model = source.sheet, outputs.model
    doubts, asides = Doubts(model.encoding), 0

    def parts() -> Iterator[OutputRows]:
        nonlocal asides
        for chunk, inputs in source.parts:
            flags = doubts.flags(inputs, len(chunk.columns[0])).tolist()
            for row in {*chunk.aside, *_called_totals(chunk, sheet, model.encoding.input_names)}:
                flags[row] = "; ".join(filter(None, [ASIDE, flags[row]]))
                asides += 1
            yield OutputRows(chunk, outputs.columns(model.encoded(inputs, warn=False)), flags)

    result = write_rows(sheet, outputs.names, parts(), out)
    result.doubts = doubts.sentences() + [f"{asides:,} of the rows {ASIDE}."] * bool(asides)
    return result


def _called_totals(chunk: Chunk, sheet: Sheet, inputs: list[str]) -> list[int]:
    """The chunk's last rows, if a first column that is no input gives them a label like Total."""
    if not sheet.free_form or sheet.names[0] in map(sheet.find, inputs):
        return []
    first = max(1, len(chunk.lines) - 10)
    return [first + row for row in summary_labels(np.array(chunk.columns[0][first:], object))]
