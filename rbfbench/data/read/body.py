"""The rows below the header, in chunks."""

import re
from collections.abc import Iterator
from itertools import islice

from rbfbench.core.errors import InputError
from rbfbench.data.read.cells import are_bare, sketch
from rbfbench.data.read.sheet import FOOT, Chunk, Row, Sheet, chunk_rows, is_filled, option

_FIRST = 1000  # rows in the first chunk, which shows what the columns hold
_TOTAL = re.compile(r"((grand |sub)?totals?|sum(me)?)[.:]?", re.IGNORECASE)
_STATISTIC = re.compile(
    r"(mean|average|avg|median|std|s\.?d|(std?|standard)\.? ?dev(iation)?|variance|count"
    r"|m(in|ax)(imum)?)[.:]?",
    re.IGNORECASE,
)


def chunks(
    sheet: Sheet, rows: Iterator[Row], used: list[int], headers: list[list[str]], bare: int = 0
) -> Iterator[Chunk]:
    """The `used` columns of the rows, without empty ones, repeated headers and a footer, unless
    the sheet asks for every row. If the first `bare` rows hold bare numbers, they show enough."""
    size, body = chunk_rows(len(used)), _Body(sheet, used, headers)
    rows = filter(body.counts if sheet.every_row else is_filled, rows)
    wanted = min(size, bare or _FIRST) + FOOT
    pending: list[Row] = []  # held back until it is known that they are no footer
    while len(more := list(islice(rows, wanted))) == wanted:
        pending += more
        yield from body.chunk(pending[:-FOOT])
        pending, wanted = pending[-FOOT:], size
        while not body.unused and (bulk := sheet.bulk(size)):
            yield from body.chunk(pending)
            yield bulk
            pending = []
    yield from body.last_chunk(pending + more)
    if body.first_short:
        sheet.remarks.warnings.append(
            f"{sheet.at(body.first_short)} is the first with fewer cells than the table has "
            "columns. The last ones were taken as missing; check that no cell was lost in between."
        )


class _Body:
    def __init__(self, sheet: Sheet, used: list[int], headers: list[list[str]]) -> None:
        self.sheet, self.used, self.headers = sheet, used, headers
        self.width = used[-1] + 1
        self.unused = sorted(set(range(self.width)) - set(used))
        self.first_short = 0

    def counts(self, row: Row) -> bool:
        """A blank line is a row only in a table of one column; a line of delimiters always is."""
        return len(row[1]) > 1 or self.width == 1 or is_filled(row)

    def chunk(self, rows: list[Row], footer: int | None = None) -> Iterator[Chunk]:
        """`footer` is the line on which that starts."""
        lines: list[int] = []
        table: list[list[str]] = []
        aside: list[int] = []
        for line, cells in rows:
            if len(cells) < self.width and "".join(cells[:1]).startswith("#"):
                continue
            if cells in self.headers or (footer and line >= footer):
                if not self.sheet.every_row:
                    continue
                aside.append(len(table))
                last = self.width - 1  # a note may have any number of cells
                cells = [*(cells + [""] * last)[:last], " ".join(cells[last:]).strip()]
            elif len(cells) != self.width or self.unused:
                cells = self._fitted(line, cells or [""])
            lines.append(line)
            table.append(cells)
        if table:
            columns = list(zip(*table, strict=False))
            yield Chunk(lines, [columns[k] for k in self.used], aside=aside)

    def last_chunk(self, rows: list[Row]) -> Iterator[Chunk]:
        while rows and not rows[-1][1]:
            rows.pop()
        footer = self._footer(rows)
        if footer and not self.sheet.every_row:
            self.sheet.remarks.notes.append(
                f"Skipped totals or notes below the table, from {self.sheet.row_word} {footer}."
            )
        return self.chunk(rows, footer)

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        if len(cells) < self.width:
            self.first_short = self.first_short or line
            cells = cells + [""] * (self.width - len(cells))
        if any(cell.strip() for cell in (*cells[self.width :], *(cells[k] for k in self.unused))):
            raise InputError(
                f"{self.sheet.at(line)} has a cell outside the table's {len(self.used)} columns. "
                f"Remove it, quote text that holds the delimiter, or set {option('header')} or "
                f"{option('delimiter')}."
            )
        return cells

    def _footer(self, rows: list[Row]) -> int | None:
        """A footer starts in the first column, with a word that the rows above do not have."""
        if not rows or are_bare(rows[-1][1]) or not (rows := list(filter(is_filled, rows))):
            return None
        firsts = ["".join(cells[: self.used[0] + 1]).strip() for _, cells in rows]
        above, end = firsts[: max(1, len(rows) - 8)], len(rows)
        categories = len(set(above)) < len(above) and sketch(above[0]) == "a"
        while end > max(1, len(rows) - FOOT) and len(self.used) > 1:
            first, cells = firsts[end - 1], rows[end - 1][1]
            others = "".join(map(sketch, cells[self.used[0] + 1 :]))
            prose = len(cells) < self.width or " " in first or sketch(above[0]) == "1"
            note = prose and "1" not in others and others.count("a") + 1 <= len(self.used) / 2
            summary = _TOTAL.fullmatch(first) or (_STATISTIC.fullmatch(first) and not categories)
            if first in above or sketch(first) != "a" or not (note or summary):
                break
            end -= 1
        if end == len(rows) - 1 and firsts[end].lower() in ("max", "min"):
            return None  # on its own, that may be somebody's name
        return rows[end][0] if end < len(rows) else None
