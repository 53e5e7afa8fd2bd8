"""Tables as LaTeX floats, which need only `\\usepackage{booktabs,graphicx}`."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence

Cell = tuple[str, bool]  # its text, and whether it is bold

_PROSE = 40  # letters from which a column wraps
_LINES_PER_FLOAT = 40  # a float cannot break across pages
_COLUMN_LETTERS, _PAGE_LETTERS = 60, 140  # that fit across one column, and across two
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?"
_SCORE = re.compile(rf"({_NUMBER})(?: ± ({_NUMBER}))?( [-+=−?(%].*)?")


def _greek(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    return rf"$\{name.lower() if letter.islower() else name.title()}$"


_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_{}"},
        **{character: f"{{{character}}}" for character in "[]*"},  # else options of the row break
        **{letter: _greek(letter) for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "−": "$-$",
        "×": r"$\times$",
        "≤": r"$\le$",
        "≥": r"$\ge$",
        "²": "$^2$",
    }
)


def floats(
    name: str,
    caption: str,
    header: Sequence[str],
    rows: Sequence[Sequence[Cell]],
    keys: int,
    footer: int,
) -> str:
    """A table as one float, or as several if it is too long or too wide for a page.

    Parameters
    ----------
    name : str
        The table is labelled `tab:<name>`.
    caption, header, rows
        Plain text, which is escaped here.
    keys : int
        The number of leading columns that name a row. Every float repeats them.
    footer : int
        The number of last rows that sum the others up, below a rule.
    """
    widths = [
        2 + min(_PROSE, max([len(title), *(len(row[column][0]) for row in rows)]))
        for column, title in enumerate(header)
    ]
    opening = rf"\caption{{{_escaped(caption)}}}" + "\n" + rf"\label{{tab:{name}}}"
    parts = []
    for shown in _column_groups(widths, keys):
        kind = "table*" if sum(widths[column] for column in shown) > _COLUMN_LETTERS else "table"
        for first, stop in _row_groups([[row[column] for column in shown] for row in rows]):
            part = rows[first:stop]
            columns = [_column(header[c], [row[c] for row in part]) for c in shown]
            parts.append(_float(kind, opening, columns, len(rows) - footer - first))
            opening = r"\addtocounter{table}{-1}\caption[]{Continued.}"
    return "".join(parts)


def _column_groups(widths: list[int], keys: int) -> Iterator[list[int]]:
    group = list(range(keys))
    for column in range(keys, len(widths)):
        if len(group) > keys + 1 and sum(widths[c] for c in (*group, column)) > _PAGE_LETTERS:
            yield group
            group = list(range(keys))
        group.append(column)
    yield group


def _row_groups(rows: list[list[Cell]]) -> Iterator[tuple[int, int]]:
    """The start and stop of each float's rows. Prose wraps, and so takes several lines."""
    first = used = 0
    for at, row in enumerate(rows):
        lines = max(1, *(math.ceil(len(text) / _PROSE) for text, _ in row))
        if used and used + lines > _LINES_PER_FLOAT:
            yield first, at
            first, used = at, 0
        used += lines
    yield first, len(rows)


def _float(kind: str, opening: str, columns: list[tuple[str, list[str]]], rule: int) -> str:
    header, *body = (" & ".join(row) + r" \\" for row in zip(*(c for _, c in columns), strict=True))
    if 0 < rule < len(body):
        body.insert(rule, r"\midrule")
    lines = [
        rf"\begin{{{kind}}}",
        r"\centering\small\setlength{\tabcolsep}{4pt}",
        r"\renewcommand{\bfdefault}{b}",  # bold digits as wide as the others
        opening,
        r"\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join(alignment for alignment, _ in columns)}}}",
        *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}}",
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"


def _column(title: str, cells: list[Cell]) -> tuple[str, list[str]]:
    """Its alignment and its cells, the title first. Numbers line up on their decimal points."""
    scores = [_SCORE.fullmatch(text) for text, _ in cells]
    found = [score for score in scores if score]
    texts = [_escaped(text) for text, _ in cells]
    alignment = "p{6cm}" if any(len(text) > _PROSE for text, _ in cells) else "l"
    if alignment == "l" and 2 * len(found) >= sum(bool(text) for text, _ in cells):
        # Plain numbers of one precision need no padding.
        plain = not any(score[2] or score[3] for score in found) and not any(b for _, b in cells)
        if plain and len({len(_split(score[1])[1]) for score in found}) == 1:
            alignment = "r"
        means = [score[1] for score in found if alignment == "l"]
        sds = [score[2] for score in found if score[2]]
        for row, score in enumerate(scores):
            if score:
                texts[row] = _padded(score[1], means, after=bool(score[2] or score[3]))
                if score[2]:
                    texts[row] += rf" $\pm$ {_padded(score[2], sds, after=bool(score[3]))}"
                texts[row] += re.sub(r"[+=]", r"$\g<0>$", _escaped(score[3] or ""))
    marked = [rf"\textbf{{{t}}}" if bold else t for t, (_, bold) in zip(texts, cells, strict=True)]
    return alignment, [_escaped(title), *marked]


def _split(number: str) -> tuple[str, str]:
    """Before the decimal point, and from it on."""
    rest = number.lstrip("-0123456789")
    return number.removesuffix(rest), rest


def _padded(number: str, others: list[str], after: bool) -> str:
    """With invisible digits up to the widest of the others, before it and perhaps `after` it."""
    whole, rest = _split(number)
    wholes, rests = zip(*map(_split, [number, *others]), strict=True)
    digits = max(len(text.lstrip("-")) for text in wholes) - len(whole.lstrip("-"))
    signed = not whole.startswith("-") and any(text.startswith("-") for text in wholes)
    left = "-" * signed + "0" * digits
    right = max(rests, key=len)[len(rest) :] if after else ""
    return f"{_phantom(left)}{_number(number)}{_phantom(right)}"


def _phantom(text: str) -> str:
    return rf"\phantom{{{re.sub('[1-9]', '0', text).replace('-', '$-$')}}}" if text else ""


def _number(text: str) -> str:
    digits, _, exponent = text.partition("e")
    return digits.replace("-", "$-$") + (rf"$\times10^{{{int(exponent)}}}$" if exponent else "")


def _escaped(text: str) -> str:
    return text.translate(_ESCAPES)
