import shutil
import subprocess

import matplotlib
import pandas as pd
import pytest
from PIL import Image

from rbfbench.config.keys import ReportSettings
from rbfbench.report import style
from rbfbench.report.page import Page, Section
from rbfbench.report.tables import ReportTable
from rbfbench.report.wording import spread

AWKWARD = ["=1+1", "<script>x</script>", r"\input{x} 5% a_b & #1 ^~", "[a|b] *c* $\\frac$", "_d"]
TABLE = ReportTable("t", "R² ± χ² ≤ 5 %", pd.DataFrame({"@name": AWKWARD, "x": 0.123456}), {(0, 1)})


def test_text_stays_text_in_every_format(tmp_path):
    TABLE.write(tmp_path)
    Page(AWKWARD[1], AWKWARD, AWKWARD, [Section(AWKWARD[1], AWKWARD, [TABLE])]).write(tmp_path)
    assert (tmp_path / "t.csv").read_text().splitlines()[:2] == ["'@name,x", "'=1+1,0.123456"]
    markdown, latex = ((tmp_path / f"t.{end}").read_text("utf-8") for end in ("md", "tex"))
    assert r"| \[a\|b\] \*c\*" in markdown and "| **0.1235** |" in markdown
    assert r"\textbackslash{}input\{x\} 5\% a\_b \& \#1" in latex and r"\textbf{0.1235}" in latex
    assert "<script>" not in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(tmp_path):
    TABLE.write(tmp_path)
    document = r"\documentclass{article}\usepackage{booktabs,graphicx}"
    (tmp_path / "main.tex").write_text(document + r"\begin{document}\input{t}\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "main"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout


def test_a_single_run_has_no_spread():
    assert (spread(0.5, float("nan")), spread(0.5, 0.01234)) == ("0.5", "0.500 ± 0.012")


def awkward_plot(name):
    figure, (axes,) = style.panels()
    for label in [*AWKWARD, "W" * 200, "温度"]:
        axes.plot([1, 2], label=style.plain(label))
    style.legend(figure)
    return style.Plot(name, "", figure)


def test_figures_take_any_label_and_leave_the_callers_style_alone(tmp_path):
    before = matplotlib.rcParams["font.size"]
    with style.applied(ReportSettings(pdf=True)):
        plot = awkward_plot("a")
        plot.write(tmp_path)
    (legend,) = plot.figure.legends
    assert len(legend.texts) == 7
    assert plot.figure.bbox.contains(*legend.get_window_extent().p1)
    assert matplotlib.rcParams["font.size"] == before != 8
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(("panels", "millimeters"), [(1, 84), (3, 174)])
def test_figures_have_the_width_and_font_that_were_asked_for(tmp_path, panels, millimeters):
    with style.applied(ReportSettings(column_width=84, page_width=174, font_size=7)):
        figure, axes = style.panels(panels)
        style.Plot("a", "", figure).write(tmp_path)
    image = Image.open(tmp_path / "a.png")
    assert 25.4 * image.width / image.info["dpi"][0] == pytest.approx(millimeters, abs=0.2)
    assert axes[0].xaxis.label.get_fontsize() == 7


def test_a_long_latex_table_goes_on_in_further_floats():
    latex = ReportTable("t", "Long.", pd.DataFrame({"n": range(84)})).latex()
    assert (latex.count(r"\begin{table}"), latex.count("Long."), latex.count("\n83 ")) == (3, 1, 1)
