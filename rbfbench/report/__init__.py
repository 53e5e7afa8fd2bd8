"""Tables, statistics and figures from a results folder. Nothing here trains."""

from functools import cached_property

from rbfbench.core.files import write_csv
from rbfbench.report.findings import Findings, findings_of
from rbfbench.report.summary import summarize
from rbfbench.report.view import MorePlots, View
from rbfbench.results import Results


class Report:
    """What a study found. The page and the terminal share it, so each test is run once.

    Attributes
    ----------
    results : Results
    summary : DataFrame
        The contents of summary.csv, a row per combination.
    """

    def __init__(self, results: Results) -> None:
        self.results = results
        self.summary = summarize(results)

    @cached_property
    def view(self) -> View:
        return View(self.results, self.summary)

    @cached_property
    def findings(self) -> Findings:
        return findings_of(self.view)


def build(results: Results, figures: bool = True, more_plots: MorePlots | None = None) -> Report:
    """Write summary.csv and, with `figures`, also tables/, figures/ and report.html.

    `more_plots` draws the figures that `report.figures` names.
    """
    report = Report(results)
    write_csv(results.directory / "summary.csv", report.summary)
    if figures:
        from rbfbench.report.study_page import write_page  # imports matplotlib

        write_page(report.view, report.findings, more_plots)
    return report
