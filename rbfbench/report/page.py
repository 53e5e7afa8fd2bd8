"""report.html: the answer, then sections of tables and figures, in one self-contained file."""

import base64
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from rbfbench.core.files import write_atomic
from rbfbench.report.style import Plot
from rbfbench.report.tables import ReportTable

_ROWS_SHOWN = 200


@dataclass
class Section:
    """A part of a page. One with neither text nor items is left out.

    Parameters
    ----------
    title : str
    text : list of str
        Paragraphs, shown first.
    items : list of ReportTable or Plot
        In the order in which they are shown.
    """

    title: str
    text: list[str] = field(default_factory=list)
    items: list[ReportTable | Plot] = field(default_factory=list)


@dataclass
class Page:
    """A report.

    Parameters
    ----------
    title : str
    answer, warnings : list of str
        The paragraphs and the box that open the page.
    sections : list of Section
    notes : list of str
        A list that ends the page.
    """

    title: str
    answer: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def write(self, folder: Path, tables: str = "tables") -> None:
        """Write report.html, figures/ and the subfolder `tables`. Call it in `style.applied`."""
        items = [item for section in self.sections for item in section.items]
        pictures = {}
        for item in items:
            if isinstance(item, Plot):
                pictures[item.name] = base64.b64encode(item.write(folder / "figures")).decode()
            else:
                item.write(folder / tables)
        source = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
        template = jinja2.Template(source, autoescape=True, trim_blocks=True)
        text = template.render(page=self, pictures=pictures, limit=_ROWS_SHOWN)
        write_atomic(folder / "report.html", text)
