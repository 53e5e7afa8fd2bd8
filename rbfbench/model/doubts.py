"""Why the predictions for some rows deserve doubt."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rbfbench.core.wording import listed
from rbfbench.model.columns import Labels
from rbfbench.model.encoding import Cause, Encoding

_MOST_NAMED = 5  # columns, in one row's flag or in one sentence


@dataclass
class Doubts:
    """Finds the doubtful rows of a table, a part at a time, and counts their causes."""

    encoding: Encoding
    rows: Counter[Cause] = field(default_factory=Counter)
    columns: dict[Cause, dict[str, None]] = field(default_factory=dict)  # in the order found
    unseen: dict[str, str] = field(default_factory=dict)  # an example for each column

    def count(self, data: Any) -> list[tuple[str, Cause, np.ndarray]]:
        """Add rows from `Encoding.read`. Returns each column and cause that occurs, with a mask."""
        found = []
        affected: dict[Cause, Any] = {}
        for column, values in self.encoding.suspect_columns(data):
            for cause, rows in column.problems(values).items():
                if not rows.any():
                    continue
                found.append((column.name, cause, rows))
                affected[cause] = affected.get(cause, False) | rows
                self.columns.setdefault(cause, {})[column.name] = None
                if cause is Cause.UNSEEN and isinstance(values, Labels):
                    self.unseen.setdefault(column.name, values.levels[values.codes[rows.argmax()]])
        self.rows.update({cause: int(rows.sum()) for cause, rows in affected.items()})
        return found

    def flags(self, data: Any, length: int) -> np.ndarray:
        """Add these rows, and return the causes of each as text; empty if it has none."""
        flags, counts = np.full(length, "", object), np.zeros(length, int)
        for name, cause, rows in self.count(data):
            flags[rows & (counts == 0)] = f"{name} {cause}"
            flags[rows & (counts > 0) & (counts < _MOST_NAMED)] += f"; {name} {cause}"
            counts += rows
        return flags

    def sentences(self) -> list[str]:
        """One for each cause that has occurred."""
        return [self._sentence(cause) for cause in Cause if self.rows[cause]]

    def _sentence(self, cause: Cause) -> str:
        names, start = list(self.columns[cause]), f"In {self.rows[cause]:,} of the rows,"
        if cause is Cause.UNSEEN:
            unseen = (f"'{n}' has an unseen category, such as '{self.unseen[n]}'" for n in names)
            which = listed(unseen, _MOST_NAMED + 1, "or")
            return f"{start} {which}. The training rows' mix of categories stands in."
        which = listed((f"'{name}'" for name in names), _MOST_NAMED + 1, "or")
        if cause is Cause.MISSING:
            return f"{start} {which} is missing. A typical training value stands in."
        return f"{start} {which} is outside the training range, so the model extrapolates."
