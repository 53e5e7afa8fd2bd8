"""The general regression neural network: a normalized unit on every row."""

from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np
from pydantic import Field

from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.errors import TrainingError
from rbfbench.core.samples import Samples
from rbfbench.core.splitting import FOLDS, identical_rows
from rbfbench.model.network import MAX_UNITS, Network, NetworkSettings, Variant
from rbfbench.training.placement.placement import Placed, Placement

if TYPE_CHECKING:
    from rbfbench.training.placement.grnn_errors import LeftOut

_OCTAVES = np.arange(2.0, -15, -1)  # widths to try, in median distances; ties go to the widest
_INPUT_RANGE = np.log(1000)  # how far one input's width may move from the shared one


def as_grnn(network: NetworkSettings, variant: Variant = "simplified") -> NetworkSettings:
    return network.model_copy(update={"variant": variant, "normalized": True, "bias": False})


class Grnn(Placement):
    """A GRNN that stores every row, with its width chosen by leave-one-out."""

    sizes_itself: ClassVar[bool] = True

    name: Literal["grnn"] = "grnn"
    per_input: bool = False
    """Choose a width for each input in place of one for all. `network.width` fixes them."""
    left_out_rows: int = Field(default=4000, ge=1, le=MAX_UNITS)
    """At most this many rows are left out in turn; each is predicted from all the others."""
    iterations: int = Field(default=40, ge=1, le=10_000)
    """The most L-BFGS steps in the search for a width per input."""

    def adapt(self, network: NetworkSettings) -> NetworkSettings:
        self.require_gaussian(network)
        network = as_grnn(network, "classical" if self.per_input else "simplified")
        return network.model_copy(update={"units": "auto"})

    def check_size(self, network: NetworkSettings, rows: int) -> None:
        if rows > MAX_UNITS:
            raise TrainingError(
                f"grnn stores every row, and {rows:,} are more than its limit of "
                f"{MAX_UNITS:,}; use the placement grnn_ga or kmeans"
            )

    def place(self, samples: Samples, network: NetworkSettings, rng: np.random.Generator) -> Placed:
        self.check_size(network, len(samples))
        if network.width is not None:
            widths = np.full(samples.x.shape[1] if self.per_input else 1, network.width)
        elif self.per_input:
            widths = self._width_per_input(samples, rng)
        else:
            widths = np.array([_shared_width(self._left_out(samples, rng))])
        stored = Network(network.variant, samples.x, widths[None], samples.y, normalized=True)
        return Placed(stored, chosen={} if self.per_input else {"width": float(widths[0])})

    def _left_out(self, samples: Samples, rng: np.random.Generator) -> "LeftOut":
        from rbfbench.training.placement.grnn_errors import LeftOut

        groups, queries = _groups_and_queries(samples)
        if len(queries) > self.left_out_rows:
            queries = rng.choice(queries, self.left_out_rows, replace=False)
        return LeftOut(samples, groups, queries)

    def _width_per_input(self, samples: Samples, rng: np.random.Generator) -> Floats:
        from scipy.optimize import minimize

        deviations = np.where(np.ptp(samples.x, axis=0) > 0, samples.x.std(axis=0), 1.0)
        left_out = self._left_out(replace(samples, x=samples.x / deviations), rng)
        shared = _shared_width(left_out)

        def log_error(logs: Floats) -> tuple[float, Floats]:
            error, gradient = left_out.gradient(shared * np.exp(logs))
            error += 1e-9  # float32 cannot tell smaller ones apart
            return float(np.log(error)), gradient / error

        found = minimize(
            log_error,
            np.zeros(len(deviations)),
            jac=True,
            method="L-BFGS-B",
            bounds=[(-_INPUT_RANGE, _INPUT_RANGE)] * len(deviations),
            options={"maxiter": self.iterations, "ftol": 1e-4},
        )
        return deviations * shared * np.exp(found.x)


def _groups_and_queries(samples: Samples) -> tuple[Ints, Ints]:
    """Which rows are left out together, and which are predicted. A repeat of a row, a row of the
    same group or a later row would give its target away, and so favor too narrow a width."""
    if samples.order is not None:
        late = samples.order >= np.quantile(samples.order, 1 - 1 / FOLDS)
        return late.astype(np.int64), np.flatnonzero(late)
    labels = identical_rows(samples.x.T) if samples.groups is None else samples.groups
    return np.unique(labels, return_inverse=True)[1], np.arange(len(samples))


def _shared_width(left_out: "LeftOut") -> float:
    """The best of a coarse grid, and then of two finer ones around it."""
    width = left_out.scale
    for octaves in _OCTAVES, np.arange(3, -4, -1) / 4, np.arange(3, -4, -1) / 16:
        widths = width * 2**octaves
        width = float(widths[np.argmin(left_out.errors(widths))])
    return width
