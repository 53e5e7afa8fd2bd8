"""From a config to its trials, and which of them a folder holds already. Nothing is written."""

import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rbfbench import data
from rbfbench.config import Combination, Config
from rbfbench.core.errors import InputError, TrainingError
from rbfbench.core.splitting import count_distinct
from rbfbench.data import Dataset
from rbfbench.model.columns import as_floats
from rbfbench.results import folder
from rbfbench.results.manifest import PluginSource
from rbfbench.results.record import Row
from rbfbench.study import identity
from rbfbench.study.run_options import Options
from rbfbench.study.trial import Trial, plugins_of, validates_in_own_units
from rbfbench.training.placement import exact

MAX_TRIALS = 1_000_000


@dataclass(frozen=True, slots=True)
class Slot:
    """A trial's place in the study. Combinations that resolve to the same settings share trials."""

    trial: Trial
    combination: int
    drawn: dict[str, Any]


@dataclass
class Plan:
    """A study's trials, and which of them have ended.

    Attributes
    ----------
    config : Config
    combinations : list of Combination
    data : list of Dataset
        One for each combination.
    total : int
        The distinct trials, a refit included.
    reused : int
        Those of them that were found in the folder. The rest are `pending`.
    """

    config: Config
    combinations: list[Combination]
    data: list[Dataset]
    slots: list[Slot] = field(default_factory=list)  # the rows of trials.csv
    refit: Slot | None = None  # known before training only when there is one combination
    rows: dict[str, Row] = field(default_factory=dict)  # by key, of the trials that have ended
    plugins: dict[str, str] = field(default_factory=dict)  # digest of the source, by name
    sources: list[PluginSource] = field(default_factory=list)  # of the plugin files
    total: int = 0
    reused: int = 0
    fresh: bool = False  # stored trials are set aside, not reused

    @property
    def pending(self) -> int:
        return self.total - self.reused

    @property
    def datasets(self) -> list[Dataset]:
        return list({dataset.digest: dataset for dataset in self.data}.values())

    @functools.cached_property
    def has_one_model(self) -> bool:
        """Whether model.json can be chosen: all trials use one data set, however it is split."""
        if len({combination.labels.get("dataset") for combination in self.combinations}) > 1:
            return False
        return len(self.datasets) == 1 or len(set(map(_problem, self.datasets))) == 1

    @property
    def refits(self) -> bool:
        has_network = any(each.baseline is None for each in self.combinations)
        return self.config.refit and self.has_one_model and has_network

    def missing(self) -> dict[str, Slot]:
        slots = self.slots if self.refit is None else [self.refit, *self.slots]  # longest first
        return {slot.trial.key: slot for slot in slots if slot.trial.key not in self.rows}

    def possible_keys(self) -> set[str]:
        """The keys of the trials, and of every refit that may follow them."""
        runs = {(slot.combination, slot.trial.run) for slot in self.slots if self.config.refit}
        refits = [self.refit_slot(index, run) for index, run in runs]
        return {slot.trial.key for slot in (*self.slots, *refits)}

    def look_up(self, out: Path) -> None:
        """Take the rows of the missing trials that are stored in `out`."""
        for key in self.missing():
            if (row := folder.stored_row(folder.trial_path(out, key))) is not None:
                self.rows[key] = row
                self.reused += 1

    def make_slots(self, index: int, run: int, folds: range | list[None]) -> list[Slot]:
        seed, data_digest = self.combinations[index].seed, self.data[index].digest
        recipe, drawn = self.combinations[index].draw(seed, run)
        baseline = self.combinations[index].baseline
        method = baseline or recipe
        self.plugins |= (used := plugins_of(method))
        settings, slots = method.model_dump_json(), []
        code = identity.code_digest(), baseline and identity.baseline_library()
        for fold in folds:
            linear = self.config.linear_baseline and fold is not None
            inputs = (data_digest, settings, baseline is not None, used, seed, run, fold, linear)
            slots.append(Slot(Trial(identity.digest(code, *inputs), *inputs), index, drawn))
        return slots

    def refit_slot(self, index: int, run: int) -> Slot:
        return self.make_slots(index, run, [None])[0]

    def extra_fit(self, slot: Slot, inner: int) -> Trial:
        """The slot's settings on a part of the training rows of the study's first split."""
        seed = self.combinations[0].seed
        fit = slot.trial._replace(
            key="", seed=seed, run=1, fold=0, linear_baseline=False, inner=inner
        )
        return fit._replace(key=identity.digest(identity.code_digest(), fit))

    def describe(self, slot: Slot) -> str:
        labels = self.combinations[slot.combination].used_labels
        parts = [f"{axis}={value}" for axis, value in labels.items()]
        if slot.trial.fold is None:
            return ", ".join([*parts, "refit on all rows"])
        fold = [f"fold {slot.trial.fold + 1}"] if self.data[slot.combination].folds > 1 else []
        return ", ".join([*parts, f"run {slot.trial.run}", *fold])


def _problem(dataset: Dataset) -> tuple[object, ...]:
    """The rows, and the units that errors on them are in."""
    scale = None if validates_in_own_units(dataset) else dataset.scale
    return dataset.source.digest(), dataset.settings.noise, dataset.settings.errors, scale


def _check_sizes(plan: Plan) -> None:
    """Refuse what is too large to train. Categories may add inputs, so trials check again."""
    rows = functools.cache(lambda dataset: len(dataset.split(0, 1, dataset.folds - 1)[0]))
    for combination, dataset in zip(plan.combinations, plan.data, strict=True):
        classes = dataset.source.classes
        outputs = len(dataset.targets if classes is None else classes.levels)
        try:
            if combination.baseline is not None:
                combination.baseline.check_size(rows(dataset))
            else:
                combination.largest().check_size(rows(dataset), len(dataset.inputs), outputs)
                if isinstance(combination.recipe.placement, exact.Exact):
                    exact.check_distinct_rows(_distinct_rows(dataset, bool(plan.refits)))
        except TrainingError as error:
            units = combination.layer.get(("network", "units"))
            where = plan.config.source if units is None else units.where
            raise InputError(f"{where}: on {dataset.name}, {error}") from None


def _distinct_rows(dataset: Dataset, refit: bool) -> int:
    """The different rows of inputs in the largest fit."""
    train, _ = dataset.split(0, 1, None if refit else dataset.folds - 1)
    columns = (as_floats(values)[train] for values in dataset.source.inputs.values())
    return count_distinct(columns) if dataset.source.inputs else 0


def make_plan(config: Config) -> Plan:
    """A config's trials. Every data set is read, so bad data are refused before any writing."""
    combinations = config.combinations()
    names = [combination.dataset.model_dump_json() for combination in combinations]
    distinct = dict(zip(names, combinations, strict=True))
    loaded = {name: data.load(combination.dataset) for name, combination in distinct.items()}
    plan = Plan(config, combinations, [loaded[name] for name in names])
    count = sum(c.runs * dataset.folds for c, dataset in zip(combinations, plan.data, strict=True))
    if count > MAX_TRIALS:
        raise InputError(
            f"This study has {count:,} trials, and the limit is {MAX_TRIALS:,}. "
            "Use fewer runs, folds or swept values."
        )
    _check_sizes(plan)
    for index, dataset in enumerate(plan.data):
        for run in range(1, combinations[index].runs + 1):
            plan.slots += plan.make_slots(index, run, range(dataset.folds))
    plan.total = len(plan.missing()) + plan.refits
    if plan.refits and len(combinations) == 1:
        plan.refit = plan.refit_slot(0, 1)
    return plan


def plan_study(config: Config, out: Path, options: Options | None = None) -> Plan:
    """What `run_study` would do with the same arguments: a dry run.

    Returns
    -------
    Plan

    Raises
    ------
    InputError
        If the data or the folder cannot be used.
    """
    folder.check(out)
    plan = make_plan(config)
    if options is None or not options.fresh:
        plan.look_up(out)
    return plan
