"""Lesson 05's figures: the dashboard that fills in cell by cell, and the maps."""

from __future__ import annotations

import math
import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from lecture08.chapters.polynomial_grid.results import Results
from lecture08.engine.mlp_trainer import Cell, Points
from lecture08.show.plotting import (
    ANSWER,
    BLACK,
    BLUE,
    GREEN,
    GREY,
    METHODS,
    ORANGE,
    Figures,
    legend_below,
    log_ticks,
    whole_numbers,
)
from lecture08.show.redraw import Redraw, wipe

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

UNTRIED = "#ddd"
FILM_SECONDS = 4  # a window shows every cell, unless that would take longer than this
MOST_MAPS, MOST_FITS = 5, 12
KEYS: dict[str, dict[str, Any]] = {
    "current": dict(color=ORANGE, ls="--"),
    "best": dict(color=BLUE),
    "data": dict(ls="", marker="o", color=BLACK),
    "untried": dict(ls="", marker="s", color=UNTRIED, ms=14),
    "diverged": dict(ls="", marker="x", color=ORANGE, mew=3, ms=11),
    "best_cell_key": dict(ls="", marker="*", color="white", mec=BLACK, ms=20),
}
WHILE_FILLING = "current", "best", "data", "untried", "best_cell_key"

# Where the dashboard's parts are: left, bottom, width and height, as shares of the figure.
SIDE_BY_SIDE = {
    "header": (0.05, 0.8, 0.9, 0.12),
    "loss": (0.085, 0.2, 0.185, 0.55),
    "fit": (0.37, 0.2, 0.22, 0.55),
    "map": (0.66, 0.2, 0.23, 0.55),
    "bar": (0.9, 0.2, 0.012, 0.55),
}
STACKED = {
    "header": (0.02, 0.945, 0.96, 0.05),
    "map": (0.15, 0.68, 0.6, 0.22),
    "bar": (0.77, 0.68, 0.025, 0.22),
    "loss": (0.19, 0.42, 0.77, 0.16),
    "fit": (0.19, 0.14, 0.77, 0.18),
}


def error_scale(errors: ArrayLike) -> Any:
    from matplotlib.colors import LogNorm

    finite = np.asarray(errors)[np.isfinite(errors)]
    return LogNorm(finite.min() / 1.05, finite.max() * 1.05) if len(finite) else LogNorm(1, 10)


def label_map(ax: Axes, widths: Sequence[int], rates: Sequence[float], figures: Figures) -> None:
    for axis, values, most in ((ax.xaxis, rates, 3), (ax.yaxis, widths, 10)):
        places = range(len(values))[:: math.ceil(len(values) / most)]
        axis.set_ticks(places, [f"{values[i]:.4g}" for i in places])
    ax.set(xlabel=figures.text("lr"), ylabel=figures.text("width"), facecolor=UNTRIED)


def paint_map(ax: Axes, errors: np.ndarray, tried: np.ndarray, norm: Any) -> Any:
    """errors[width, lr], with a cross on each diverged cell and a star on the best."""
    image = ax.imshow(
        errors,
        origin="lower",
        aspect="auto",
        cmap="viridis_r",
        norm=norm,
        interpolation="nearest",
        gid=ANSWER,
    )
    ax.plot(
        *np.nonzero(tried & np.isnan(errors))[::-1], "x", color=ORANGE, mew=3, ms=11, gid=ANSWER
    )
    if np.isfinite(errors).any():
        row, column = np.unravel_index(np.nanargmin(errors), errors.shape)
        ax.plot(column, row, "*", color="white", mec=BLACK, ms=20, gid=ANSWER)
    return image


def colour_bar(figures: Figures, figure: Any, image: Any, **where: Any) -> None:
    bar = figure.colorbar(image, label=figures.text("validation_error"), **where)
    log_ticks(bar.ax.yaxis, image.norm.vmin, image.norm.vmax)


class Dashboard:
    """The loss curve, the fit and the map, for the current cell and for the best so far."""

    def __init__(
        self, figures: Figures, widths: list[int], rates: list[float], data: Mapping[str, Points]
    ) -> None:
        self.figures, self.widths, self.rates, self.data = figures, widths, rates, data
        height, boxes = (14, STACKED) if figures.narrow else (6.8, SIDE_BY_SIDE)
        self.figure = figure = figures.blank("dashboard", height, layout=None)
        self.loss = figure.add_axes(boxes["loss"])
        self.fit = figure.add_axes(boxes["fit"])
        self.map = figure.add_axes(boxes["map"])
        self.bar = figure.add_axes(boxes["bar"])
        self.header = figure.add_axes(boxes["header"])
        self.header.axis("off")
        text = figures.text
        self.loss.set(yscale="log", xlabel=text("epoch"), title=text("training_error"))
        self.fit.set(xlabel="x", title=text("fit"))
        self.map.set_title(text("map"))
        label_map(self.map, widths, rates, figures)
        whole_numbers(self.loss.xaxis)
        self.show_keys(WHILE_FILLING)
        self.errors = np.full((len(widths), len(rates)), math.nan)
        self.tried = np.zeros(self.errors.shape, dtype=bool)
        self.best: Cell | None = None
        self.decades: tuple[float, ...] = ()
        self.drawing = 0.0
        self.redraw: Redraw | None = None
        if figures.windowed and not figures.knobs.step:  # a step must not give its answer away
            self.redraw = Redraw(figure)
            figure.show()
            figure.canvas.flush_events()

    def show_keys(self, names: Sequence[str]) -> None:
        from matplotlib.lines import Line2D

        keys = [Line2D([], [], label=self.figures.text(name), **KEYS[name]) for name in names]
        self.figure.legends.clear()
        self.figure.legend(handles=keys, loc="lower center", ncols=len(keys))

    def replay(self, cells: Sequence[Cell]) -> None:
        """Fill the map in again, for a class that has made its guess."""
        if self.open():
            self.errors[:], self.tried[:], self.best, self.drawing = math.nan, False, None, 0.0
            self.show_keys(WHILE_FILLING)
            self.redraw = Redraw(self.figure)
            for cell in cells:
                self.add(cell)
            self.finish(cells)

    def record(self, cell: Cell) -> None:
        place = self.widths.index(cell["width"]), self.rates.index(cell["lr"])
        self.tried[place] = True
        self.errors[place] = np.fmin(self.errors[place], np.sqrt(cell["val_mse"]))
        if cell["val_mse"] < (self.best["val_mse"] if self.best else math.inf):
            self.best = cell

    def add(self, cell: Cell) -> None:
        """Take in a finished cell, and show it if there is a window."""
        self.record(cell)
        if self.redraw and self.open() and self.drawing < FILM_SECONDS * self.tried.mean():
            started = time.perf_counter()
            norm = error_scale(self.errors)  # in whole decades, so that it seldom changes
            norm.vmin = 10.0 ** math.floor(math.log10(norm.vmin))
            norm.vmax = 10.0 ** math.ceil(math.log10(norm.vmax))
            self.draw(cell, norm)
            self.redraw([self.loss, self.fit, self.map, self.header])
            self.figure.canvas.flush_events()
            self.drawing += time.perf_counter() - started

    def open(self) -> bool:
        return self.figures.is_open("dashboard")

    def finish(self, cells: Sequence[Cell]) -> None:
        """The final picture, which does not depend on the order in which cells finished."""
        self.best = None
        for cell in cells:
            self.record(cell)
        if self.redraw:
            self.redraw.stop()
        occurs = dict.fromkeys(["best", "best_cell_key"], bool(self.best))
        occurs |= dict(data=True, diverged=bool(np.isnan(self.errors).any()))
        self.show_keys([name for name in KEYS if occurs.get(name)])
        self.draw(None, error_scale(self.errors))
        if self.redraw and self.open():
            self.figure.canvas.draw_idle()
            self.figure.canvas.flush_events()

    def draw(self, current: Cell | None, norm: Any) -> None:
        """The final picture has no `current` cell."""
        text, (x, y) = self.figures.text, self.data["train"]
        for ax in (self.loss, self.fit, self.map, self.header):
            wipe(ax)
        shown = (("current", current, ORANGE, "--", 0.6), ("best", self.best, BLUE, "-", 0.15))
        for key, cell, color, dash, height in shown:
            if cell:  # the curves are those of the cell's first seed
                losses = np.sqrt(cell["_losses"][0])
                self.loss.plot(
                    np.arange(len(losses)) + 1, losses, color=color, ls=dash, lw=1.5, gid=ANSWER
                )
                self.fit.plot(
                    self.data["val"][0], cell["_fits"][0], color=color, ls=dash, gid=ANSWER
                )
                title = text(
                    f"cell_{cell['status']}", **cell, which=key, error=cell["val_mse"] ** 0.5
                )
                self.header.text(0.5, height, title, ha="center", color=color, gid=ANSWER)
        self.fit.plot(x, y, "o", color=BLACK, ms=6)
        margin, start = 0.1 * np.ptp(y) + 1, 1 + np.sqrt(np.mean(y**2))
        self.fit.set(xlim=(x[0] - 0.3, x[-1] + 0.3), ylim=(y.min() - margin, y.max() + margin))
        cells = [cell for cell in (current, self.best) if cell]
        lowest = np.nanmin(
            [start / 100, *(np.sqrt(loss) for c in cells for loss in c["_losses"][0])]
        )
        floor = 10.0 ** math.floor(math.log10(max(lowest, 1e-6)))
        epochs = max((cell["epochs"] for cell in cells), default=1)
        self.loss.set(xlim=(0, epochs + 1), ylim=(floor, 2 * start))
        log_ticks(self.loss.yaxis, floor, 2 * start)
        image = paint_map(self.map, self.errors, self.tried, norm)
        if self.decades != (norm.vmin, norm.vmax):
            self.decades = norm.vmin, norm.vmax
            self.bar.clear()
            colour_bar(self.figures, self.figure, image, cax=self.bar)
            if self.redraw:
                self.redraw.background = None


def seed_maps(figures: Figures, r: Results) -> None:
    """The same grid under each seed, side by side."""
    assert r["noise"]
    maps = np.sqrt(np.moveaxis(r["noise"]["_maps"], 2, 0)[:MOST_MAPS])
    axes = figures.new("seeds", 1, len(maps), sharey=True, squeeze=False)[0]
    norm = error_scale(maps)
    for seed, (ax, errors) in enumerate(zip(axes, maps, strict=True), start=1):
        image = paint_map(ax, errors, np.ones(errors.shape, dtype=bool), norm)
        if seed == 1:  # a guess may go by the first map's colours
            image.set_gid(None)
        label_map(ax, r["widths"], r["learning_rates"], figures)
        ax.set_title(figures.text("seed_number", n=seed))
        ax.label_outer()
    colour_bar(figures, axes[0].figure, image, ax=axes)


def baseline(figures: Figures, r: Results) -> None:
    """The straight lines, and beside them by how much they and the retrained winner miss."""
    (curve, misses), text = figures.new("baseline", 1, 2), figures.text
    x, y = r["_data"]["val"]
    curve.plot(*r["_data"]["train"], "o-", color=GREEN, mfc=BLACK, mec=BLACK)
    curve.set(title=text("lines_title"), xlabel="x", ylabel="y")
    misses.axhline(0, color=GREY, lw=1)
    for fit in r["_retrained"]["grid"]["_fits"][:MOST_FITS]:
        misses.plot(x, fit - y, color=BLUE, lw=1, alpha=0.6, label=text("network"), gid=ANSWER)
    misses.plot(x, np.interp(x, *r["_data"]["train"]) - y, color=GREEN, label=text("lines"))
    misses.set(title=text("misses_title"), xlabel="x", ylabel=text("miss"))
    legend_below(misses)


def searches(figures: Figures, r: Results) -> None:
    """Where each search looked, and what it found there."""
    axes, text = figures.new("searches", 1, 3, sharex=True, sharey=True), figures.text
    norm = error_scale(np.sqrt([trial["val_mse"] for trial in r["trials"]]))
    for ax, (method, best) in zip(axes, r["winners"].items(), strict=True):
        own = [trial for trial in r["trials"] if trial["method"] == method]
        x, y, errors = (np.array([c[key] for c in own]) for key in ("lr", "width", "val_mse"))
        dots = ax.scatter(
            x,
            y,
            s=130,
            c=np.sqrt(errors),
            marker=METHODS[method]["marker"],
            cmap="viridis_r",
            norm=norm,
            gid=ANSWER,
        )
        ax.plot(x[np.isnan(errors)], y[np.isnan(errors)], "x", color=ORANGE, mew=3, gid=ANSWER)
        if best:
            ax.plot(best["lr"], best["width"], "*", color="white", mec=BLACK, ms=20, gid=ANSWER)
        ax.set(title=text(method), xlabel=text("lr"), ylabel=text("width"))
        ax.label_outer()
    colour_bar(figures, axes[0].figure, dots, ax=axes)
