"""Draw lesson 01's figures, and the sliders of --live.

The *profile* is the curve of the best score at each value of the hyperparameter that matters more.
A grid's *side* is how many values of each hyperparameter it tries.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from lecture08.chapters.grid_vs_random.knobs import Knobs
from lecture08.chapters.grid_vs_random.results import (
    Budget,
    Method,
    Results,
    budget_in_theory,
    points_tried,
)
from lecture08.chapters.grid_vs_random.surface import AXIS_VALUES, Surface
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

RUNS = 25  # A figure shows the most typical of this many random searches.
GRID_STYLES = [(GREEN, "s"), (PINK, "D")]  # The smaller and the larger grid have these marks.
GRIDS_BEFORE_ANSWER = 4  # The class sees this many of the smallest grids while it guesses.

# `draw_search` draws the square of points up to a height of 1, and the profile above it.
PROFILE_BOTTOM = 1.15
PROFILE_HEIGHT = 0.7
PROFILE_LABEL_Y = 1.55
SUMMARY_Y = 1.93


class Profile(NamedTuple):
    """The best score at each of AXIS_VALUES of the hyperparameter that matters more."""

    name: str  # "x" or "y"
    scores: np.ndarray


def profile_of(surface: Surface) -> Profile:
    if surface.what_matters() == "y":
        return Profile("y", surface.table.max(axis=0))
    return Profile("x", surface.table.max(axis=1))


def best_score(surface: Surface, points: np.ndarray) -> float:
    return surface(*points).max(initial=surface.lowest)


def typical_run(method: Method, surface: Surface, budget: int, seed: int) -> np.ndarray:
    """The points of a random search that ends near the average, so that it cannot mislead."""
    rng = np.random.default_rng(seed)
    runs = [points_tried(method.random_search, surface, budget, rng) for _ in range(RUNS)]
    bests = np.array([best_score(surface, run) for run in runs])
    nearest_to_mean = np.abs(bests - bests.mean()).argmin()
    return runs[nearest_to_mean]


def draw_search(ax: Axes, search: str, points: np.ndarray, surface: Surface, text: Text) -> None:
    """Draw a search's points in the square, and where each lands on the profile above it.

    The hyperparameter that matters more runs across.
    """
    profile = profile_of(surface)
    if profile.name == "x":
        across, up = points
        other_name = "y"
    else:
        up, across = points
        other_name = "x"
    score_range = max(np.ptp(profile.scores), 0.3)  # A nearly flat profile is not stretched.
    curve = PROFILE_BOTTOM + PROFILE_HEIGHT * (profile.scores - profile.scores.min()) / score_range
    on_curve = np.interp(across, AXIS_VALUES, curve)

    style = METHODS[search]
    ax.plot([0, 1, 1, 0, 0], [0, 0, 1, 1, 0], color=GREY, lw=1)
    ax.vlines(across, up, on_curve, color=style["color"], lw=0.8, alpha=0.4, gid=ANSWER)
    ax.plot(AXIS_VALUES, curve, color=BLACK, gid=ANSWER)
    ax.plot(across, up, ls="", **style)
    ax.plot(across, on_curve, ls="", gid=ANSWER, **style)

    best = best_score(surface, points)
    summary = text("values_tried", n=len(set(across)), name=profile.name, best=best)
    ax.text(0, SUMMARY_Y, summary, gid=ANSWER)
    ax.set(xlim=(-0.04, 1.04), ylim=(-0.05, 2.1))
    ax.set(title=text(f"{search}_panel"), xlabel=profile.name)
    ax.set_yticks([0, 0.5, 1], ["0", other_name, "1"])
    ax.spines["left"].set_visible(False)

    # The curve's label goes at the end that is further from its peak.
    label = text("the_curve", name=profile.name)
    if AXIS_VALUES[profile.scores.argmax()] >= 0.5:
        ax.text(0, PROFILE_LABEL_Y, label, ha="left", gid=ANSWER)
    else:
        ax.text(1, PROFILE_LABEL_Y, label, ha="right", gid=ANSWER)


def draw_on_surface(
    ax: Axes, search: str, points: np.ndarray, surface: Surface, text: Text
) -> None:
    """Draw a search's points on a map of the score, for when x and y both change it."""
    style: dict[str, Any] = dict(origin="lower", extent=(0, 1, 0, 1), aspect="auto", cmap="Greys")
    darkest = surface.table.max() + np.ptp(surface.table) / 2  # Black would hide the points.
    ax.imshow(surface.table.T, vmax=darkest, gid=ANSWER, **style)
    ax.plot(*points, ls="", mec="white", ms=12, **METHODS[search])
    ax.text(0, 1.05, text("on_surface", best=best_score(surface, points)), gid=ANSWER)
    ax.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.16), yticks=[0, 0.5, 1])
    ax.set(title=text(f"{search}_panel"), xlabel="x", ylabel="y")


def draw_both_searches(
    axes: Sequence[Axes], knobs: Knobs, method: Method, surface: Surface, side: int, text: Text
) -> None:
    grid_ax, random_ax = axes
    grid_points = points_tried(method.grid_search, surface, side, *knobs.grid_range)
    random_points = typical_run(method, surface, side**2, knobs.seed)
    draw = draw_search if surface.fits_one_curve() else draw_on_surface
    draw(grid_ax, "grid", grid_points, surface, text)
    draw(random_ax, "random", random_points, surface, text)


def draw_points_tried(knobs: Knobs, method: Method, surface: Surface, figures: Figures) -> None:
    """Draw the points that each search tries with the first budget."""
    axes = figures.new("points", 1, 2)
    draw_both_searches(axes, knobs, method, surface, knobs.sides[0], figures.text)


def draw_grids_on_profile(
    ax: Axes, knobs: Knobs, method: Method, surface: Surface, grids: Sequence[Budget], text: Text
) -> None:
    """Draw the profile, and the best score that each of the `grids` gets at each of its values."""
    profile = profile_of(surface)
    ax.plot(AXIS_VALUES, profile.scores, color=BLACK)
    for grid, (color, marker) in zip(grids, GRID_STYLES, strict=False):
        side = math.isqrt(grid["n"])
        x, y = points_tried(method.grid_search, surface, side, *knobs.grid_range)
        across = x if profile.name == "x" else y
        values = np.unique(across)
        heights = [surface(x, y)[across == value].max() for value in values]
        label = text("count_of_trials", n=grid["n"])
        ax.plot(values, heights, marker, color=color, ms=12, label=label, gid=ANSWER)
    if grids:
        ax.legend(title=text("grid_values"), loc="best").set_gid(ANSWER)
    if not surface.fits_one_curve():
        ax.set_title(text("best_at_each", name=profile.name))
    ax.set(xlabel=profile.name, ylabel=text("score"))


def draw_grid_by_budget(
    knobs: Knobs,
    method: Method,
    surface: Surface,
    results: Results,
    fall: Sequence[Budget],
    figures: Figures,
) -> None:
    """Draw the grid's best score against its budget, and beside that, why it can fall.

    `fall` is the two grids between which the best score falls most. It is empty if it never falls.
    """
    ax, profile_ax = figures.new("budget", 1, 2, sharey=True)
    text = figures.text
    trials = [row["n"] for row in results["curve"]]
    bests = [row["grid_best"] for row in results["curve"]]
    ax.plot(trials[:GRIDS_BEFORE_ANSWER], bests[:GRIDS_BEFORE_ANSWER], ".-", color=BLUE)
    ax.plot(trials, bests, ".-", color=BLUE, label=text("grid"), gid=ANSWER)
    for grid, (color, marker) in zip(fall, GRID_STYLES, strict=False):
        ax.plot(grid["n"], grid["grid_best"], marker, color=color, ms=14, gid=ANSWER)
    ax.set(xlabel=text("grid_trials"), ylabel=text("grid_best"))
    draw_grids_on_profile(profile_ax, knobs, method, surface, fall, text)


def draw_idle_hyperparameters(results: Results, figures: Figures) -> None:
    """Draw each search's best score as hyperparameters that do nothing are added."""
    ax = figures.new("starving")
    text = figures.text
    rows = results["starving"]  # one for each number of hyperparameters
    positions = range(len(rows))
    scores = {"grid": [row["grid"] for row in rows], "random": [row["random"] for row in rows]}
    for search, heights in scores.items():
        ax.plot(0, heights[0], ms=14, **METHODS[search])
        write_at(ax, text(search), (0, heights[0]), (-14, 0), ha="right")
        ax.plot(positions, heights, label=text(search), ms=14, gid=ANSWER, **METHODS[search])
    for position, row in enumerate(rows):
        label = text("values_of_each", **row)
        write_at(ax, label, (position, row["grid"]), (0, -26), gid=ANSWER, backgroundcolor="white")
    ax.set_xticks(positions, [str(row["knobs"]) for row in rows])
    ax.set(xlabel=text("how_many_hyperparameters"), ylabel=text("mean_best"))
    ax.margins(0.4, 0.2)


def live(
    knobs: Knobs, method: Method, verdict_sentence: Callable[[Budget], Block], figures: Figures
) -> Sliders:
    """Make the window of --live, whose sliders move the peak and resize the grid."""

    def view(axes: Sequence[Axes], peak: float, width: float, side: int) -> Block:
        surface = Surface(method.objective, peak, width)
        draw_both_searches(axes, knobs, method, surface, side, figures.text)
        return verdict_sentence(budget_in_theory(knobs, method, surface, side))

    return Sliders(
        figures,
        view,
        panels=2,
        peak=(Linear(0, 1), knobs.peak),
        width=(Log(1e-4, 1), knobs.width),
        side=(Linear(1, 10, integer=True), knobs.sides[-1]),
    )
