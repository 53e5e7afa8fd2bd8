"""A sequential learner that is fed in chunks, and its model after each."""

import copy
from dataclasses import replace

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.data.scaling import is_constant, without_effect
from rbfbench.model.encoding import Encoding, Number
from rbfbench.model.groups import GroupSum
from rbfbench.model.model import Model
from rbfbench.training.auto.probabilities import TYPICAL_TEMPERATURE
from rbfbench.training.placement.sequential import Learner


class IncrementalFit:
    """Feeds a learner, and makes a model of its network.

    The learner sees every input, since one that has been constant may vary later. Until it does,
    the model leaves it without effect.
    """

    def __init__(self, learner: Learner, encoding: Encoding) -> None:
        self.learner, self.encoding = learner, encoding
        self._low = np.full(len(encoding.inputs), np.inf)
        self._high = -self._low

    def feed(self, x: Floats, y: Floats) -> Model:
        """Learn from these encoded rows, and return the model so far."""
        network = copy.deepcopy(self.learner.feed(x, y).network)
        self._low, self._high = (
            np.fmin(self._low, x.min(axis=0)),
            np.fmax(self._high, x.max(axis=0)),
        )
        inputs = list(self.encoding.inputs)
        for k, column in enumerate(inputs):
            if isinstance(column, Number) and is_constant(
                self._low[k] * column.scale + column.offset,
                self._high[k] * column.scale + column.offset,
            ):
                inputs[k] = without_effect(column)
                network.centers[:, k] -= self._low[k]  # it is now encoded as 0
        encoding = replace(self.encoding, inputs=tuple(inputs))
        # A stream keeps no rows to calibrate on.
        temperature = TYPICAL_TEMPERATURE if encoding.classes else None
        return Model(encoding, GroupSum.of(network), temperature=temperature)
