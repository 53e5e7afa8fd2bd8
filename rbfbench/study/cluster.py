"""Trials on a Dask cluster, which needs the same rbfbench but no shared file system."""

import contextlib
import ctypes
import itertools
import logging
import math
import platform
import queue
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from rbfbench import plugins
from rbfbench.core import clock, cores
from rbfbench.core.errors import InputError, import_extra
from rbfbench.data import Dataset
from rbfbench.study import identity
from rbfbench.study.trial import HUNG, Trial, TrialResult, failure, run_trial

distributed = import_extra("distributed", "dask")

_CONNECT_SECONDS = 10
_IN_FLIGHT = 1000  # trials that the scheduler holds at a time
_KILLED = failure("every worker that tried this trial died; it may need more memory")


class _StudyInputs(distributed.WorkerPlugin):  # type: ignore[name-defined]
    """A study's data and plugins. Dask sends it once to each worker, late joiners included."""

    def __init__(self, datasets: dict[str, Dataset], files: tuple[Path, ...]) -> None:
        self.datasets = datasets
        self.sources = [(file.name, file.read_bytes()) for file in files]
        self.code = (identity.source_digest(), identity.packages())

    def setup(self, worker: Any) -> None:
        cores.limit_blas()
        self.folder = Path(tempfile.mkdtemp(dir=worker.local_directory))
        self.files = []
        for index, (name, source) in enumerate(self.sources):
            self.files.append(self.folder / str(index) / name)
            self.files[-1].parent.mkdir()
            self.files[-1].write_bytes(source)

    def teardown(self, worker: Any) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


_loaded: _StudyInputs | None = None  # on a worker: whose plugins are registered


def _run_trial(trial: Trial, inputs_name: str) -> TrialResult:
    global _loaded
    worker = distributed.get_worker()
    inputs: _StudyInputs = worker.plugins[inputs_name]
    if inputs.code != (identity.source_digest(), identity.packages()):
        wanted = ", ".join(f"{name} {version}" for name, version in inputs.code[1].items())
        return failure(
            f"the worker {worker.address} has other training code or library versions; "
            f"install this same rbfbench there ({wanted}) and restart it"
        )
    if _loaded is not inputs:
        plugins.load(inputs.files)
        _loaded = inputs
    run = _run_trial_watched if trial.plugins else run_trial
    return run(trial, inputs.datasets[trial.data])


def _run_trial_watched(trial: Trial, dataset: Dataset) -> TrialResult:
    """Dask's worker must stay alive, so a plugin gets a thread that can be left behind."""
    messages: queue.SimpleQueue[TrialResult | float] = queue.SimpleQueue()
    thread = threading.Thread(target=lambda: messages.put(run_trial(trial, dataset)), daemon=True)

    def tell(seconds_left: float) -> None:
        if threading.current_thread() is thread:
            messages.put(seconds_left)

    clock.on_deadline.append(tell)
    thread.start()
    try:
        message: TrialResult | float = math.inf
        while not isinstance(message, TrialResult):
            message = messages.get(timeout=None if message == math.inf else max(0, message))
        return message
    except queue.Empty:
        # It ends at its next line of Python, and so takes no time from later trials.
        stop = ctypes.pythonapi.PyThreadState_SetAsyncExc
        stop(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit))
        return HUNG
    finally:
        clock.on_deadline.remove(tell)


class Cluster:
    """Dask gives a lost worker's trials to the others, and fails one that keeps killing them."""

    def __init__(
        self,
        address: str,
        datasets: dict[str, Dataset],
        plugin_files: tuple[Path, ...],
        out: Path,
        note: Callable[[str], None],
    ) -> None:
        self._address = address
        self._inputs = _StudyInputs(datasets, plugin_files)
        # Named after the folder, so that a rerun replaces what a killed command left behind.
        self._name = f"rbfbench-{identity.digest(platform.node(), out.resolve())}"
        self._note = note
        self._client: Any = None
        logs = map(logging.getLogger, ("distributed", "distributed.client"))
        self._log_levels = {log: log.level for log in logs}

    def start(self, trials: int) -> None:
        if self._client is not None or not trials:
            return
        for log in self._log_levels:
            log.setLevel(logging.CRITICAL)  # Dask logs a traceback for each error that it raises
        with self._scheduler_errors():
            self._client = distributed.Client(
                self._address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
            self._client.register_plugin(self._inputs, name=self._name)
            if not self._client.nthreads():
                self._note(f"Waiting for a worker to join {self._address}.")

    def run(self, trials: Sequence[Trial]) -> Iterator[tuple[Trial, TrialResult]]:
        if not trials:
            return
        self.start(len(trials))
        # Dask blames every trial that a dead worker held, so those get another try, one at a time.
        blamed = []
        for trial, done in self._run(trials, _IN_FLIGHT):
            if done is _KILLED:
                blamed.append(trial)
            else:
                yield trial, done
        if blamed:
            yield from self._run(blamed, 1)

    def _run(self, trials: Sequence[Trial], at_once: int) -> Iterator[tuple[Trial, TrialResult]]:
        waiting = iter(trials)
        running: dict[Any, Trial] = {}
        finished = distributed.as_completed(loop=self._client.loop)

        def submit(count: int) -> None:
            batch = list(itertools.islice(waiting, count))
            futures = self._client.map(_run_trial, batch, inputs_name=self._name, pure=False)
            running.update(zip(futures, batch, strict=True))
            finished.update(futures)

        with self._scheduler_errors():
            submit(at_once)
        for futures in finished.batches():
            with self._scheduler_errors():
                results = self._results(futures)  # first, or the next trial's crash may lose them
                submit(len(futures))
            for future, done in zip(futures, results, strict=True):
                yield running.pop(future), done

    def close(self) -> None:
        if self._client is not None:
            with contextlib.suppress(Exception), self._client:  # the scheduler may be gone
                self._client.unregister_worker_plugin(self._name)
        for log, level in self._log_levels.items():
            log.setLevel(level)

    def _results(self, futures: list[Any]) -> list[TrialResult]:
        if any(future.cancelled() for future in futures):
            raise ConnectionError("it dropped the trials")
        good = [future for future in futures if future.status != "error"]
        results = dict(zip(good, self._client.gather(good), strict=True))
        return [results.get(future) or _failed(future.exception()) for future in futures]

    @contextlib.contextmanager
    def _scheduler_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise InputError(
                f"Cannot use the Dask scheduler at {self._address}: {error}. Check that it runs "
                "and that it and its workers have rbfbench installed. Finished trials are kept."
            ) from error


def _failed(error: BaseException) -> TrialResult:
    if isinstance(error, distributed.KilledWorker):
        return _KILLED
    return failure(f"{type(error).__name__} on the cluster: {error}")
