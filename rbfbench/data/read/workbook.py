"""Excel and OpenDocument workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, BinaryIO

from rbfbench.core.errors import InputError
from rbfbench.core.settings import suggest
from rbfbench.data.read.cells import as_cell, is_filled
from rbfbench.data.read.layout import HEAD_ROWS, lay_out
from rbfbench.data.read.sheet import Sheet, check_size, chunk_rows, option, too_large
from rbfbench.data.settings import FileSettings
from rbfbench.model.columns import label

_MAX_UNPACKED = 1_000_000_000  # bytes: about 30 million cells
_FAR_CELL = re.compile(rb' r="([A-Z]{2,3})\d+"[^>/]*>')
_LAST_CELL = re.compile(rb'.* r="[A-Z]+(\d+)"[^>/]*>', re.DOTALL)
_LONG_GAP = re.compile(
    rb'rows-repeated="\d{4,}"(?=[^>]*>(?:<table:table-cell(?![^>]*value)[^>]*/>)+</table:table-row>)'
)
Grid = dict[int, list[Any]]  # rows by their number


def open_workbook(
    sheet: Sheet, file: BinaryIO, settings: FileSettings, wanted: Collection[str]
) -> None:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    scattered = False
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED:
                raise too_large(sheet.where, f"{_MAX_UNPACKED:,} bytes in an unpacked workbook")
            # calamine allocates the rectangle around all cells: gigabytes, for one in the last row.
            scattered = _is_scattered(archive)
            file = _without_long_gaps(archive) if "content.xml" in archive.namelist() else file
    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
        shown = [
            page.name
            for page in book.sheets_metadata
            if page.visible == SheetVisibleEnum.Visible and page.typ == SheetTypeEnum.WorkSheet
        ]
        names = _candidates(sheet.where, book.sheet_names, shown, settings.sheet)
        grids = _sparse_grids(sheet.where, file, names) if scattered else _grids(book, names)
        tables = dict(zip(names, grids, strict=True))
    except CalamineError as error:
        raise InputError(
            f"{sheet.where} is damaged, too large, has a password or is no workbook ({error}); "
            "save it again."
        ) from None
    name = _choose(sheet.where, tables, wanted)
    if len(book.sheet_names) > 1:
        sheet.remarks.notes.append(f"Read the sheet '{name}'.")
    rows = [
        (number, [as_cell(value) for value in row])
        for number, row in tables[name].items()
        if number >= (settings.header or 1) and number not in sheet.skip
    ]
    head = list(islice((row for row in rows if is_filled(row[1])), HEAD_ROWS))
    body = lay_out(sheet, head, settings.header, wanted)
    size = chunk_rows(len(sheet.names))
    sheet.chunks = body.chunks(rows[k : k + size] for k in range(0, len(rows), size))


def _candidates(where: str, names: list[str], shown: list[str], choice: Any) -> list[str]:
    if choice is None:
        return shown or names
    if str(choice) in names:
        return [str(choice)]
    if str(choice).isdecimal() and 1 <= int(choice) <= len(shown):
        return [shown[int(choice) - 1]]
    raise InputError(f"{where} has no sheet '{choice}'; {suggest(choice, names)}")


def _choose(where: str, grids: dict[str, Grid], wanted: Collection[str]) -> str:
    heads = {name: list(islice(grid.values(), HEAD_ROWS)) for name, grid in grids.items()}
    tables = [n for n, head in heads.items() if any(len(r) - r.count("") > 1 for r in head)]
    named = [n for n in tables if any(set(wanted) <= set(map(label, r)) for r in heads[n])]
    if len(tables := named or tables) > 1:
        listed = ", ".join(f"'{name}'" for name in tables)
        raise InputError(f"{where} has data in the sheets {listed}; choose with {option('sheet')}.")
    return max(tables or grids, key=lambda name: len(grids[name]))


def _grids(book: Any, names: list[str]) -> Iterator[Grid]:
    from python_calamine import MergedCellsNotSupported

    for name in names:
        try:
            page = book.get_sheet_by_name(name, load_merged_cells=True)
        except MergedCellsNotSupported:
            page = book.get_sheet_by_name(name, load_merged_cells=False)
        rows = enumerate(page.iter_rows(), 1)
        grid = {number: row for number, row in rows if row.count("") < len(row)}
        if grid and len(grid) > max(grid) / 100:  # blank rows inside a table are rows to predict
            grid = {n: grid.get(n) or [""] * page.width for n in range(1, max(grid) + 1)}
        with suppress(MergedCellsNotSupported):
            for (top, left), (bottom, right) in page.merged_cell_ranges if grid else ():
                _unmerge(grid, top + 1, bottom + 1, left - page.start[1], right - page.start[1])
        yield grid


def _unmerge(grid: Grid, top: int, bottom: int, left: int, right: int) -> None:
    if not 0 <= left < len(grid.get(top, ())):
        return
    value = grid[top][left]
    # Text that spans columns is a title, and would pass for a header if it were repeated.
    stop = left + 1 if isinstance(value, str) else min(right + 1, len(grid[top]))
    for number in filter(grid.__contains__, range(top, bottom + 1)):
        grid[number][left:stop] = [value] * (stop - left)


def _is_scattered(archive: zipfile.ZipFile) -> bool:
    """Whether an .xlsx has a cell far from the rest."""
    for part in (part for part in archive.infolist() if "worksheets/" in part.filename):
        rows, columns = 0, 26
        with archive.open(part) as xml:
            while block := xml.read(1 << 24):
                for letters in set(_FAR_CELL.findall(block)):
                    columns = max(columns, (letters[0] - 63) * 26 ** (len(letters) - 1))
                rows = int(last[1]) if (last := _LAST_CELL.match(block)) else rows
        if rows * columns > 1_000_000 + part.file_size:
            return True
    return False


def _without_long_gaps(archive: zipfile.ZipFile) -> BinaryIO:
    """An .ods file in which each run of 1,000 empty rows or more counts as 100."""
    with zipfile.ZipFile(shorter := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, _LONG_GAP.sub(b'rows-repeated="100"', archive.read(name)))
    return shorter


def _sparse_grids(where: str, file: BinaryIO, names: list[str]) -> Iterator[Grid]:
    """openpyxl is ten times slower than calamine, but keeps only the cells that exist."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions
        book = openpyxl.load_workbook(file, data_only=True)
    for page in (book[name] for name in names):
        cells = {at: cell.value for at, cell in page._cells.items() if cell.value is not None}
        rows, columns = (sorted({at[axis] for at in cells}) for axis in (0, 1))
        check_size(where, len(rows), len(columns))
        grid = {row: [cells.get((row, column), "") for column in columns] for row in rows}
        for span in page.merged_cells.ranges:
            if span.min_col in columns:
                left = columns.index(span.min_col)
                _unmerge(grid, span.min_row, span.max_row, left, left + span.max_col - span.min_col)
        yield grid
