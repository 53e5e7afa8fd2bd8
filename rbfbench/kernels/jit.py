"""How kernels are compiled and cached.

numba's own cache misses edits to a helper in another file, and raises in a read-only install. Ours
lives in the user's cache folder, under a digest of the kernel's file and of those it imports.
"""

import contextlib
import functools
import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from filelock import FileLock
from numba.core import caching, event
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

from rbfbench.core import clock

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


@functools.cache
def _digest(source: Path) -> str:
    text = source.read_text(encoding="utf-8")
    imported = re.findall(r"^from rbfbench\.kernels\.(\w+) import", text, re.MULTILINE)
    parts = [_digest(Path(__file__).with_name(f"{name}.py")) for name in imported]
    return hashlib.sha256("".join([text, *parts]).encode()).hexdigest()[:16]


class _Locator(caching.InTreeCacheLocator):
    def __init__(self, function: Any, source: str) -> None:
        super().__init__(function, source)
        self._stamp = _digest(Path(source))

    def get_cache_path(self) -> str:
        root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("rbfbench")
        return str(Path(root, f"kernels-{numba.__version__}", self._stamp))

    def get_source_stamp(self) -> str:
        return self._stamp


class _Cache(caching.FunctionCache):
    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes = [_Locator]  # noqa: RUF012

    def lock(self) -> FileLock:
        return FileLock(Path(self.cache_path, f"{self._impl.filename_base}.lock"))

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own method first loads its whole compiler, which takes a quarter of a second.
        # Machine code needs only the runtime.
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:  # a damaged file, which unpickling reports in many ways
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(Exception):  # a full disk only costs the next run a compilation
            super().save_overload(signature, result)


def _compile(function: F, **options: Any) -> F:
    dispatcher: Any = numba.njit(**_OPTIONS, **options)(function)
    try:
        cache = dispatcher._cache = _Cache(function)
    except RuntimeError:  # no writable folder: compile in every process
        return cast(F, dispatcher)
    compile_or_load = dispatcher.compile

    def in_turn(signature: Any) -> Any:
        """Of several processes that need this kernel, one compiles it and the others load it."""
        with global_compiler_lock, contextlib.ExitStack() as stack:
            with contextlib.suppress(OSError):
                stack.enter_context(cache.lock())
            return compile_or_load(signature)

    dispatcher.compile = in_turn
    return cast(F, dispatcher)


def kernel(function: F) -> F:
    """A cached function that Python calls. It releases the GIL and keeps IEEE arithmetic."""
    return _compile(function)


def summing_kernel(function: F) -> F:
    """A kernel whose loops may be reordered and fused, so that its sums vectorize."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz"})


def bare_kernel(function: F) -> F:
    """A kernel that allocates nothing, and so skips reference counting in its hot loops."""
    return _compile(function, _nrt=False)


def inline(function: F) -> F:
    """A helper that only kernels call. It allocates nothing and returns no array."""
    options = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True, "_nrt": False}
    return cast(F, numba.njit(**options)(function))


def intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    """numba's `intrinsic`, typed for its callers, who do not pass the typing context."""
    return cast(Callable[..., Any], numba.extending.intrinsic(typer))


class _StopClock(event.Listener):
    """numba holds its compiler lock, re-entrantly, while it compiles or loads."""

    def on_start(self, _: event.Event) -> None:
        clock.pause()

    def on_end(self, _: event.Event) -> None:
        clock.resume()


class _Announce(event.Listener):
    def on_start(self, _: event.Event) -> None:
        for listener in clock.on_compile:
            listener()

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compiler_lock", _StopClock())
event.register("numba:compile", _Announce())
