"""Independent descents."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import numpy as np

from rbfbench.training.optimizers.restarting import RestartingOptimizer

if TYPE_CHECKING:
    from rbfbench.training.objective.descent import Descent


class Multistart(RestartingOptimizer):
    """Local descents from random starts inside the data; the best one wins."""

    name: Literal["multistart"] = "multistart"

    def losses(self, descent: "Descent", rng: np.random.Generator) -> Iterator[float]:
        from rbfbench.training.objective import starts

        best = descent.run(starts.first(descent.scaled, rng), descent.rough)
        while True:
            yield best
            effort = descent.rough._replace(to_beat=best)
            best = min(best, descent.run(starts.fresh(descent.scaled, rng), effort))
