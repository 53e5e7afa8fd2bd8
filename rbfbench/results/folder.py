"""The layout of a results folder, and its lock."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import filelock

from rbfbench.core.errors import InputError
from rbfbench.results.gzip_json import DAMAGED, read_gzip_json
from rbfbench.results.manifest import Manifest
from rbfbench.results.record import Row

PREVIOUS = "previous"
CONFIG = "config.yaml"

_LOCK = ".rbfbench.lock"
_LOCK_WAIT_SECONDS = 2  # the workers of a command that was just killed take a moment to go

# Everything that derives from one config. Any other file in the folder is the user's.
DERIVED = (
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


def extra_fit_path(directory: Path, key: str) -> Path:
    return directory / f"validation/{key}.json.gz"


def sample_path(directory: Path, name: str) -> Path:
    return directory / f"data/{name}.json.gz"


def stored_row(path: Path) -> Row | None:
    """What a stored trial measured. A damaged one counts as missing, and is trained again."""
    try:
        return read_gzip_json(path)["row"]
    except DAMAGED:
        return None


def check(directory: Path) -> None:
    """Refuse a folder that holds anything but our results."""
    if not directory.exists():
        return
    if not directory.is_dir():
        raise InputError(f"{directory} is a file. Give a new or empty folder with --out.")
    # These outlast a damaged manifest that the user has deleted. Windows keeps no lock file.
    traces = _LOCK, f"trials/{'[0-9a-f]' * 20}.json.gz"
    ours = Manifest.read(directory) or any(any(directory.glob(trace)) for trace in traces)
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
        denied = isinstance(error, PermissionError) and (error.filename2 or error.filename)
        remedy = f"close {denied} if another program has it open" if denied else "fix the cause"
        raise InputError(
            f"Could not write the results to {directory}: {error}. Finished trials are kept: "
            f"{remedy} and run the same command again, or give another folder with --out."
        ) from error


def initialize(directory: Path) -> None:
    if Manifest.read(directory) is None:
        Manifest().write(directory)
    for name in ("", "trials", "validation", "data", "models"):  # what a kill left half-written
        for scratch in (directory / name).glob(f".{'[0-9a-f]' * 32}.tmp"):
            scratch.unlink()


def find_stored(directory: Path, relative: Path) -> Path:
    """Where a stored trial or data file is.

    Results in previous/ share those of the main folder, unless a later `--fresh` run has moved
    them to previous/ too.
    """
    parent = (here := directory.resolve()).parent
    if parent.name != PREVIOUS:
        return directory / relative
    later = sorted(other for other in parent.iterdir() if other >= here)
    return next(
        filter(Path.exists, (other / relative for other in later)), parent.parent / relative
    )
