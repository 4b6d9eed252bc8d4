"""The picture of lesson 05's method: a grid, the networks of one cell, and what they must learn."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from lecture08.chapters.polynomial_grid.results import Results
from lecture08.engine.mlp_trainer import Points
from lecture08.show.diagram import PALE, Panel, cells, corner, dots
from lecture08.show.plotting import BLACK, BLUE
from lecture08.show.sentences import Text

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def training_points(ax: Axes, points: Points) -> None:
    corner(ax, "x", "y")
    x, y = ((values - values.min()) / (np.ptp(values) or 1) for values in points)
    ax.plot(0.16 + 0.76 * x, 0.22 + 0.72 * y, "o", color=BLACK, ms=6)


def empty_map(ax: Axes, widths: int, rates: int) -> None:
    """The grid before any training. Its middle cell is the one that the next panel shows."""
    colours = [[PALE] * rates for _ in range(widths)]
    colours[widths // 2][rates // 2] = BLUE
    cells(ax, colours, (0.15, 0, 0.85, 1))


def one_cell(ax: Axes, seeds: int) -> None:
    """The cell, enlarged, with a mark for each of its networks."""
    cells(ax, [[BLUE]], (0.1, 0, 0.9, 1))
    dots(ax, seeds, colour="white")


def panels(results: Results, text: Text) -> list[Panel]:
    widths, rates = len(results["widths"]), len(results["learning_rates"])
    seeds = len(results["trials"][0]["val_mse_by_seed"])
    return [
        Panel(text("panel_points"), partial(training_points, points=results["_data"]["train"])),
        Panel(text("panel_grid"), partial(empty_map, widths=widths, rates=rates)),
        Panel(text("panel_cell", n=seeds), partial(one_cell, seeds=seeds)),
    ]
