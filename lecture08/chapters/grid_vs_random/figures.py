"""Lesson 01's figures and sliders."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from lecture08.chapters.grid_vs_random.results import (
    Budget,
    Knobs,
    Method,
    Results,
    exact_duel,
    points_tried,
)
from lecture08.chapters.grid_vs_random.surface import Surface
from lecture08.search.space import Linear, Log
from lecture08.show.plotting import (
    ANSWER,
    BLACK,
    BLUE,
    GREEN,
    GREY,
    METHODS,
    PINK,
    Figures,
    write_at,
)
from lecture08.show.report import Block
from lecture08.show.sentences import Text
from lecture08.show.sliders import Sliders

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RUNS = 25  # random searches, of which a figure shows the most typical
TWO_GRIDS = (GREEN, "s"), (PINK, "D")


def main_curve(surface: Surface) -> tuple[np.ndarray, np.ndarray, bool]:
    """The best score along the hyperparameter that matters more, and whether that is y."""
    turned = surface.shape()["matters"] == "y"
    curve = surface.map.max(axis=0 if turned else 1)
    return np.linspace(0, 1, len(curve)), curve, turned


def typical_run(method: Method, surface: Surface, budget: int, seed: int) -> np.ndarray:
    """The points of a random search that ends near the average, so that it cannot mislead."""
    rng = np.random.default_rng(seed)
    runs = [points_tried(method.random_search, surface, budget, rng) for _ in range(RUNS)]
    bests = np.array([surface(*run).max(initial=surface.lowest) for run in runs])
    return runs[np.abs(bests - bests.mean()).argmin()]


def project(
    axes: Sequence[Axes],
    knobs: Knobs,
    method: Method,
    surface: Surface,
    side: int,
    figures: Figures,
) -> None:
    """Each search's points in the square, and where they land on the curve above it."""
    text, (line, curve, turned) = figures.text, main_curve(surface)
    lifted = 1.15 + 0.7 * (curve - curve.min()) / max(np.ptp(curve), 0.3)
    tried = {
        "grid": points_tried(method.grid_search, surface, side, *knobs.grid_range),
        "random": typical_run(method, surface, side**2, knobs.seed),
    }
    across, up = "yx" if turned else "xy"
    for ax, (search, points) in zip(axes, tried.items(), strict=True):
        x, y = points[::-1] if turned else points
        tops, style = np.interp(x, line, lifted), METHODS[search]
        ax.plot([0, 1, 1, 0, 0], [0, 0, 1, 1, 0], color=GREY, lw=1)
        ax.vlines(x, y, tops, color=style["color"], lw=0.8, alpha=0.4, gid=ANSWER)
        ax.plot(line, lifted, color=BLACK, gid=ANSWER)
        ax.plot(x, y, ls="", **style)
        ax.plot(x, tops, ls="", gid=ANSWER, **style)
        best = surface(*points).max(initial=surface.lowest)
        ax.text(0, 1.93, text("values_tried", n=len(set(x)), name=across, best=best), gid=ANSWER)
        ax.set(xlim=(-0.04, 1.04), ylim=(-0.05, 2.1), title=text(f"{search}_panel"), xlabel=across)
        ax.set_yticks([0, 0.5, 1], ["0", up, "1"])
        ax.spines["left"].set_visible(False)
        free_end, alignment = (0, "left") if line[curve.argmax()] >= 0.5 else (1, "right")
        ax.text(free_end, 1.55, text("the_curve", name=across), ha=alignment, gid=ANSWER)


def points(knobs: Knobs, method: Method, surface: Surface, figures: Figures) -> None:
    project(figures.new("points", 1, 2), knobs, method, surface, knobs.sides[0], figures)


def two_grids(
    ax: Axes, knobs: Knobs, method: Method, surface: Surface, rows: Sequence[Budget], text: Text
) -> None:
    """Where the values of a smaller and of a larger grid fall on the curve."""
    line, curve, turned = main_curve(surface)
    ax.plot(line, curve, color=BLACK)
    for row, (color, marker) in zip(rows, TWO_GRIDS, strict=False):
        side = math.isqrt(row["n"])
        tried = points_tried(method.grid_search, surface, side, *knobs.grid_range)
        values = np.unique(tried[1 if turned else 0])
        label, heights = text("count_of_trials", n=row["n"]), np.interp(values, line, curve)
        ax.plot(values, heights, marker, color=color, ms=12, label=label, gid=ANSWER)
    if rows:
        ax.legend(title=text("grid_values"), loc="upper left").set_gid(ANSWER)
    ax.set(xlabel="y" if turned else "x", ylabel=text("score"))


def budget(
    knobs: Knobs,
    method: Method,
    surface: Surface,
    results: Results,
    fall: Sequence[Budget],
    figures: Figures,
) -> None:
    """`fall` is the pair of grids between which the best score falls most, if it ever does."""
    (ax, beside), text = figures.new("budget", 1, 2, sharey=True), figures.text
    trials = [row["n"] for row in results["curve"]]
    bests = [row["grid_best"] for row in results["curve"]]
    ax.plot(trials[:4], bests[:4], ".-", color=BLUE)  # a guess may go by the smallest grids
    ax.plot(trials, bests, ".-", color=BLUE, label=text("grid"), gid=ANSWER)
    for row, (color, marker) in zip(fall, TWO_GRIDS, strict=False):
        ax.plot(row["n"], row["grid_best"], marker, color=color, ms=14, gid=ANSWER)
    ax.set(xlabel=text("grid_trials"), ylabel=text("grid_best"))
    two_grids(beside, knobs, method, surface, fall, text)


def starving(results: Results, figures: Figures) -> None:
    ax, text, rows = figures.new("starving"), figures.text, results["starving"]
    places = range(len(rows))
    scores = {"grid": [row["grid"] for row in rows], "random": [row["random"] for row in rows]}
    for search, heights in scores.items():
        ax.plot(0, heights[0], ms=14, **METHODS[search])
        write_at(ax, text(search), (0, heights[0]), (-14, 0), ha="right")
        ax.plot(places, heights, label=text(search), ms=14, gid=ANSWER, **METHODS[search])
    for place, row in enumerate(rows):
        words = text("values_of_each", **row)
        write_at(ax, words, (place, row["grid"]), (0, -26), gid=ANSWER, backgroundcolor="white")
    ax.set_xticks(places, [str(row["knobs"]) for row in rows])
    ax.set(xlabel=text("how_many_hyperparameters"), ylabel=text("mean_best"))
    ax.margins(0.4, 0.2)


def live(
    knobs: Knobs, method: Method, judge: Callable[[Budget], Block], figures: Figures
) -> Sliders:
    def view(axes: Sequence[Axes], peak: float, width: float, side: int) -> Block:
        surface = Surface(method.objective, peak, width)
        project(axes, knobs, method, surface, side, figures)
        return judge(exact_duel(knobs, method, surface, side))

    peak, width = (Linear(0, 1), knobs.peak), (Log(1e-4, 1), knobs.width)
    side = Linear(1, 10, integer=True), knobs.sides[-1]
    return Sliders(figures, view, 2, peak=peak, width=width, side=side)
