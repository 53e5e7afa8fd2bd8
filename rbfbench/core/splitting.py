"""Splits of rows that honor classes, groups, order and identical inputs."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.errors import InputError
from rbfbench.core.samples import Samples

Split = tuple[Ints, Ints]  # training rows and held-out rows, each ascending

FOLDS = 5
HANDFUL = 20  # fewer points than this can prove little about each other
_HALF, _GOLDEN = np.array(32, np.uint64), np.array(0x9E3779B97F4A7C15, np.uint64)


def row_hashes(columns: Iterable[Floats], hashes: np.ndarray | None = None) -> np.ndarray:
    """A 64-bit number for each row, from its values and any earlier columns' `hashes`."""
    hashes = np.zeros(1, np.uint64) if hashes is None else hashes
    for column in columns:
        bits = (column + 0.0).view(np.uint64)  # a copy, with 0.0 for -0.0
        hashes = np.bitwise_xor(bits, hashes, out=bits)
        for _ in range(2):
            hashes ^= hashes >> _HALF
            hashes *= _GOLDEN
    return hashes


def identical_rows(columns: Iterable[Floats]) -> Ints:
    """For each row, the first row that equals it in every column."""
    columns = iter(columns)
    hashes = row_hashes(islice(columns, 3))
    if not np.diff(np.sort(hashes)).all():  # a few columns often tell all rows apart
        hashes = row_hashes(columns, hashes)
    if np.diff(np.sort(hashes)).all():  # the usual case, and much quicker to tell
        return np.arange(len(hashes))
    _, first, of_row = np.unique(hashes, return_index=True, return_inverse=True)
    return first[of_row]


def count_distinct(columns: Iterable[Floats]) -> int:
    """How many different rows there are."""
    return len(np.unique(identical_rows(columns)))


@dataclass(frozen=True)
class Blocks:
    """Rows gathered in blocks that no split divides."""

    of_row: Ints
    sizes: Ints
    classes: Ints | None  # per block
    order: Ints | None  # per block: that of its latest row
    row_order: Ints | None

    @classmethod
    def of(cls, together: Ints, classes: Ints | None, order: Ints | None) -> "Blocks":
        if (together[1:] > together[:-1]).all():  # each row on its own, which needs no sorting
            first = of_row = np.arange(len(together))
            sizes = np.ones_like(first)
        else:
            _, first, of_row, sizes = np.unique(
                together, return_index=True, return_inverse=True, return_counts=True
            )
        latest = None
        if order is not None:
            latest = np.full(len(sizes), order.min())
            np.maximum.at(latest, of_row, order)
        return cls(of_row, sizes, None if classes is None else classes[first], latest, order)

    @property
    def most_folds(self) -> int:
        return len(self.sizes) - (self.order is not None)

    def hold(self, rows: int, rng: np.random.Generator) -> Split:
        """Hold out as near to `rows` as whole blocks allow, leaving a block on each side."""
        queue = self._queue(rng)
        if self.classes is not None and self.order is None:
            # The last block of each class always trains.
            last = len(queue) - 1 - np.unique(self.classes[queue][::-1], return_index=True)[1]
            queue = np.delete(queue, last) if len(last) < len(queue) else queue[:-1]
        else:
            queue = queue[:-1]
        filled = np.cumsum(self.sizes[queue])
        count = max(1, int(np.searchsorted(filled, rows, side="right")))
        held = np.zeros(len(self.sizes), bool)
        held[queue[:count]] = True
        room, rest = rows - filled[count - 1], queue[count:]
        while room > 0 and self.order is None and len(rest := rest[self.sizes[rest] <= room]):
            held[rest[0]] = True
            room, rest = room - self.sizes[rest[0]], rest[1:]
        in_test = held[self.of_row]
        return self._split(~in_test, in_test)

    def folds(self, k: int, rng: np.random.Generator) -> list[Split]:
        """With an order, each fold trains on the past and tests on the rows that follow it."""
        queue = self._queue(rng)
        parts = k + (self.order is not None)
        filled = np.cumsum(self.sizes[queue])
        steps = np.arange(1, parts)
        cuts = np.searchsorted(filled, steps * filled[-1] / parts, side="right")
        # However unequal the blocks, every part gets at least one.
        cuts = np.clip(np.maximum.accumulate(cuts - steps), 0, len(queue) - parts) + steps
        part = np.empty(len(queue), np.int64)
        part[queue] = np.searchsorted(cuts, np.arange(len(queue)), side="right")
        part = part[self.of_row]
        trains = np.not_equal if self.order is None else np.greater
        return [self._split(trains(part, i), part == i) for i in range(k)]

    def first(self, rows: int, rng: np.random.Generator) -> Ints:
        """Exactly `rows` rows, block by block. With the same `rng`, fewer are a part of more."""
        place = np.argsort(self._queue(rng))
        return np.sort(np.argsort(place[self.of_row], kind="stable")[:rows])

    def _split(self, train: np.ndarray, held: np.ndarray) -> Split:
        """Groups can overlap in time. Then each side loses its rows beyond a common date."""
        if (order := self.row_order) is not None and order[train].max() >= order[held].min():
            first, last = order[train].min(), order[held].max() - 1
            if first > last:
                raise InputError(
                    "No group has rows before those of the latest groups, so the data cannot be "
                    "split by both dataset.group and dataset.order; set one of them "
                    "(--group, --order) to none."
                )
            cut = np.clip(np.sort(order[train | held])[train.sum() - 1], first, last)
            train, held = train & (order <= cut), held & (order > cut)
        return np.flatnonzero(train), np.flatnonzero(held)

    def _queue(self, rng: np.random.Generator) -> Ints:
        """Blocks in the order to hold them out: latest first, or with classes evenly spread."""
        if self.order is not None:
            return np.argsort(-self.order, kind="stable")
        queue = rng.permutation(len(self.sizes))
        if self.classes is None:
            return queue
        classes = self.classes[queue]
        counts = np.bincount(classes)
        rank = np.empty(len(queue))
        rank[np.argsort(classes, kind="stable")] = np.arange(len(queue))
        rank -= (np.cumsum(counts) - counts)[classes]
        return queue[np.argsort((rank + 0.5) / counts[classes], kind="stable")]


def find_blocks(
    inputs: Iterable[Floats],
    classes: Ints | None,
    groups: Ints | None,
    order: Ints | None,
    inputs_recur: bool,
) -> Blocks:
    """Groups stay together; else rows of one date; else rows with identical inputs, unless new
    rows will have those inputs too."""
    together = groups if groups is not None else order
    if together is None:
        together = identical_rows(inputs)
        if inputs_recur or not together.any():
            together = np.arange(len(together))
    return Blocks.of(together, classes, order)


def kfold(samples: Samples, k: int, rng: np.random.Generator) -> list[tuple[Samples, Samples]]:
    """`k` pairs of (training, held out), or fewer if there are too few blocks."""
    blocks = _blocks(samples)
    splits = blocks.folds(min(k, blocks.most_folds), rng)
    return [(samples.take(train), samples.take(held)) for train, held in splits]


def validation_splits(samples: Samples, held_rows: int, rng: np.random.Generator) -> list[Split]:
    """As many of five folds as it takes to hold out about `held_rows`.

    In order, each trains on the past, so only the latest three have rows enough.
    """
    blocks = _blocks(samples)
    count = math.ceil(FOLDS * held_rows / len(samples))
    if count == 1 or (samples.order is not None and len(blocks.sizes) < 2 * FOLDS):
        return [blocks.hold(round(len(samples) / FOLDS), rng)]
    if samples.order is not None:
        return blocks.folds(FOLDS - 1, rng)[: min(count, 3)]
    return blocks.folds(min(FOLDS, blocks.most_folds), rng)[:count]


def _blocks(samples: Samples) -> Blocks:
    classes = samples.y.argmax(axis=1) if samples.classification else None
    blocks = find_blocks(samples.x.T, classes, samples.groups, samples.order, samples.inputs_recur)
    if len(blocks.sizes) < 2:
        raise InputError(
            "Nothing can be held out for validation: the training part is one sample, group or "
            "date. Give more data, or numbers for network.units and penalty."
        )
    return blocks
