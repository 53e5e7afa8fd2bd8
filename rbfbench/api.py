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
    """What `run` returns. The same is in the files of `directory`.

    Attributes
    ----------
    directory : Path
        The results folder.
    trials : DataFrame
        A row per trial, as in trials.csv.
    summary : DataFrame
        A row per combination, as in summary.csv.
    model : Model or None
        model.json. None when data sets are swept, or no trial made a network.
    trained, reused, failed : int
        Numbers of trials.
    """

    directory: Path
    trials: "pd.DataFrame" = field(repr=False)
    summary: "pd.DataFrame" = field(repr=False)
    model: Model | None = field(repr=False)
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
    plugins: str | Path | Sequence[str | Path] = (),
    scheduler: str | None = None,
    figures: bool = True,
) -> Study:
    """Run a study, as `rbfbench run` does. Trials that `out` holds already are reused.

    Parameters
    ----------
    config : str, Path or dict
        A YAML file, the name of a shipped config, or the config's keys.
    out : str or Path, optional
        The results folder; results/runs/<name> by default.
    overrides : dict or list of str
        Values by dotted key, or `KEY=VALUE` texts. They win over the whole config.
    jobs : int, optional
        The cores to use; all by default. It changes no result.
    fresh : bool
        Train every trial again.
    plugins : str, Path or a list of them
        Python files of your own methods and data sets. They are run.
    scheduler : str, optional
        The address of a Dask scheduler to train on.
    figures : bool
        False leaves out tables/, figures/ and report.html.

    Returns
    -------
    Study

    Raises
    ------
    InputError
        If the config, the data or the folder cannot be used. Failed trials only give a warning.

    Examples
    --------
    >>> config = {"dataset": "sinc", "sweep": {"network.units": [3, 6]}}
    >>> run(config, "results/runs/sinc").summary["train_rmse_mean"]  # doctest: +SKIP
    """
    from rbfbench import plugins as registered
    from rbfbench.config import load as load_config
    from rbfbench.reproduce.figure_sets import paper_plots
    from rbfbench.study import Options, run_study

    files = tuple(map(Path, [plugins] if isinstance(plugins, str | Path) else plugins))
    registered.load(files)
    settings = load_config(config, [overrides] if isinstance(overrides, str) else overrides)
    if overridden := settings.overridden(unless_swept=True):
        warnings.warn(overridden, stacklevel=2)
    folder = settings.default_folder if out is None else Path(out)
    options = Options(jobs, fresh, scheduler, files, figures, paper_plots)
    outcome = run_study(settings, folder, options)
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
    """Read a saved model. Loading never runs code.

    Parameters
    ----------
    path : str or Path
        A model file, or a results folder that holds a model.json.

    Returns
    -------
    Model

    Raises
    ------
    InputError
        If there is no such model, or it is damaged or of a newer format.
    """
    path = Path(path)
    return Model.load(path / "model.json" if path.is_dir() else path)
