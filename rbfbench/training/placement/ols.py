"""Greedy orthogonal least squares: the method behind MATLAB's `newrb`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from rbfbench.core import cores
from rbfbench.core.arrays import Floats, row_parts
from rbfbench.core.samples import Samples
from rbfbench.model.basis import BASES
from rbfbench.model.network import Network, NetworkSettings, blank_network
from rbfbench.training.objective.linear import solve_weights
from rbfbench.training.placement.placement import Placed, Placement
from rbfbench.training.placement.spread import (
    Splits,
    validated_width,
    width_folds,
    width_per_spread,
)

_MAX_ROWS = 16_000
_MAX_CELLS = 16_000_000  # candidates x rows: 128 MB, and every row is a candidate up to 4,000
_MAX_AUTO_UNITS = 200
_PATIENCE = 20  # units added with no better validation error, before the size is settled
_CHUNK = 16  # candidates, whose columns then stay in the cache
_INDEPENDENT = 1e-13  # a column with less of its squared length left is mostly rounding error


@dataclass(frozen=True)
class Step:
    """One unit added by forward selection."""

    center: Floats
    train_error: float  # mean squared
    held_error: float  # summed


class OrthogonalLeastSquares(Placement):
    """Add the row that lowers the error most, up to a size or an error goal, as `newrb` does."""

    weighs_rows: ClassVar[bool] = True
    sizes_itself: ClassVar[bool] = True

    name: Literal["ols"] = "ols"
    goal: float | None = Field(default=None, ge=0)
    """Stop at this mean squared training error, in scaled units, or at `network.units` if that
    comes first. With neither, the size is chosen on validation rows, up to 200."""
    spread: float | None = Field(default=None, gt=0)
    """The distance at which a unit's response is 0.5, as in MATLAB: another way to give
    `network.width`. With neither, the width is chosen on validation rows."""

    def adapt(self, network: NetworkSettings) -> NetworkSettings:
        if self.spread is not None and network.width is not None:
            raise ValueError("placement.spread and network.width both set the width; drop one")
        if self.goal is not None and network.normalized:
            raise ValueError("ols cannot follow a goal with normalized units; give network.units")
        if self.spread is not None and not BASES[network.basis].decays:
            raise ValueError(f"{network.basis} units never fall to a half; give network.width")
        given = "variant" in network.model_fields_set
        return network if given else network.model_copy(update={"variant": "simplified"})

    def place(self, samples: Samples, network: NetworkSettings, rng: np.random.Generator) -> Placed:
        part = samples.at_most(_MAX_ROWS, rng)
        units = None if network.units == "auto" else network.units
        chosen: dict[str, float] = {}

        def validate(splits: Splits, width: float) -> tuple[float, int]:
            return _best_size([_select(*split, width, network) for split in splits], units)

        width = network.width or (self.spread and self.spread * width_per_spread(network.basis))
        if not width:
            width = chosen["width"] = validated_width(lambda *trial: validate(*trial)[0], part, rng)
        if units is None and self.goal is None:
            units = validate(width_folds(part, rng), width)[1]
        steps = []
        for step in islice(_select(part, part.take(np.arange(0)), width, network), units):
            steps.append(step)
            if step.train_error <= (self.goal or 0):
                break
        centers = np.array([step.center for step in steps])
        blank = blank_network(network.model_copy(update={"units": len(centers)}), samples)
        placed = solve_weights(
            replace(blank, centers=centers, widths=width * blank.widths), samples
        )
        if self.goal is not None:
            error = samples.mean_square(placed.predict(samples.x) - samples.y)
            chosen["goal_met"] = float(error <= self.goal)
        return Placed(placed, chosen=chosen)


def _best_size(folds: list[Iterator[Step]], units: int | None) -> tuple[float, int]:
    """The validation error at `units`, or at the best size; and that size."""
    best = (np.inf, 1)
    for size, steps in enumerate(islice(zip(*folds, strict=False), units or _MAX_AUTO_UNITS), 1):
        error = sum(step.held_error for step in steps)
        if units or error < best[0]:
            best = (error, size)
        if size - best[1] >= _PATIENCE:
            break
    return best


def _polynomial_terms(x: Floats, roots: Floats, fitted: int, network: NetworkSettings) -> Floats:
    """Rows that span the bias and the linear term, orthonormal over the first `fitted` entries."""
    constant = bool(network.bias or network.normalized)
    terms = [np.ones((len(x), int(constant)))]
    if network.linear:
        inputs = x - constant * x[:fitted].mean(axis=0)
        terms.append(inputs / np.maximum(abs(inputs).max(axis=0), 1e-300))
    design = np.hstack(terms) * roots[:, None]
    _, sizes, directions = np.linalg.svd(design[:fitted], full_matrices=False)
    kept = sizes**2 > _INDEPENDENT * sizes.max(initial=0) ** 2
    return np.asarray(directions[kept] / sizes[kept, None] @ design.T)


def _select(
    train: Samples, held: Samples, width: float, network: NetworkSettings
) -> Iterator[Step]:
    """Units in the order of forward selection: at least one, and then for as long as some
    candidate's responses are independent of those chosen.

    Only the chosen columns are orthogonalized. Of the others we keep the squared length (`norms`)
    and the product with the residuals, so a step reads them once and writes nothing. Held-out rows
    follow the `fitted` ones in each column, and count in no product.
    """
    fitted, x = len(train), np.vstack([train.x, held.x])
    count = min(fitted, _MAX_CELLS // len(x))
    candidates = train.x[np.arange(count) * fitted // count]
    # A response is symmetric in row and center, so this gives a contiguous row per candidate.
    on_rows = Network("simplified", x, np.array([[width]]), x[:, :1], basis=network.basis)
    columns, residuals = on_rows.hidden(candidates), np.vstack([train.y, held.y])
    roots = np.sqrt(np.append(train.row_weights, held.row_weights))
    if train.weights is not None:
        columns *= roots
        residuals *= roots[:, None]
    fitting = columns[:, :fitted]
    least_norms = _INDEPENDENT * np.vecdot(fitting, fitting)
    if len(polynomial := _polynomial_terms(x, roots, fitted, network)):
        residuals -= polynomial.T @ (polynomial[:, :fitted] @ residuals[:fitted])
        for part in row_parts(count, _CHUNK):
            chunk = columns[part]
            chunk -= np.dot(chunk[:, :fitted] @ polynomial[:, :fitted].T, polynomial)
    else:
        columns[abs(columns) < 1e-30] = 0  # or their products would be slow denormals
    norms, products = np.vecdot(fitting, fitting), fitting @ residuals[:fitted]
    chosen, shares = np.empty_like(columns), np.empty(count)

    def project(part: slice) -> None:
        np.vecdot(fitting[part], unit[:fitted], out=shares[part])

    if not (norms > least_norms).any():
        yield Step(candidates[0], np.inf, np.inf)
    for size in range(count):
        if not len(usable := np.flatnonzero(norms > least_norms)):
            break
        best = usable[np.argmax((products[usable] ** 2).sum(axis=1) / norms[usable])]
        unit = columns[best]
        for _ in range(2):  # the second pass removes the rounding errors of the first
            unit = unit - (chosen[:size, :fitted] @ unit[:fitted]) @ chosen[:size]
        unit = chosen[size] = unit / np.linalg.norm(unit[:fitted])
        weights = unit[:fitted] @ residuals[:fitted]
        residuals -= np.outer(unit, weights)
        squares = (residuals**2).mean(axis=1)
        yield Step(candidates[best], squares[:fitted].mean(), squares[fitted:].sum())
        cores.share(project, count, columns.size)
        norms -= shares**2
        products -= np.outer(shares, weights)
