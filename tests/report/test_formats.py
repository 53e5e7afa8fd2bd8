import re
import shutil
import subprocess

import matplotlib
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from rbfbench.config.keys import ReportSettings
from rbfbench.report import style
from rbfbench.report.formatting import mean_and_sd, same_precision
from rbfbench.report.page import Page, Section
from rbfbench.report.tables import ReportTable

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


def compiled(folder, preamble="", text=""):
    """pdflatex's log of a document with the table `t`."""
    document = rf"\documentclass{{article}}\usepackage{{booktabs,graphicx}}{preamble}"
    document += rf"\begin{{document}}{text}\input{{t}}\end{{document}}"
    (folder / "main.tex").write_text(document, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "main"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(tmp_path):
    TABLE.write(tmp_path)
    assert "Output written" in compiled(tmp_path)


def test_a_single_run_has_no_spread():
    assert (mean_and_sd(0.5, float("nan")), mean_and_sd(0.5, 0.01234)) == ("0.5", "0.500 ± 0.012")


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


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([0.5, 12.25, np.nan], ["0.50", "12.25", ""]),
        ([3.14159, 0.1], ["3.142", "0.100"]),
        ([3.14159, 1e-16], ["3.142", "0.000"]),
        ([6.0, 32.0], ["6", "32"]),
        ([0.012345, 4321.0], ["0.0123", "4321"]),
        ([2e-7, 0.5], ["2.00e-07", "5.00e-01"]),
    ],
)
def test_numbers_of_one_column_have_even_precision(values, texts):
    assert same_precision(values) == texts


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_lines_up_decimal_points_and_can_be_referred_to(tmp_path):
    scores = ["0.0123 ± 0.0010 +", "123.4 ± 11.0 −", "-4.50 ± 0.25 =", "7.5"]
    ReportTable("t", "Δp in µm", pd.DataFrame({"score": scores})).write(tmp_path)
    # Each first decimal point of a row reports its place on the page.
    lines = (tmp_path / "t.tex").read_text("utf-8").splitlines()
    marked = [re.sub(r"(?<=\d)\.(?=\d)", r"\\here.", line, count=1) for line in lines]
    (tmp_path / "t.tex").write_text("\n".join(marked), "utf-8")
    here = r"\newcommand{\here}{\pdfsavepos\write16{x=\the\pdflastxpos}}"
    compiled(tmp_path, here)
    log = compiled(tmp_path, here, r"\ref{tab:t}")
    places = re.findall(r"x=(\d+)", log)
    assert len(places) == 4 and len(set(places)) == 1
    assert "undefined" not in log


def test_a_wide_latex_table_is_split_and_repeats_its_keys():
    columns = {"method": ["ours"]} | {f"a rather long title {n}": [1.5] for n in range(9)}
    latex = ReportTable("t", "Wide.", pd.DataFrame(columns)).latex()
    assert latex.count("ours") == latex.count(r"\begin{table*}") == 2
    assert latex.count("1.5") == 9 and latex.count(r"\label") == 1
