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


def curves(ax: Axes, text: Text) -> None:
    """A sketch of a pair of learning curves."""
    corner(ax, text("epoch"), text("of_error"))
    x = np.linspace(0.15, 0.95, 30)
    fall = np.exp(-6 * (x - x[0]))
    ax.plot(x, 0.2 + 0.6 * fall, "--", color=BLUE)
    ax.plot(x, 0.44 + 0.5 * fall, color=ORANGE)
    ax.text(0.97, 0.26, text("on_training"), color=BLUE, size=16, ha="right")
    ax.text(0.97, 0.54, text("on_validation"), color=ORANGE, size=16, ha="right")


def rates(ax: Axes, count: int) -> None:
    """The first round's rates on their axis, with no scores."""
    ax.plot([0, 1], [0.5, 0.5], color=GREY, lw=1.5)
    ax.plot(spread(count, 0.2, 0.8), [0.5] * count, "s", color=BLUE, ms=min(14, 80 / count))


def panels(knobs: Knobs, text: Text) -> list[Panel]:
    sides = text("the_defaults"), text("the_winner")
    return [
        Panel(text("panel_defaults"), lambda ax: boxed(ax, sides[0], colours=[BLUE])),
        Panel(text("panel_curves"), partial(curves, text=text)),
        Panel(text("panel_search"), partial(rates, count=knobs.budget)),
        Panel(text("panel_test"), lambda ax: boxed(ax, *sides, colours=[BLUE, ORANGE])),
    ]
