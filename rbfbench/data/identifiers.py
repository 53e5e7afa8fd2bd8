"""Columns that name the rows, and measure nothing."""

import re

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.model.columns import Labels, Values, distinct, is_whole

_ID = re.compile(
    r"(.* )?(id|uuid|identifier)|.* (no|nr)|id .*|"
    r"(specimen|sample|subject|patient|participant|batch|lot|run|serial|record|case|part)"
    r"( (num|number|name|code))?"
)
_COUNTER = re.compile(
    r"(row|index|idx|test|trial|experiment|obs|observation)( (num|number|index))?|no|nr|number|name"
    r"|(std|standard|run) order|(unnamed|column) \d+|"
)


def is_identifier(name: str, values: Values) -> bool:
    """Labels that hardly repeat, or numbers that count the rows under a name that says so."""
    if isinstance(values, Labels):
        found, rows = distinct(values)
        return len(found) > max(10, rows / 2) or len(found) == rows > 5
    return names_rows(name) and counts_rows(values[~np.isnan(values)])


def may_be_setting(name: str, groups: Values) -> bool:
    """Whether a column that marks repeats may be a quantity too, such as a speed or a gear.

    Numbers are plainly ids if their name says so, or if they count many groups from the start.
    """
    if isinstance(groups, Labels) or names_rows(name):
        return False
    found = distinct(groups)[0]
    return not (len(found) >= 10 and found.min() in (0, 1) and counts_rows(found))


def names_ids(name: str) -> bool:
    """Whether the name is one like `SampleID` or `specimen`."""
    return bool(_ID.fullmatch(_words(name)))


def names_rows(name: str) -> bool:
    """Whether the name is that of an id or a counter, or stands for no name at all."""
    return names_ids(name) or bool(_COUNTER.fullmatch(_words(name)))


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def counts_rows(values: Floats) -> bool:
    """Whether these are consecutive whole numbers in any order, of which some may be deleted."""
    if len(values) < 2 or not is_whole(values) or np.ptp(values) >= 2 * len(values):
        return False
    steps = np.diff(np.sort(values))
    # A few measurements can be distinct and close together by chance.
    enough = len(values) >= (10 if (np.diff(values) > 0).all() else 30)
    return bool(steps.min() == 1 and (steps.max() == 1 or enough))
