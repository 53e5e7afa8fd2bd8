"""Studies and models from Python."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rbfbench.model.model import Model

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Study:
    """What `run` returns. The same is in the files of `directory`."""

    directory: Path
    trials: "pd.DataFrame" = field(repr=False)  # trials.csv
    summary: "pd.DataFrame" = field(repr=False)  # summary.csv
    model: Model | None = field(repr=False)  # None when data sets are swept, or all trials failed
    trained: int
    reused: int
    failed: int


def run(
    config: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    overrides: Mapping[str, Any] | Sequence[str] = (),
    jobs: int | None = None,
    fresh: bool = False,
    plugins: Sequence[str | Path] = (),
    scheduler: str | None = None,
    figures: bool = True,
) -> Study:
    """`rbfbench run` on a file, a shipped config's name or a dict.

    `overrides` are values by dotted key, or `KEY=VALUE` texts. `figures=False` leaves out the
    figures and report.html. A bad config raises InputError; failed trials give a warning.
    """
    from rbfbench import plugins as registered
    from rbfbench.config import load as load_config
    from rbfbench.study import Options, run_study

    files = tuple(map(Path, plugins))
    registered.load(files)
    settings = load_config(config, overrides)
    if overridden := settings.overridden(unless_swept=True):
        warnings.warn(overridden, stacklevel=2)
    folder = settings.default_folder if out is None else Path(out)
    outcome = run_study(settings, folder, Options(jobs, fresh, scheduler, files, figures))
    results = outcome.results
    for text in dict.fromkeys(text for data in results.manifest.data for text in data.warnings):
        warnings.warn(text, stacklevel=2)
    if outcome.failed:
        errors = results.trials["error"].dropna()
        first = f" The first error: {errors.iloc[0]}" if len(errors) else ""
        warnings.warn(f"{outcome.failed} of the trials failed.{first}", stacklevel=2)
    counts = outcome.trained, outcome.reused, outcome.failed
    return Study(folder, results.trials, outcome.summary, results.model(), *counts)


def load(path: str | Path) -> Model:
    """A model file, or the model.json of a results folder. Loading never runs code."""
    path = Path(path)
    return Model.load(path / "model.json" if path.is_dir() else path)
