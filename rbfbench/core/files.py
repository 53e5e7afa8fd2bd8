"""Writing files: whole or not at all, and with users' text kept as text."""

import filecmp
import itertools
import os
import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from rbfbench.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"\s*[-=+@]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"\s*[-+][\d.,]*([eE][-+]?\d+)?\s*%?")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path beside `path` that takes its place if the block ends without an error."""
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield scratch
        scratch.replace(path)
    except BaseException:
        scratch.unlink(missing_ok=True)
        raise


@contextmanager
def replacing_output(path: Path, notes: list[str]) -> Iterator[Path]:
    """`replacing`, for a file that the user may have edited. If the new one differs, the old one
    stays beside it under a name that is added to `notes`."""
    with replacing(path) as scratch:
        yield scratch
        if path.is_file() and path.stat().st_size and not filecmp.cmp(scratch, path, shallow=False):
            names = (path.with_stem(f"{path.stem}.previous-{n}") for n in itertools.count(1))
            kept = next(name for name in names if not name.exists())
            path.rename(kept)
            notes.append(f"The earlier {path.name} is kept as {kept.name}.")


def check_replaceable(path: Path, is_ours: Callable[[BinaryIO], bool], kind: str) -> None:
    """An output may replace an empty file or one that `is_ours`, and no other."""
    if not path.exists():
        return
    if path.is_file():
        with path.open("rb") as file:
            if not file.peek(1) or is_ours(file):
                return
    raise InputError(
        f"{path} exists and is not {kind}, so it is kept; remove it, or choose another --out."
    )


def write_atomic(path: Path, content: str | bytes, sync: bool = False) -> None:
    """`sync` waits for the disk, so that the file also survives a power cut."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        if sync:
            file.flush()
            os.fsync(file.fileno())


def inert(cell: object) -> object:
    """The cell, behind an apostrophe if a spreadsheet would run it as a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def write_csv(path: Path, frame: "pd.DataFrame") -> None:
    """The frame as CSV, without its index, in which no name or cell is a formula."""
    safe = frame.set_axis(range(frame.shape[1]), axis=1)
    for position, column in list(safe.items()):
        if column.dtype.kind == "O":
            safe[position] = column.astype(object).map(inert)
    names = [str(inert(name)) for name in frame.columns]
    text = safe.to_csv(index=False, header=names, lineterminator="\n")
    # Excel reads UTF-8 only behind a byte order mark. Scripts are spared it where it is needless.
    write_atomic(path, text.encode("utf-8" if text.isascii() else "utf-8-sig"))
