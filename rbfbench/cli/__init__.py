"""The command line: parse, call, print. Heavy libraries load inside the commands that need them."""

import atexit
import gc
import io
import sys
from collections.abc import Sequence

from rbfbench.core.errors import InputError, hide_numerical_warnings


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits with 0 when done, 1 if a trial or check failed, 2 on bad input, 130 if interrupted."""
    atexit.register(gc.freeze)  # a last collection of numba, pandas and matplotlib takes 0.5 s
    gc.set_threshold(100_000)  # and collecting while they are imported, a tenth of a short command
    hide_numerical_warnings()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Redirected output may be read back as a config, so it is UTF-8 on every system.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        _dispatch(arguments)
    except KeyboardInterrupt:
        sys.exit(130)


def _dispatch(arguments: Sequence[str] | None) -> None:
    from rbfbench.cli import terminal
    from rbfbench.cli.app import app

    try:
        app(arguments, prog_name="rbfbench", windows_expand_args=False)
    except InputError as error:
        terminal.error(str(error))
        sys.exit(2)
    except OSError as error:
        terminal.error(f"{error.filename or 'Cannot go on'}: {error.strerror or error}")
        sys.exit(2)
