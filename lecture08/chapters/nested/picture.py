"""The picture of lesson 08's methods: folds, and folds within folds."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from lecture08.chapters.nested.knobs import Knobs
from lecture08.show.diagram import PALE, Panel, cells, folds
from lecture08.show.plotting import BLUE, GREY, ORANGE
from lecture08.show.sentences import Text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def one_outer_turn(ax: Axes, count: int) -> None:
    """The last fold is set aside, and the others are split into folds again."""
    cells(ax, [[PALE] * (count - 1) + [BLUE]], (0, 0.8, 1, 1))
    right = (count - 1) / count
    cells(ax, folds(count, ORANGE), (0, 0, right, 0.62))
    ax.plot([0.005, 0.005, right, right], [0.64, 0.71, 0.71, 0.64], color=GREY, lw=1.5)
    ax.plot([right / 2] * 2, [0.71, 0.79], color=GREY, lw=1.5)


def panels(knobs: Knobs, text: Text) -> list[Panel]:
    return [
        Panel(text("panel_plain"), partial(cells, colours=folds(knobs.folds, ORANGE))),
        Panel(text("panel_nested"), partial(one_outer_turn, count=knobs.folds)),
    ]
