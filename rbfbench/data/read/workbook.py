"""Excel and OpenDocument workbooks."""

import re
import warnings
import zipfile
from collections.abc import Collection
from itertools import islice
from typing import Any, BinaryIO

from rbfbench.core.errors import InputError
from rbfbench.core.settings import suggest
from rbfbench.core.wording import listed
from rbfbench.data.dataset_settings import FileSettings, option
from rbfbench.data.read.cells import as_cell, is_filled
from rbfbench.data.read.header import HEAD_ROWS, Head
from rbfbench.data.read.sheet import Sheet, check_size, chunk_rows, too_large
from rbfbench.model.columns import label

_MAX_UNPACKED = 1_000_000_000  # bytes: about 30 million cells
Grid = dict[int, list[Any]]  # rows by their number


def open_workbook(
    sheet: Sheet, file: BinaryIO, settings: FileSettings, wanted: Collection[str]
) -> None:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    is_sparse = zipfile.is_zipfile(file) and _is_sparse(sheet.where, zipfile.ZipFile(file))
    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
        ordinary = SheetVisibleEnum.Visible, SheetTypeEnum.WorkSheet
        shown = [page.name for page in book.sheets_metadata if (page.visible, page.typ) == ordinary]
        grids = {
            name: _sparse_grid(sheet.where, file, name) if is_sparse else _grid(book, name)
            for name in _candidates(sheet.where, book.sheet_names, shown, settings.sheet)
        }
    except CalamineError as error:
        raise InputError(
            f"{sheet.where} is damaged, has a password or a cell far from the table, or is no "
            f"workbook ({error}). Copy the table into a new file."
        ) from None
    name = _choose(sheet.where, grids, wanted)
    if len(book.sheet_names) > 1:
        sheet.remarks.notes.append(f"Read the sheet '{name}'.")
    rows = [
        (number, [as_cell(value) for value in row])
        for number, row in grids[name].items()
        if number >= (settings.header or 1) and number not in sheet.skip
    ]
    head = list(islice((row for row in rows if is_filled(row[1])), HEAD_ROWS))
    body, size = Head(sheet, head).body(settings.header, wanted), chunk_rows(len(head[0][1]))
    body.deliver(head, (rows[k : k + size] for k in range(0, len(rows), size)))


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
        quoted = listed(f"'{name}'" for name in tables)
        raise InputError(f"{where} has data in the sheets {quoted}; choose with {option('sheet')}.")
    return max(tables or grids, key=lambda name: len(grids[name]))


def _grid(book: Any, name: str) -> Grid:
    from python_calamine import MergedCellsNotSupported

    try:
        merged = (page := book.get_sheet_by_name(name, load_merged_cells=True)).merged_cell_ranges
    except MergedCellsNotSupported:
        merged, page = [], book.get_sheet_by_name(name, load_merged_cells=False)
    grid = {n: row for n, row in enumerate(page.iter_rows(), 1) if row.count("") < len(row)}
    if grid and len(grid) > max(grid) / 100:  # blank rows inside a table are rows to predict
        grid = {n: grid.get(n) or [""] * page.width for n in range(1, max(grid) + 1)}
    for (top, left), (bottom, right) in merged if grid else ():
        _unmerge(grid, top + 1, bottom + 1, left - page.start[1], right - page.start[1])
    return grid


def _unmerge(grid: Grid, top: int, bottom: int, left: int, right: int) -> None:
    if 0 <= left < len(grid.get(top, ())):
        # Text that spans columns is a title, and would pass for a header if it were repeated.
        value = grid[top][left]
        stop = left + 1 if isinstance(value, str) else min(right + 1, len(grid[top]))
        for number in filter(grid.__contains__, range(top, bottom + 1)):
            grid[number][left:stop] = [value] * (stop - left)


def _is_sparse(where: str, archive: zipfile.ZipFile) -> bool:
    """Whether an .xlsx declares far more cells than it holds. calamine would allocate them all."""
    if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED:
        raise too_large(where, f"{_MAX_UNPACKED:,} bytes in an unpacked workbook")
    for part in (part for part in archive.infolist() if "worksheets/" in part.filename):
        end = re.search(rb'dimension ref="\w+:([A-Z]+)(\d{1,7})', archive.open(part).read(4096))
        if end and 26 ** len(end[1]) * int(end[2]) > 1_000_000 + 30 * part.file_size:
            return True
    return False


def _sparse_grid(where: str, file: BinaryIO, name: str) -> Grid:
    """openpyxl is ten times slower than calamine, but keeps only the cells that exist."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions
        page = openpyxl.load_workbook(file, data_only=True)[name]
    cells = {at: cell.value for at, cell in page._cells.items() if cell.value is not None}
    rows, columns = (sorted({at[axis] for at in cells}) for axis in (0, 1))
    check_size(where, len(rows), len(columns))
    grid = {row: [cells.get((row, column), "") for column in columns] for row in rows}
    for span in (span for span in page.merged_cells.ranges if span.min_col in columns):
        left = columns.index(span.min_col)
        _unmerge(grid, span.min_row, span.max_row, left, left + span.max_col - span.min_col)
    return grid
