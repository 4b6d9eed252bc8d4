"""A lesson's picture of its method: a few panels, each with a heading, a drawing and a caption.

Every drawing is made on axes that run from 0 to 1 both ways, and that are not shown.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from lecture08.show.plotting import BLUE, GREY, Figures
from lecture08.show.report import Block, Report, figure
from lecture08.show.sentences import Text
from lecture08.show.wrapping import FULL_LINE, wrapped

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PALE = "#cccccc"
MOST_MARKS = 120  # No more dots or bars than this are drawn. The caption has the true number.
LETTERS_PER_INCH = 8.2  # of a caption
# The heights of a panel's parts, and of the figure's title, in inches.
TITLE, HEADING, DRAWING, CAPTION_LINE = 0.6, 0.5, 2.1, 0.32
GAP = 0.6  # between two panels, in inches


class Panel(NamedTuple):
    words: str  # the heading, and on a second line the caption
    draw: Callable[[Axes], object]


def with_picture(
    blocks: Iterable[Block], panels: Callable[[Text], Sequence[Panel]], arrows: bool = True
) -> Report:
    """A report, with the picture of its method before the first question."""
    picture: Block | None = figure("method", partial(draw_panels, panels, arrows=arrows))
    for block in blocks:
        if picture and block.kind == "question" and not block.detail:
            yield picture
            picture = None
        yield block


def draw_panels(
    panels_for: Callable[[Text], Sequence[Panel]], figures: Figures, arrows: bool = True
) -> None:
    """The panels side by side, or on a phone one under another. `arrows` make them a sequence."""
    panels = panels_for(figures.text)
    columns = 1 if figures.narrow else len(panels)
    width = (figures.width - GAP * columns) / columns
    headings, captions = zip(*(panel.words.split("\n", 1) for panel in panels), strict=True)
    captions = tuple(
        wrapped(caption, min(int(width * LETTERS_PER_INCH), FULL_LINE)) for caption in captions
    )
    lines = 1 + max(caption.count("\n") for caption in captions)
    panel_height = HEADING + DRAWING + 0.2 + CAPTION_LINE * lines
    rows = len(panels) // columns
    height = TITLE + rows * panel_height + (rows - 1) * GAP
    canvas = figures.blank("method", height, layout=None)

    for place, panel in enumerate(panels):
        row, column = divmod(place, columns)
        left = GAP / 2 + column * (width + GAP)
        bottom = height - TITLE - row * (panel_height + GAP) - HEADING - DRAWING
        box = left / figures.width, bottom / height, width / figures.width, DRAWING / height
        ax = canvas.add_axes(box, xlim=(0, 1), ylim=(0, 1))
        ax.axis("off")
        panel.draw(ax)
        ax.text(0.5, 1.06, headings[place], ha="center", va="bottom", weight="bold", size=19)
        ax.text(0.5, -0.07, captions[place], ha="center", va="top", size=17)
        if arrows and place:
            where = (0.5, 1 + (HEADING + GAP / 2) / DRAWING) if row else (-GAP / 2 / width, 0.5)
            ax.text(*where, "↓" if row else "→", ha="center", va="center", size=30, color=GREY)


def spread(count: int, low: float = 0, high: float = 1) -> np.ndarray:
    """The middles of so many equal parts of a stretch."""
    return low + (high - low) * (np.arange(count) + 0.5) / count


def dots(ax: Axes, count: int, colour: str = BLUE, marker: str = "o") -> None:
    """A block of marks, one for each example or model. An ellipsis stands for any more."""
    drawn = min(count, MOST_MARKS)
    across = math.ceil(math.sqrt(1.6 * drawn))
    rows, columns = np.divmod(np.arange(drawn), across)
    x, y = spread(across, 0.1, 0.9)[columns], spread(rows[-1] + 1, 1, 0)[rows]
    ax.plot(x, y, marker, color=colour, ms=min(16, 110 / across))
    if count > drawn:
        ax.text(x[-1] + 0.04, y[-1], "⋯", color=colour, size=22, va="center")


def bars(ax: Axes, heights: Sequence[float], colours: Any = BLUE, room_for: int = 0) -> np.ndarray:
    """Bars in the middle of the panel, as wide as `room_for` would be. Returns their places."""
    step = 1 / max(len(heights), room_for)
    half = step * len(heights) / 2
    places = spread(len(heights), 0.5 - half, 0.5 + half)
    ax.bar(places, heights, 0.75 * step, color=colours)
    return places


def cells(ax: Axes, colours: Sequence[Sequence[str]], box: Sequence[float] = (0, 0, 1, 1)) -> None:
    """A table of coloured cells, first row on top. `box` is left, bottom, right and top."""
    from matplotlib.colors import to_rgba

    left, bottom, right, top = box
    x, y = np.linspace(left, right, len(colours[0]) + 1), np.linspace(top, bottom, len(colours) + 1)
    values = np.array([[to_rgba(colour) for colour in row] for row in colours])
    ax.pcolormesh(x, y, values, edgecolors="white", linewidth=min(3, 40 / max(values.shape[:2])))


def folds(count: int, held_out: str) -> list[list[str]]:
    """The colours for `cells` of a cross-validation: each fold is held out in one row."""
    return [[held_out if fold == turn else PALE for fold in range(count)] for turn in range(count)]


def network(ax: Axes, units: int, colour: str = BLUE, switched_off: Sequence[int] = ()) -> None:
    """Inputs, a column of units, and one output."""
    heights = spread(units)
    for unit, height in enumerate(heights):
        is_off = unit in switched_off
        for x, y in [] if is_off else [(0.15, 0.3), (0.15, 0.5), (0.15, 0.7), (0.85, 0.5)]:
            ax.plot([x, 0.5], [y, height], color=PALE, lw=1.2, zorder=0)
        ax.plot(0.5, height, "X" if is_off else "o", color=GREY if is_off else colour, ms=16)
    ax.plot([0.15, 0.15, 0.15, 0.85], [0.3, 0.5, 0.7, 0.5], "o", color=GREY, ms=11)


def boxed(ax: Axes, *labels: str, colours: Sequence[str] = ()) -> None:
    """Words in boxes, one under another."""
    for place, (label, height) in enumerate(zip(labels, spread(len(labels), 1, 0), strict=True)):
        colour = colours[place] if colours else GREY
        frame = dict(boxstyle="round,pad=0.4", fc="white", ec=colour, lw=2)
        ax.text(0.5, height, wrapped(label, 18), ha="center", va="center", size=17, bbox=frame)


def corner(ax: Axes, across: str, up: str) -> None:
    """Two bare axes with their names, for a sketch of a chart."""
    ax.plot([0.1, 0.1, 0.97], [0.98, 0.15, 0.15], color=GREY, lw=1.5)
    ax.text(0.97, 0, across, color=GREY, size=16, ha="right")
    rotation = 90 if len(up) > 1 else 0  # A single letter stays upright.
    ax.text(0.08, 0.98, up, color=GREY, size=16, ha="right", va="top", rotation=rotation)
