"""report.html: the answer, then the tables and figures, on one page that needs no other file."""

import base64
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from rbfbench.core.files import write_atomic
from rbfbench.report.tables import Table

_ROWS_SHOWN = 200


@dataclass
class Page:
    title: str
    answer: list[str] = field(default_factory=list)  # sentences
    warnings: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)  # the first one belongs to the answer
    figures: dict[str, str] = field(default_factory=dict)  # name in figures/ -> caption
    notes: list[str] = field(default_factory=list)

    def write(self, folder: Path) -> None:
        def picture(name: str) -> str:
            return base64.b64encode((folder / "figures" / f"{name}.png").read_bytes()).decode()

        source = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
        template = jinja2.Template(source, autoescape=True, trim_blocks=True)
        text = template.render(page=self, picture=picture, limit=_ROWS_SHOWN)
        write_atomic(folder / "report.html", text)
