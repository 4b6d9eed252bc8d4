"""The picture of lesson 11's method: the order of work."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from lecture08.chapters.tuning_a_network.knobs import Knobs
from lecture08.show.diagram import Panel, boxed, corner, spread
from lecture08.show.plotting import BLUE, GREY, ORANGE
from lecture08.show.sentences import Text

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def curves(ax: Axes) -> None:
    """A sketch of a pair of learning curves."""
    corner(ax)
    x = np.linspace(0.1, 0.92, 30)
    ax.plot(x, 0.12 + 0.75 * np.exp(-5 * (x - 0.1)), "--", color=BLUE)
    ax.plot(x, 0.24 + 0.68 * np.exp(-5 * (x - 0.1)), color=ORANGE)


def rates(ax: Axes, count: int) -> None:
    """The first round's rates on their axis, with no scores."""
    ax.plot([0, 1], [0.5, 0.5], color=GREY, lw=1.5)
    ax.plot(spread(count, 0.2, 0.8), [0.5] * count, "s", color=BLUE, ms=min(14, 80 / count))


def panels(knobs: Knobs, text: Text) -> list[Panel]:
    sides = text("the_defaults"), text("the_winner")
    return [
        Panel(text("panel_defaults"), lambda ax: boxed(ax, sides[0], colours=[BLUE])),
        Panel(text("panel_curves"), curves),
        Panel(text("panel_search"), partial(rates, count=knobs.budget)),
        Panel(text("panel_test"), lambda ax: boxed(ax, *sides, colours=[BLUE, ORANGE])),
    ]
