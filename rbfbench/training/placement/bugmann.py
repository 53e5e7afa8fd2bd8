"""Bugmann (1998): recruit units where no center is near, and train by the delta rule."""

from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from rbfbench.core import cores
from rbfbench.core.arrays import Floats, row_parts
from rbfbench.core.progress import Curve
from rbfbench.core.samples import Samples
from rbfbench.core.settings import PublishedMethod
from rbfbench.model.network import MAX_UNITS, Network, NetworkSettings
from rbfbench.training.placement.placement import Placed, Placement
from rbfbench.training.placement.spread import Splits, validated_width

_PRESENTATIONS = 500_000  # by default, large data get fewer epochs
_TRIAL_EPOCHS = 10


class Bugmann(PublishedMethod, Placement):
    """Bugmann's rules for adding (recruiting) units, for standard and normalized networks."""

    sizes_itself: ClassVar[bool] = True
    # Our completion of the paper, whose own values we do not have (docs/papers/bugmann.md).
    paper: ClassVar[dict[str, Any]] = {"epochs": 50, "tolerance": 0.05}

    name: Literal["bugmann"] = "bugmann"
    rule: Literal["standard", "modified"] = "modified"
    """`standard` recruits in the first epoch and learns from every sample. `modified` recruits in
    any epoch, but skips a sample whose outputs are already right."""
    epochs: int | None = Field(default=None, ge=1, le=10_000)
    """Passes over the rows. By default 50, and fewer above 10,000 rows."""
    radius: float = Field(default=0.5, gt=0)
    """A sample further than this many widths from every center may become one. The width is
    `network.width`, or is chosen on validation rows."""
    center_rate: float = Field(default=0.2, ge=0, le=1)
    """How far the nearest center moves towards a sample within its radius."""
    weight_rate: float = Field(default=0.5, gt=0, lt=2)
    """The step of the delta rule."""
    tolerance: float | None = Field(default=None, gt=0)
    """In regression, the error (in scaled units) below which the modified rule counts an output as
    right. By default a quarter of that target's standard deviation."""
    class_tolerance: float = Field(default=0.4, gt=0, lt=1)
    """The same tolerance for classes, whose targets are 0 and 1."""
    max_units: int = Field(default=2000, ge=1, le=MAX_UNITS)
    """Recruitment stops at this size; learning goes on."""

    def adapt(self, network: NetworkSettings) -> NetworkSettings:
        self.require_gaussian(network)
        return network.model_copy(update={"variant": "simplified", "units": "auto", "bias": False})

    def place(self, samples: Samples, network: NetworkSettings, rng: np.random.Generator) -> Placed:
        epochs = self.epochs or min(50, -(-_PRESENTATIONS // len(samples)))
        if network.width is not None:
            return self._learn(samples, network, epochs, rng)

        def error(splits: Splits, width: float) -> float:
            trial, squares = network.model_copy(update={"width": width}), 0.0
            for train, held in splits:
                learned = self._learn(train, trial, min(epochs, _TRIAL_EPOCHS), rng).network
                squares += np.sum((learned.predict(held.x) - held.y) ** 2)
            return squares

        width = validated_width(error, samples, rng)
        placed = self._learn(samples, network.model_copy(update={"width": width}), epochs, rng)
        return Placed(placed.network, placed.curves, {"width": width})

    def _learn(
        self, samples: Samples, network: NetworkSettings, epochs: int, rng: np.random.Generator
    ) -> Placed:
        from rbfbench.kernels.recruit import Recruitment, no_units, present

        rows, inputs, outputs = *samples.x.shape, samples.y.shape[1]
        modified, width = self.rule == "modified", float(network.width or 1)
        tolerances = np.full(outputs, self._tolerance(samples) if modified else 0.0)
        rates = self.center_rate, self.weight_rate
        rule = Recruitment(width, self.radius * width, *rates, tolerances, network.normalized)
        limit = min(self.max_units, rows * epochs if modified else rows)
        units, count, seen = no_units(limit, inputs, outputs), 0, [(0, 0)]
        step = cores.items_per_call(limit * (3 * inputs + 9 * outputs + 90))
        for _ in range(epochs):
            order, learned = rng.permutation(rows), 0
            for chunk in row_parts(rows, step):
                part = order[chunk]
                count, used = present(rule, units, count, limit, (samples.x, samples.y), part)
                learned += used
            seen.append((seen[-1][0] + rows, count))
            if not learned:
                break
            limit = limit if modified else count
        centers, weights = (np.hstack(list(blocks)).T[:count].copy() for blocks in units[:2])
        widths = np.array([[width]])
        learned_network = Network("simplified", centers, widths, weights, None, network.normalized)
        return Placed(learned_network, {Curve.GROWTH: np.array(seen, float)})

    def _tolerance(self, samples: Samples) -> Floats | float:
        if samples.classification:
            return self.class_tolerance
        deviations = samples.y.std(axis=0)
        return self.tolerance or np.where(deviations > 0, deviations, 1.0) / 4
