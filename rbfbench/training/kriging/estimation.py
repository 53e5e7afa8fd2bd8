"""Finding the likeliest covariance of a family."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.samples import Samples
from rbfbench.core.splitting import identical_rows
from rbfbench.model.covariance import Covariance
from rbfbench.training.kriging.bfgs import Minimum, minimize
from rbfbench.training.kriging.family import Family
from rbfbench.training.kriging.likelihood import Likelihood

_ONE_BLOCK = 256  # up to this many rows, the likelihood is exact
BLOCK_ROWS = 128
_SLIGHT = 0.05  # of the upper quartile of the weights
_CUT_COLUMNS = 100  # the widest are enough to tell neighbors
_MOST_BLOCKS = 24
_TOLERANCE = 2.5e-4  # of the loss per row; about the share by which the RMSE would change
_COARSER = 4  # for a likelihood over blocks, which is itself approximate
_MOST_EVALUATIONS = 100
_REFIT_EVALUATIONS = 5, 3  # on one block, and on several, where a fold changes less
_START_WIDTHS = np.log([3.0, 1.0, 0.4, 0.2, 0.1])  # as factors on the typical ones
_START_RIDGES = np.log([5e-2, 1e-6])


@dataclass(frozen=True, eq=False)
class Estimate:
    """The parameters at which a search on some blocks of rows ended."""

    family: Family
    blocks: list[Ints]
    minimum: Minimum

    @property
    def theta(self) -> Floats:
        return self.minimum.point

    @cached_property
    def covariance(self) -> Covariance:
        """With a first variance of 1, which is enough to predict."""
        return self.family.covariance(self.theta)

    @cached_property
    def variance(self) -> float:
        """The likeliest of the first part."""
        return Likelihood(self.family, self.blocks).variance(self.theta)

    def scaled_covariance(self) -> Covariance:
        return self.family.covariance(self.theta, self.variance)

    def on(self, rows: Ints, most_evaluations: float = math.inf) -> "Estimate":
        """As if it had seen only these rows, so that the others can validate it."""
        kept = np.zeros(len(self.family.samples), bool)
        kept[rows] = True
        blocks = [block[kept[block]] for block in self.blocks if kept[block].any()]
        if not blocks:
            return replace(self, minimum=self.minimum._replace(evaluations=0))
        most = min(_REFIT_EVALUATIONS[len(blocks) > 1], most_evaluations)
        minimum = minimize(Likelihood(self.family, blocks), self.minimum, 0.0, most)
        return Estimate(self.family, blocks, minimum)


def search(
    family: Family,
    blocks: list[Ints],
    start: Floats | None = None,
    fixed: dict[int, float] | None = None,
    most_evaluations: float = math.inf,
) -> Estimate:
    """Descend from `start`, or else from the likeliest of a few widths and ridges.

    `fixed` gives the values of the parameters that are not searched, by position.
    """
    likelihood, held = Likelihood(family, blocks), list(fixed or ())

    def loss(theta: Floats) -> tuple[float, Floats]:
        value, gradient = likelihood(theta)
        gradient[held] = 0
        return value, gradient

    starts = _starts(family) if start is None else np.array([start])
    starts[:, held] = list((fixed or {}).values())
    compared = len(starts) if 1 < len(starts) <= most_evaluations else 0
    best = min(starts, key=likelihood.loss) if compared else starts[0]
    tolerance = _TOLERANCE * len(likelihood.rows) * (1 if len(blocks) == 1 else _COARSER)
    most = min(_MOST_EVALUATIONS, most_evaluations - compared)
    minimum = minimize(loss, Minimum(best), tolerance, most)
    return Estimate(family, blocks, minimum._replace(evaluations=minimum.evaluations + compared))


def _starts(family: Family) -> Floats:
    starts = np.tile(family.typical, (len(_START_RIDGES), len(_START_WIDTHS), 1))
    starts[:, :, family.widths[0]] += _START_WIDTHS[:, None]
    starts[:, :, family.ridge] = _START_RIDGES[:, None, None]
    return np.unique(starts.reshape(-1, len(family.typical)), axis=0)


def start_like(family: Family, other: Estimate) -> Floats:
    """A start with the widths, ridge and powers that were found for another form."""
    theta, found, theirs = family.typical.copy(), other.theta, other.family
    widths = found[theirs.widths[0]] - math.log(theirs.form.parts[0].width)
    for part, at in zip(family.form.parts, family.widths, strict=True):
        theta[at] = np.minimum(theta[at], widths) if part.additive else widths + np.log(part.width)
    theta[family.ridge] = found[theirs.ridge]
    if np.array_equal(family.powered, theirs.powered) and not family.form.normalizes:
        theta[family.powers] = found[theirs.powers]
    return theta


def likelihood_blocks(samples: Samples, coordinates: Floats) -> list[Ints]:
    """The rows on which to estimate: all, or an even spread of neighborhoods.

    Neighbors show the short distances at which predictions are made, as a random subset does not.
    Copies of a row are left out, and so are rows of slight weight: both would pass for proof that
    there is less noise than there is.
    """
    rows, weights = np.unique(identical_rows([*samples.x.T, *samples.y.T])), samples.row_weights
    rows = rows[weights[rows] >= _SLIGHT * np.quantile(weights[rows], 0.75)]
    if len(rows) <= _ONE_BLOCK:
        return [rows]
    blocks = neighborhoods(coordinates[rows], BLOCK_ROWS)
    spread = np.linspace(0, len(blocks) - 1, min(len(blocks), _MOST_BLOCKS)).round().astype(int)
    return [rows[blocks[at]] for at in spread]


def neighborhoods(coordinates: Floats, size: int) -> list[Ints]:
    """The rows in equal sets of at most `size`, by cutting across the longest direction."""
    if coordinates.shape[1] > _CUT_COLUMNS:
        coordinates = coordinates[:, np.argsort(-coordinates.var(axis=0))[:_CUT_COLUMNS]]

    def cut(rows: Ints) -> list[Ints]:
        if (parts := -(-len(rows) // size)) == 1:
            return [rows]
        centered = coordinates[rows] - coordinates[rows].mean(axis=0)
        along = centered[:, np.square(centered).sum(axis=0).argmax()]
        for _ in range(3):  # the power method
            along = centered @ (along @ centered) / (along @ along or 1.0)
        ordered, middle = rows[np.argsort(along, kind="stable")], len(rows) * (parts // 2) // parts
        return cut(ordered[:middle]) + cut(ordered[middle:])

    return cut(np.arange(len(coordinates)))
