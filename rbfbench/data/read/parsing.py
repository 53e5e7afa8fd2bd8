"""From a sheet's chunks to whole columns, with the checks that span columns."""

import re
from itertools import chain

import numpy as np

from rbfbench.core.errors import InputError
from rbfbench.data.read.cells import number
from rbfbench.data.read.column import Column, Kind
from rbfbench.data.read.sheet import MAX_CELLS, Cells, Chunk, Sheet, check_size, option
from rbfbench.data.read.summaries import summary_labels, summary_rows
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
        self.short: dict[int, list[int]] = {}  # the lines of short rows, by their number of cells
        self.lines = np.arange(0)  # of the rows that `read_all` returned

    @property
    def kinds(self) -> dict[str, Kind | None]:
        return {name: column.kind for name, column in self.columns.items()}

    @property
    def omitted(self) -> list[str]:
        """The columns that short rows lack."""
        return self.sheet.names[min(self.short) :] if self.short else []

    def read_all(self) -> dict[str, Values]:
        """The whole columns, without the rows that sum up others."""
        sheet, width = self.sheet, len(self.wanted)
        check_size(sheet.where, sheet.count_rows(min(MAX_ROWS, MAX_CELLS // width)), width)
        parts: dict[str, list[Values]] = {name: [] for name in self.wanted}
        called: dict[int, tuple[str, str]] = {}  # by row, a column and its label such as Total
        numbered, rows = [], 0
        for chunk in sheet.chunks:
            check_size(sheet.where, rows + len(chunk.lines), width)
            for name, values in self.read(chunk).items():
                parts[name].append(values)
            for name, cells in zip(sheet.names, map(_as_array, chunk.columns), strict=True):
                for row in summary_labels(cells) if cells.dtype == object else ():
                    called[rows + row] = name, cells[row]
            at, rows = chunk.lines, rows + len(chunk.lines)
            numbered.append(
                np.arange(at.start, at.stop) if isinstance(at, range) else np.array(at, int)
            )
        if not rows:
            raise InputError(f"{sheet.where} has no rows of data.")
        self._check_short(finished=True)
        columns = {name: joined(parts.pop(name)) for name in self.wanted}
        self.lines = np.concatenate(numbered)
        used = {name: v for name, v in columns.items() if not self.wanted[name].is_spare}
        if sheet.free_form and (drop := summary_rows(sheet, used, called, self.lines)).any():
            sheet.note_skipped("totals or statistics of other rows", self.lines[drop].tolist())
            self.lines = self.lines[~drop]
            for name, values in columns.items():
                columns[name] = (
                    values[~drop].pruned() if isinstance(values, Labels) else values[~drop]
                )
        return {name: self.wanted[name].finish(v, self.lines) for name, v in columns.items()}

    def read(self, chunk: Chunk) -> dict[str, Values]:
        """The chunk's part of each wanted column."""
        cells = dict(zip(self.columns, map(_as_array, chunk.columns), strict=True))
        for name, column in self.columns.items():
            column.kind = column.kind or column.find_kind(cells[name], chunk)
        for line, count in chunk.short:
            self.short.setdefault(count, []).append(line)
        self._check_short(finished=False)
        self._settle_marks(cells, chunk)
        self._delegate_numbers()
        return {name: column.read(cells[name], chunk) for name, column in self.wanted.items()}

    def _check_short(self, finished: bool) -> None:
        """A row may lack text at its end. If it lacks a number, any of its cells may be lost."""
        for column in map(self.columns.__getitem__, self.omitted):
            unknown = finished and column.kind is None and not column.is_spare
            if not unknown and column.kind != "number":
                continue
            position = self.sheet.names.index(column.name)
            lines = sorted(chain(*(at for count, at in self.short.items() if count <= position)))
            remedy = f"leave out such rows with {self.sheet.skipping(lines)}"
            if unknown:
                remedy = f"set {option('ignore', column.name)} if that is the empty column"
            raise InputError(
                f"{self.sheet.at(lines[0])} does not have {len(self.columns)} cells, so it is not "
                f"clear which one is missing. Write NA in its place, or {remedy}."
            )

    def _settle_marks(self, cells: dict[str, np.ndarray], chunk: Chunk) -> None:
        """`1,234` is read as its column's other cells are, or else as the other columns are."""
        doubtful = {
            name: column.find_mark(cells[name])
            for name, column in self.wanted.items()
            if column.kind == "number" and not column.mark and cells[name].dtype == object
        }
        used = {name: column for name, column in self.wanted.items() if not column.is_spare}
        shown = {column.mark for column in used.values() if column.mark}
        for name, cell in doubtful.items():
            if cell is None or (column := self.columns[name]).is_spare:
                continue
            if len(shown) == 1:
                column.mark = mark = min(shown)
                if mark not in cell:
                    note = f"In '{name}', {cell.strip()} is read as {label(number(cell, mark))}."
                    self.sheet.remarks.notes.append(note)
            elif "." in cell and not self._may_be_thousands(column, list(map(label, cells[name]))):
                column.mark = "."
            else:
                raise InputError(
                    f"{self.sheet.at(chunk.lines[list(cells[name]).index(cell)])}: '{cell}' in the "
                    f"column '{name}' could be {label(number(cell, '.'))} or "
                    f"{label(number(cell, ','))}. Give the decimal mark as {option('decimal')}."
                )
        self.marks.update({name: c.mark for name, c in used.items() if c.mark})

    def _may_be_thousands(self, column: Column, cells: list[str]) -> bool:
        """Whether a column of numbers like 1.234 gives reason to doubt that they are decimals."""
        if self.sheet.delimiter in (";", ","):
            return self.sheet.delimiter == ";"
        if column.name in self.sizes:
            return max(abs(number(cell, ",") or 0) for cell in cells) <= 3 * self.sizes[column.name]
        # A program that writes three decimals would write 582.000.
        return any(re.fullmatch(r"-?[1-9]\d{1,2}", c) and not column.is_gap(c) for c in cells)

    def _delegate_numbers(self) -> None:
        """Tell the sheet which columns pandas may parse from now on, and with which mark."""
        sheet, marks = self.sheet, set(self.marks.values())
        if marks == {","} and sheet.delimiter != ",":
            sheet.decimal = ","
        else:
            sheet.decimal = "." if "." in marks or sheet.delimiter != ";" else None
        sheet.as_written = {
            name
            for name, column in self.wanted.items()
            if column.kind != "number" or column.mark not in (None, sheet.decimal)
        }


def _as_array(cells: Cells) -> np.ndarray:
    is_numeric = isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf"
    return np.asarray(cells, None if is_numeric else object)
