"""A saved model's errors on new labelled rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from rbfbench.core import metrics
from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.errors import InputError
from rbfbench.core.wording import counted, listed, plural
from rbfbench.data.dataset_settings import FileSettings
from rbfbench.data.images import list_images, pixel_columns
from rbfbench.data.read import open_sheet
from rbfbench.data.read.cells import missing_marks, number
from rbfbench.data.read.matching import Matched, sizes_of
from rbfbench.data.table import Remarks
from rbfbench.model.columns import Labels, Values, as_floats, is_missing
from rbfbench.model.dates import date_readings
from rbfbench.model.doubts import Doubts
from rbfbench.model.encoding import Cause
from rbfbench.model.model import Model
from rbfbench.model.uncertainty import LEVEL
from rbfbench.use.outputs import Outputs
from rbfbench.use.simulate import time_sizes


@dataclass(frozen=True, eq=False)
class Scored:
    """A model's predictions beside the measured targets.

    Attributes
    ----------
    model : Model
    data : str
        The name of the file.
    inputs, targets : dict
        The columns. A target may have gaps, and its rows there are not scored.
    order : Series or None
        Each row's time, under the name of its column.
    remarks : Remarks
    simulated : array of shape (rows, targets), optional
        The free run of a dynamic model, which is scored in place of predictions.
    one_step : array of shape (rows, targets), optional
        Its predictions one step ahead; NaN where an earlier target is missing.
    """

    model: Model
    data: str
    inputs: dict[str, Values]
    targets: dict[str, Values]
    order: pd.Series | None
    remarks: Remarks
    simulated: Floats | None = None
    one_step: Floats | None = None

    @cached_property
    def predicted(self) -> dict[str, np.ndarray]:
        """The columns that `predict` would write."""
        outputs = Outputs(self.model, LEVEL)
        if self.simulated is not None:
            return dict(zip(outputs.names, self.simulated.T, strict=True))
        x = self.model.encoded(self.inputs, warn=False)
        return dict(zip(outputs.names, outputs.columns(x), strict=True))

    @property
    def class_scores(self) -> Floats:
        return np.column_stack(list(self.predicted.values())[1:])

    @cached_property
    def doubts(self) -> tuple[list[str], np.ndarray]:
        """A sentence for each cause of doubt, and which rows lie beyond the training data."""
        doubts, beyond = Doubts(self.model.encoding), np.zeros(len(self), bool)
        for _, cause, rows in doubts.count(self.inputs) if self.inputs else ():
            beyond |= rows & (cause is not Cause.MISSING)
        return doubts.sentences(), beyond

    def __len__(self) -> int:
        return len(next(iter(self.targets.values())))

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per target. Columns that start with `test_` are those that the model records."""
        origin, lines = self.model.origin, []
        for name, values in self.targets.items():
            known = np.flatnonzero(~is_missing(values))
            line = {"target": name, "rows": len(known), **self._scores(name, values, known)}
            line["out_of_range"] = int(self.doubts[1][known].sum())
            recorded = origin.test_scores.get(name, {}) if origin else {}
            lines.append(line | {f"test_{key}": value for key, value in recorded.items()})
        return pd.DataFrame(lines)

    def _scores(self, name: str, values: Values, rows: np.ndarray) -> dict[str, float]:
        if isinstance(values, Labels) and (classes := self.model.encoding.classes):
            codes = values[rows].positions(dict.fromkeys([*classes.labels, *values.levels]))
            return metrics.classification(codes, self.class_scores[rows])
        actual, predicted = as_floats(values)[rows], self.predicted[f"predicted_{name}"][rows]
        scores = metrics.regression(actual[:, None], predicted[:, None], [name])
        relative = {key: scores.pop(key) for key in ("nrmse", "percent_error") if key in scores}
        scores |= {"bias": float(np.mean(predicted - actual)), "coverage": np.nan}
        if not self.model.why_no_intervals:
            lower, upper = (self.predicted[f"{end}_{name}"][rows] for end in ("lower", "upper"))
            scores["coverage"] = float(np.mean((lower <= actual) & (actual <= upper)))
        return scores | relative | self._one_step_scores(name)

    def _one_step_scores(self, name: str) -> dict[str, float]:
        if self.one_step is None:
            return {}
        predicted = self.one_step[:, self.model.encoding.target_names.index(name)]
        both = np.column_stack([as_floats(self.targets[name]), predicted])
        both = both[~np.isnan(both).any(axis=1)]
        scores = metrics.regression(both[:, :1], both[:, 1:], [name]) if len(both) else {}
        return {f"one_step_{key}": scores[key] for key in ("rmse", "nrmse") if key in scores}


def score_file(
    model: Model,
    path: Path,
    settings: FileSettings | None = None,
    order: str | None = None,
    missing: Sequence[str] = (),
) -> Scored:
    """Predict the rows of a file that also holds the model's targets.

    Parameters
    ----------
    model : Model
    path : Path
        A table, or labelled images.
    settings : FileSettings, optional
    order : str, optional
        A column of times; by default the one that the model was trained with, if it is there.
    missing : list of str
        More marks of a missing value, or `none`, as for `fit`.

    Returns
    -------
    Scored
        Its `table` has the scores.
    """
    if not path.exists():
        raise InputError(f"There is no file {path}; correct the path.")
    encoding, lines, simulated, one_step = model.encoding, None, None, None
    if (shape := encoding.reading.image) and (images := list_images(path)):
        targets = images.target(None, regression=not encoding.classes).values()
        columns = pixel_columns(images.pixels((shape[1], shape[0]), shape[2] == 1)[0])
        columns |= dict(zip(encoding.target_names, targets, strict=False))
        remarks, order = Remarks(), None
    elif path.is_dir():
        raise InputError(f"{path} is a folder, but the model takes a table; give its file.")
    else:
        columns, remarks, order, lines = _read(
            model, path, settings or FileSettings(), order, missing
        )
    if model.lags is not None:
        series = model.series(columns, lines)
        simulated = encoding.decode(series.simulate(model.network, None, None, 0))
        rows = np.flatnonzero(~series.is_start(None))
        columns, simulated = {name: v[rows] for name, v in columns.items()}, simulated[rows]
        one_step = encoding.decode(model.sum.predict(series.regressors()))[rows]
        remarks.notes.append("The scores are of a free run, after the rows that it starts from.")
    targets_found = _targets(model, columns, path.name, remarks)
    times = None if order is None else _times(order, columns[order], remarks)
    inputs = {name: columns[name] for name in encoding.input_names}
    return Scored(model, path.name, inputs, targets_found, times, remarks, simulated, one_step)


def _read(
    model: Model, path: Path, settings: FileSettings, order: str | None, missing: Sequence[str]
) -> tuple[dict[str, Values], Remarks, str | None, Ints]:
    encoding = model.encoding
    targets = sizes_of(encoding.targets) or dict.fromkeys(encoding.target_names)
    sizes = sizes_of(encoding.inputs)
    with open_sheet(path, settings, [*sizes, *targets]) as sheet:
        sizes |= {name: size for name, size in targets.items() if sheet.find(name)} or targets
        if model.lags is not None:
            sizes = time_sizes(model.lags, sheet) | sizes
        if order is not None:
            order = sheet.resolve(order, "order")
        elif model.origin and model.origin.order:
            order = sheet.find(model.origin.order)
        if order is not None:
            order = next((name for name in sizes if sheet.find(name) == order), order)
            sizes.setdefault(order, None)
        marks = missing_marks(mark for mark in missing if mark != "none")
        reading = replace(encoding.reading, missing=encoding.reading.missing + marks)
        matched = Matched(sheet, sizes, reading, settings.decimal, "none" not in missing)
        return matched.read_all(), sheet.remarks, order, matched.parser.lines


def _targets(
    model: Model, columns: dict[str, Values], data: str, remarks: Remarks
) -> dict[str, Values]:
    names, targets = model.encoding.target_names, {}
    for name in names:
        if name not in columns or (gaps := is_missing(columns[name])).all():
            remarks.notes.append(f"{data} has no value of '{name}', so that is not scored.")
            continue
        if gaps.any():
            remarks.notes.append(f"Not scored: {counted(gaps.sum(), 'row')} with no '{name}'.")
        values = columns[name]
        if isinstance(values, Labels) and (classes := model.encoding.classes):
            values = values.respelled(classes.labels)
            if unseen := [text for text in values.pruned().levels if text not in classes.labels]:
                remarks.warnings.append(
                    f"The model never saw the {plural('class', len(unseen))} {listed(unseen)}, "
                    "so those rows count as wrong."
                )
        targets[name] = values
    if not targets:
        raise InputError(f"No row of {data} has a value for {listed(names)}; use predict for it.")
    return targets


def _times(name: str, values: Values, remarks: Remarks) -> pd.Series | None:
    if isinstance(values, Labels) and not is_missing(values).any():
        for mark in ".,":
            if None not in (numbers := [number(text, mark) for text in values.levels]):
                return pd.Series(np.array(numbers, float)[values.codes], name=name)
        if len(readings := date_readings(values)) == 1:
            return pd.Series(readings[0], name=name)
    elif not is_missing(values).any():
        return pd.Series(values, name=name)
    remarks.warnings.append(
        f"The errors are not shown against '{name}', since it has gaps or cannot be put in order. "
        "Write it as numbers, or as dates like 2024-01-31."
    )
    return None
