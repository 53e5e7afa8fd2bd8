"""From a sheet's chunks to whole columns, with the checks that span columns."""

import re

import numpy as np

from rbfbench.core.errors import InputError
from rbfbench.data.read.cells import number
from rbfbench.data.read.column import Column, Kind
from rbfbench.data.read.sheet import MAX_CELLS, Chunk, Sheet, check_size, option
from rbfbench.data.read.summaries import statistics_named, summary_labels, summary_rows
from rbfbench.data.settings import MAX_ROWS
from rbfbench.model.columns import Labels, Values, joined, label
from rbfbench.model.encoding import Reading


class Parser:
    """Types a sheet's columns, chunk by chunk.

    Parameters
    ----------
    kinds
        The columns to read, each with its kind, or None to find it.
    sizes
        The largest magnitudes that numeric columns had in training.
    check_marks
        Whether `read_all` refuses a number such as -999 that lies far from the others.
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
        self.sheet, self.sizes = sheet, sizes or {}
        self.columns = {
            name: Column(sheet, name, kinds.get(name, "spare"), reading, decimal, check_marks)
            for name in sheet.names
        }
        self.wanted = {name: self.columns[name] for name in kinds}
        self.marks: dict[str, str] = {}  # the decimal marks that are settled so far
        self.lines = np.arange(0)  # of the rows that `read_all` returned
        self.used = [column for column in self.wanted.values() if not column.is_spare]
        if sheet.preview:
            self._learn(sheet.preview)

    @property
    def kinds(self) -> dict[str, Kind | None]:
        return {name: column.kind for name, column in self.columns.items()}

    @property
    def omitted(self) -> list[str]:
        """The columns that short rows lack."""
        return [name for name, column in self.columns.items() if column.lacking]

    def read(self, chunk: Chunk) -> dict[str, Values]:
        """The chunk's part of each wanted column. Notes and totals may have words for numbers."""
        columns = self._read(chunk)
        for column in self.used:
            totals = {line for line, word in column.strays.items() if statistics_named(word)}
            column.check_numbers({*chunk.lines[list(chunk.aside)].tolist(), *totals})
        self._check_short(finished=False)
        return columns

    def read_all(self) -> dict[str, Values]:
        """The whole columns, without the rows that sum up others."""
        sheet, width = self.sheet, len(self.wanted)
        check_size(sheet.where, sheet.count_rows(min(MAX_ROWS, MAX_CELLS // width)), width)
        parts, numbered, rows = [], [], 0
        labels: dict[int, str] = {}  # such as Total, by row
        for chunk in sheet.chunks:
            check_size(sheet.where, rows + len(chunk.lines), width)
            parts.append(self._read(chunk))
            numbered.append(chunk.lines)
            for cells in (cells for cells in chunk.columns if cells.dtype == object):
                labels |= {rows + row: cells[row] for row in summary_labels(cells)}
            rows += len(chunk.lines)
        if not rows:
            raise InputError(f"{sheet.where} has no rows of data.")
        self._check_short(finished=True)
        columns = {name: joined([part.pop(name) for part in parts]) for name in self.wanted}
        lines, used = np.concatenate(numbered), [columns[column.name] for column in self.used]
        drop = summary_rows(sheet, used, labels, lines) if sheet.free_form else []
        sheet.note_skipped("totals or statistics of other rows", dropped := lines[drop].tolist())
        self.lines = np.delete(lines, drop)
        for name, column in self.wanted.items():
            values = columns[name][np.delete(np.arange(rows), drop)] if drop else columns[name]
            if isinstance(values, Labels):
                values = column.checked_labels(values.pruned() if drop else values, self.lines)
            elif not column.is_spare:
                column.check_numbers(set(dropped))
                if column.check_marks:
                    column.check_gap_marks(values, self.lines)
            columns[name] = values
        return columns

    def _read(self, chunk: Chunk) -> dict[str, Values]:
        self._learn(chunk)
        cells = dict(zip(self.columns, chunk.columns, strict=True))
        for name in (name for name in cells if cells[name].dtype == object):
            self.columns[name].lacking += chunk.lines[np.equal(cells[name], None)].tolist()
        return {name: column.read(cells[name], chunk.lines) for name, column in self.wanted.items()}

    def _check_short(self, finished: bool) -> None:
        """A row may lack text at its end. If it lacks a number, any of its cells may be lost."""
        sheet = self.sheet
        for column in (column for column in reversed(self.columns.values()) if column.lacking):
            if column.kind == "number":
                remedy = f"leave out such rows with {sheet.skipping(column.lacking)}"
            elif finished and column.kind is None and not column.is_spare:
                remedy = f"set {option('ignore', column.name)} if that is the empty column"
            else:
                continue
            raise InputError(
                f"{sheet.at(column.lacking[0])} does not have {len(self.columns)} cells, so it is "
                f"not clear which one is missing. Write NA in its place, or {remedy}."
            )

    def _learn(self, chunk: Chunk) -> None:
        """Settle kinds and decimal marks, and tell the sheet which columns pandas may parse."""
        sheet, cells = self.sheet, dict(zip(self.columns, chunk.columns, strict=True))
        doubtful = {name: column.learn(cells[name]) for name, column in self.columns.items()}
        shown = {column.mark for column in self.used if column.mark}
        for column in self.used:
            if cell := doubtful[column.name]:
                column.mark = self._doubtful_mark(column, cell, cells[column.name], chunk, shown)
        self.marks |= {column.name: column.mark for column in self.used if column.mark}
        if (marks := set(self.marks.values())) == {","} and sheet.delimiter != ",":
            sheet.decimal = ","
        else:
            sheet.decimal = "." if "." in marks or sheet.delimiter != ";" else None
        sheet.as_written = {
            name
            for name, column in self.wanted.items()
            if column.kind != "number" or column.mark not in (None, sheet.decimal)
        }

    def _doubtful_mark(
        self, column: Column, cell: str, cells: np.ndarray, chunk: Chunk, shown: set[str]
    ) -> str:
        """`1,234` is read as the other columns are. Otherwise `1.234` is a decimal, unless the
        delimiter, the training range or whole numbers beside it suggest thousands."""
        sheet, texts = self.sheet, list(map(label, cells))
        if len(shown) == 1:
            if (mark := min(shown)) not in cell:
                value = label(number(cell, mark))
                sheet.remarks.notes.append(
                    f"In '{column.name}', {cell.strip()} is read as {value}."
                )
            return mark
        if sheet.delimiter in (";", ","):
            doubt = sheet.delimiter == ";"
        elif size := self.sizes.get(column.name):
            doubt = max(abs(number(text, ",") or 0) for text in texts) <= 3 * size
        else:  # a program that writes three decimals would write 582.000
            doubt = any(re.fullmatch(r"-?[1-9]\d\d?", t) and not column.is_gap(t) for t in texts)
        if doubt or "." not in cell:
            raise InputError(
                f"{sheet.at(chunk.lines[list(cells).index(cell)])}: '{cell}' in the column "
                f"'{column.name}' could be {label(number(cell, '.'))} or "
                f"{label(number(cell, ','))}. Give the decimal mark as {option('decimal')}."
            )
        return "."
