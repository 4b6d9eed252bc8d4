"""The picture of lesson 10's method: three comparisons of A and B, each fairer than the last."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from lecture08.chapters.fair_comparison.knobs import Knobs
from lecture08.show.diagram import PALE, Panel, spread
from lecture08.show.plotting import BLUE, ORANGE
from lecture08.show.sentences import Text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_RUNS = 10  # in a row


def runs(ax: Axes, count: int, tried: int = 0) -> None:
    """A row of runs for each side. Above it, in grey, are the trials that tuned that side."""
    for name, colour, marker, y in [("A", BLUE, "s", 0.68), ("B", ORANGE, "o", 0.18)]:
        ax.text(0.08, y, name, color=colour, weight="bold", size=24, ha="center", va="center")
        x = spread(MOST_RUNS, 0.18, 1)
        ax.plot(x[:count], [y] * len(x[:count]), marker, color=colour, ms=16)
        ax.plot(x[:tried], [y + 0.2] * len(x[:tried]), marker, color=PALE, ms=11)


def panels(knobs: Knobs, text: Text) -> list[Panel]:
    return [
        Panel(text("panel_once"), partial(runs, count=1)),
        Panel(text("panel_seeds"), partial(runs, count=knobs.seeds)),
        Panel(text("panel_tuned"), partial(runs, count=knobs.seeds, tried=knobs.budget)),
    ]
