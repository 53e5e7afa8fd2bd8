"""A clock that stands still while kernels compile or load, and deadlines by that clock."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator

on_compile: list[Callable[[], None]] = []  # called whenever a kernel is not in the cache
on_deadline: list[Callable[[float], None]] = []  # told the seconds left whenever that changes

_GRACE_SECONDS = 5.0  # for imports, and a busy machine

_paused_seconds = 0.0
_pauses: list[float] = []  # when each began; they nest
_deadline = math.inf


def now() -> float:
    return time.perf_counter() - _paused_seconds


def pause() -> None:
    if not _pauses and _deadline < math.inf:
        _announce(math.inf)
    _pauses.append(time.perf_counter())


def resume() -> None:
    global _paused_seconds
    since = _pauses.pop()
    if not _pauses:
        _paused_seconds += time.perf_counter() - since
        if _deadline < math.inf:
            _announce(_deadline - now())


@contextlib.contextmanager
def watched(budget_seconds: float | None) -> Iterator[None]:
    """Let whoever runs the trial give up on this block once it has far outrun its budget."""
    global _deadline
    if budget_seconds is None:
        yield
        return
    _deadline = now() + 2 * budget_seconds + _GRACE_SECONDS
    _announce(_deadline - now())
    try:
        yield
    finally:
        _deadline = math.inf
        _announce(math.inf)


def _announce(seconds_left: float) -> None:
    for listener in on_deadline:
        listener(seconds_left)
