"""Changing a results folder without losing anything that is in it."""

import contextlib
import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from rbfbench.core.errors import InputError
from rbfbench.core.files import write_atomic
from rbfbench.core.wording import listed
from rbfbench.results import folder
from rbfbench.results.gzip_json import DAMAGED
from rbfbench.results.manifest import NAME, Manifest

_DIGESTS = ".digests.json"  # of the derived files as rbfbench wrote them


def move_aside(directory: Path, fingerprint: str | None, trials: list[Path]) -> Path | None:
    """Move the tables, figures and models to previous/, unless they have this fingerprint.

    These stored `trials` go with them, and so does a config.yaml that the user has edited, beside
    the one that made the tables. If a file cannot be moved, none is. The manifest stays until the
    caller replaces it, so a move that was killed resumes.
    """
    old = Manifest.read(directory) or Manifest()
    config = directory / folder.CONFIG
    edited = old.config and config.is_file() and config.read_bytes() != old.config.encode()
    present = [name for name in folder.DERIVED if (directory / name).exists()]
    if not (trials or present) or (old.fingerprint == fingerprint and not edited):
        return None
    stamp = old.written[:19].replace(":", "")
    name = f"{stamp}-{old.fingerprint[:8]}" if stamp and present else "undated"
    target = directory / folder.PREVIOUS / name
    moves = {directory / name: target / name for name in present}
    if (directory / _DIGESTS).exists():
        moves[directory / _DIGESTS] = target / _DIGESTS
    moves |= {path: target / "trials" / path.name for path in trials}
    if edited:
        moves[config] = target / "config.edited.yaml"
    with contextlib.ExitStack() as undo:
        for source, destination in moves.items():
            _move(source, _unused(destination), undo)
        if present:
            shutil.copyfile(directory / NAME, target / NAME)
        if edited:
            write_atomic(_unused(target / folder.CONFIG), old.config)
        undo.pop_all()
    return target


def _move(source: Path, destination: Path, undo: contextlib.ExitStack) -> None:
    for parent in reversed(destination.parents):
        if not parent.exists():
            parent.mkdir()
            undo.callback(parent.rmdir)
    try:
        source.rename(destination)
    except OSError as error:
        what = "the files in it" if source.is_dir() else "it"
        raise InputError(
            f"{source} could not be moved aside ({error.strerror or error}). Close {what} in any "
            "other program, then run the same command again. The earlier results are as they "
            "were, and finished trials are kept."
        ) from error
    undo.callback(destination.rename, source)


@contextlib.contextmanager
def keeping_edits(directory: Path, tell: Callable[[str], None]) -> Iterator[None]:
    """Keep in previous/ each derived file that the user has changed and this block replaces."""
    try:
        digests = dict(json.loads((directory / _DIGESTS).read_bytes()))
    except DAMAGED:  # as in a folder of version 1: then any file may have been edited
        digests = {}
    before = _stamps(directory)
    keep = _unused(directory / folder.PREVIOUS / f"edited-{datetime.now(UTC):%Y-%m-%dT%H%M%S}")
    found = {name: _digest(directory / name) for name in before}
    edited = [name for name in before if found[name] != digests.get(name)]
    for name in edited:
        (keep / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(directory / name, keep / name)
    try:
        yield
    finally:
        after = _stamps(directory)
        written = {n: _digest(directory / n) for n in after if after[n] != before.get(n)}
        replaced = [n for n in edited if n not in after or written.get(n, found[n]) != found[n]]
        for name in set(edited) - set(replaced):
            _remove(keep / name, directory)
        if replaced:
            tell(f"Kept the earlier {listed(replaced, 4)} in {keep}, in case of edits.")
        current = {name: digest for name, digest in (digests | written).items() if name in after}
        write_atomic(directory / _DIGESTS, json.dumps(current, indent=0, sort_keys=True))


def _stamps(directory: Path) -> dict[str, tuple[int, int]]:
    """The inode and modification time of each derived file, by its path in the folder."""
    tops = [directory / name for name in folder.DERIVED]
    files = [path for top in tops for path in (top, *sorted(top.glob("*"))) if path.is_file()]
    stats = {path.relative_to(directory).as_posix(): path.stat() for path in files}
    return {name: (stat.st_ino, stat.st_mtime_ns) for name, stat in stats.items()}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def _remove(path: Path, root: Path) -> None:
    """Remove a file, and the folders below `root` that this leaves empty."""
    path.unlink()
    with contextlib.suppress(OSError):
        while (path := path.parent) != root:
            path.rmdir()


def _unused(path: Path) -> Path:
    while path.exists():
        path = path.with_name(f"{path.name}~")
    return path
