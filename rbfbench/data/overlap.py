"""Test rows that training has seen, and that would make the test error too good."""

from dataclasses import replace

import numpy as np

from rbfbench.core.errors import InputError
from rbfbench.core.splitting import Split, identical_rows
from rbfbench.data.table import Remarks, Table
from rbfbench.model.columns import Labels, as_floats, distinct, is_whole


def without_seen_rows(table: Table, remarks: Remarks) -> Table:
    """The table, with the rows of its own test set that are not to be scored marked as such."""
    if (tested := table.own_test) is None:
        return table
    shared = np.zeros(len(table), bool)
    if table.groups is not None:
        shared = tested & np.isin(table.groups, table.groups[~tested])
    copied = copies_in_test(table, tested) & ~shared
    causes = {
        "are copies of training rows": copied,
        f"belong to groups of '{next(iter(table.ids), '')}' that are trained on": shared,
    }
    told = " and ".join(f"{rows.sum():,} {cause}" for cause, rows in causes.items() if rows.any())
    if not told:
        return table
    if not (tested & ~shared & ~copied).any():
        remedy = ", or set dataset.group (--group) to none" if shared.any() else ""
        raise InputError(
            f"No test row is left to score: of {tested.sum():,}, {told}. Test on other rows, or "
            f"let dataset.test (--test) hold out a fraction such as 0.2{remedy}."
        )
    remarks.warnings.append(f"Of the {tested.sum():,} test rows, {told}. Those are not scored.")
    return replace(table, unscored=shared | copied)


def check_split(table: Table, split: Split, remarks: Remarks) -> None:
    """Say what a split by group or order does to the rows."""
    train, test = split
    if not len(test) or table.own_test is not None:
        return
    if unused := len(table) - len(train) - len(test):
        remarks.notes.append(
            f"Groups overlap in time. To test on new groups and later rows only, a split leaves "
            f"out some rows ({unused:,} in the first)."
        )
    rows = np.concatenate(split)
    if count := copies_in_test(table.take(rows), np.arange(len(rows)) >= len(train)).sum():
        remarks.warnings.append(
            f"{count:,} of the {len(test):,} test rows are also training rows, so the test error "
            "is too good. Remove them from the training data."
        )


def copies_in_test(table: Table, in_test: np.ndarray) -> np.ndarray:
    """True for the test rows that copy a training row, if there are more than chance explains."""
    columns = list((table.inputs | table.targets).values())
    first = identical_rows(map(as_floats, columns))
    trained = first[~in_test]
    if not (copied := in_test & np.isin(first, trained)).any():
        return copied
    # With few possible rows that happens by chance, but not with a finely measured column.
    kinds = len(np.unique(trained))
    measured = (v for v in columns if not isinstance(v, Labels) and not is_whole(v))
    fine = any(len(distinct(values)[0]) > max(20, kinds / 2) for values in measured)
    chance = 0.01 + (0 if fine else 3 * (1 - kinds / len(trained)))
    return copied & (copied.sum() > chance * in_test.sum())
