"""The picture of lesson 06's method: many short bars that become a few tall ones."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from lecture08.chapters.halving.results import Schedule
from lecture08.show.diagram import MOST_MARKS, PALE, Panel, bars
from lecture08.show.plotting import BLUE
from lecture08.show.sentences import Text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PANELS = 4
BARS_ACROSS = 27  # Unless more must fit, a bar is at least 1/27 of the panel wide.


def rung(ax: Axes, count: int, going_on: int, height: float, starters: int) -> None:
    """A bar for each configuration, as tall as its epochs. Those that go on are coloured."""
    drawn = min(count, MOST_MARKS)
    coloured = max(round(drawn * going_on / max(count, 1)), 1)
    colours = [BLUE if place < coloured else PALE for place in range(drawn)]
    bars(ax, [max(height, 0.03)] * drawn, colours, room_for=min(starters, BARS_ACROSS))


def panels(schedule: Schedule, text: Text) -> list[Panel]:
    """A panel for each rung. A long schedule skips from its first rungs to its last."""
    most_epochs = max(epochs for _, epochs in schedule)
    last = len(schedule) - 1
    shown = [*range(min(last, MOST_PANELS - 1)), last]
    found = []
    for place in shown:
        count, epochs = schedule[place]
        if place == last:
            key, going_on = "panel_last_rung", 1
        else:
            key = "panel_rung" if place + 1 in shown else "panel_rung_and_so_on"
            going_on = schedule[place + 1][0]
        height = epochs / max(most_epochs, 1)
        draw = partial(rung, count=count, going_on=going_on, height=height, starters=schedule[0][0])
        found.append(Panel(text(key, n=count, epochs=epochs, kept=going_on), draw))
    return found
