"""The keys of a config, beyond those of one training recipe."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SerializeAsAny, field_validator

from rbfbench.core.metrics import COSTS, HIGHER_IS_BETTER, LOWER_IS_BETTER
from rbfbench.core.settings import Registry, Settings, suggest
from rbfbench.data.dataset_settings import DatasetSettings
from rbfbench.training.baselines import BASELINES
from rbfbench.training.baselines.baseline import Baseline
from rbfbench.training.optimizers import OPTIMIZERS
from rbfbench.training.placement import PLACEMENTS
from rbfbench.training.recipe import Recipe

REGISTRIES: dict[str, Registry[Any]] = {
    "optimizer": OPTIMIZERS,
    "placement": PLACEMENTS,
    "baseline": BASELINES,
}
MAX_COMBINATIONS = 20_000
MAX_RUNS = 1_000_000  # over all combinations


class ReportSettings(Settings):
    """Options of the tables and figures."""

    pdf: bool = False
    """Write each figure as PDF as well as PNG, and the PNG at 300 dots per inch."""
    figures: list[Literal["vachkov"]] = Field(default_factory=list)
    """Extra sets of figures: `vachkov` draws that paper's figures 8 to 16."""
    column_width: float = Field(default=90, ge=50, le=500)
    """The width of a figure with one panel, in millimeters."""
    page_width: float | None = Field(default=None, ge=50, le=500)
    """The width of a figure with several panels in a row, in millimeters. By default two columns,
    up to 190."""
    font_size: float = Field(default=8, ge=4, le=16)
    """The size of the text in figures, in points."""
    metric: str | None = None
    """The score that is compared and ranked, such as `mae`, `r2`, `auc` or `seconds`. It is taken
    on the test rows unless it starts with `train_`; `rmse_<target>` is one target's. By default
    the RMSE, the accuracy or, with a rare class, the average precision."""
    control: str | None = None
    """The method that the others are tested against; by default the first."""
    target: float | None = Field(default=None, ge=0)
    """The training RMSE, in the units of `train_rmse`, for the plot of how many runs reach it."""

    @field_validator("metric")
    @classmethod
    def _known(cls, metric: str | None) -> str | None:
        if metric is None or metric in COSTS:
            return metric
        name, scores = re.sub("^(train|test)_", "", metric), LOWER_IS_BETTER + HIGHER_IS_BETTER
        if not any(f"{name}_".startswith(f"{score}_") for score in scores):
            raise ValueError(f"there is no score {metric!r}; {suggest(name, scores + COSTS)}")
        return metric


class TrialKeys(Settings):
    """What a trial needs besides its recipe. Like the recipe's keys, these can be swept."""

    dataset: DatasetSettings
    """The data, and how it is scaled and split."""
    baseline: Annotated[SerializeAsAny[Baseline], BeforeValidator(BASELINES.parse)] | None = None
    """Another kind of model, trained in place of a network and tuned inside its training rows. The
    keys of a network do not apply to it, and it writes no model file."""
    runs: int = Field(default=1, ge=1, le=MAX_RUNS)
    """How many times each combination is trained. Run r of every combination has the same split."""
    seed: int = Field(default=0, ge=0, lt=2**63)
    """The seed from which all random numbers are derived."""


class StudyKeys(Settings):
    """What holds for a whole study."""

    name: str | None = Field(default=None, pattern=r"^[^./\\:\x00-\x1f][^/\\:\x00-\x1f]{0,99}$")
    """The report's title and the default folder's name; by default the file's name."""
    sweep: dict[str, Any] | None = None
    """Dotted keys, each with a list of values or a range such as `3..8`. Every combination of the
    values is trained."""
    methods: dict[str, Any] | None = None
    """The methods to compare: labels of your choice, each with the keys that it overrides. The
    labels fill the column `method`."""
    datasets: dict[str, Any] | None = None
    """The data sets to use: labels of your choice, each with its `dataset` keys and any other
    overrides. The labels fill the column `dataset`."""
    refit: bool = False
    """Make model.json by training the best combination again on all rows."""
    linear_baseline: bool = False
    """Score a linear least-squares model on the same splits."""
    report: ReportSettings = Field(default_factory=ReportSettings)
    """What the tables and figures show."""


class ConfigFile(StudyKeys, Recipe, TrialKeys):
    """An rbfbench config."""
