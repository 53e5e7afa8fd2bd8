"""From a file to typed columns: a format's module opens a `Sheet`, and `Parser` types its cells."""

import gzip
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from rbfbench.core.errors import InputError
from rbfbench.data.dataset_settings import FileSettings, option
from rbfbench.data.read.numpy_matlab import open_arrays
from rbfbench.data.read.records import open_parquet
from rbfbench.data.read.sheet import Sheet
from rbfbench.data.read.text import open_text
from rbfbench.data.read.workbook import open_workbook


@contextmanager
def open_sheet(
    path: Path, settings: FileSettings, wanted: Collection[str] = (), can_skip: bool = True
) -> Iterator[Sheet]:
    """Open a table. `wanted` are names that its header should hold, which helps to find it.

    `can_skip` is false if `settings.skip_rows` belongs to another file.
    """
    sheet = Sheet(path.name, frozenset(settings.skip_rows if can_skip else ()), can_skip)
    try:
        with path.open("rb") as file:
            # By content where possible, since an ".xls" may be text, and a ".csv" a workbook.
            start = file.read(4)
            file.seek(0)
            if path.suffix.lower() in (".npz", ".npy", ".mat"):
                open_arrays(sheet, path)
            elif start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
                open_workbook(sheet, file, settings, wanted)
            elif start == b"PAR1":
                open_parquet(sheet, file)
            elif start[:2] == b"\x1f\x8b":
                sheet.count_rows = lambda limit: _count_lines(path, limit)
                open_text(sheet, gzip.GzipFile(fileobj=file), settings, wanted)
            else:
                open_text(sheet, file, settings, wanted)
            yield sheet
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path.name} is not {sheet.encoding} text ({error.reason}). Set {option('encoding')} "
            "to the one that it was saved in, such as cp1252, cp1251, shift_jis or gbk."
        ) from None
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"Reading {path} failed; it may be damaged ({error}).") from None


def _count_lines(path: Path, limit: int) -> int:
    """Unpacking without parsing shows within a second or two that a file is too long."""
    lines = 0
    with gzip.open(path) as file:
        while lines <= limit and (block := file.read(1 << 20)):
            lines += block.count(b"\n") or block.count(b"\r")
    return lines
