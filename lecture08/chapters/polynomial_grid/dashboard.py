"""Lesson 05's dashboard: a map of the grid that fills in cell by cell as the networks finish."""

import math
import time
from collections.abc import Mapping, Sequence
from typing import Any

from lecture08.chapters.polynomial_grid.figures import (
    UNTRIED,
    colour_bar,
    error_scale,
    label_map,
    paint_map,
)
from lecture08.engine.mlp_trainer import Cell, Points
from lecture08.show.plotting import ANSWER, BLACK, BLUE, ORANGE, Figures, log_ticks, whole_numbers
from lecture08.show.redraw import Redraw, wipe

import numpy as np

FILM_SECONDS = 4  # A window shows every cell, unless that would take longer than this.
LOWEST_SHOWN_ERROR = 1e-6  # The axis of the training error goes no lower than this.

# The style of each entry in the legend, by the key of its label in 05.toml.
LEGEND_STYLES: dict[str, dict[str, Any]] = {
    "current": dict(color=ORANGE, ls="--"),
    "best": dict(color=BLUE),
    "data": dict(ls="", marker="o", color=BLACK),
    "untried": dict(ls="", marker="s", color=UNTRIED, ms=14),
    "diverged": dict(ls="", marker="x", color=ORANGE, mew=3, ms=11),
    "best_cell_key": dict(ls="", marker="*", color="white", mec=BLACK, ms=20),
}
LEGEND_WHILE_FILLING = "current", "best", "data", "untried", "best_cell_key"

# Where the dashboard's parts are: left, bottom, width and height, as shares of the figure.
SIDE_BY_SIDE = {
    "header": (0.03, 0.85, 0.94, 0.08),
    "map": (0.075, 0.21, 0.47, 0.58),
    "bar": (0.555, 0.21, 0.012, 0.58),
    "loss": (0.76, 0.63, 0.21, 0.17),
    "fit": (0.76, 0.21, 0.21, 0.21),
}
STACKED = {
    "header": (0.02, 0.945, 0.96, 0.05),
    "map": (0.15, 0.68, 0.6, 0.22),
    "bar": (0.77, 0.68, 0.025, 0.22),
    "loss": (0.19, 0.42, 0.77, 0.16),
    "fit": (0.19, 0.14, 0.77, 0.18),
}


class Dashboard:
    """The loss curve, the fit and the map, for the current cell and for the best so far."""

    def __init__(
        self, figures: Figures, widths: list[int], rates: list[float], data: Mapping[str, Points]
    ) -> None:
        self.figures = figures
        self.widths = widths
        self.rates = rates
        self.data = data
        self.errors = np.full((len(widths), len(rates)), math.nan)
        self.tried = np.zeros(self.errors.shape, dtype=bool)
        self.best: Cell | None = None
        self.colour_limits: tuple[float, float] | None = None  # of the colour bar that is shown
        self.seconds_drawing = 0.0

        self.make_axes()
        self.show_legend(LEGEND_WHILE_FILLING)

        self.redraw: Redraw | None = None
        # With --step the map is not shown yet, because that would give the answer away.
        if figures.windowed and not figures.knobs.step:
            self.redraw = Redraw(self.figure)
            self.figure.show()
            self.figure.canvas.flush_events()

    def make_axes(self) -> None:
        """Make the figure with its labelled, empty panels."""
        if self.figures.narrow:
            height, boxes = 14.0, STACKED
        else:
            height, boxes = 6.0, SIDE_BY_SIDE
        self.figure = self.figures.blank("dashboard", height, layout=None)
        self.loss = self.figure.add_axes(boxes["loss"])
        self.fit = self.figure.add_axes(boxes["fit"])
        self.map = self.figure.add_axes(boxes["map"])
        self.bar = self.figure.add_axes(boxes["bar"])
        self.header = self.figure.add_axes(boxes["header"])
        self.header.axis("off")

        text = self.figures.text
        self.loss.set(yscale="log", xlabel=text("epoch"), title=text("training_error"))
        self.fit.set(xlabel="x", title=text("fit"))
        self.map.set_title(text("map"))
        label_map(self.map, self.widths, self.rates, self.figures)
        whole_numbers(self.loss.xaxis)

    def show_legend(self, names: Sequence[str]) -> None:
        """Replace the legend by one with these entries of LEGEND_STYLES."""
        from matplotlib.lines import Line2D

        text = self.figures.text
        entries = [Line2D([], [], label=text(name), **LEGEND_STYLES[name]) for name in names]
        self.figure.legends.clear()
        self.figure.legend(handles=entries, loc="lower center", ncols=len(entries))

    def open(self) -> bool:
        """Whether the dashboard's window is open."""
        return self.figures.is_open("dashboard")

    def record(self, cell: Cell) -> None:
        """Note a cell's error. If a grid has further axes, the map keeps the lowest along them."""
        position = self.widths.index(cell["width"]), self.rates.index(cell["lr"])
        self.tried[position] = True
        self.errors[position] = np.fmin(self.errors[position], np.sqrt(cell["val_mse"]))
        lowest_mse = self.best["val_mse"] if self.best else math.inf
        if cell["val_mse"] < lowest_mse:
            self.best = cell

    def add(self, cell: Cell) -> None:
        """Record a finished cell, and show it if there is a window and time to draw."""
        self.record(cell)
        if not self.redraw or not self.open():
            return
        share_done = self.tried.mean()
        if self.seconds_drawing >= FILM_SECONDS * share_done:
            return
        started = time.perf_counter()
        # The scale is widened to powers of ten, so that the colour bar seldom has to be redrawn.
        norm = error_scale(self.errors)
        norm.vmin = 10.0 ** math.floor(math.log10(norm.vmin))
        norm.vmax = 10.0 ** math.ceil(math.log10(norm.vmax))
        self.draw(cell, norm)
        self.redraw([self.loss, self.fit, self.map, self.header])
        self.figure.canvas.flush_events()
        self.seconds_drawing += time.perf_counter() - started

    def finish(self, cells: Sequence[Cell]) -> None:
        """Draw the final picture, which does not depend on the order in which cells finished."""
        self.best = None
        for cell in cells:
            self.record(cell)
        if self.redraw:
            self.redraw.stop()

        shown = {"data"}
        if self.best:
            shown |= {"best", "best_cell_key"}
        if np.isnan(self.errors).any():
            shown.add("diverged")
        self.show_legend([name for name in LEGEND_STYLES if name in shown])

        self.draw(None, error_scale(self.errors))
        if self.redraw and self.open():
            self.figure.canvas.draw_idle()
            self.figure.canvas.flush_events()

    def replay(self, cells: Sequence[Cell]) -> None:
        """Empty the map and fill it in again, for a class that has made its guess."""
        if not self.open():
            return
        self.errors[:] = math.nan
        self.tried[:] = False
        self.best = None
        self.seconds_drawing = 0.0
        self.show_legend(LEGEND_WHILE_FILLING)
        self.redraw = Redraw(self.figure)
        for cell in cells:
            self.add(cell)
        self.finish(cells)

    def draw(self, current: Cell | None, norm: Any) -> None:
        """Draw every panel afresh. The final picture has no `current` cell."""
        for ax in (self.loss, self.fit, self.map, self.header):
            wipe(ax)
        cells = []
        if current:
            self.draw_cell(current, "current", ORANGE, line_style="--", title_height=0.6)
            cells.append(current)
        if self.best:
            self.draw_cell(self.best, "best", BLUE, line_style="-", title_height=0.15)
            cells.append(self.best)
        self.draw_training_points()
        self.set_loss_limits(cells)
        self.draw_map(norm)

    def draw_cell(
        self, cell: Cell, which: str, color: str, line_style: str, title_height: float
    ) -> None:
        """Draw the loss curve and the fit of a cell's first seed, and name it in the header."""
        losses = np.sqrt(cell["_losses"][0])
        epochs = np.arange(len(losses)) + 1
        self.loss.plot(epochs, losses, color=color, ls=line_style, lw=1.5, gid=ANSWER)

        val_x, _ = self.data["val"]
        self.fit.plot(val_x, cell["_fits"][0], color=color, ls=line_style, gid=ANSWER)

        error = cell["val_mse"] ** 0.5
        title = self.figures.text(f"cell_{cell['status']}", **cell, which=which, error=error)
        self.header.text(0.5, title_height, title, ha="center", color=color, gid=ANSWER)

    def draw_training_points(self) -> None:
        x, y = self.data["train"]
        self.fit.plot(x, y, "o", color=BLACK, ms=6)
        margin = 0.1 * np.ptp(y) + 1
        self.fit.set(xlim=(x[0] - 0.3, x[-1] + 0.3), ylim=(y.min() - margin, y.max() + margin))

    def set_loss_limits(self, cells: Sequence[Cell]) -> None:
        """Fit the loss panel to these cells. It reaches down to a power of ten."""
        _, y = self.data["train"]
        untrained_error = 1 + np.sqrt(np.mean(y**2))  # roughly: a new network answers about 0
        must_show = [untrained_error / 100]
        for cell in cells:
            must_show.extend(np.sqrt(cell["_losses"][0]))
        lowest = max(np.nanmin(must_show), LOWEST_SHOWN_ERROR)
        bottom = 10.0 ** math.floor(math.log10(lowest))
        top = 2 * untrained_error
        epochs = max((cell["epochs"] for cell in cells), default=1)
        self.loss.set(xlim=(0, epochs + 1), ylim=(bottom, top))
        log_ticks(self.loss.yaxis, bottom, top)

    def draw_map(self, norm: Any) -> None:
        """Paint the map, and its colour bar too if the scale has changed."""
        image = paint_map(self.map, self.errors, self.tried, norm)
        if self.colour_limits == (norm.vmin, norm.vmax):
            return
        self.colour_limits = norm.vmin, norm.vmax
        self.bar.clear()
        colour_bar(self.figures, self.figure, image, cax=self.bar)
        if self.redraw:
            self.redraw.background = None  # The bar is part of the saved background.
