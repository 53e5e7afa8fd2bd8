"""An iterated local search. A poor optimum usually has only a unit or two in the wrong place."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from rbfbench.training.optimizers.restarting import RestartingOptimizer

if TYPE_CHECKING:
    from rbfbench.training.objective.descent import Descent


class Reseed(RestartingOptimizer):
    """A global search that moves one or two units of a local optimum, and descends again."""

    name: Literal["reseed"] = "reseed"
    patience: int = Field(default=4, ge=1, le=10**6)
    """Restart from a random point after this many descents per unit without an improvement."""

    def losses(self, descent: "Descent", rng: np.random.Generator) -> Iterator[float]:
        from rbfbench.training.objective import starts

        scaled = descent.scaled
        q = starts.first(scaled, rng)
        while True:
            loss, fruitless = descent.run(q, descent.rough), 0
            yield loss
            while fruitless < self.patience * scaled.shape.units:
                trial = starts.reseeded(scaled, q, rng)
                reached = descent.run(trial, descent.rough._replace(to_beat=loss))
                fruitless = 0 if reached < 0.99 * loss else fruitless + 1
                if reached < loss:
                    q, loss = trial, reached
                yield reached
            q = starts.fresh(scaled, rng)
