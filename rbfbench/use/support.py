"""Where a model's training rows lie."""

import numpy as np

from rbfbench.model.columns import Values
from rbfbench.model.model import Model
from rbfbench.use.region import Region


def training_rows(model: Model) -> dict[str, Values]:
    """The inputs that its intervals rest on: the training rows, or for a large table a summary of
    them. A model without intervals has none."""
    anchors = [each.anchors for each in model.uncertainty] or [np.empty((0, model.encoding.width))]
    return model.encoding.decode_inputs(np.unique(np.vstack(anchors), axis=0))


def supported(model: Model, rows: dict[str, Values]) -> np.ndarray:
    """Whether each row is as near to a training row as 95 % of those are to another one.

    Distances are in shares of each input's training range.
    """
    region = Region.of(model.encoding)
    trained = region.points(training_rows(model))
    between = region.distances(trained, trained)
    np.fill_diagonal(between, np.inf)
    reach = np.quantile(between.min(axis=1), 0.95, method="higher")
    return region.distances(region.points(rows), trained).min(axis=1) <= reach
