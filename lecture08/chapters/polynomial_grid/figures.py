"""Lesson 05's still figures, and the parts of a map that the dashboard shares with them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from lecture08.chapters.polynomial_grid.results import Results, trials_of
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
    limits_until_answer,
    log_ticks,
)

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

UNTRIED = "#ddd"  # A cell has this colour until it is trained.
MOST_MAPS = 5  # No more seeds than this get a map of their own.
MOST_FITS = 12  # No more retrained networks than this are drawn beside the baseline.
MOST_RATE_TICKS = 3
MOST_WIDTH_TICKS = 10
COLOUR_MARGIN = 1.05  # The colour scale reaches beyond the extreme errors by this factor.


def error_scale(errors: ArrayLike) -> Any:
    """A logarithmic colour scale that covers the finite errors."""
    from matplotlib.colors import LogNorm

    finite = np.asarray(errors)[np.isfinite(errors)]
    if len(finite) == 0:
        return LogNorm(1, 10)
    return LogNorm(finite.min() / COLOUR_MARGIN, finite.max() * COLOUR_MARGIN)


def label_cells(axis: Any, values: Sequence[float], most_ticks: int) -> None:
    """Label evenly spaced rows or columns of a map with their values."""
    step = math.ceil(len(values) / most_ticks)
    positions = range(0, len(values), step)
    axis.set_ticks(positions, [f"{values[position]:.4g}" for position in positions])


def label_map(ax: Axes, widths: Sequence[int], rates: Sequence[float], figures: Figures) -> None:
    """Label a map with the learning rates along its bottom, and the widths up its side."""
    label_cells(ax.xaxis, rates, MOST_RATE_TICKS)
    label_cells(ax.yaxis, widths, MOST_WIDTH_TICKS)
    ax.set(xlabel=figures.text("lr"), ylabel=figures.text("width"), facecolor=UNTRIED)


def paint_map(ax: Axes, errors: np.ndarray, tried: np.ndarray, norm: Any) -> Any:
    """Draw errors[width, lr], with a cross on each diverged cell and a star on the best.

    Returns the image, from which a colour bar can be made.
    """
    image = ax.imshow(
        errors,
        origin="lower",
        aspect="auto",
        cmap="viridis_r",
        norm=norm,
        interpolation="nearest",
        gid=ANSWER,
    )
    diverged_rows, diverged_columns = np.nonzero(tried & np.isnan(errors))
    ax.plot(diverged_columns, diverged_rows, "x", color=ORANGE, mew=3, ms=11, gid=ANSWER)
    if np.isfinite(errors).any():
        row, column = np.unravel_index(np.nanargmin(errors), errors.shape)
        ax.plot(column, row, "*", color="white", mec=BLACK, ms=20, gid=ANSWER)
    return image


def colour_bar(figures: Figures, figure: Any, image: Any, **where: Any) -> None:
    """Add the key to an image's colours. `where` is matplotlib's `ax` or `cax`."""
    bar = figure.colorbar(image, label=figures.text("validation_error"), **where)
    log_ticks(bar.ax.yaxis, image.norm.vmin, image.norm.vmax)


def seed_maps(figures: Figures, results: Results) -> None:
    """Draw the same grid under each seed, side by side."""
    assert results["noise"]
    mse_by_seed = np.moveaxis(results["noise"]["_maps"], 2, 0)  # [seed, width, lr]
    maps = np.sqrt(mse_by_seed[:MOST_MAPS])
    axes = figures.new("seeds", 1, len(maps), sharey=True, squeeze=False)[0]
    norm = error_scale(maps)
    for seed, (ax, errors) in enumerate(zip(axes, maps, strict=True), start=1):
        all_tried = np.ones(errors.shape, dtype=bool)
        image = paint_map(ax, errors, all_tried, norm)
        if seed == 1:
            image.set_gid(None)  # The class sees the first map's colours while it guesses.
        label_map(ax, results["widths"], results["learning_rates"], figures)
        ax.set_title(figures.text("seed_number", n=seed))
        ax.label_outer()
    colour_bar(figures, axes[0].figure, image, ax=axes)


def draw_baseline(figures: Figures, results: Results) -> None:
    """Draw the straight lines, and beside them by how much they and the retrained winner miss."""
    text = figures.text
    curve_ax, misses_ax = figures.new("baseline", 1, 2)
    train_x, train_y = results["_data"]["train"]
    x, y = results["_data"]["val"]

    curve_ax.plot(train_x, train_y, "o-", color=GREEN, mfc=BLACK, mec=BLACK)
    curve_ax.set(title=text("lines_title"), xlabel="x", ylabel="y")

    misses_ax.axhline(0, color=GREY, lw=1)
    predictions_by_seed = results["_retrained"]["grid"]["_fits"]  # of the grid's winner, at each x
    for fit in predictions_by_seed[:MOST_FITS]:
        misses_ax.plot(x, fit - y, color=BLUE, lw=1, alpha=0.6, label=text("network"), gid=ANSWER)
    misses = np.interp(x, train_x, train_y) - y
    misses_ax.plot(x, misses, color=GREEN, label=text("lines"))
    reach = 1.5 * np.abs(misses).max() or 1
    limits_until_answer(misses_ax, -reach, reach)
    misses_ax.set(title=text("misses_title"), xlabel="x", ylabel=text("miss"))
    legend_below(misses_ax)


def searches(figures: Figures, results: Results) -> None:
    """Draw where each search looked, and the errors that it found there."""
    text = figures.text
    axes = figures.new("searches", 1, 3, sharex=True, sharey=True)
    norm = error_scale(np.sqrt([trial["val_mse"] for trial in results["trials"]]))
    for ax, (method, best) in zip(axes, results["winners"].items(), strict=True):
        cells = trials_of(results, method)
        rates = np.array([cell["lr"] for cell in cells])
        widths = np.array([cell["width"] for cell in cells])
        errors = np.sqrt([cell["val_mse"] for cell in cells])
        marker = METHODS[method]["marker"]
        dots = ax.scatter(
            rates, widths, s=130, c=errors, marker=marker, cmap="viridis_r", norm=norm, gid=ANSWER
        )
        diverged = np.isnan(errors)
        ax.plot(rates[diverged], widths[diverged], "x", color=ORANGE, mew=3, gid=ANSWER)
        if best:
            ax.plot(best["lr"], best["width"], "*", color="white", mec=BLACK, ms=20, gid=ANSWER)
        ax.set(title=text(method), xlabel=text("lr"), ylabel=text("width"))
        ax.label_outer()
    colour_bar(figures, axes[0].figure, dots, ax=axes)
