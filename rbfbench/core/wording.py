"""Counts, shares and lists as they stand in a sentence."""

from collections.abc import Iterable
from typing import SupportsFloat


def counted(count: SupportsFloat, noun: str) -> str:
    """`counted(1200, "row")` is `1,200 rows`."""
    return f"{float(count):,.0f} {plural(noun, float(count))}"


def plural(noun: str, count: float) -> str:
    return noun if count == 1 else f"{noun}es" if noun.endswith("s") else f"{noun}s"


def percent(share: float) -> str:
    """`percent(0.9)` is `90 %`."""
    return f"{100 * share:.0f} %"


def listed(names: Iterable[object], most: int = 25, conjunction: str = "and") -> str:
    """`a, b and c`, or the first of many and the number of the others."""
    texts = list(map(str, names))
    if len(texts) > most:
        texts[most - 1 :] = [f"{len(texts) - most + 1:,} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))
