"""NumPy's .npz and .npy, and MATLAB's .mat."""

import math
import re
import struct
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from rbfbench.core.errors import InputError
from rbfbench.data.read.sheet import MAX_CELLS, Sheet, check_size, chunk_rows, too_large
from rbfbench.model.columns import label

_MAX_BYTES = 8 * MAX_CELLS
_TITLES = re.compile(r"(?i)columns|(col|column|var|variable|feature)?_?(names|headers)")
Arrays = dict[str, np.ndarray]


def open_arrays(sheet: Sheet, path: Path) -> None:
    """A vector is a column; a matrix `x` is the columns `x_1`, `x_2` and so on."""
    is_matlab = path.suffix.lower() == ".mat"
    arrays, sheet.own_test_from = join_split(_load_matlab(path) if is_matlab else load_arrays(path))
    titles = next((arrays.pop(key) for key in filter(_TITLES.fullmatch, arrays)), np.empty(0))
    target_titles = arrays.pop("target_names", np.empty(0))  # or, as scikit-learn has it, classes
    arrays = {name: array for name, array in arrays.items() if array.ndim}
    if is_matlab and len(arrays) > 1:
        # MATLAB's networks take a sample per column. The length that all arrays share tells.
        rows = max(set.intersection(*(set(array.shape) for array in arrays.values())), default=0)
        if rows:
            arrays = {name: a if len(a) == rows else a.T for name, a in arrays.items()}
    if len({len(array) for array in arrays.values()}) != 1 or any(
        array.ndim > 2 or array.dtype.kind == "c" or not array.size for array in arrays.values()
    ):
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items()) or "nothing"
        raise InputError(f"{path.name} must hold real arrays with a row per sample, not {shapes}.")
    check_size(path.name, 0, sum(array[0].size for array in arrays.values() if array.ndim == 2))
    outputs = {"y", "target", "targets", "label", "labels"}
    if set(arrays) in ({"P", "T"}, {"p", "t"}, {"X", "T"}):  # as newrb names them
        outputs.add("t")
    names, columns = [], []
    for key, array in arrays.items():
        if array.dtype.names:
            added, parts = list(array.dtype.names), [array[name] for name in array.dtype.names]
        else:
            parts = [array] if array.ndim == 1 else list(array.T)
            stem = "column" if len(arrays) == 1 else key
            added = [key] if len(parts) == 1 else [f"{stem}_{k + 1}" for k in range(len(parts))]
            if key.lower() in outputs and target_titles.shape == (len(parts),):
                added = list(map(label, target_titles))
            elif array.ndim == 2 and titles.shape == (len(parts),):
                added = list(map(label, titles))
        names += added
        columns += parts
        sheet.outputs += added if key.lower() in outputs else []
    if any(column.ndim > 1 for column in columns):
        raise InputError(f"{path.name} has records that hold arrays; save those on their own.")
    sheet.set_names(names)
    sheet.named = len(arrays) > 1 or names[0] != "column_1"
    size = chunk_rows(len(columns))
    sheet.chunks = (
        sheet.numbered(first + 1, [column[first : first + size] for column in columns])
        for first in range(0, len(columns[0]), size)
    )


def load_arrays(path: Path) -> Arrays:
    """The arrays of an .npz or .npy file, whose sizes are checked before any is loaded."""
    try:
        with path.open("rb") as file:
            archive = zipfile.ZipFile(file) if zipfile.is_zipfile(file) else None
            parts = map(archive.open, archive.namelist()) if archive else [path.open("rb")]
            headers = list(map(_header, parts))
            size = sum(math.prod(shape) * dtype.itemsize for shape, _, dtype in headers)
            _check_shapes(path.name, [shape for shape, _, _ in headers], size)
            file.seek(0)
            loaded = np.load(file, allow_pickle=False)
            return dict(loaded) if archive else {"column": loaded}
    except InputError:
        raise
    except (OSError, EOFError, ValueError, zipfile.BadZipFile, zlib.error):
        raise InputError(
            f"{path.name} is damaged, or holds Python objects, which are never loaded since that "
            "can run code. Save arrays of numbers or of str with numpy.savez."
        ) from None


def join_split(arrays: Arrays) -> tuple[Arrays, int | None]:
    """`x_train` and `x_test` as one `x`, and where the test rows start, if all come in pairs."""
    stems = [name.removesuffix("train") for name in arrays if name.endswith("train")]
    pairs = {stem: (arrays[f"{stem}train"], arrays.get(f"{stem}test")) for stem in stems}
    joined = {
        stem.rstrip("_") or "column": np.concatenate([train, test])
        for stem, (train, test) in pairs.items()
        if test is not None and test.ndim == train.ndim > 0 and test.shape[1:] == train.shape[1:]
    }
    if not joined or 2 * len(joined) != len(arrays):
        return arrays, None
    return joined, len(arrays[f"{stems[0]}train"])


def _check_shapes(where: str, shapes: list[tuple[int, ...]], size: int) -> None:
    """`size` is in bytes. Arrays of more than two axes are images, whose reader limits them."""
    tables = [(*shape, 1, 1)[:2] for shape in shapes if len(shape) < 3]
    if size > _MAX_BYTES or sum(map(math.prod, tables)) > MAX_CELLS:
        raise too_large(where, f"{MAX_CELLS:,} cells, or {_MAX_BYTES:,} bytes")
    for shape in tables:
        check_size(where, *shape)


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    with file:
        is_first = npy.read_magic(file) == (1, 0)
        return (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(file)


def _load_matlab(path: Path) -> Arrays:
    """Numeric, logical and text arrays, alone or as the fields of a struct."""
    from scipy.io import matlab

    try:
        # Samples may be columns; and whosmat does not look into structs and cells.
        shapes = [tuple(sorted(shape, reverse=True)) for _, shape, _ in matlab.whosmat(path)]
        _check_shapes(path.name, shapes, _unpacked_bytes(path))
        loaded = matlab.loadmat(path, simplify_cells=True)
    except InputError:
        raise
    except Exception:  # SciPy raises many kinds on a damaged file
        raise InputError(
            f"{path.name} is damaged, or in MATLAB's format 7.3, or holds a table object. Save "
            "plain arrays with save(..., '-v7'), or use writetable."
        ) from None
    variables: dict[str, Any] = {}
    for name, value in loaded.items():
        if not name.startswith("__"):
            variables |= value if isinstance(value, dict) else {name: value}
    for name, value in variables.items():
        cells = value.flat if isinstance(value, np.ndarray) and value.dtype.hasobject else ()
        is_array = isinstance(value, np.ndarray | str | int | float)
        if not is_array or any(np.size(cell) > 1 or isinstance(cell, dict) for cell in cells):
            raise InputError(
                f"{path.name}: '{name}' is no full array of numbers or text. Save the data without "
                "it, or use writetable."
            )
    return {name: np.asarray(value) for name, value in variables.items()}


def _unpacked_bytes(path: Path) -> int:
    """The sum of the sizes that the compressed variables of a version 7 file declare."""
    total = 0
    with path.open("rb") as file:
        order = {b"IM": "<", b"MI": ">"}.get(file.read(128)[126:])
        while order and len(tag := file.read(8)) == 8:
            kind, size = struct.unpack(f"{order}II", tag)
            end = file.tell() + size
            if kind == 15:  # miCOMPRESSED
                inner = zlib.decompressobj().decompress(file.read(min(size, 4096)), 8)
                total += struct.unpack(f"{order}II", inner)[1]
            file.seek(end)
    return total
