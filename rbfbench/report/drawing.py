"""Saving many figures, on several cores where processes can be forked."""

import contextlib
import multiprocessing
import signal
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from rbfbench.core import cores
from rbfbench.report import style
from rbfbench.report.style import Plot

_MOST_PROCESSES = 4


def save_all(plots: Sequence[Plot], folder: Path, pdf: bool) -> None:
    """A forked helper inherits its figures, which is cheaper than sending or rebuilding them."""
    alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    count = min(cores.available(), _MOST_PROCESSES, len(plots) // 2)
    count = max(1, count) if alone and sys.platform == "linux" else 1
    by_size = sorted(plots, key=lambda plot: -len(plot.figure.axes))
    own, *others = (by_size[start::count] for start in range(count))
    with contextlib.ExitStack() as stack:
        helpers = []
        for share in others:
            helper = multiprocessing.get_context("fork").Process(
                target=_help, args=(share, folder, pdf)
            )
            helper.start()
            stack.callback(helper.kill)
            helpers.append(helper)
        _save(own, folder, pdf)
        for helper, share in zip(helpers, others, strict=True):
            helper.join()
            if helper.exitcode:  # do its share here, where an error reaches the user
                _save(share, folder, pdf)


def _save(plots: Sequence[Plot], folder: Path, pdf: bool) -> None:
    for plot in plots:
        style.save(plot, folder, pdf)


def _help(plots: Sequence[Plot], folder: Path, pdf: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        _save(plots, folder, pdf)
    except Exception:
        sys.exit(1)
