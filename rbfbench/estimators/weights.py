"""`sample_weight` as scikit-learn defines it: a whole number counts as so many copies."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils.validation import check_array

from rbfbench.core.arrays import Ints
from rbfbench.core.errors import InputError
from rbfbench.core.splitting import HANDFUL, row_hashes
from rbfbench.data.dataset_settings import MAX_ROWS
from rbfbench.data.table import Table
from rbfbench.model.columns import as_floats
from rbfbench.training.recipe import Recipe

_MOST_COPIES = 10


def weighted(table: Table, sample_weight: Any, recipe: Recipe) -> tuple[Table, Ints]:
    """The rows that have weight, and where they stood. For a method that cannot weigh rows, they
    are repeated instead."""
    rows = np.arange(len(table))
    if sample_weight is None:
        return table, rows
    if np.isscalar(sample_weight):
        sample_weight = np.full(len(table), sample_weight)
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != rows.shape:
        raise InputError(f"sample_weight needs the shape {rows.shape}, not {weights.shape}.")
    if (weights < 0).any() or not weights.any():
        raise InputError("sample_weight must not be negative, nor may all weights be zero.")
    if not recipe.weighs_rows and not (weights % 1).any() and weights.sum() <= MAX_ROWS:
        rows = rows.repeat(weights.astype(np.int64))
        return table.take(rows), rows
    recipe.check_weighs_rows()
    return replace(table, weights=weights).take(rows[weights > 0]), rows[weights > 0]


def in_canonical_order(table: Table, merge: bool) -> tuple[Table, Ints]:
    """The rows in an order that depends on their content alone, and where they stood. To `merge`
    is to keep one of a row's copies, with the weights of all; in a very short table, several."""
    columns = [*map(as_floats, (table.inputs | table.targets).values())]
    hashes = row_hashes(columns if table.groups is None else [*columns, table.groups.astype(float)])
    order = np.argsort(hashes, kind="stable")
    starts = np.flatnonzero(np.append(True, np.diff(hashes[order])))
    if not merge:
        return table.take(order), order
    weights = np.ones(len(table)) if table.weights is None else table.weights
    sums = np.add.reduceat(weights[order], starts)
    kept = order[starts]
    if len(kept) < 2 * HANDFUL and not (sums % 1).any():
        # Validation on so few points needs some of their repeats.
        copies = np.minimum(sums, _MOST_COPIES).astype(np.int64)
        kept, sums = kept.repeat(copies), (sums / copies).repeat(copies)
    return replace(table.take(kept), weights=sums if np.ptp(sums) else None), kept
