"""Drawing a page's figures side by side. matplotlib holds the GIL, so that takes processes."""

import multiprocessing
import signal
import warnings
from pathlib import Path

from rbfbench.core import cores
from rbfbench.report.style import Plot

_MOST_PROCESSES = 4
_PLOTS_PER_PROCESS = 3  # fewer are drawn sooner than a process starts

_inherited: list[Plot] = []  # in a process of the pool


def write_plots(plots: list[Plot], folder: Path) -> list[bytes]:
    """`Plot.write` for each. Only a forked process has matplotlib and the figures at no cost."""
    count = min(cores.available(), _MOST_PROCESSES, len(plots) // _PLOTS_PER_PROCESS)
    if count < 2 or not cores.can_fork() or multiprocessing.current_process().daemon:
        return [plot.write(folder) for plot in plots]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*multi-threaded.*fork", DeprecationWarning)
        with multiprocessing.get_context("fork").Pool(count, _start, [plots]) as pool:
            return pool.starmap(_write, [(index, folder) for index in range(len(plots))], 1)


def _start(plots: list[Plot]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    _inherited[:] = plots


def _write(index: int, folder: Path) -> bytes:
    return _inherited[index].write(folder)
