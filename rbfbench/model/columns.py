"""A column's values in memory: numbers, or labels."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from rbfbench.core.arrays import Floats, Ints

NA_WORDS = frozenset({"na", "n/a", "nan", "null"})  # gaps among numbers, but words among words
_DECIMAL = re.compile(r"-?(0|[1-9]\d{0,14})[.,]\d+")


def label(value: object) -> str:
    """A value's text, the same for 2 and 2.0. Empty if the value is missing."""
    if isinstance(value, bool | np.bool_):
        return str(value)
    if isinstance(value, float | np.floating):
        if np.isnan(value):
            return ""
        return str(int(value)) if value.is_integer() and -1e16 < value < 1e16 else str(value)
    if isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    return "" if value is None else str(value).strip()


def tidy(text: str) -> str:
    """Text without what nobody means by it: odd spaces, invisible marks, single quotes."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\u200b", "")
    text = " ".join(text.split())
    return text[1:-1] if len(text) > 2 and text[0] == text[-1] == "'" else text


def _normalized(text: str) -> str:
    """One spelling for what different programs spell differently: 2.0 and 2, TRUE and True.

    Model files of version 1 hold their labels in this form.
    """
    text = tidy(text)
    if _DECIMAL.fullmatch(text):
        return label(float(text.replace(",", ".")))
    return text.capitalize() if text.lower() in ("true", "false") else text


def spellings(levels: Iterable[str]) -> dict[str, str]:
    """The level that each text means. pandas and spreadsheets turn 01 into 1 and 2.50 into 2.5, so
    those count too, unless they could mean another level."""
    meanings: dict[str, list[str]] = {}
    for text in (levels := list(levels)):
        forms = {_normalized(text)}
        with suppress(ValueError):
            forms.add(label(float(text)))
        for form in sorted(forms - {""}):
            meanings.setdefault(form, []).append(text)
    plain = {form: texts[0] for form, texts in meanings.items() if len(texts) == 1}
    return plain | {text: text for text in levels}


def typed(levels: Iterable[str]) -> list[Any]:
    """Labels as numbers if all are plainly written ones (not `007` or `2.50`), else as they are."""
    texts = list(levels)
    try:
        numbers = [float(text) for text in texts]
    except ValueError:
        return texts
    plain = [label(number) for number in numbers] == [text.removesuffix(".0") for text in texts]
    if not plain or len(set(numbers)) < len(set(texts)) or not np.isfinite(numbers).all():
        return texts
    return [int(n) for n in numbers] if all(n.is_integer() for n in numbers) else numbers


@dataclass(frozen=True, eq=False)
class Labels:
    """A column of categories or classes."""

    codes: Ints  # positions in `levels`; -1 where the value is missing
    levels: tuple[str, ...]  # sorted, by value if they are numbers

    @classmethod
    def of(cls, values: Any) -> "Labels":
        if isinstance(values, Labels):
            return values
        values = np.asarray(values)
        if values.dtype.kind == "O":
            import pandas as pd

            codes, distinct = pd.factorize(values)
        else:
            distinct, codes = np.unique(values, return_inverse=True)
        return cls.named(codes, [label(value) for value in distinct])

    @classmethod
    def named(cls, codes: Ints, names: list[str]) -> "Labels":
        """From positions in `names`, which may repeat, be unsorted or be empty for missing."""
        texts = sorted(set(names) - {""})
        levels = tuple(texts if typed(texts) == texts else sorted(texts, key=float))
        return cls(cls(codes, tuple(names)).positions(levels), levels)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Labels":
        return Labels(self.codes[rows], self.levels)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array([*self.levels, None], object)[self.codes]

    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    def pruned(self) -> "Labels":
        """Without the levels that no row has."""
        if (counts := self.counts()).all():
            return self
        names = [text if n else "" for text, n in zip(self.levels, counts, strict=True)]
        return Labels.named(self.codes, names)

    def respelled(self, levels: Iterable[str]) -> "Labels":
        """New rows' labels, with each that can mean only one of the known `levels` spelled so."""
        known = spellings(levels)
        names = [
            known.get(text) or known.get(tidy(text)) or known.get(_normalized(text), text)
            for text in self.levels
        ]
        return Labels.named(self.codes, names)

    def positions(self, levels: Iterable[str]) -> Ints:
        """Each row's position in other `levels`, or -1."""
        known = {level: position for position, level in enumerate(levels)}
        return np.array([*(known.get(level, -1) for level in self.levels), -1])[self.codes]


Values = Floats | Labels  # a missing number is NaN


def is_missing(values: Values) -> np.ndarray:
    return values.codes < 0 if isinstance(values, Labels) else np.isnan(values)


def as_floats(values: Values) -> Floats:
    """Numbers that are equal wherever the values are."""
    return values.codes.astype(np.float64) if isinstance(values, Labels) else values


def distinct(values: Values) -> tuple[Floats, int]:
    """The different values, and the number of rows that have one."""
    known = as_floats(values)[~is_missing(values)]
    return np.unique(known), len(known)


def is_whole(values: Values) -> bool:
    # The first value settles it for most measurements.
    return not (isinstance(values, Labels) or values[0] % 1 > 0 or (values % 1 > 0).any())


def filled_down(values: Values) -> Values:
    """Each gap takes the value above it."""
    return values[np.maximum.accumulate(np.where(is_missing(values), 0, np.arange(len(values))))]


def joined(parts: list[Values]) -> Values:
    """One column from its parts. Beside labels, a part of numbers must be all missing."""
    if not any(isinstance(part, Labels) for part in parts):
        return parts[0] if len(parts) == 1 else np.concatenate(parts)
    codes: list[Ints] = []
    names: list[str] = []
    for part in map(Labels.of, parts):
        codes.append(np.where(part.codes < 0, -1, part.codes + len(names)))
        names += part.levels
    return Labels.named(np.concatenate(codes), names)
