"""Lesson 05: grid search on a polynomial."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from lecture08.chapters.polynomial_grid import dashboard as pictures
from lecture08.chapters.polynomial_grid import faults
from lecture08.chapters.polynomial_grid.knobs import Knobs, check_points
from lecture08.chapters.polynomial_grid.noise import Axes
from lecture08.chapters.polynomial_grid.report import report
from lecture08.chapters.polynomial_grid.results import Experiment, Search, analyse, random_cells
from lecture08.engine.mlp_trainer import Cell, Points
from lecture08.lesson import Lesson, run_chapter
from lecture08.show.plotting import Figures
from lecture08.show.report import figure

if TYPE_CHECKING:
    from torch import nn

__all__ = [
    "Axes",
    "Dashboard",
    "Experiment",
    "Knobs",
    "Network",
    "Search",
    "Watch",
    "check_points",
    "present",
    "random_cells",
]
K = TypeVar("K", bound=Knobs)
Network: TypeAlias = "nn.Module"
Watch = Callable[[Cell], None] | None  # is shown each cell as it finishes
Dashboard = Callable[[Axes, Mapping[str, Points]], Watch]  # opens the map of a grid


def present(script_knobs: type[K], experiment: Callable[[K, Dashboard], Experiment]) -> None:
    def main(lesson: Lesson[K]) -> None:
        knobs = lesson.knobs
        boards: list[pictures.Dashboard] = []

        def new_board(
            figures: Figures, axes: Axes, data: Mapping[str, Points]
        ) -> pictures.Dashboard:
            boards.append(pictures.Dashboard(figures, [*axes["width"]], [*axes["lr"]], data))
            return boards[-1]

        def watch(axes: Axes, data: Mapping[str, Points]) -> Watch:
            return new_board(lesson.figures, axes, data).add if lesson.figures.windowed else None

        found = experiment(knobs, watch)
        cells = found.searches["grid"].cells
        if boards:
            boards[-1].finish(cells)

        def draw(figures: Figures) -> None:  # if no window has shown the map filling in
            new_board(figures, found.axes, found.trainer.data).finish(cells)

        board = partial(figure, "dashboard", draw, reveal=lambda: boards[-1].replay(cells))
        lesson.faults = faults.find(lesson.running, found)
        results = analyse(knobs, found)
        lesson.report(results, report(knobs, results, board, sound=not lesson.faults))

    run_chapter("05", script_knobs, main)
