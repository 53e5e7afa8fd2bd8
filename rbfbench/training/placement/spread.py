"""What the placements with one width for all units share: scales from the data, and its choice."""

from collections.abc import Callable
from functools import cache

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.samples import Samples
from rbfbench.core.splitting import FOLDS, validation_splits
from rbfbench.model.basis import BASES

Splits = list[tuple[Samples, Samples]]  # (training, held out)

_SCALE_ROWS = 400
_TRIAL_ROWS = 1500


@cache
def width_per_spread(basis: str = "gaussian") -> float:
    """MATLAB's `spread` is the distance at which a decaying unit's response has fallen to half."""
    value, near, far = BASES[basis].value, 0.0, 2.0**10
    while near < (middle := (near + far) / 2) < far:
        near, far = (middle, far) if value(middle**2) > value(0.0) / 2 else (near, middle)
    return 1 / middle


def median_distance(x: Floats) -> float:
    """The median distance between rows that differ, among a few hundred; 1 if none do."""
    from scipy.spatial.distance import pdist

    distances = pdist(x[:: -(-len(x) // _SCALE_ROWS)])
    return float(np.median(distances[distances > 0])) if distances.any() else 1.0


def width_folds(samples: Samples, rng: np.random.Generator) -> Splits:
    """The folds on which a width is judged."""
    splits = validation_splits(samples, _TRIAL_ROWS // FOLDS, rng)
    return [(samples.take(train), samples.take(held)) for train, held in splits]


def validated_width(
    error: Callable[[Splits, float], float], samples: Samples, rng: np.random.Generator
) -> float:
    """The width with the lowest `error(splits, width)`: the best of the median distance times
    1, 1/2, ..., 1/64, or its neighbor half an octave away."""
    splits = width_folds(samples.at_most(_TRIAL_ROWS, rng), rng)
    widths = median_distance(samples.x) / 2.0 ** np.arange(7)
    errors = {width: error(splits, width) for width in widths}
    best = min(errors, key=errors.__getitem__)
    errors |= {width: error(splits, width) for width in (best * 2**0.5, best / 2**0.5)}
    return float(min(errors, key=errors.__getitem__))
