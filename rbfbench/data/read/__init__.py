"""Tables as people have them, read in chunks: file, then layout, then the cells of each column."""

import gzip
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from rbfbench.core.errors import InputError
from rbfbench.data.read.binary import open_arrays, open_parquet, open_workbook
from rbfbench.data.read.sheet import Sheet
from rbfbench.data.read.text import open_text
from rbfbench.data.settings import FileSettings

# By content, since exports are often misnamed: an ".xls" may be text, and a ".csv" a workbook.
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@contextmanager
def open_sheet(path: Path, settings: FileSettings, wanted: Collection[str] = ()) -> Iterator[Sheet]:
    """`wanted` are names that the header should hold, which helps to find it."""
    try:
        with path.open("rb") as file:
            start = file.read(4)
            file.seek(0)
            if path.suffix.lower() in (".npz", ".npy"):
                yield open_arrays(path)
            elif start in _WORKBOOKS:
                yield open_workbook(file, path.name, settings, wanted)
            elif start == b"PAR1":
                yield open_parquet(file, path.name)
            else:
                stream = gzip.GzipFile(fileobj=file) if start[:2] == b"\x1f\x8b" else file
                yield open_text(stream, path.name, settings, wanted)
    except (OSError, EOFError) as error:
        raise InputError(f"Reading {path} failed: {error}") from None
