"""Text whose cells are separated by spaces."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from rbfbench.data.read.cells import is_number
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
        inked = np.zeros(max(map(len, lower)) + 1, bool)
        for phrase in (phrase for found in phrases for phrase in found):
            inked[phrase.start() : phrase.end()] = True
        self.starts, self.ends = np.flatnonzero(np.diff(inked, prepend=False)).reshape(-1, 2).T
        self.is_aligned = 1 < len(self.starts) == max(map(len, phrases))
        spaced = {p[0] for found in phrases for p in found if len(words(p[0])) > 1}
        if any(all(map(is_number, phrase.split())) for phrase in spaced):
            self.is_aligned = False
        self.hold_spaces = self.is_aligned and bool(spaced)
        counts = Counter(len(words(line)) for line in lower)
        self.width = len(self.starts) if self.is_aligned else counts.most_common(1)[0][0]

    def rows(self, lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
        for number, line in lines:
            if not line.strip(" \t-=+|"):
                continue  # empty, or a rule under the header
            cells = words(line)
            if (len(cells) != self.width or self.hold_spaces) and cells[0] not in ("#", "%"):
                phrases = [phrase.strip('"') for phrase in _PHRASE.findall(line)]
                cells = phrases if len(phrases) == self.width else self._placed(line) or cells
            elif len(phrases := _PHRASE.findall(line[1:])) == self.width and line[0] in "#%":
                cells = [line[0], *phrases] if line[1] == " " else cells
            yield number, cells

    def _placed(self, line: str) -> list[str] | None:
        """The cells of a row with blanks, if each phrase stands in one column."""
        cells = [""] * self.width
        for phrase in _PHRASE.finditer(line):
            under = np.flatnonzero((phrase.start() < self.ends) & (self.starts < phrase.end()))
            if not self.is_aligned or len(under) != 1 or cells[under[0]]:
                return None
            cells[under[0]] = phrase[0]
        return cells
