"""Training candidates on part of the training rows, and scoring them on the rest."""

import math
from dataclasses import dataclass

import numpy as np

from rbfbench.core import clock, splitting
from rbfbench.core.arrays import Floats
from rbfbench.core.samples import Samples
from rbfbench.model.network import Network
from rbfbench.training.objective.ledger import Budget
from rbfbench.training.recipe import Recipe
from rbfbench.training.steps import Tuned, place, tune

_MOST_ROWS = 50_000  # a sample of this size chooses for larger data
_FOLDS = 5
_MOST_CANDIDATES = 32


@dataclass(frozen=True)
class Candidate:
    recipe: Recipe
    networks: list[Network]  # one per fold
    residuals: Floats  # (held-out rows, outputs)
    reported: float  # on those rows: the RMSE, or the share of wrong classes
    reported_training: float
    smoothing: float

    @property
    def penalty(self) -> float:
        return self.recipe.fixed_penalty

    @property
    def squares(self) -> Floats:
        return np.square(self.residuals).mean(axis=1)

    @property
    def error(self) -> float:
        """The validation RMSE. It is smoother than accuracy, so it also ranks classifiers."""
        return math.sqrt(np.nan_to_num(self.squares.mean(), nan=np.inf))

    def excess_over(self, other: "Candidate") -> float:
        """By what share this RMSE is above the other's, plus a standard error of that."""
        differences = self.squares - other.squares
        doubt = differences.std() / math.sqrt(len(differences))
        return float((differences.mean() + doubt) / (2 * other.squares.mean() or 1.0))


class Validation:
    """The folds of one trial. Its candidates share at most half of the trial's budget."""

    def __init__(self, samples: Samples, budget: Budget, rng: np.random.Generator) -> None:
        self.samples, self.rng = samples, rng
        self._started, self._budget = clock.now(), budget
        self.evaluations = 0
        samples = samples.at_most(_MOST_ROWS, rng)
        count = _FOLDS if len(samples) < 700 else 3 if len(samples) < 10_000 else 1
        if count == 1 or samples.order is not None:
            self.folds = [splitting.holdout(samples, 1 / _FOLDS, rng)]
        else:
            self.folds = splitting.kfold(samples, _FOLDS, rng)[:count]
        self.rows = min(len(training) for training, _ in self.folds)  # that a candidate sees
        self.share = budget.share(0.5 / (_MOST_CANDIDATES * len(self.folds)))  # of each fit
        self._placed: dict[object, list[Network | None]] = {}

    @property
    def seconds(self) -> float:
        return clock.now() - self._started

    @property
    def exhausted(self) -> bool:
        evaluations, seconds = self._budget.evaluations, self._budget.seconds
        needed = self.evaluations + len(self.folds)
        return 2 * needed > (evaluations or math.inf) or 2 * self.seconds > (seconds or math.inf)

    def rest_of_budget(self) -> Budget:
        evaluations, seconds = self._budget.evaluations, self._budget.seconds
        return Budget(
            evaluations=evaluations and max(1, evaluations - self.evaluations),
            target=self._budget.target,
            seconds=seconds and max(seconds - self.seconds, seconds / 100),
        )

    def distinct_rows(self) -> int:
        """The fewest distinct inputs in a fold's training rows."""
        return min(len(np.unique(splitting.identical_rows(part.x.T))) for part, _ in self.folds)

    def fit(
        self, recipe: Recipe, samples: Samples, start: Network | None, smoothing: float = 1.0
    ) -> Tuned:
        """One tune step, counted as part of the choosing."""
        limited = recipe.model_copy(update={"budget": self.share})
        tuned = tune(limited, samples, start, self.rng, smoothing)
        self.evaluations += tuned.ledger.evaluations
        return tuned

    def score(
        self, recipe: Recipe, starts: list[Network] | None = None, smoothing: float = 1.0
    ) -> Candidate:
        """Tune on each fold, from `starts` or else from the recipe's placement."""
        pairs = zip(self.folds, starts or self._place(recipe), strict=True)
        networks = [self.fit(recipe, part, start, smoothing).network for (part, _), start in pairs]
        training_parts, held_parts = zip(*self.folds, strict=True)
        residuals, error = _errors(networks, held_parts)
        training_error = _errors(networks, training_parts)[1]
        return Candidate(recipe, networks, residuals, error, training_error, smoothing)

    def _place(self, recipe: Recipe) -> list[Network | None]:
        units = recipe.network.units
        if units not in self._placed:
            placed = (place(recipe, training, self.rng) for training, _ in self.folds)
            self._placed[units] = [each.network if each else None for each in placed]
        return self._placed[units]


def rms(values: Floats) -> float:
    return math.sqrt(np.square(values).mean())


def _errors(networks: list[Network], parts: tuple[Samples, ...]) -> tuple[Floats, float]:
    outputs = np.vstack([n.predict(part.x) for n, part in zip(networks, parts, strict=True)])
    wanted = np.vstack([part.y for part in parts])
    residuals = outputs - wanted
    if parts[0].classification:
        return residuals, float(np.mean(outputs.argmax(axis=1) != wanted.argmax(axis=1)))
    return residuals, rms(residuals)
