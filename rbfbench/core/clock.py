"""A clock that stands still while kernels compile or load, and word of when they compile."""

import time
from collections.abc import Callable

compile_seconds = 0.0  # advanced by kernels.jit
on_compile: list[Callable[[], None]] = []  # called whenever a kernel is not in the cache


def now() -> float:
    return time.perf_counter() - compile_seconds
