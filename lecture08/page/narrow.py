"""Fits the words of a narrow figure, which were written for one twice as wide."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from lecture08.show.wrapping import FULL_LINE, wrapped

from rich.cells import cell_len

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure
    from matplotlib.text import Text

SMALLEST_FONT = 16  # points, which is 11 pixels on a phone that is 360 pixels wide
# The longest lines, in letters. A Chinese character counts as two.
AXIS_LABEL = 38
SIDE_LABEL = 30  # along the y axis
BESIDE_A_POINT = 22
TICK_LABEL = 15  # on the y axis


def wrap(text: Text, letters: int) -> None:
    text.set_text(wrapped(text.get_text(), letters))


def wrap_ticks(axis: Axis, letters: int) -> None:
    labels = [label.get_text() for label in axis.get_majorticklabels()]
    shorter = [wrapped(label, letters) for label in labels]
    if shorter != labels:
        axis.set_ticks(axis.get_majorticklocs(), shorter)


def wrap_labels(ax: Axes) -> None:
    from matplotlib.text import Annotation

    wrap(ax.title, AXIS_LABEL)
    wrap(ax.xaxis.label, AXIS_LABEL)
    wrap(ax.yaxis.label, SIDE_LABEL)
    wrap_ticks(ax.xaxis, BESIDE_A_POINT)
    wrap_ticks(ax.yaxis, TICK_LABEL)
    for text in ax.texts:
        wrap(text, BESIDE_A_POINT if isinstance(text, Annotation) else FULL_LINE)


def narrow_legends(figure: Figure) -> None:
    """Make each legend again, with two columns if they fit, and else with one."""
    for old in list(figure.legends):
        labels = [wrapped(text.get_text(), AXIS_LABEL) for text in old.get_texts()]
        columns = 2 if max(map(cell_len, labels), default=0) <= AXIS_LABEL / 2 else 1
        place = "outside lower center" if figure.get_layout_engine() else "lower center"
        new = figure.legend(old.legend_handles, labels, loc=place, ncols=columns)  # type: ignore[call-overload]
        new.set(gid=old.get_gid())
        old.remove()


def thin_ticks(ax: Axes) -> None:
    """Where the labels of the x axis touch, keep every second one."""
    low, high = sorted(ax.get_xlim())
    labels = [label for label in ax.get_xticklabels() if low <= label.get_position()[0] <= high]
    boxes = [label.get_window_extent().padded(2) for label in labels]
    if any(left.overlaps(right) for left, right in pairwise(boxes)):
        kept = labels[::2]
        positions = [label.get_position()[0] for label in kept]
        ax.set_xticks(positions, [label.get_text() for label in kept])


def fit(figure: Figure) -> None:
    """Wrap, enlarge and thin out a figure's words, so that they can be read on a phone."""
    from matplotlib.text import Text

    narrow_legends(figure)
    for ax in figure.axes:
        # Side by side, the panels shared one y label. One under another, each needs its own.
        for sibling in ax.get_shared_y_axes().get_siblings(ax):
            sibling.set_ylabel(sibling.get_ylabel() or ax.get_ylabel())
        wrap_labels(ax)
    for text in figure.findobj(Text):
        text.set_fontsize(max(float(text.get_fontsize()), SMALLEST_FONT))
    figure.draw_without_rendering()
    for ax in figure.axes:
        thin_ticks(ax)
