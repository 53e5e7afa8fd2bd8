"""Whose a folder is, who may write in it, and where its files go."""

import contextlib
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import filelock

from rbfbench.core.errors import InputError
from rbfbench.core.files import write_atomic
from rbfbench.results.manifest import NAME, Manifest
from rbfbench.results.packing import DAMAGED, unpack
from rbfbench.results.record import Row

PREVIOUS = "previous"
CONFIG = "config.yaml"

_LOCK = ".rbfbench.lock"
_LOCK_WAIT_SECONDS = 2  # the workers of a command that was just killed take a moment to go

# Everything that derives from one config. Any other file in the folder is the user's.
_DERIVED = (
    CONFIG,
    "trials.csv",
    "models",
    "model.json",
    "summary.csv",
    "tables",
    "figures",
    "report.html",
)


def trial_path(directory: Path, key: str) -> Path:
    return directory / f"trials/{key}.json.gz"


def sample_path(directory: Path, name: str) -> Path:
    return directory / f"data/{name}.json.gz"


def stored_row(directory: Path, key: str) -> Row | None:
    """What a stored trial measured. A damaged one counts as missing, and is trained again."""
    try:
        return unpack(trial_path(directory, key))["row"]
    except DAMAGED:
        return None


def check(directory: Path) -> None:
    """Refuse a folder that holds anything but our results."""
    if not directory.exists():
        return
    if not directory.is_dir():
        raise InputError(f"{directory} is a file. Give a new or empty folder with --out.")
    ours = Manifest.read(directory) is not None or (directory / _LOCK).exists()
    if not ours and any(directory.iterdir()):
        raise InputError(
            f"{directory} is not empty and holds no rbfbench results, so nothing was written. "
            "Give a new or empty folder with --out."
        )


@contextlib.contextmanager
def locked(directory: Path) -> Iterator[None]:
    """Be the folder's only writer. The system frees the lock if the process is killed."""
    try:
        check(directory)
        directory.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(directory / _LOCK, timeout=_LOCK_WAIT_SECONDS):
            yield
    except filelock.Timeout as error:
        raise InputError(
            f"Another rbfbench command is writing to {directory}. "
            "Wait for it to end, or give another folder with --out."
        ) from error
    except OSError as error:
        raise InputError(
            f"Could not write the results to {directory}: {error}. Finished trials are kept: "
            "fix the cause and run the same command again, or give another folder with --out."
        ) from error


def initialize(directory: Path) -> None:
    if Manifest.read(directory) is None:
        Manifest().write(directory)
    for name in ("", "trials", "data", "models"):  # half-written by a command that was killed
        for scratch in (directory / name).glob(f".{'[0-9a-f]' * 32}.tmp"):
            scratch.unlink()


def move_aside(directory: Path, fingerprint: str | None) -> Path | None:
    """Move the tables, figures and models to previous/, unless they have this fingerprint.

    A config.yaml that the user has edited is kept there beside the one that made them.
    The manifest stays until the caller replaces it, so an interrupted move resumes.
    """
    old = Manifest.read(directory) or Manifest()
    present = [name for name in _DERIVED if (directory / name).exists()]
    config = directory / CONFIG
    edited = old.config and config.is_file() and config.read_bytes() != old.config.encode()
    if (old.fingerprint == fingerprint and not edited) or not present:
        return None
    target = _archive(directory, old)
    shutil.copyfile(directory / NAME, target / NAME)
    if edited:
        config.rename(_unused(target / "config.edited.yaml"))
        write_atomic(config, old.config)
    for name in present:
        (directory / name).rename(_unused(target / name))
    return target


def set_aside(directory: Path, keys: Iterable[str]) -> Path | None:
    """Move these trials to previous/, with the tables made from them, so that none is reused."""
    stored = [path for key in keys if (path := trial_path(directory, key)).exists()]
    if not stored:
        return None
    target = move_aside(directory, None) or _archive(directory, Manifest())
    Manifest().write(directory)
    (target / "trials").mkdir(exist_ok=True)
    for path in stored:
        path.rename(_unused(target / "trials" / path.name))
    return target


def find_stored(directory: Path, path_in: Callable[[Path], Path]) -> Path:
    """Results in previous/ use the trials and data of the folder that they were moved from,
    unless a fresh run has since set those aside."""
    parent = (here := directory.resolve()).parent
    if parent.name != PREVIOUS:
        return path_in(directory)
    later = sorted(other for other in parent.iterdir() if other >= here)
    return next(filter(Path.exists, map(path_in, later)), path_in(parent.parent))


def _archive(directory: Path, old: Manifest) -> Path:
    stamp = old.written[:19].replace(":", "")
    target = directory / PREVIOUS / (f"{stamp}-{old.fingerprint[:8]}" if stamp else "undated")
    target.mkdir(parents=True, exist_ok=True)
    return target


def _unused(path: Path) -> Path:
    while path.exists():
        path = path.with_name(f"{path.name}~")
    return path
