"""What `score` says of a saved model on new rows: in sentences, in a table and as a page."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rbfbench.core.errors import InputError
from rbfbench.core.files import replacing_output, write_csv
from rbfbench.core.wording import counted, percent
from rbfbench.model.columns import is_missing
from rbfbench.model.uncertainty import LEVEL
from rbfbench.report.formatting import rounded
from rbfbench.report.predictions import ClassPredictions, Predictions
from rbfbench.report.tables import ReportTable
from rbfbench.report.vocabulary import score_words
from rbfbench.results.keeping import keeping_edits
from rbfbench.use.score import Scored

if TYPE_CHECKING:
    from rbfbench.report.page import Page

_MARK = ".rbfbench-score"  # an empty file in the folder


def answer(scored: Scored) -> list[str]:
    """A sentence on the model, and one for each target."""
    origin, sentences = scored.model.origin, []
    if origin is not None:
        sentences.append(
            f"The model was trained on {origin.date} on {counted(origin.rows, 'row')} of "
            f"{origin.data}."
        )
    key = _leading_score(scored)
    sentences += [_verdict(line.dropna().to_dict(), key) for _, line in scored.table.iterrows()]
    if origin is None or not origin.test_scores:
        sentences.append("The model file records no test error to compare with.")
    if not scored.model.encoding.classes and (reason := scored.model.why_no_intervals):
        sentences.append(reason)
    return sentences


def _leading_score(scored: Scored) -> str:
    """Accuracy overlooks a rare class."""
    if not isinstance(target := next(_targets(scored)), ClassPredictions):
        return "rmse"
    return "accuracy" if target.rare is None else "average_precision"


def _verdict(line: dict, key: str) -> str:
    score = f"{score_words(key)} {rounded(line.get(key, np.nan))}"
    text = f"{line['target']}: {score} on {counted(line['rows'], 'row')}"
    if (before := line.get(f"test_{key}")) is not None:
        text += f", against {rounded(before)} when it was tested"
    if "bias" in line:
        side = "low" if line["bias"] < 0 else "high"
        text += f". Predictions are {rounded(abs(line['bias']))} too {side} on average"
    if "coverage" in line:
        text += f", and the {percent(LEVEL)} intervals hold {percent(line['coverage'])}"
    return f"{text}."


def scores(scored: Scored) -> ReportTable:
    """For each target a row of its scores now, and one of those when the model was tested."""
    origin, lines = scored.model.origin, []
    for line in scored.table.to_dict("records"):
        now = {name: value for name, value in line.items() if not name.startswith("test_")}
        lines.append({"target": line["target"], "when": "now"} | now)
        if origin and (before := origin.test_scores.get(line["target"])):
            lines.append(
                {"target": line["target"], "when": "tested", "rows": origin.test_rows} | before
            )
    frame = pd.DataFrame(lines, dtype=object).dropna(axis=1, how="all")
    caption = f"The model on {scored.data}, beside the test scores that its file records."
    if not scored.model.encoding.classes:
        caption += (
            " The bias is the mean of predicted less actual values, and the coverage is the share "
            f"of rows inside the {percent(LEVEL)} interval."
        )
    return ReportTable("scores", caption, frame, titles={n: score_words(n) for n in frame}, keys=2)


def warnings(scored: Scored) -> list[str]:
    return [*scored.remarks.warnings, *scored.doubts[0]]


def check_folder(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier score."""
    if (
        folder.exists()
        and not (folder / _MARK).exists()
        and (folder.is_file() or any(folder.iterdir()))
    ):
        raise InputError(
            f"{folder} is not empty and holds no earlier score, so nothing was written. Give a new "
            "or empty folder with --out."
        )


def write(scored: Scored, folder: Path, tell: Callable[[str], None]) -> None:
    """Write scores.csv, report.html, tables/ and figures/. `tell` hears of files that are kept."""
    from rbfbench.report import style  # imports matplotlib

    check_folder(folder)
    notes: list[str] = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _MARK).touch()
        with replacing_output(folder / "scores.csv", notes) as scratch:
            write_csv(scratch, scored.table)
        with keeping_edits(folder, tell), style.applied():
            for old in (*folder.glob("figures/*"), *folder.glob("tables/*")):
                if old.is_file():  # it may show other rows; an edited one is kept
                    old.unlink()
            _page(scored).write(folder)
    except OSError as error:
        raise InputError(f"Writing to {folder} failed: {error}; choose another --out.") from None
    for note in notes:
        tell(note)


def _page(scored: Scored) -> "Page":
    from rbfbench.report import diagnostics
    from rbfbench.report.page import Page, Section

    sections = [Section("", items=[scores(scored)])]
    sections += diagnostics.sections([*_targets(scored)], "scored rows")
    title = f"The model on {scored.data}"
    return Page(title, answer(scored), warnings(scored), sections, scored.remarks.notes)


def _targets(scored: Scored) -> Iterator[Predictions | ClassPredictions]:
    encoding = scored.model.encoding
    shown = {} if encoding.reading.image else scored.inputs
    inputs = pd.DataFrame({n: np.asarray(v) for n, v in shown.items()}, range(1, len(scored) + 1))
    for name, values in scored.targets.items():
        rows = np.flatnonzero(~is_missing(values))
        actual = np.asarray(values[rows])
        if encoding.classes:
            labels, chances = encoding.classes.labels, scored.class_scores[rows]
            yield ClassPredictions(name, actual, labels, chances, inputs.iloc[rows])
            continue
        found = (scored.predicted.get(f"{kind}_{name}") for kind in ("lower", "upper"))
        lower, upper = (None if ends is None else ends[rows] for ends in found)
        predicted = scored.predicted[f"predicted_{name}"][rows]
        order = None if scored.order is None else scored.order.iloc[rows]
        yield Predictions(name, actual, predicted, inputs.iloc[rows], lower, upper, order)
