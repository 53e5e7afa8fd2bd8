"""A finished study, read back without its data files, plugins or any training."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic_core import from_json

from rbfbench.core.errors import InputError
from rbfbench.core.held_out import pooled_scores
from rbfbench.core.settings import Label
from rbfbench.model.model import Model
from rbfbench.results import folder
from rbfbench.results.gzip_json import DAMAGED, read_gzip_json
from rbfbench.results.manifest import DataInfo, Manifest
from rbfbench.results.pooling import pool_folds
from rbfbench.results.ranking import best_trial
from rbfbench.results.record import Record, Row, held_out_of

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Entry:
    """One combination of the sweep.

    Attributes
    ----------
    labels : dict
        Its value on each axis.
    settings : dict
        All that were in force, by dotted name.
    data : DataInfo
        Its data set.
    model_file : Path or None
        None for a baseline, or if every run failed.
    unused : list of str
        The axes whose value it was not trained with.
    """

    labels: dict[str, Label]
    settings: dict[str, Any]
    data: DataInfo
    model_file: Path | None
    unused: list[str]


@dataclass(frozen=True)
class Results:
    """A results folder, for reading. Make one with `Results.open`.

    Attributes
    ----------
    directory : Path
    manifest : Manifest
        What the folder holds, and where it came from.
    trials : DataFrame
        A row per trial, as in trials.csv.
    runs : DataFrame
        A row per combination and run, with its folds pooled.
    combinations : list of Entry

    Examples
    --------
    >>> results = Results.open("results/runs/study")  # doctest: +SKIP
    >>> results.record(results.best(0)["trial"]).history.cost  # doctest: +SKIP
    """

    directory: Path
    manifest: Manifest

    @classmethod
    def open(cls, directory: Path | str) -> "Results":
        """Open a finished study of this or any earlier version.

        Raises
        ------
        InputError
            If the folder holds none.
        """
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

    @cached_property
    def runs(self) -> "pd.DataFrame":
        """`trials` with the folds of each run as one row, scored on all their test rows together.

        Version 1 stored no predictions, so there R², F1 and the like are means over the folds.
        """
        trials = self.trials
        if "fold" not in trials:
            return trials
        runs = pool_folds(trials, self.axes)
        done = runs.index[runs["status"] == "ok"]
        keys = trials.groupby(["combination", "run"])["trial"].agg(list)
        for run in done if self.manifest.version > 1 else ():
            folds = [held_out_of(self._stored(key)) for key in keys[run] if len(keys[run]) > 1]
            if folds := list(filter(None, folds)):
                scores = pooled_scores(folds, self.combinations[run[0]].data.targets)
                runs.loc[run, [f"test_{name}" for name in scores]] = list(scores.values())
        runs = runs.reset_index()
        return runs[[name for name in trials if name in runs]]

    def labels(self) -> "pd.DataFrame":
        """Each combination's value on each axis; None where it was not trained with that value."""
        import pandas as pd

        columns = {}
        for axis in self.axes:
            values = [None if axis in e.unused else e.labels[axis] for e in self.combinations]
            columns[axis] = pd.Series(values, dtype=object if None in values else None)
        return pd.DataFrame(columns, index=pd.RangeIndex(len(self.combinations)))

    def best(self, combination: int | None = None) -> "pd.Series | None":
        """The trial whose model was saved. Test scores never choose it.

        Parameters
        ----------
        combination : int, optional
            A position in `combinations`. By default the best of all, which made model.json or
            whose settings the refit took.

        Returns
        -------
        Series or None
            A row of `trials`; None if no trial made a model.
        """
        found = self._best(combination)
        return None if found is None else self.trials.iloc[found[0]]

    def best_by(self, combination: int | None = None) -> str | None:
        """What chose `best`: a column of `trials`, or "extra_fits" inside the training rows."""
        found = self._best(combination)
        return None if found is None else found[1]

    def best_among(self, combinations: Sequence[int]) -> "pd.Series | None":
        """The best of all if these hold it, and otherwise the best of their own `best` trials."""
        overall = self.best()
        if self.manifest.choice and overall is not None and overall["combination"] in combinations:
            return overall
        bests = [best for number in combinations if (best := self.best(number)) is not None]
        found = best_trial([best.to_dict() for best in bests])
        return None if found is None else bests[found[0]]

    @cached_property
    def model_row(self) -> Row | None:
        """What the trial that made model.json measured, with its `combination` and `trial`."""
        if not (self.directory / "model.json").exists():
            return None
        if (refit := self.manifest.refit) is not None:
            place = {"combination": refit.combination, "trial": refit.trial}
            return self._stored(refit.trial)["row"] | place
        return None if (best := self.best()) is None else best.to_dict()

    def record(self, key: str) -> Record:
        """The successful trial whose `trial` column is `key`."""
        with self._reading(self._trial_path(key)) as path:
            return Record.read(path)

    def model(self) -> Model | None:
        """model.json; None when data sets are swept or no trial succeeded."""
        path = self.directory / "model.json"
        return Model.load(path) if path.exists() else None

    def sample(self, combination: int) -> "pd.DataFrame":
        """The rows of the combination's best run, or a fixed sample of many, by position."""
        import pandas as pd

        stored = self._sample(combination)
        return pd.DataFrame(stored["columns"], index=stored["rows"])

    def sample_order(self, combination: int) -> "pd.Series | None":
        """The order column for the rows of `sample`, if there is one.

        It holds dates or floats; or, with a test file, whole numbers that are only ranks.
        """
        import pandas as pd

        stored = self._sample(combination)
        if not (order := stored.get("order")):
            return None
        values = pd.to_datetime(order, format="ISO8601") if isinstance(order[0], str) else order
        return pd.Series(values, index=stored["rows"])

    def _sample(self, combination: int) -> dict[str, Any]:
        name = self.manifest.combinations[combination].sample
        path = folder.find_stored(self.directory, folder.sample_path(Path(), name))
        with self._reading(path):
            return read_gzip_json(path)

    def _trial_path(self, key: str) -> Path:
        return folder.find_stored(self.directory, folder.trial_path(Path(), key))

    def _stored(self, key: str) -> dict[str, Any]:
        with self._reading(self._trial_path(key)) as path:
            return read_gzip_json(path)

    @cached_property
    def _groups(self) -> dict[int | None, list[Row]]:
        wanted = ["combination", "status", "validation_error", "train_rmse", "train_accuracy"]
        networks = self.trials[self.trials["units"].notna()]
        rows = networks.filter([*wanted, "trial"]).reset_index().to_dict("records")
        groups: dict[int | None, list[Row]] = {None: rows}
        for row in rows:
            groups.setdefault(row["combination"], []).append(row)
        return groups

    def _best(self, combination: int | None) -> tuple[int, str] | None:
        rows = self._groups.get(combination, [])
        owner = self.manifest if combination is None else self.manifest.combinations[combination]
        if (choice := owner.choice) is not None:
            saved = (row["index"] for row in rows if row["trial"] == choice.trial)
            return next(((index, choice.by) for index in saved), None)
        found = best_trial(rows)  # version 1, or several data sets
        return None if found is None else (rows[found[0]]["index"], found[1])

    @contextlib.contextmanager
    def _reading(self, path: Path) -> Iterator[Path]:
        try:
            yield path
        except DAMAGED as error:
            raise InputError(
                f"{path} is missing or damaged ({error}). Run the study again to restore it."
            ) from error
