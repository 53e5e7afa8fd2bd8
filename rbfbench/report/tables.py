"""A table for readers, and its CSV, Markdown and LaTeX forms. A user's text stays text in each."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from rbfbench.core.files import write_atomic, write_csv

_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_{}"},
        **{character: f"{{{character}}}" for character in "[]*"},  # else options of the row break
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
        "σ": r"$\sigma$",
        "χ": r"$\chi$",
    }
)
_PROSE = 40  # characters from which a LaTeX column wraps
_ROWS_PER_FLOAT = 40  # a float cannot break across pages


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    caption: str
    frame: pd.DataFrame  # its index is not shown
    bold: set[tuple[int, int]] = field(default_factory=set)  # (row, column) positions

    @property
    def header(self) -> list[str]:
        return [cell(name) for name in self.frame.columns]

    @property
    def rows(self) -> list[list[tuple[str, bool]]]:
        """Each cell's text, and whether it is bold."""
        return [
            [(cell(value), (row, column) in self.bold) for column, value in enumerate(values)]
            for row, values in enumerate(self.frame.itertuples(index=False))
        ]

    def markdown(self) -> str:
        lines = [[markdown_text(name) for name in self.header], ["---"] * len(self.header)]
        for row in self.rows:
            lines.append([f"**{markdown_text(t)}**" if b else markdown_text(t) for t, b in row])
        body = "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
        return f"{markdown_text(self.caption)}\n\n{body}"

    def latex(self) -> str:
        """Floats that need `\\usepackage{booktabs,graphicx}`; each shrinks if it is too wide."""
        rows, caption = self.rows, rf"\caption{{{cell(self.caption).translate(_LATEX)}}}"
        continued = r"\addtocounter{table}{-1}\caption[]{Continued.}"
        return "".join(
            self._float(rows[first : first + _ROWS_PER_FLOAT], continued if first else caption)
            for first in range(0, max(1, len(rows)), _ROWS_PER_FLOAT)
        )

    def _float(self, rows: list[list[tuple[str, bool]]], caption: str) -> str:
        columns = "".join(
            "p{6cm}" if any(len(row[column][0]) > _PROSE for row in rows) else "l"
            for column in range(len(self.header))
        )

        def line(cells: list[tuple[str, bool]]) -> str:
            texts = [(text.translate(_LATEX), bold) for text, bold in cells]
            return " & ".join(rf"\textbf{{{t}}}" if bold else t for t, bold in texts) + r" \\"

        lines = [
            r"\begin{table}",
            r"\centering",
            caption,
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            line([(name, False) for name in self.header]),
            r"\midrule",
            *map(line, rows),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def write(self, folder: Path) -> None:
        write_csv(folder / f"{self.name}.csv", self.frame)
        write_atomic(folder / f"{self.name}.md", self.markdown())
        write_atomic(folder / f"{self.name}.tex", self.latex())


def cell(value: object) -> str:
    """One line of text; numbers to four figures, and nothing for a missing value."""
    if value is None or value is pd.NA or value != value:
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"
    return " ".join(str(value).split())


def label_cell(value: object) -> str:
    """A swept value in full, or a dash in a row that was not trained with it."""
    return "-" if value is None else str(value)


def spread(mean: float, sd: float) -> str:
    """`mean ± s.d.`, or the mean alone after a single run."""
    return cell(float(mean)) if pd.isna(sd) else f"{cell(float(mean))} ± {cell(float(f'{sd:.2g}'))}"


def spreads(summary: pd.DataFrame, metric: str) -> list[str]:
    return list(map(spread, summary[f"{metric}_mean"], summary[f"{metric}_sd"]))


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w)", r"\\\g<0>", cell(text))
