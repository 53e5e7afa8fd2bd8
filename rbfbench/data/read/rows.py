"""The rows below the header."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rbfbench.core.errors import InputError
from rbfbench.data.dataset_settings import option
from rbfbench.data.read.cells import VALUE, WORD, is_bare, is_filled, is_rule, pattern
from rbfbench.data.read.sheet import Chunk, Row, Sheet


@dataclass
class Body:
    """Makes chunks of rows. It leaves out blank rows, notes and repeated headers, unless the sheet
    asks for every row."""

    sheet: Sheet
    first: int  # the line on which the data start
    used: list[int]  # the positions of the table's columns among a row's cells
    numeric: Sequence[int] = ()  # of those that hold numbers
    headers: Sequence[list[Any]] = ()
    skipped: list[int] = field(default_factory=list)

    def is_note(self, cells: list[Any]) -> bool:
        """Whether a row is a repeated header, a comment, a rule, or a few words and no number."""
        sheet, width = self.sheet, len(self.used)
        if cells in self.headers or (sheet.delimiter == " " and cells[0][:2] in ("# ", "% ")):
            return True
        if not sheet.free_form or width == 1 or any(map(is_bare, cells)):
            return False
        if is_rule(cells):
            return True
        if VALUE in (seen := pattern(cells)) or WORD not in seen:
            return False
        if sheet.every_row and sum(seen[k : k + 1] == WORD for k in self.numeric) > 1:
            return True  # it is flagged, so it need not stop the predictions
        prose = re.search(r"^[#%*]|\s|:$", cells[seen.index(WORD)].strip())
        if (prose and len(cells) < width) or (sheet.delimiter == " " and len(cells) > width):
            return True
        return bool(self.numeric) and seen.count(WORD) <= (width / 2 if prose else 1)

    def deliver(self, head: Iterable[Row], pages: Iterable[Chunk | Iterable[Row]]) -> None:
        """Give the sheet its preview and its chunks. A page may be a chunk already."""
        self.sheet.preview, self.sheet.chunks = self._chunk(head), self._chunks(pages)
        self.skipped.clear()

    def _chunks(self, pages: Iterable[Chunk | Iterable[Row]]) -> Iterator[Chunk]:
        for page in pages:
            if len((chunk := page if isinstance(page, Chunk) else self._chunk(page)).lines):
                yield chunk
        self.sheet.note_skipped("notes or headers, which hold no data", self.skipped)
        self.sheet.note_skipped("as asked", sorted(self.sheet.skip))

    def _chunk(self, rows: Iterable[Row]) -> Chunk:
        sheet, width = self.sheet, self.used[-1] + 1
        unused = sorted({*range(width)} - {*self.used})
        kept: dict[int, list[Any]] = {}
        aside, outside = [], []
        for line, cells in (row for row in rows if row[0] >= self.first):
            if not is_filled(cells):
                # A blank line is a row only in a single column; a line of delimiters always is.
                if sheet.every_row and (width == 1 or len(cells) > 1):
                    kept[line] = [""] * width
            elif not self.is_note(cells):
                kept[line] = (cells + [None] * width)[:width] if len(cells) != width else cells
                if is_filled(cells[width:] + [cells[k] for k in unused if k < len(cells)]):
                    outside.append(line)
            elif sheet.every_row and (cells in self.headers or str(cells[0])[:1] != "#"):
                aside.append(len(kept))
                rest = " ".join(map(str, cells[width - 1 :])).strip()
                kept[line] = [*(cells + [""] * width)[: width - 1], rest]
            else:
                self.skipped.append(line)
        if outside:
            raise InputError(
                f"{sheet.at(outside[0])} has a cell outside the table's {len(self.used)} columns. "
                "Remove it, quote text that holds the delimiter, or leave the row out with "
                f"{sheet.skipping(outside)}. If it holds the column names, set "
                f"{option('header', outside[0])}."
            )
        table = np.array(list(kept.values()), object).reshape(-1, width)
        return Chunk(np.array(list(kept), int), [table[:, k] for k in self.used], None, aside)
