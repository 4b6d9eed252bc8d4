"""The picture of lesson 01's methods: a lattice beside a scatter."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from lecture08.chapters.grid_vs_random.knobs import Knobs
from lecture08.show.diagram import Panel
from lecture08.show.plotting import GREY, METHODS
from lecture08.show.sentences import Text

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def square(ax: Axes, x: np.ndarray, y: np.ndarray, method: str) -> None:
    """The space of configurations, with a mark for each trial."""
    left, bottom, width, height = 0.28, 0.14, 0.44, 0.84
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * (width, height) + (left, bottom)
    ax.plot(*corners.T, color=GREY, lw=1.5)
    size = min(12, 60 / np.sqrt(x.size))
    ax.plot(left + width * x, bottom + height * y, ls="", ms=size, **METHODS[method])
    ax.text(0.5, 0, "x", ha="center")
    ax.text(left - 0.03, bottom + height / 2, "y", ha="right", va="center")


def panels(knobs: Knobs, text: Text) -> list[Panel]:
    side = knobs.sides[0]
    values = np.linspace(*knobs.grid_range, side)
    grid_x, grid_y = np.repeat(values, side), np.tile(values, side)
    x, y = np.random.default_rng(knobs.seed).random((2, side * side))
    return [
        Panel(text("panel_grid", side=side), partial(square, x=grid_x, y=grid_y, method="grid")),
        Panel(text("panel_random"), partial(square, x=x, y=y, method="random")),
    ]
