"""Text whose cells are separated by spaces."""

import re
from collections.abc import Iterable, Iterator
from statistics import mode

import numpy as np

from rbfbench.data.read.cells import WORD, pattern
from rbfbench.data.read.sheet import Row

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_PHRASE = re.compile(r"\S+(?: \S+)*")


def words(line: str) -> list[str]:
    return [a or b for a, b in _WORD.findall(line)] if '"' in line else line.split()


class Columns:
    """Cells are words. In aligned columns they may also hold single spaces, or be blank."""

    def __init__(self, head: list[str]) -> None:
        lower = head[len(head) // 2 :]
        phrases = [list(_PHRASE.finditer(line)) for line in lower]
        occupied = np.zeros(max(map(len, lower)) + 1, bool)
        for phrase in (phrase for found in phrases for phrase in found):
            occupied[phrase.start() : phrase.end()] = True
        self.starts, self.ends = np.flatnonzero(np.diff(occupied, prepend=False)).reshape(-1, 2).T
        spaced = [words(p[0]) for found in phrases for p in found if len(words(p[0])) > 1]
        self.is_aligned = 1 < len(self.starts) == max(map(len, phrases))
        self.is_aligned &= all(WORD in pattern(phrase) or ":" in phrase[1] for phrase in spaced)
        self.hold_spaces = self.is_aligned and bool(spaced)
        self.width = len(self.starts) if self.is_aligned else mode(map(len, map(words, lower)))

    def is_regular(self, text: str) -> bool:
        """Whether each word of these lines is a cell."""
        return not (self.hold_spaces or "# " in text or "% " in text)

    def rows(self, lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
        for number, line in lines:
            sign = line[:2] if line[:2] in ("# ", "% ") else ""  # of a comment; it is no cell
            if (line := " " * len(sign) + line[len(sign) :]).strip():
                first, *rest = self._cells(line) or [""]
                yield number, [sign + first, *rest]

    def _cells(self, line: str) -> list[str]:
        if len(split := words(line)) == self.width and not self.hold_spaces:
            return split
        if len(phrases := list(_PHRASE.finditer(line))) == self.width:
            return [phrase[0].strip('"') for phrase in phrases]
        cells = [""] * self.width  # a row with blanks, if each phrase stands in one column
        for phrase in phrases:
            under = np.flatnonzero((phrase.start() < self.ends) & (self.starts < phrase.end()))
            if not self.is_aligned or len(under) != 1 or cells[under[0]]:
                return split
            cells[under[0]] = phrase[0]
        return cells
