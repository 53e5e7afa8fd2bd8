"""The rows below the header."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from rbfbench.core.errors import InputError
from rbfbench.data.read.cells import is_filled
from rbfbench.data.read.sheet import Chunk, Row, Sheet, option


@dataclass
class Body:
    """Makes chunks of rows. It leaves out those that are blank, notes or repeated headers, unless
    the sheet asks for every row."""

    sheet: Sheet
    used: list[int]  # the positions of the table's columns among a row's cells
    first: int = 1  # the line on which the data start
    headers: list[list[Any]] = field(default_factory=list)
    is_note: Callable[[list[Any]], bool] = lambda cells: False
    skipped: list[int] = field(default_factory=list)
    blank: list[Row] = field(default_factory=list)  # held back, as they may be the file's end

    def chunks(self, pages: Iterable[Chunk | Iterable[Row]]) -> Iterator[Chunk]:
        """A page that is a chunk already passes through."""
        for page in pages:
            chunk = page if isinstance(page, Chunk) else self._chunk(page)
            if chunk.lines:
                yield chunk
        self.sheet.note_skipped("notes or headers, which hold no data", self.skipped)
        self.sheet.note_skipped("as asked", sorted(self.sheet.skip))

    def _chunk(self, rows: Iterable[Row]) -> Chunk:
        width = self.used[-1] + 1
        unused = sorted(set(range(width)) - set(self.used))
        kept: list[Row] = []
        aside, short, outside = [], [], []
        for line, cells in rows:
            if line < self.first or line in self.sheet.skip:
                continue
            if not is_filled(cells):
                # A blank line is a row only in a single column; a line of delimiters always is.
                if self.sheet.every_row and (width == 1 or len(cells) > 1):
                    (kept if len(cells) > 1 else self.blank).append((line, [""] * width))
                continue
            kept += self.blank
            self.blank.clear()
            if cells in self.headers or self.is_note(cells):
                is_comment = str(cells[0])[:1] == "#" and (len(cells) < width or cells[0] == "#")
                if not self.sheet.every_row or (is_comment and cells not in self.headers):
                    self.skipped.append(line)
                    continue
                aside.append(len(kept))
                rest = " ".join(map(str, cells[width - 1 :])).strip()
                cells = [*(cells + [""] * width)[: width - 1], rest]
            elif len(cells) != width or unused:
                if len(cells) < width and self.sheet.delimiter:
                    short.append((line, sum(k < len(cells) for k in self.used)))
                cells = cells + [""] * (width - len(cells))
                if is_filled(cells[width:] + [cells[k] for k in unused]):
                    outside.append(line)
            kept.append((line, cells))
        if outside:
            raise InputError(
                f"{self.sheet.at(outside[0])} has a cell outside the table's {len(self.used)} "
                "columns. Remove it, quote text that holds the delimiter, or leave the row out "
                f"with {self.sheet.skipping(outside)}. If it holds the column names, set "
                f"{option('header', outside[0])}."
            )
        columns = list(zip(*(cells for _, cells in kept), strict=False)) or [()] * width
        return Chunk(
            [line for line, _ in kept], [columns[k] for k in self.used], None, aside, short
        )
