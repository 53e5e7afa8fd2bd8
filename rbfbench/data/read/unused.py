"""Columns that a model will not use, but that can show a leak: ids and dates."""

import re
from collections.abc import Iterator

import numpy as np

from rbfbench.data.read.cells import is_blank
from rbfbench.data.read.sheet import Chunk, Sheet
from rbfbench.model.columns import Labels, Values, label, level, typed

_ROWS, _COLUMNS = 50_000, 50  # enough for advice, and cheap beside any file
_FRACTION = re.compile(r"\s*-?\d*[.,]\d*[1-9]\d*\s*")


class Unused:
    """Keeps the first cells of some columns while the sheet is read. No cell is an error."""

    def __init__(self, sheet: Sheet, names: list[str]) -> None:
        self.cells: dict[str, list[str]] = {name: [] for name in names[:_COLUMNS]}
        sheet.chunks = self._watched(sheet.chunks, sheet.names)

    def _watched(self, chunks: Iterator[Chunk], names: list[str]) -> Iterator[Chunk]:
        for chunk in chunks:
            for name, kept in list(self.cells.items()):
                cells = chunk.columns[names.index(name)][: _ROWS - len(kept)]
                if any(_FRACTION.fullmatch(label(cell)) for cell in cells[:20]):
                    del self.cells[name]
                else:
                    kept += map(label, cells) if isinstance(cells, np.ndarray) else cells
            yield chunk

    def columns(self) -> dict[str, Values]:
        return {name: _values(Labels.of(np.array(c, object))) for name, c in self.cells.items()}


def _values(raw: Labels) -> Values:
    labels = Labels.named(raw.codes, ["" if is_blank(text) else level(text) for text in raw.levels])
    levels = typed(labels.levels)
    if levels and isinstance(levels[0], str):
        return labels
    return np.array([*levels, np.nan])[labels.codes]
