"""The papers' figures that `report.figures` adds to the page of any study."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rbfbench.report.style import Plot
    from rbfbench.report.view import View


def paper_plots(view: "View") -> list["Plot"]:
    if "vachkov" not in view.options.figures:
        return []
    from rbfbench.reproduce.vachkov2014.figures import plots  # imports matplotlib

    return plots(view)
