"""One look for every figure: sized for a journal's columns, and legible in gray."""

import contextlib
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.rcsetup import cycler
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from rbfbench.config.keys import ReportSettings
from rbfbench.core.files import write_atomic
from rbfbench.report.formatting import ROUNDING

# Okabe and Ito's palette without its yellow, which vanishes on white, and two of Paul Tol's.
COLORS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#000000", "#882255", "#999933"),
)
MARKERS = "os^DvPX<>*ph"
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
GRAY = "#666666"
DOTS: dict[str, Any] = {"ls": "", "marker": "o", "ms": 2.5, "mew": 0, "alpha": 0.6}
COLORMAP = "viridis"  # its lightness rises evenly, so it survives printing in gray
MOST_PANELS, MOST_SERIES = 12, len(MARKERS)

# For Chinese, Japanese and Korean letters, on Linux, macOS and Windows.
_FALLBACKS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei"),
    *("Droid Sans Fallback", "Hiragino Sans GB", "Arial Unicode MS", "Microsoft YaHei"),
    *("Yu Gothic", "Malgun Gothic"),
)
_SCREEN_DPI, _PRINT_DPI = 160, 300
_MM_PER_INCH = 25.4
_GUTTER, _WIDEST_PAGE = 10, 190  # millimeters
_LETTER = 0.6  # the width of an average letter, in font sizes
_HANDLE = 5  # font sizes that a legend needs beside each label
_RC: Any = {
    "axes.prop_cycle": cycler(color=COLORS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "axes.titley": 1.0,  # a fixed place spares measuring every label
    "axes.formatter.limits": (-4, 6),
    "axes.formatter.useoffset": False,
    "figure.constrained_layout.hspace": 0.06,
    "image.cmap": COLORMAP,
    "legend.columnspacing": 1.2,
    "legend.frameon": False,
    "legend.handlelength": 2.8,
    "legend.handletextpad": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}
_settings: ContextVar[ReportSettings] = ContextVar("settings")


@dataclass(frozen=True)
class Plot:
    """A figure with its caption.

    Parameters
    ----------
    name : str
        The stem of its files.
    caption : str
        It also says what the figure leaves out.
    figure : Figure
        Made by `panels`.
    """

    name: str
    caption: str
    figure: Figure

    def write(self, folder: Path) -> bytes:
        """Write the PNG, and the PDF if `report.pdf` is set. Returns the PNG."""
        png = BytesIO()
        # `savefig` would draw the figure a second time for its layout.
        FigureCanvasAgg(self.figure).print_png(png, pil_kwargs={"compress_level": 1})
        write_atomic(folder / f"{self.name}.png", png.getvalue())
        path = folder / f"{self.name}.pdf"
        if _current().pdf or path.exists():  # one that was asked for earlier must not go stale
            pdf = BytesIO()
            self.figure.savefig(pdf, format="pdf", dpi=600, metadata={"CreationDate": None})
            write_atomic(path, pdf.getvalue())
        return png.getvalue()


def _current() -> ReportSettings:
    return _settings.get(None) or ReportSettings()


@contextlib.contextmanager
def applied(settings: ReportSettings | None = None) -> Iterator[None]:
    """Make and save figures inside this block; the caller's own style returns after it."""
    token = _settings.set(settings or ReportSettings())
    dpi = _PRINT_DPI if _current().pdf else _SCREEN_DPI
    try:
        with matplotlib.rc_context(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            matplotlib.rcdefaults()
            matplotlib.rcParams.update(_RC | {"font.size": _current().font_size, "figure.dpi": dpi})
            installed = set(fontManager.get_font_names())  # an absent one logs on every label
            matplotlib.rcParams["font.family"] += [f for f in _FALLBACKS if f in installed]
            yield
    finally:
        _settings.reset(token)


def panels(
    count: int = 1,
    columns: int = 3,
    aspect: float = 0.8,
    *,
    lines: float | None = None,
    wide: bool = False,
    **options: Any,
) -> tuple[Figure, list[Any]]:
    """A figure as wide as a column or, with panels side by side, as the page.

    Parameters
    ----------
    count, columns : int
        The number of panels, and the most in a row. Large text on a narrow page gets fewer.
    aspect : float
        A panel's height over its width, its labels included.
    lines : float, optional
        A panel's height in lines of text, in place of `aspect`.
    wide : bool
        Give even a single panel the width of the page.
    **options
        For `Figure.subplots`, such as `sharey`.

    Returns
    -------
    figure : Figure
    axes : list of Axes
        Row by row.
    """
    settings = _current()
    column = settings.column_width
    page = settings.page_width or max(column, min(2 * column + _GUTTER, _WIDEST_PAGE))
    most = max(1, int(page / _MM_PER_INCH / _font_inches(16)))
    rows = math.ceil(count / min(columns, count, most))
    columns = math.ceil(count / rows)
    width = (page if wide or columns > 1 else column) / _MM_PER_INCH
    height = aspect * width / columns if lines is None else _font_inches(1.5 * lines)
    figure = Figure((width, rows * max(height, _font_inches(8))), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **options).flat)
    for spare in axes[count:]:
        spare.remove()
    for panel in axes[:count]:
        panel.locator_params(nbins=5)  # ticks take a third of a figure's time
    return figure, axes[:count]


def _font_inches(sizes: float) -> float:
    return sizes * _current().font_size / 72


def letters_across(axes: Any) -> int:
    """About how many letters fit across this panel."""
    width = axes.figure.get_figwidth() / axes.get_gridspec().ncols
    return max(8, int(width / _font_inches(_LETTER)) - 10)


def wrapped(axes: Any, text: object, lines: int = 3) -> str:
    """A user's text as a title or label, broken to the width of its panel."""
    letters = letters_across(axes)
    return "\n".join(map(plain, textwrap.wrap(_shortened(text, lines * letters), letters)))


def plain(text: object, longest: int = 200) -> str:
    """A user's text as a label: never read as mathematics, never hidden, and not too long."""
    label = _shortened(text, longest)
    # A legend leaves out labels that start with an underscore.
    return ("\u200b" if label.startswith("_") else "") + label.replace("$", r"\$")


def _shortened(text: object, longest: int) -> str:
    label, half = " ".join(str(text).split()), longest // 2
    return label if len(label) <= longest else f"{label[: half - 1]}…{label[-half:]}"


def color(index: int) -> str:
    return COLORS[index % len(COLORS)]


def line(index: int) -> dict[str, Any]:
    """The look of a series drawn as a curve."""
    return {"color": color(index), "linestyle": DASHES[index % len(DASHES)]}


def marks(index: int) -> dict[str, Any]:
    """The look of a series drawn as points."""
    return {"color": color(index), "marker": MARKERS[index % len(MARKERS)]}


def marked_line(index: int) -> dict[str, Any]:
    """The look of a curve of many points, with a few staggered markers to tell it apart in gray."""
    every = (0.02 + 0.2 * (0.382 * index % 1), 0.2)
    return line(index) | marks(index) | {"markevery": every, "markerfacecolor": "white"}


def legend(figure: Figure, title: str | None = None) -> None:
    """One legend for all panels, below them. The figure grows by its height."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    if not entries:
        return
    across = figure.get_figwidth() / _font_inches(1)
    widths = [_HANDLE + _text_width(label) for label in entries]
    labels = [
        textwrap.fill(label, max(1, int(len(label) * (across - _HANDLE) / (width - _HANDLE))))
        for label, width in zip(entries, widths, strict=True)
    ]

    def fits(columns: int) -> bool:
        return sum(part.max() for part in np.array_split(widths, columns)) <= across

    most = max(filter(fits, range(1, len(labels) + 1)), default=1)
    columns = math.ceil(len(labels) / math.ceil(len(labels) / most))
    box = figure.legend(
        entries.values(), labels, loc="outside lower center", ncols=columns, title=title
    )
    lines = sum(text.get_text().count("\n") + 1 for text in box.texts)
    rows = math.ceil(lines / columns) + bool(title)
    figure.set_figheight(figure.get_figheight() + _font_inches(1.5 * rows + 0.5))


def _text_width(text: str) -> float:
    """In font sizes."""
    font = FontProperties(size=100)
    return 0.1 + text_to_path.get_text_width_height_descent(text, font, False)[0] / 100


def whole_ticks(axis: Any, most: int = 7) -> None:
    axis.set_major_locator(MaxNLocator(most, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def log_scale(axes: Any, which: str = "y") -> None:
    """After plotting: a logarithmic axis with plain labels, since typeset powers are slow."""
    axes.set(**{f"{which}scale": "log"})
    axis = getattr(axes, f"{which}axis")
    low, high = axis.get_view_interval()
    if high < 5 * low:
        axis.set_major_locator(MaxNLocator(4))
    else:
        subs = (1, 2, 5) if high < 30 * low else (1, 3) if high < 300 * low else (1,)
        axis.set_major_locator(LogLocator(subs=subs, numticks=7 if which == "y" else 5))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: tick_label(value)))


def scale_to(axes: Any, values: Sequence[float], which: str = "y", span: float = 30) -> None:
    """A logarithmic axis for positive values that differ by more than the factor `span`.

    One that is zero but for rounding would flatten the others, so it keeps the axis linear.
    """
    finite = np.array(values, float)
    finite = finite[np.isfinite(finite)]
    if len(finite) and 0 < ROUNDING * finite.max() < finite.min() < finite.max() / span:
        log_scale(axes, which)


def tick_label(value: float) -> str:
    text = f"{value:.6g}".replace("e+0", "e").replace("e-0", "e-").replace("e+", "e")
    return text.replace("-", "−")
