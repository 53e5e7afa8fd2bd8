"""A dynamic model's simulation of a file, and its predictions one step ahead."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.errors import InputError
from rbfbench.core.wording import counted
from rbfbench.data.dataset_settings import FileSettings
from rbfbench.data.read import open_sheet
from rbfbench.data.read.matching import Matched, sizes_of
from rbfbench.data.read.sheet import Chunk, Sheet
from rbfbench.model.columns import Labels, Values, as_floats, joined
from rbfbench.model.doubts import Doubts
from rbfbench.model.lags import Lags
from rbfbench.model.model import Model
from rbfbench.model.series import Series
from rbfbench.model.timeline import times_of
from rbfbench.use.writing import ASIDE, OutputRows, Predicted, check_paths, write_rows


class _Answer(NamedTuple):
    targets: Floats  # for the given rows, then any past their end
    flags: dict[str, np.ndarray]  # each text, with the rows of `targets` that it marks
    warnings: list[str]


def simulate_file(
    model: Model,
    path: Path,
    out: Path,
    settings: FileSettings | None = None,
    start: int | None = None,
    horizon: int | None = None,
    steps: int = 0,
) -> Predicted:
    """Write each row of `path` to the CSV file `out`, with its simulated targets and any warning.

    `start`, `horizon` and `steps` are those of `Model.simulate`.
    """

    def answer(series: Series, measured: Floats) -> _Answer:
        targets = model.encoding.decode(series.simulate(model.network, start, horizon, steps))
        first = np.append(series.is_start(start), np.zeros(steps, bool))
        targets[first] = measured[first[: len(measured)]]
        low, high = np.array([(t.low, t.high) for t in model.encoding.targets]).T
        beyond = ~first & ((targets < 2 * low - high) | (targets > 2 * high - low)).any(axis=1)
        flags = {
            "starting value": first,
            "simulation far outside the training range": beyond,
            "no value": ~first & ~np.isfinite(targets).all(axis=1),
        }
        warnings = []
        if start is not None and start < series.lags.depth:
            warnings.append(
                f"The model looks {series.lags.depth} rows back, more than --start gives, so the "
                "system is taken to be at rest before the first row."
            )
        if beyond.any():
            warnings.append(
                f"In {beyond.sum():,} of the rows the simulation is far outside the training "
                "range; do not trust it there."
            )
        return _Answer(targets, flags, warnings)

    return _write(model, path, out, settings, answer)


def one_step_file(model: Model, path: Path, out: Path, settings: FileSettings | None) -> Predicted:
    """Likewise, but each row is predicted from the measured targets before it."""

    def answer(series: Series, measured: Floats) -> _Answer:
        targets = model.encoding.decode(model.sum.predict(series.regressors()))
        if (lacking := np.isnan(targets).any(axis=1)).all():
            raise InputError(
                f"A prediction needs the targets of the {counted(series.lags.depth, 'row')} before "
                f"it, and no row of {path.name} has them. Add earlier rows, or use `simulate`."
            )
        return _Answer(targets, {"earlier targets are lacking": lacking}, [])

    return _write(model, path, out, settings, answer)


def time_sizes(lags: Lags, sheet: Sheet) -> dict[str, float | None]:
    """What `Matched` needs to read the model's group and order columns, if the sheet has them."""
    sizes = {lags.group: None, lags.order: None if lags.clock is None else lags.clock.size}
    sheet.remarks.warnings += [
        f"{sheet.where} has no column '{name}', so its rows are taken as they come."
        for name in sizes
        if name and not sheet.find(name)
    ]
    return {name: size for name, size in sizes.items() if name and sheet.find(name)}


def _future_rows(sheet: Sheet, data: dict[str, Values], series: Series, steps: int) -> Chunk:
    """Blank rows past the end, with their times if those are plain numbers."""
    cells, clock = dict.fromkeys(sheet.names, np.full(steps, "", object)), series.lags.clock
    if clock and clock.name in data and not isinstance(times := data[clock.name], Labels):
        future = times[series.rows][-1] + clock.step * np.arange(1, steps + 1)
        texts = [f"{time:.14g}".replace(".", sheet.decimal or ".") for time in future]
        if np.array_equal(times_of(clock.name, times), times):  # not dates such as 20240131
            cells[sheet.resolve(clock.name, "order")] = np.array(texts, object)
    return Chunk(np.arange(steps), list(cells.values()))


def _write(
    model: Model,
    path: Path,
    out: Path,
    settings: FileSettings | None,
    answer: Callable[[Series, Floats], _Answer],
) -> Predicted:
    """Any row may be another's past, so the whole file is read first."""
    settings, lags, encoding = settings or FileSettings(), model.required_lags, model.encoding
    check_paths(path, out)
    sizes = sizes_of((*encoding.inputs, *encoding.targets))
    with open_sheet(path, settings, list(sizes)) as sheet:
        sheet.every_row = True
        if sheet.named and (lacking := [n for n in encoding.target_names if not sheet.find(n)]):
            raise InputError(
                f"{sheet.where} has no column '{lacking[0]}'. A dynamic model starts from its "
                f"measured values, so add or rename a column, and fill in at least its first "
                f"{counted(lags.depth, 'row')}."
            )
        sizes = time_sizes(lags, sheet) | sizes
        matched = Matched(sheet, sizes, encoding.reading, settings.decimal)
        read = [(chunk, matched.read(chunk)) for chunk in sheet.chunks]
    if not read:
        raise InputError(f"{sheet.where} has no rows of data.")
    chunks = [chunk for chunk, _ in read]
    lines = np.concatenate([chunk.lines for chunk in chunks])
    aside = np.isin(lines, [chunk.lines[row] for chunk in chunks for row in chunk.aside])
    rows = np.flatnonzero(~aside)
    data: dict[str, Values] = {
        name: joined([part[name] for _, part in read])[rows] for name in sizes
    }
    measured = np.column_stack([as_floats(data[name]) for name in encoding.target_names])
    found = answer(series := model.series(data, lines[rows]), measured)

    if steps := len(found.targets) - len(rows):
        chunks.append(_future_rows(sheet, data, series, steps))
    places = np.append(rows, len(lines) + np.arange(steps))
    targets = np.full((len(lines) + steps, measured.shape[1]), np.nan)
    flags, doubts = np.full(len(targets), ASIDE, object), Doubts(encoding)
    targets[places], flags[places] = found.targets, ""
    if encoding.inputs:
        flags[rows] = doubts.flags(data, len(rows))
    for text, marked in found.flags.items():
        flags[places[marked]] = [f"{old}; {text}" if old else text for old in flags[places[marked]]]

    def parts() -> Iterator[OutputRows]:
        first = 0
        for chunk in chunks:
            own = slice(first, first := first + len(chunk.lines))
            yield OutputRows(chunk, targets[own].T, flags[own].tolist())

    names = [f"predicted_{name}" for name in encoding.target_names]
    sheet.remarks.warnings += found.warnings
    result = write_rows(sheet, names, parts(), out)
    result.doubts = doubts.sentences()
    return result
