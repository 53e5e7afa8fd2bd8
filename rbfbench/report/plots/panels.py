"""Many panels and series: how they are divided among figures, and what is said of the rest."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from rbfbench.report import style
from rbfbench.report.style import MOST_PANELS, MOST_SERIES, Plot

T = TypeVar("T")

_MOST_FIGURES = 4  # of one kind


def numbered(name: str, index: int) -> str:
    """The stem of one of several figures of a kind: `name`, `name_2` and so on."""
    return f"{name}_{index + 1}" if index else name


def first_few(items: Iterable[T], most: int, noun: str) -> tuple[list[T], str]:
    """The first few, and the end of a caption that says so if there were more."""
    every = list(items)
    note = f" Only the first {most} of {len(every):,} {noun} are shown."
    return every[:most], note * (len(every) > most)


def series_of(labels: Iterable[str], most: int = MOST_SERIES) -> tuple[dict[str, int], str]:
    """The style number of each series, which it keeps in every panel, and `first_few`'s note."""
    kept, note = first_few(dict.fromkeys(labels), most, "series")
    return {label: look for look, label in enumerate(kept)}, note


def in_panels(
    name: str,
    caption: str,
    parts: Sequence[tuple[str, T]],
    draw: Callable[[Any, T], None],
    **layout: Any,
) -> Iterator[Plot]:
    """A panel for each (title, part), in as many figures as they need, each with one legend.

    `draw` takes the axes and the part. `layout` is for `style.panels`.
    """
    parts, note = first_few(parts, _MOST_FIGURES * MOST_PANELS, "panels")
    starts = range(0, len(parts), MOST_PANELS)
    for index, start in enumerate(starts):
        shown = list(itertools.islice(parts, start, start + MOST_PANELS))
        figure, panels = style.panels(len(shown), **layout)
        for axes, (title, part) in zip(panels, shown, strict=True):
            axes.set_title(style.wrapped(axes, title))
            draw(axes, part)
        style.legend(figure)
        which = f" Part {index + 1} of {len(starts)}." * (len(starts) > 1)
        yield Plot(numbered(name, index), caption + which + note, figure)
