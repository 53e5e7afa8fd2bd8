"""The folder of reproductions, which remembers each paper's scores for the overall scorecard."""

import contextlib
import itertools
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import filelock
from pydantic import TypeAdapter

from rbfbench.core.errors import InputError
from rbfbench.core.files import write_atomic
from rbfbench.reproduce.checks import Score

FORMAT = 2  # version 1 had no intervals, so its scores are not counted with these
_MARK = "reproduction.json"
_LOCK = ".lock"
_SCORES = TypeAdapter(list[Score])


@contextlib.contextmanager
def claimed(out: Path, papers: list[str]) -> Iterator[None]:
    """Hold `out`, refusing a folder that holds anything of the user's where we would write."""
    for folder in (out, *(out / name for name in papers)):
        used = folder.is_file() or any(path.name != _LOCK for path in folder.glob("*"))
        if used and not (folder / _MARK).is_file():
            raise InputError(f"{folder} is not a folder of reproductions; choose another --out")
    try:
        out.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(out / _LOCK, timeout=0):
            _write(out, {})
            yield
    except filelock.Timeout:
        raise InputError(f"Another command is using {out}; wait, or choose another --out") from None
    except OSError as error:
        raise InputError(f"Cannot write to {out}: {error}. Finished trials are kept") from error


def begin(folder: Path, asked: dict[str, Any], tell: Callable[[str], None]) -> dict[str, Any]:
    """Make room for a paper's outputs, and return the request that they will answer.

    Those of a different request are moved aside. A request that only lacks `--coil` is not a
    different one: the results that needed the images stay.
    """
    folder.mkdir(exist_ok=True)
    if (folder / _MARK).exists():
        record = _read(folder)
        earlier = record["asked"] if record["format"] == FORMAT else {}
        if asked | {"coil": asked.get("coil") or earlier.get("coil")} == earlier:
            asked = earlier
        else:
            aside = _move_aside(folder)
            tell(f"The earlier results came from other options or another version; see {aside}.")
    finish(folder, asked, [])
    return asked


def _move_aside(folder: Path) -> Path:
    outputs = [p for p in folder.iterdir() if p.name not in ("studies", "previous")]
    places = (folder / "previous" / str(number) for number in itertools.count(1))
    aside = next(place for place in places if not place.exists())
    aside.mkdir(parents=True)
    for path in sorted(outputs, key=lambda path: path.name == _MARK):
        path.rename(aside / path.name)
    return aside


def finish(folder: Path, asked: dict[str, Any], scores: list[Score]) -> None:
    _write(folder, {"asked": asked, "scores": _SCORES.dump_python(scores, mode="json")})


def scored(out: Path) -> dict[tuple[str, str], list[Score]]:
    """Every finished paper in `out`, by its name and kind of run."""
    papers = {}
    for mark in sorted(out.glob(f"*/{_MARK}")):
        record = _read(mark.parent)
        if record["format"] == FORMAT and record.get("scores"):
            run = describe(record["asked"])
            papers[mark.parent.name, run] = _SCORES.validate_python(record["scores"])
    return papers


def describe(asked: dict[str, Any]) -> str:
    return ", ".join(["quick" if asked["quick"] else "full", *asked["overrides"]])


def _write(folder: Path, record: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT, **record}, indent=1, ensure_ascii=False)
    write_atomic(folder / _MARK, text + "\n")


def _read(folder: Path) -> dict[str, Any]:
    try:
        record = json.loads((folder / _MARK).read_text(encoding="utf-8"))
        if record["format"] in (1, FORMAT):
            return record
    except (ValueError, KeyError, TypeError):
        pass
    raise InputError(f"{folder / _MARK} is damaged or from a newer version; choose another --out")
