"""Workbooks, Parquet and NumPy files."""

import zipfile
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from rbfbench.core.errors import InputError, import_extra
from rbfbench.core.settings import suggest
from rbfbench.data.read.layout import lay_out
from rbfbench.data.read.sheet import Cells, Chunk, Sheet, chunk_rows, column_names, option
from rbfbench.data.settings import FileSettings
from rbfbench.model.columns import label


def open_workbook(
    file: BinaryIO, where: str, settings: FileSettings, wanted: Collection[str]
) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook

    def text(cell: Any) -> str:
        if type(cell) is not float:
            return str(cell)
        written = label(cell)
        if written[-4:-3] == "." and 1 <= abs(cell) < 1000:
            written += "0"  # or 1.234 could pass for thousands
        return written.replace(".", settings.decimal or ".")

    try:
        book = CalamineWorkbook.from_filelike(file)
        name = _sheet_name(book, where, settings.sheet, wanted)
        page = book.get_sheet_by_name(name, load_merged_cells=not where.lower().endswith(".ods"))
        grid = page.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise InputError(
            f"{where} is damaged, has a password or is no workbook ({error}); save it again."
        ) from None
    for (top, left), (bottom, right) in page.merged_cell_ranges or []:
        if top < len(grid) and left < len(grid[top]):
            value = grid[top][left]
            # Text that spans columns is a title, and would pass for a header if it were repeated.
            stop = left + 1 if isinstance(value, str) else min(right + 1, len(grid[top]))
            for row in grid[top : bottom + 1]:
                row[left:stop] = [value] * (stop - left)
    sheet = Sheet(where, [], iter(()))
    if len(book.sheet_names) > 1:
        sheet.remarks.notes.append(f"Read the sheet '{page.name}'.")
    rows = ((number, [text(cell) for cell in row]) for number, row in enumerate(grid, 1))
    return lay_out(sheet, rows, settings.header, wanted)


def _sheet_name(book: Any, where: str, choice: str | int | None, wanted: Collection[str]) -> str:
    names = book.sheet_names
    if str(choice) in names and choice is not None:
        return str(choice)
    if str(choice).isdecimal() and 1 <= int(str(choice)) <= len(names):
        return names[int(str(choice)) - 1]
    if choice is not None:
        raise InputError(f"{where} has no sheet '{choice}'; {suggest(choice, names)}")
    if len(names) == 1:
        return names[0]
    pages = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    tables = [page for page in pages if page.height and page.width > 1]
    if len(tables) > 1 and wanted:
        tables = [page for page in tables if _holds(page, wanted)] or tables
    if len(tables) > 1:
        listed = ", ".join(f"'{page.name}'" for page in tables)
        raise InputError(f"{where} has data in the sheets {listed}; choose with {option('sheet')}.")
    return max(tables or pages, key=lambda page: page.height).name


def _holds(page: Any, names: Collection[str]) -> bool:
    return any(set(names) <= set(map(label, row)) for row in page.to_python(nrows=50))


def open_parquet(file: BinaryIO, where: str) -> Sheet:
    arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
    damaged = f"{where} is a damaged Parquet file; write it again"
    try:
        source = parquet.ParquetFile(file)
    except arrow.ArrowException as error:
        raise InputError(f"{damaged} ({error})") from None
    index = (source.schema_arrow.pandas_metadata or {}).get("index_columns", [])
    names = [name for name in source.schema_arrow.names if not name.startswith("__index_level_")]
    names.sort(key=lambda name: name not in index)  # pandas stores its index last

    def cells(column: Any) -> Cells:
        if arrow.types.is_floating(column.type) or arrow.types.is_integer(column.type):
            return column.to_numpy(zero_copy_only=False)
        return [label(value) for value in column.to_pylist()]

    def chunks() -> Iterator[Chunk]:
        first = 1
        try:
            for batch in source.iter_batches(chunk_rows(len(names)), columns=names):
                yield Chunk(range(first, first + len(batch)), [cells(batch[n]) for n in names])
                first += len(batch)
        except arrow.ArrowException as error:
            raise InputError(f"{damaged} ({error})") from None

    sheet = Sheet(where, [], chunks())
    sheet.names = column_names(names, where, sheet.remarks)
    return sheet


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        loaded = np.load(path, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"column": loaded}
        with loaded:
            return {name: np.asarray(array) for name, array in loaded.items()}
    except (OSError, EOFError, ValueError, zipfile.BadZipFile, zlib.error):
        raise InputError(
            f"{path.name} is damaged, or holds Python objects, which are never loaded since that "
            "can run code. Save arrays of numbers or of str with numpy.savez."
        ) from None


def join_split(arrays: dict[str, np.ndarray]) -> tuple[dict[str, np.ndarray], int | None]:
    """`x_train` and `x_test` as one `x`, and where the test rows start, if all come in pairs."""
    stems = [name.removesuffix("_train") for name in arrays if name.endswith("_train")]
    pairs = {stem: (arrays[f"{stem}_train"], arrays.get(f"{stem}_test")) for stem in stems}
    joined = {
        stem: np.concatenate([train, test])
        for stem, (train, test) in pairs.items()
        if test is not None and test.ndim == train.ndim > 0 and test.shape[1:] == train.shape[1:]
    }
    if not joined or 2 * len(joined) != len(arrays):
        return arrays, None
    return joined, len(arrays[f"{stems[0]}_train"])


def _texts(array: np.ndarray) -> list[str]:
    return [label(value) for value in array]


def open_arrays(path: Path) -> Sheet:
    """A vector is a column; a matrix `x` is the columns `x_1`, `x_2` and so on."""
    arrays, own_test_from = join_split(load_arrays(path))
    titles = next((arrays.pop(k) for k in ("columns", "feature_names") if k in arrays), np.empty(0))
    target_titles = arrays.pop("target_names", np.empty(0))  # or, as scikit-learn has it, classes
    arrays = {name: array for name, array in arrays.items() if array.ndim}
    if len({len(array) for array in arrays.values()}) != 1 or any(
        array.ndim > 2 or array.dtype.kind == "c" for array in arrays.values()
    ):
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items()) or "nothing"
        raise InputError(f"{path.name} must hold real arrays with a row per sample, not {shapes}.")
    names, columns, outputs = [], [], []
    for key, array in arrays.items():
        is_output = key.lower() in ("y", "target", "targets", "label", "labels")
        if array.dtype.names:
            added, parts = list(array.dtype.names), [array[name] for name in array.dtype.names]
        else:
            parts = [array] if array.ndim == 1 else list(array.T)
            stem = "column" if len(arrays) == 1 else key
            added = [key] if len(parts) == 1 else [f"{stem}_{k + 1}" for k in range(len(parts))]
            if is_output and target_titles.shape == (len(parts),):
                added = _texts(target_titles)
            elif array.ndim == 2 and titles.shape == (len(parts),):
                added = _texts(titles)
        names += added
        columns += parts
        outputs += added if is_output else []

    if any(column.ndim > 1 for column in columns):
        raise InputError(f"{path.name} has records that hold arrays; save those on their own.")

    def chunks() -> Iterator[Chunk]:
        for first in range(0, len(columns[0]) if columns else 0, size := chunk_rows(len(columns))):
            parts = [column[first : first + size] for column in columns]
            cells = [p if p.dtype.kind in "iuf" else _texts(p) for p in parts]
            yield Chunk(range(first + 1, first + len(parts[0]) + 1), cells)

    sheet = Sheet(path.name, [], chunks(), outputs=outputs, own_test_from=own_test_from)
    sheet.names = column_names(names, path.name, sheet.remarks)
    sheet.named = len(arrays) > 1 or not names or names[0] != "column_1"
    return sheet
