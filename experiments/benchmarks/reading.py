"""Reading a CSV file for training, and predicting from one, against pandas."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from experiments.benchmarks.harness import Row, generated, side_by_side, timed
from rbfbench import data
from rbfbench.model.model import Model
from rbfbench.model.network import Network
from rbfbench.use.predict import predict_file

INPUTS, UNITS = 10, 32


def measure() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        for rows in (100, 10_000, 1_000_000):
            yield from _cells(rows, Path(folder))
        yield _export(1_000_000, Path(folder) / "export.csv")


def _export(rows: int, path: Path) -> Row:
    frame = pd.DataFrame(np.hstack(generated(rows, 4)).round(4), columns=[*"abcd", "y"])
    frame.loc[::50, "a"] = np.nan
    frame.insert(0, "mix", np.random.default_rng(0).choice(["dry", "wet", "frozen"], rows))
    frame.to_csv(path, sep=";", decimal=",", index=False)

    def with_pandas() -> object:
        read = pd.read_csv(path, sep=";", decimal=",")
        return read.duplicated(["mix", *"abcd"]), read.corr(numeric_only=True), read.isna().sum()

    return side_by_side(
        f"read and check a spreadsheet's export, {rows:,} rows of 5 inputs",
        lambda: data.load(data.DatasetSettings(path=str(path))),
        {"pandas: read_csv, duplicated, corr, isna": with_pandas},
    )


def _cells(rows: int, folder: Path) -> Iterator[Row]:
    path, ours, theirs = (folder / name for name in ("table.csv", "ours.csv", "theirs.csv"))
    names = [f"x{k}" for k in range(INPUTS)]
    header = ",".join([*names, "y"])
    np.savetxt(path, np.hstack(generated(rows, INPUTS)), "%.6g", ",", header=header, comments="")
    settings = data.DatasetSettings(path=str(path))

    def with_pandas() -> object:
        frame = pd.read_csv(path)
        return frame.duplicated(names), frame.corr(), frame.isna().sum()

    row = side_by_side(
        f"read and check a CSV, {rows:,} rows of {INPUTS} inputs",
        lambda: data.load(settings),
        {"pandas: read_csv, duplicated, corr, isna": with_pandas},
    )
    bare = timed(lambda: pd.read_csv(path), repeats=2)
    yield replace(row, note=f"{row.note}; read_csv alone takes {bare:.2g} s")
    prepared = data.load(settings).prepare(0, 1)
    centers, weights = prepared.samples.x[:UNITS], prepared.samples.y[:UNITS]
    model = Model(prepared.encoding, Network("simplified", centers, np.ones((1, 1)), weights))
    offset, scale = np.array([(c.offset, c.scale) for c in prepared.encoding.inputs]).T

    def with_numpy() -> None:
        frame = pd.read_csv(path)
        x = (frame[names].to_numpy() - offset) / scale
        exponent = x @ centers.T - 0.5 * ((x * x).sum(1)[:, None] + (centers * centers).sum(1))
        frame["predicted_y"] = prepared.encoding.decode(np.exp(exponent) @ weights)
        frame.to_csv(theirs, index=False)

    yield side_by_side(
        f"predict from CSV to CSV, {rows:,} rows",
        lambda: predict_file(model, path, ours),
        {"read_csv, NumPy, to_csv": with_numpy},
    )
