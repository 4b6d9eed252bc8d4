"""Lesson 05: grid search on a polynomial."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from lecture08.chapters.polynomial_grid import dashboard, faults, picture
from lecture08.chapters.polynomial_grid.knobs import Knobs, check_points
from lecture08.chapters.polynomial_grid.noise import Axes
from lecture08.chapters.polynomial_grid.report import report
from lecture08.chapters.polynomial_grid.results import Experiment, Search, analyse
from lecture08.engine.mlp_trainer import Cell, Points
from lecture08.lesson import Lesson, run_chapter
from lecture08.show.diagram import with_picture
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
]
K = TypeVar("K", bound=Knobs)
Network: TypeAlias = "nn.Module"
Watch = Callable[[Cell], None] | None  # A watcher is called with each cell that finishes.
Dashboard = Callable[[Axes, Mapping[str, Points]], Watch]  # This opens the map of a grid.


def present(script_knobs: type[K], experiment: Callable[[K, Dashboard], Experiment]) -> None:
    """Read the flags, run the script's experiment, and report on it."""

    def main(lesson: Lesson[K]) -> None:
        knobs = lesson.knobs
        boards: list[dashboard.Dashboard] = []  # The last one that was made is the one shown.

        def new_board(
            figures: Figures, axes: Axes, data: Mapping[str, Points]
        ) -> dashboard.Dashboard:
            board = dashboard.Dashboard(figures, list(axes["width"]), list(axes["lr"]), data)
            boards.append(board)
            return board

        def open_dashboard(axes: Axes, data: Mapping[str, Points]) -> Watch:
            if not lesson.figures.windowed:
                return None
            return new_board(lesson.figures, axes, data).add

        run = experiment(knobs, open_dashboard)
        cells = run.searches["grid"].cells
        if boards:
            boards[-1].finish(cells)

        def draw(figures: Figures) -> None:
            """Draw the finished map, for a run in which no window showed it filling in."""
            new_board(figures, run.axes, run.trainer.data).finish(cells)

        def fill_in_again() -> None:
            boards[-1].replay(cells)

        board_figure = partial(figure, "dashboard", draw, reveal=fill_in_again)
        lesson.faults = faults.find(lesson.running, run)
        results = analyse(knobs, run)
        blocks = report(knobs, results, board_figure, has_no_fault=not lesson.faults)
        lesson.report(results, with_picture(blocks, partial(picture.panels, results)))

    run_chapter("05", script_knobs, main)
