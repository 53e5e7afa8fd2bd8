"""Typed columns with their roles, whatever their source."""

import hashlib
import math
import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from rbfbench.core.arrays import Floats, Ints
from rbfbench.model.columns import Labels, Values, as_floats, joined, typed
from rbfbench.model.encoding import Reading
from rbfbench.model.timeline import Clock

if TYPE_CHECKING:
    import pandas as pd

_WHOLE = re.compile(r"-?[0-9]{1,15}(\.0+)?")


@dataclass(frozen=True, eq=False)
class Table:
    """Values in the user's own units. `inputs` can be passed to `Model.predict`."""

    inputs: dict[str, Values]
    targets: dict[str, Values]  # numbers, or one column of labels; never missing
    groups: Ints | None = None
    order: Ints | None = None  # ranks
    own_test: np.ndarray | None = None  # true for the rows of the source's own test set
    angles: Ints | None = None  # of posed images, in degrees
    codes: dict[str, dict[str, float]] = field(default_factory=dict)  # in place of one-hot
    reading: Reading = field(default_factory=Reading)
    ids: dict[str, Values] = field(default_factory=dict)  # the column that `groups` numbers
    weights: Floats | None = None
    unscored: np.ndarray | None = None  # true for own test rows that training has in effect seen
    order_name: str | None = None  # the column that `order` ranks
    times: np.ndarray | None = None  # its values, as numbers or dates
    records: Ints | None = None  # with lags, rows are in time order and this numbers unbroken runs
    clock: Clock | None = None  # with lags, the order column

    def __len__(self) -> int:
        return len(next(iter(self.targets.values())))

    @property
    def classes(self) -> Labels | None:
        target = next(iter(self.targets.values()))
        return target if isinstance(target, Labels) else None

    @property
    def inputs_recur(self) -> bool:
        """Whether all inputs are categories, with no more combinations than there are rows."""
        counts = [len(v.levels) for v in self.inputs.values() if isinstance(v, Labels)]
        return len(counts) == len(self.inputs) and math.prod(counts) <= len(self)

    def take(self, rows: Ints) -> "Table":
        def taken(values: np.ndarray | None) -> np.ndarray | None:
            return None if values is None else values[rows]

        # One block goes back to the system when freed, where single columns stay in the heap.
        block = np.empty((len(self.inputs), len(rows)))
        return replace(
            self,
            inputs={
                name: values[rows] if isinstance(values, Labels) else values.take(rows, 0, out)
                for (name, values), out in zip(self.inputs.items(), block, strict=True)
            },
            targets={name: values[rows] for name, values in self.targets.items()},
            ids={name: values[rows] for name, values in self.ids.items()},
            groups=taken(self.groups),
            order=taken(self.order),
            times=taken(self.times),
            own_test=taken(self.own_test),
            angles=taken(self.angles),
            weights=taken(self.weights),
            unscored=taken(self.unscored),
            records=taken(self.records),
        )

    def with_test(self, test: "Table") -> "Table":
        """These rows, then those of `test` as the own test set."""
        # The test rows count as the latest and, unless they have ids, as one more group.
        groups, order, angles = (
            None if v is None else np.pad(v, (0, len(test)), constant_values=v.max() + 1)
            for v in (self.groups, self.order, self.angles)
        )
        ids: dict[str, Values] = {
            name: joined([Labels.of(self.ids[name]), Labels.of(values)])
            for name, values in test.ids.items()
        }
        weights, records = self.weights, self.records
        if records is not None and test.records is not None:
            records = np.append(records, records[-1] + 1 + test.records)
        if weights is not None:
            given = np.full(len(test), np.nan) if test.weights is None else test.weights
            weights = np.append(weights, np.where(given >= 0, given, weights.mean()))
        return replace(
            self,
            inputs={name: joined([v, test.inputs[name]]) for name, v in self.inputs.items()},
            targets={name: joined([v, test.targets[name]]) for name, v in self.targets.items()},
            ids=ids,
            groups=next(map(group_numbers, ids.values()), groups),
            order=order,
            times=None,
            angles=angles,
            weights=weights,
            records=records,
            own_test=np.arange(len(self) + len(test)) >= len(self),
        )

    def actual(self) -> np.ndarray:
        """The targets, shaped like the result of `Model.predict`."""
        if (classes := self.classes) is not None:
            return np.array(typed(classes.levels))[classes.codes]
        return self.target_matrix()[:, 0] if len(self.targets) == 1 else self.target_matrix()

    def target_matrix(self) -> Floats:
        return np.column_stack([as_floats(values) for values in self.targets.values()])

    def frame(self) -> "pd.DataFrame":
        """The inputs, then the targets."""
        import pandas as pd

        targets = dict(zip(self.targets, self.actual().reshape(len(self), -1).T, strict=True))
        return pd.DataFrame({name: np.asarray(v) for name, v in self.inputs.items()} | targets)

    def digest(self) -> str:
        """Equal for equal content, however the file spelled it."""
        digest = hashlib.sha256(repr((self.codes, self.reading, len(self.inputs))).encode())
        for name, values in (*self.inputs.items(), *self.targets.items()):
            digest.update(repr((name, getattr(values, "levels", None))).encode())
            digest.update(np.ascontiguousarray(as_floats(values)).data)
        if self.records is not None:
            digest.update(repr((self.clock, [*self.ids])).encode() + self.records.tobytes())
        for numbers in (self.groups, self.order, self.own_test, self.weights, self.unscored):
            digest.update(b"-" if numbers is None else numbers.tobytes())
        return digest.hexdigest()


@dataclass
class Remarks:
    """What the user is told about the data."""

    notes: list[str] = field(default_factory=list)  # what was read, dropped and filled
    warnings: list[str] = field(default_factory=list)  # signs of solving the wrong problem
    found: dict[str, object] = field(default_factory=dict)  # `dataset` keys that the rows settled


def group_numbers(ids: Values) -> Ints:
    """A number for each id: the same whether ids such as 7 and 007 were read as text or numbers."""
    keys = as_floats(ids)
    if isinstance(ids, Labels) and all(_WHOLE.fullmatch(text) for text in ids.levels):
        keys = np.array([*map(float, ids.levels), np.nan])[ids.codes]
    return np.unique(keys, return_inverse=True)[1]
