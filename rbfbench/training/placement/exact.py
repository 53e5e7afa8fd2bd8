"""A unit on every distinct row, as in MATLAB's `newrbe` and SciPy's `RBFInterpolator`."""

import math
from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np

from rbfbench.core.errors import TrainingError
from rbfbench.core.samples import Samples
from rbfbench.model.basis import BASES
from rbfbench.model.covariance import Covariance, Term
from rbfbench.model.network import NetworkSettings, width_shape
from rbfbench.training.placement.placement import Placed, Placement

MOST_ROWS = 20_000  # their matrix takes 3.2 GB


class Exact(Placement):
    """A unit on every distinct row: interpolation, or with a penalty kernel ridge regression.

    The weights solve `(K + n penalty I) w = y` for n rows. Repeated rows are averaged, and count
    as often as they occur. What `network.width` and `penalty` do not fix is found by marginal
    likelihood.
    """

    name: Literal["exact"] = "exact"
    sizes_itself: ClassVar[bool] = True
    weighs_rows: ClassVar[bool] = True

    def adapt(self, network: NetworkSettings) -> NetworkSettings:
        degree = BASES[network.basis].degree
        if network.normalized:
            raise ValueError("exact units cannot be normalized; drop that key, or use grnn")
        if degree is not None and not network.bias:
            raise ValueError(
                f"interpolation by {network.basis} units needs a constant; drop network.bias, "
                "or use a basis that decays"
            )
        shared = network.variant == "simplified" or network.width is not None
        variant = "simplified" if shared else "classical"
        return network.model_copy(
            update={"variant": variant, "units": "auto", "linear": network.linear or degree == 1}
        )

    def place(
        self,
        samples: Samples,
        network: NetworkSettings,
        rng: np.random.Generator,
        penalty: float | None = None,
    ) -> Placed:
        """With no `penalty`, it is found from the data."""
        from rbfbench.training.kriging.solve import merged, on_every_row

        distinct, total = merged(samples), float(samples.row_weights.sum())
        check_distinct_rows(len(distinct))
        inputs, chosen = samples.x.shape[1], {}
        widths = np.full(inputs, network.width or 1.0)
        ridge = None if penalty is None else total * penalty
        if network.width is None or ridge is None:
            # Only the scatter of repeated rows tells the ridge anything more than their mean.
            found = _likeliest(samples if ridge is None else distinct, network, ridge)
            if ridge is None:
                ridge, chosen["penalty"] = found.noise, found.noise / total
            if network.width is None:
                term = found.terms[0]
                widths[:] = term.widths.max()  # for constant inputs
                widths[list(term.inputs)] = term.widths
                chosen["width"] = float(np.exp(np.log(term.widths).mean()))
        covariance = Covariance((Term(network.basis, tuple(range(inputs)), widths, 1.0),), ridge)
        solved = on_every_row(covariance, distinct, bool(network.bias), network.linear)
        shared = widths[None, : width_shape(network.variant, 1, inputs)[1]]
        placed = replace(solved.groups[0].network, variant=network.variant, widths=shared)
        return Placed(placed, chosen=chosen)


def check_distinct_rows(count: int) -> None:
    """Raise TrainingError if there are too many for a unit on each."""
    if count > MOST_ROWS:
        raise TrainingError(
            f"exact takes at most {MOST_ROWS:,} distinct rows, not {count:,}; use fewer, or "
            "network.basis: auto in place of this placement"
        )


def _likeliest(samples: Samples, network: NetworkSettings, ridge: float | None) -> Covariance:
    from rbfbench.training.kriging.estimation import likelihood_blocks, search
    from rbfbench.training.kriging.family import JITTER, Family, Form, Part

    shared = network.variant == "simplified"
    form = Form(
        (Part(network.basis),), shared_width=shared, bias=bool(network.bias), linear=network.linear
    )
    family, fixed = Family(form, samples), {}
    if network.width is not None:
        fixed[family.widths[0].start] = math.log(network.width / family.scales[0])
    if ridge is not None:
        fixed[family.ridge.start] = math.log(ridge + JITTER)
    blocks = likelihood_blocks(samples, family.at(family.typical).x)
    return search(family, blocks, fixed=fixed).covariance
