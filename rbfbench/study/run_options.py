"""How a study is run."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rbfbench.report.view import MorePlots


@dataclass(frozen=True)
class Options:
    """How a study is run. None of these changes a number.

    Parameters
    ----------
    jobs : int, optional
        The cores to use; all by default.
    fresh : bool
        Train every trial again.
    scheduler : str, optional
        The address of a Dask scheduler.
    plugins : tuple of Path
        Plugin files that this process has loaded already. Each worker loads them too.
    figures : bool
        False leaves out the figures and report.html.
    more_plots : callable, optional
        Draws the figures that `report.figures` names.
    """

    jobs: int | None = None
    fresh: bool = False
    scheduler: str | None = None
    plugins: tuple[Path, ...] = ()
    figures: bool = True
    more_plots: "MorePlots | None" = None
