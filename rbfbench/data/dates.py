"""Columns of dates."""

from rbfbench.data.read.cells import is_date
from rbfbench.model.columns import Labels, Values
from rbfbench.model.timeline import holds_day_numbers


def holds_dates(values: Values) -> bool:
    """As text, or as numbers that all read like 20240131."""
    if isinstance(values, Labels):
        sample = values.levels[:: 1 + len(values.levels) // 200]
        return 2 * sum(map(is_date, sample)) > len(sample)
    return holds_day_numbers(values)
