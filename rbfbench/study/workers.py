"""Worker processes on this machine.

Even a lone trial runs in one: Ctrl-C then need not wait for compiled code to return, and a crash
fails one trial instead of the study. Only the parent writes to the results folder.
"""

import contextlib
import math
import multiprocessing
import os
import signal
import sys
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import wait
from pathlib import Path
from types import ModuleType
from typing import Any

from rbfbench.core import cores
from rbfbench.core.progress import Stage
from rbfbench.data import Dataset
from rbfbench.study.trial import HUNG, Trial, TrialResult, failure
from rbfbench.study.worker_process import Assignment, serve

_NEAR_THE_END = 10  # trials left for each worker
_PIPES_PER_WAIT = 60  # Windows cannot wait on more than 63 at once
_PIPE_BYTES = 8192  # on Windows and macOS

_kept: list["_Worker"] | None = None  # idle workers, inside `keep_workers`


@contextlib.contextmanager
def _forking() -> Iterator[None]:
    import rbfbench.kernels.forward  # noqa: F401  (numba's start-up, paid once for all workers)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*multi-threaded.*fork", DeprecationWarning)
        yield


@contextlib.contextmanager
def _spawning() -> Iterator[None]:
    """Hide the user's script, which a spawned process would otherwise run again. Accelerate, the
    BLAS of macOS, reads its thread limit only as NumPy loads, so the worker must inherit that."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    before = {name: os.environ[name] for name in cores.ONE_BLAS_THREAD if name in os.environ}
    os.environ.update(cores.ONE_BLAS_THREAD)
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        for name in cores.ONE_BLAS_THREAD:
            del os.environ[name]
        os.environ.update(before)


def _readable(pipes: list[Any]) -> list[Any]:
    """The pipes that hold a message, after a short wait for one."""
    batches = [pipes[i : i + _PIPES_PER_WAIT] for i in range(0, len(pipes), _PIPES_PER_WAIT)]
    timeout = 1 if len(batches) == 1 else 0.001
    return [pipe for batch in batches for pipe in wait(batch, timeout)]


def _death(exit_code: int) -> TrialResult:
    if exit_code >= 0:
        return failure(f"the worker process died (exit status {exit_code})")
    killed = -exit_code == getattr(signal, "SIGKILL", None)
    hint = "; if memory ran out, lower --jobs" if killed else ""
    return failure(f"the worker process died ({signal.strsignal(-exit_code)}){hint}")


class _Worker:
    def __init__(self, datasets: dict[str, Dataset]) -> None:
        fork = cores.can_fork()
        inherited = datasets if fork else {}
        kind = multiprocessing.get_context("fork") if fork else multiprocessing.get_context("spawn")
        self.pipe, theirs = kind.Pipe()
        self.process = kind.Process(target=serve, args=(theirs, inherited))
        with theirs, _forking() if fork else _spawning():
            self.process.start()
        self.datasets = set(inherited)
        self.plugins: tuple[Path, ...] | None = None
        self.trials: deque[Trial] = deque()  # the first is running
        self.deadline = math.inf

    def can_queue(self, trial: Trial) -> bool:
        """Whether the trial fits in the pipe. If not, both ends could block while sending."""
        return trial.data in self.datasets and len(trial.method) < _PIPE_BYTES // 2

    def give(self, trial: Trial, threads: int, dataset: Dataset, files: tuple[Path, ...]) -> None:
        new_data = None if trial.data in self.datasets else dataset
        assignment = Assignment(trial, threads, new_data, None if files == self.plugins else files)
        self.plugins = files
        self.trials.append(trial)
        self.datasets.add(trial.data)
        with contextlib.suppress(ConnectionError):  # `take` finds that it died
            self.pipe.send(assignment)

    def take(
        self, readable: bool, on_compile: Callable[[], None], on_stage: Callable[[Stage], None]
    ) -> TrialResult | None:
        """The result of its trial, or None while that runs. A death or a hang is a failure."""
        if not readable and self.process.is_alive():
            if time.monotonic() < self.deadline or self.pipe.poll():
                return None
            self.stop()
            return HUNG
        with contextlib.suppress(EOFError, OSError):
            if readable or self.pipe.poll():
                message = self.pipe.recv()
                if isinstance(message, TrialResult):
                    return message
                if message is None:
                    on_compile()
                elif isinstance(message, Stage):
                    on_stage(message)
                else:
                    self.deadline = time.monotonic() + message
                return None
        self.process.join(1)
        exit_code = self.process.exitcode or 0
        self.stop()
        return _death(exit_code)

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


@contextlib.contextmanager
def keep_workers() -> Iterator[None]:
    """Let the studies run inside this block share workers, and so the kernels they have loaded."""
    global _kept
    outer, _kept = _kept, []
    try:
        yield
    finally:
        for worker in _kept:
            worker.stop()
        _kept = outer


class LocalWorkers:
    """Trials side by side on `jobs` cores. With fewer trials than cores, each gets several."""

    def __init__(
        self,
        jobs: int,
        datasets: dict[str, Dataset],
        plugin_files: tuple[Path, ...],
        on_compile: Callable[[], None],
        on_stage: Callable[[Stage], None],
    ) -> None:
        self._jobs = jobs
        self._datasets = datasets
        self._plugin_files = plugin_files
        self._listeners = on_compile, on_stage
        self._workers: list[_Worker] = []

    def start(self, trials: int) -> None:
        """Have enough workers for this many trials, replacing any that died while idle."""
        self._workers = [w for w in self._workers if w.trials or w.process.is_alive()]
        while len(self._workers) < min(self._jobs, trials):
            self._workers.append(self._idle_or_new())

    def run(self, trials: Sequence[Trial]) -> Iterator[tuple[Trial, TrialResult]]:
        waiting = deque(trials)
        self._hand_out(waiting)
        while busy := [worker for worker in self._workers if worker.trials]:
            ready = _readable([worker.pipe for worker in busy])
            for worker in busy:
                if (done := worker.take(worker.pipe in ready, *self._listeners)) is None:
                    continue
                trial = worker.trials.popleft()
                while worker.pipe.closed and worker.trials:  # it died before it began them
                    waiting.appendleft(worker.trials.pop())
                self._hand_out(waiting)  # first, so that it works while we store its result
                yield trial, done

    def close(self) -> None:
        for worker in self._workers:
            if _kept is not None and not worker.trials:
                worker.plugins = None  # their files may be edited before the next study
                _kept.append(worker)
            else:
                worker.stop()
        self._workers = []

    def _idle_or_new(self) -> _Worker:
        while _kept:
            if (worker := _kept.pop()).process.is_alive():
                return worker
        return _Worker(self._datasets)

    def _hand_out(self, waiting: deque[Trial]) -> None:
        if not waiting:
            return
        unfinished = len(waiting) + sum(len(worker.trials) for worker in self._workers)
        self.start(unfinished)
        threads = self._jobs // min(self._jobs, unfinished)
        # Far from the end, a worker's next trial waits in its pipe, so that it never waits for us.
        depth = 2 if len(waiting) > _NEAR_THE_END * self._jobs else 1
        for worker in self._workers:
            while waiting and len(worker.trials) < depth:
                if worker.trials and not worker.can_queue(waiting[0]):
                    break
                trial = waiting.popleft()
                worker.give(trial, threads, self._datasets[trial.data], self._plugin_files)
