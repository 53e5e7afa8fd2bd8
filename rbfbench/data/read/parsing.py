"""From a sheet's chunks to whole columns, with the checks that span columns."""

import re
from contextlib import suppress
from itertools import islice

import numpy as np

from rbfbench.core.errors import InputError
from rbfbench.data.dataset_settings import MAX_ROWS, option
from rbfbench.data.read.cells import number, shown_mark
from rbfbench.data.read.column import ColumnReader, Kind
from rbfbench.data.read.sheet import MAX_CELLS, Chunk, Sheet, check_size
from rbfbench.data.read.summaries import statistics_named, summary_labels, summary_rows
from rbfbench.model.columns import Labels, Values, label
from rbfbench.model.encoding import Reading


class Parser:
    """Types a sheet's columns: all rows at once for training, or a chunk at a time to predict.

    Parameters
    ----------
    kinds
        The columns to read, each with its kind, or None to find it.
    sizes
        The largest magnitudes that numeric columns had in training.
    check_marks
        Whether to refuse a number such as -999 that lies far from the others.
    """

    def __init__(
        self,
        sheet: Sheet,
        kinds: dict[str, Kind | None],
        reading: Reading,
        decimal: str | None,
        sizes: dict[str, float] | None = None,
        check_marks: bool = True,
    ) -> None:
        self.sheet, self.given, self.reading, self.decimal = sheet, kinds, reading, decimal
        self.sizes, self.check_marks = sizes or {}, check_marks
        self.used = [name for name in kinds if kinds[name] != "spare"]
        # What `read_all` found:
        self.kinds: dict[str, Kind | None] = {}
        self.omitted: set[str] = set()  # the columns that short rows lack
        self.lines = np.arange(0)
        # The first rows show which columns pandas may parse, and with which decimal mark.
        first = self._columns([sheet.preview]) if sheet.preview else {}
        sheet.as_written = {*kinds} - {name for name in first if first[name].kind == "number"}
        numeric = [first[name] for name in self.used if name not in sheet.as_written]
        marks = {shown_mark(column.parts[0]) for column in numeric} - {None}
        with suppress(InputError):  # later rows may settle it
            marks = marks or {*map(self._decimal_mark, numeric)} - {None}
        sheet.decimal = decimal or (marks.pop() if len(marks) == 1 else None)

    def read(self, chunk: Chunk) -> dict[str, Values]:
        """The values of all the chunk's rows. A note or total may have words for numbers."""
        columns = self._columns([chunk])
        values = self._values(columns)
        for name, column in ((name, columns[name]) for name in self.used):
            if not isinstance(found := values[name], Labels):
                totals = [line for line, word in column.strays.items() if statistics_named(word)]
                kept = ~np.isin(chunk.lines, [*chunk.lines[list(chunk.aside)], *totals])
                column.check_numbers(found[kept], chunk.lines[kept])
        return values

    def read_all(self) -> dict[str, Values]:
        """The whole columns, without the rows that sum up others."""
        sheet, width = self.sheet, len(self.sheet.names)
        check_size(sheet.where, sheet.count_rows(min(MAX_ROWS, MAX_CELLS // width)), width)
        labels: dict[int, str] = {}  # such as Total, by row
        chunks, rows = [], 0
        for chunk in sheet.chunks:
            for cells in (cells for cells in chunk.columns if cells.dtype == object):
                labels |= {rows + row: cells[row] for row in summary_labels(cells)}
            check_size(sheet.where, rows := rows + len(chunk.lines), width)
            chunks.append(chunk._replace(text=None))
        if not rows:
            raise InputError(f"{sheet.where} has no rows of data.")
        columns = self._columns(chunks)
        values, lines = self._values(columns), columns[sheet.names[0]].lines
        self.kinds, used = {n: c.kind for n, c in columns.items()}, [values[n] for n in self.used]
        summaries = summary_rows(sheet, used, labels, lines) if sheet.free_form else []
        sheet.note_skipped("totals or statistics of other rows", lines[summaries])
        kept = np.delete(np.arange(rows), summaries) if summaries else slice(None)
        self.lines = lines[kept]
        for name, column in ((name, columns[name]) for name in values):
            values[name] = found = values[name][kept]
            if isinstance(found, Labels):
                values[name] = column.checked_labels(found.pruned() if summaries else found)
            elif column.given != "spare":
                column.check_numbers(found, self.lines)
        return values

    def _columns(self, chunks: list[Chunk]) -> dict[str, ColumnReader]:
        sheet, lines = self.sheet, np.concatenate([chunk.lines for chunk in chunks])
        parts = zip(*(chunk.columns for chunk in chunks), strict=True)
        rules = self.reading, self.check_marks
        return {
            name: ColumnReader(sheet, name, cells, lines, self.given.get(name, "spare"), *rules)
            for name, cells in zip(sheet.names, parts, strict=True)
        }

    def _values(self, columns: dict[str, ColumnReader]) -> dict[str, Values]:
        for column in reversed(columns.values()):
            if not self._is_omitted(column):
                break
            self.omitted.add(column.name)
        return {
            name: c.labels() if c.kind in ("text", "date") else c.numbers(self._decimal_mark(c))
            for name in self.given
            for c in [columns[name]]
        }

    def _is_omitted(self, column: ColumnReader) -> bool:
        """Whether rows end before this column, which is an error unless it holds text."""
        if not any(None in part for part in column.written):
            return False
        sheet = self.sheet
        lines = column.lines[[cell is None for part in column.parts for cell in part]]
        remedy = f"leave out such rows with {sheet.skipping(lines.tolist())}"
        if is_empty := column.kind is None and column.given is None:
            remedy = f"set {option('ignore', column.name)} if that is the empty column"
        if is_empty or column.kind == "number":
            raise InputError(
                f"{sheet.at(lines[0])} does not have {len(sheet.names)} cells, so it is not clear "
                f"which one is missing. Write NA in its place, or {remedy}."
            )
        return True

    def _decimal_mark(self, column: ColumnReader) -> str | None:
        """The decimal mark that the column shows, or else the file's. Without either, `1.234` is a
        decimal, unless the delimiter, training range or whole numbers nearby suggest thousands."""
        sheet = self.sheet
        if not column.written or self.decimal:
            return self.decimal
        cells = list(islice((c for part in column.written for c in part if type(c) is str), 10_000))
        if mark := shown_mark(cells):
            return mark
        differ = (c for c in cells if {*c} & {*".,"} and number(c, ".") != number(c, ","))
        if not (cell := next(differ, None)) or column.given == "spare":
            return sheet.decimal
        if sheet.decimal:
            note = f"In '{column.name}', '{'.,'.strip(sheet.decimal)}' separates thousands."
            if sheet.decimal not in cell and note not in sheet.remarks.notes:
                sheet.remarks.notes.append(note)
            return sheet.decimal
        if sheet.delimiter in (";", ","):
            doubt = sheet.delimiter == ";"
        elif size := self.sizes.get(column.name):
            doubt = max(abs(number(cell, ",") or 0) for cell in cells) <= 3 * size
        else:  # a program that writes three decimals would write 582.000
            whole = filter(re.compile(r"-?[1-9]\d\d?").fullmatch, map(str.strip, cells))
            doubt = bool({*whole} - {*self.reading.missing})
        if doubt or "." not in cell:
            dot, comma = (label(number(cell, mark)) for mark in ".,")
            line = column.lines[np.concatenate(column.parts) == cell][0]
            raise InputError(
                f"{sheet.at(line)}: '{cell}' in the column '{column.name}' could be {dot} or "
                f"{comma}. Give the decimal mark as {option('decimal')}."
            )
        return "."
