"""A finished study, read back without its data files, plugins or any training."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic_core import from_json

from rbfbench.core.errors import InputError
from rbfbench.model.model import Model
from rbfbench.results import folder
from rbfbench.results.manifest import DataInfo, Label, Manifest
from rbfbench.results.packing import DAMAGED, unpack
from rbfbench.results.ranking import best_trial
from rbfbench.results.record import Record, Row

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Entry:
    """One combination of the sweep."""

    labels: dict[str, Label]
    settings: dict[str, Any]  # all of them, by dotted name
    data: DataInfo
    model_file: Path | None
    unused: list[str]  # the axes whose value it was not trained with


@dataclass(frozen=True)
class Results:
    directory: Path
    manifest: Manifest

    @classmethod
    def open(cls, directory: Path | str) -> "Results":
        directory = Path(directory)
        manifest = Manifest.read(directory)
        if manifest is None:
            raise InputError(
                f"{directory} holds no rbfbench results. Give the folder that a run wrote."
            )
        if not manifest.complete:
            raise InputError(
                f"The study in {directory} has not finished. Run its command again to finish it."
            )
        return cls(directory, manifest)

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def axes(self) -> list[str]:
        return self.manifest.axes

    @cached_property
    def combinations(self) -> list[Entry]:
        return [
            Entry(
                labels=info.labels,
                settings=self.manifest.settings | info.settings,
                data=self.manifest.data[info.data],
                model_file=self.directory / info.model_file if info.model_file else None,
                unused=info.unused,
            )
            for info in self.manifest.combinations
        ]

    @cached_property
    def trials(self) -> "pd.DataFrame":
        """trials.csv. Labels come from the manifest, since a CSV cannot tell 1 from "1"."""
        import pandas as pd

        with self._reading(self.directory / "trials.csv") as path:
            trials = pd.read_csv(path, dtype=object)
            for name in trials.columns.difference([*self.axes, "status", "error", "trial"]):
                # Older pandas may misread a float's last digit.
                trials[name] = pd.to_numeric(trials[name].map(from_json, na_action="ignore"))
            labels = self.labels().loc[trials["combination"]]
        for axis in self.axes:
            trials[axis] = labels[axis].to_numpy()
        return trials

    def labels(self) -> "pd.DataFrame":
        """Each combination's value on each axis; None where it was not trained with that value."""
        import pandas as pd

        columns = {}
        for axis in self.axes:
            values = [None if axis in e.unused else e.labels[axis] for e in self.combinations]
            columns[axis] = pd.Series(values, dtype=object if None in values else None)
        return pd.DataFrame(columns, index=pd.RangeIndex(len(self.combinations)))

    def best(self, combination: int | None = None) -> "pd.Series | None":
        """The best row of `trials`, in one combination or in all; None if all of them failed."""
        found = self._best(combination)
        return None if found is None else self.trials.iloc[found[0]]

    def best_by(self, combination: int | None = None) -> str | None:
        """The column that chose it: validation_error, train_rmse or train_accuracy."""
        found = self._best(combination)
        return None if found is None else found[1]

    def record(self, key: str) -> Record:
        """The successful trial whose `trial` column is `key`."""
        path = folder.find_stored(self.directory, lambda store: folder.trial_path(store, key))
        with self._reading(path):
            return Record.read(path)

    def model(self) -> Model | None:
        """model.json; None when data sets are swept or no trial succeeded."""
        path = self.directory / "model.json"
        return Model.load(path) if path.exists() else None

    def sample(self, combination: int) -> "pd.DataFrame":
        """The rows of the combination's best run, or a fixed sample of many, by position."""
        import pandas as pd

        name = self.manifest.combinations[combination].sample
        path = folder.find_stored(self.directory, lambda store: folder.sample_path(store, name))
        with self._reading(path):
            stored = unpack(path)
            return pd.DataFrame(stored["columns"], index=stored["rows"])

    @cached_property
    def _groups(self) -> dict[int | None, list[Row]]:
        wanted = ["combination", "status", "validation_error", "train_rmse", "train_accuracy"]
        rows = self.trials.filter(wanted).reset_index().to_dict("records")
        groups: dict[int | None, list[Row]] = {None: rows}
        for row in rows:
            groups.setdefault(row["combination"], []).append(row)
        return groups

    def _best(self, combination: int | None) -> tuple[int, str] | None:
        rows = self._groups.get(combination, [])
        found = best_trial(rows)
        return None if found is None else (rows[found[0]]["index"], found[1])

    @contextlib.contextmanager
    def _reading(self, path: Path) -> Iterator[Path]:
        try:
            yield path
        except DAMAGED as error:
            raise InputError(
                f"{path} is missing or damaged ({error}). Run the study again to restore it."
            ) from error
