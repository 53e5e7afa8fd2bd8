"""Sharing one trial's work among the cores that it has been given."""

import contextlib
import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

# Below this many multiply-adds a part is over before another thread has woken.
_WORK_PER_THREAD = 1_000_000

# A threaded BLAS adds in an order that depends on its thread count, so workers use one.
ONE_BLAS_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)

# About a tenth of a second of a kernel on lanes, after which Python can notice Ctrl-C.
_WORK_PER_CALL = 2_000_000_000

_threads = 1


def available() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def can_fork() -> bool:
    """A fork starts in milliseconds and shares the data, but inherits the locks of other threads.
    Those of this module are idle between trials."""
    others = set(threading.enumerate()) - {threading.current_thread()}
    return sys.platform == "linux" and all(thread.name.startswith("rbfbench") for thread in others)


def limit_blas() -> None:
    """Hold this process's BLAS libraries to one thread, those that load later included."""
    import threadpoolctl

    os.environ.update(ONE_BLAS_THREAD)
    threadpoolctl.threadpool_limits(1)


@contextlib.contextmanager
def use(threads: int) -> Iterator[None]:
    """Let kernels called inside this block run on up to `threads` threads; the default is one."""
    global _threads
    before, _threads = _threads, threads
    try:
        yield
    finally:
        _threads = before


def threads_for(count: int, work: float) -> int:
    """How many threads `count` independent items, of `work` multiply-adds in all, are worth."""
    return max(1, min(_threads, count, int(work / _WORK_PER_THREAD)))


def items_per_call(work: float) -> int:
    """How many items, of `work` multiply-adds each, one call of a kernel may take."""
    return max(1, int(_WORK_PER_CALL / max(1, work)))


@functools.cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One pool per process id, since threads do not survive a fork."""
    return ThreadPoolExecutor(available(), thread_name_prefix="rbfbench")


def share(task: Callable[[slice], object], count: int, work: float, step: int = 0) -> None:
    """Call `task` on slices that cover `range(count)`, side by side when that pays.

    The result must not depend on the slices: each item writes its own output. With a `step`, none
    is longer than that, so that a kernel returns in time for Ctrl-C.
    """

    def run(start: int, stop: int) -> None:
        for first in range(start, stop, step):
            task(slice(first, min(stop, first + step)))

    parts, step = threads_for(count, work), step or max(1, count)
    edges = [count * part // parts for part in range(parts + 1)]
    others = [_pool(os.getpid()).submit(run, *edges[i : i + 2]) for i in range(1, parts)]
    run(0, edges[1])
    for other in others:
        other.result()
