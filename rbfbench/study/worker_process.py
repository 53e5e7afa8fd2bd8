"""What runs inside a local worker process."""

import contextlib
import ctypes
import gc
import multiprocessing
import os
import signal
import sys
import threading
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from rbfbench import plugins
from rbfbench.core import clock, cores, progress
from rbfbench.core.errors import InputError, hide_numerical_warnings
from rbfbench.data import Dataset
from rbfbench.study.trial import Trial, TrialResult, failure, run_trial

_PR_SET_PDEATHSIG = 1


class Assignment(NamedTuple):
    trial: Trial
    threads: int
    dataset: Dataset | None  # None when the worker has it already
    plugins: tuple[Path, ...] | None  # likewise


def serve(pipe: Connection, datasets: dict[str, Dataset]) -> None:
    """Answer each `Assignment` with a `TrialResult`.

    While a trial runs, this also sends None when a kernel has to be compiled, each `Stage` that
    begins, and the seconds that are left when a plugin's deadline changes.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    gc.freeze()  # collecting what a fork inherited would copy all of its pages
    cores.limit_blas()
    hide_numerical_warnings()
    clock.on_compile[:] = [lambda: pipe.send(None)]
    progress.on_stage[:] = [pipe.send]
    clock.on_deadline[:] = [pipe.send]
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_answer(pipe.recv(), datasets))


def _answer(assignment: Assignment, datasets: dict[str, Dataset]) -> TrialResult:
    if assignment.dataset is not None:
        datasets[assignment.trial.data] = assignment.dataset
    try:
        if assignment.plugins:
            plugins.load(assignment.plugins)
        with cores.use(assignment.threads):
            return run_trial(assignment.trial, datasets[assignment.trial.data])
    except InputError as error:
        return failure(str(error))
    finally:
        # What a plugin printed would be lost when the worker is killed.
        print(end="", flush=True)  # unlike sys.stdout.flush(), this works with no console


def _die_with_parent() -> None:
    """On Linux the kernel sees to it sooner, even while a library keeps the GIL."""
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os._exit(1)
