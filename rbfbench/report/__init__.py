"""Tables, statistics and figures from a results folder. Nothing here trains."""

import pandas as pd

from rbfbench.core.files import write_csv
from rbfbench.report import findings
from rbfbench.report.summary import summarize
from rbfbench.report.view import View
from rbfbench.results import Results


def build(results: Results, figures: bool = True) -> pd.DataFrame:
    """Write summary.csv and return it; with `figures`, also tables/, figures/ and report.html."""
    summary = summarize(results)
    write_csv(results.directory / "summary.csv", summary)
    if figures:
        from rbfbench.report.publish import publish

        publish(View(results, summary))
    return summary


def remarks(results: Results, summary: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The study's answer in a few sentences, and its warnings."""
    view = View(results, summary)
    return findings.remarks(view, findings.compare(view))
