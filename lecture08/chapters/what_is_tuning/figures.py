"""Lesson 00's figures."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from lecture08.chapters.what_is_tuning.results import CURVE_X, NO_ERROR, Errors, Results
from lecture08.show.plotting import (
    ANSWER,
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    Figures,
    label_lines,
    legend_below,
    limits_until_answer,
    whole_numbers,
    write_at,
)
from lecture08.show.sentences import Text, plain

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Bar(NamedTuple):
    x: int
    label_key: str
    error: float
    color: str
    gid: str | None  # ANSWER if the bar is hidden while the class guesses


def draw_fits(results: Results, figures: Figures) -> None:
    """Draw a few polynomials through the training points. The answer adds the true curve."""
    text = figures.text
    x, y = results["_train"]
    [axes] = figures.new("fits", 1, len(results["shown"]), sharey=True, squeeze=False)
    margin = 0.4 * np.ptp(y) + 0.1
    dot_size = 8 if len(x) < 50 else 3
    for ax, model in zip(axes, results["shown"], strict=True):
        ax.plot(x, y, "o", color=BLACK, ms=dot_size, label=text("training_points"))
        ax.plot(CURVE_X, model["_curve"], color=BLUE, label=text("polynomial"))
        if results["_truth"] is not None:
            ax.plot(CURVE_X, results["_truth"], "--", color=GREY, label=text("truth"), gid=ANSWER)
        verdict = text(f"label_{model['fit']}", **model)
        ax.text(0.5, 0.98, verdict, transform=ax.transAxes, ha="center", va="top", gid=ANSWER)
        ax.set(title=text("of_degree", **model), xlabel="x", xticks=[], yticks=[])
        ax.set_ylim(y.min() - margin, y.max() + 1.5 * margin)
    axes[0].set_ylabel("y")
    legend_below(axes[0])


def draw_errors(results: Results, figures: Figures) -> None:
    """Draw the training and the validation error at each degree, and circle what each chooses."""
    ax = figures.new("errors")
    text = figures.text
    curve = results["curve"]  # the errors at each degree, lowest degree first
    degrees = [row["degree"] for row in curve]
    training_errors = [row["train"] for row in curve]
    validation_errors = [row["validation"] for row in curve]
    lines = []
    for kind, heights, choice, color, gid in (
        ("train", training_errors, results["by_training"], BLUE, None),
        ("validation", validation_errors, results["by_validation"], ORANGE, ANSWER),
    ):
        lines += ax.plot(degrees, heights, "o-", color=color, label=text(f"{kind}_error"), gid=gid)
        chosen = choice["degree"], heights[degrees.index(choice["degree"])]
        ax.plot(*chosen, "o", ms=22, mfc="none", mec=color, mew=2, gid=gid)
        write_at(ax, text("chosen"), chosen, (0, 28), color=color, gid=gid)

    # The lowest degree sets the axis, so that one huge error cannot flatten the rest of the curve.
    top = 2 * max(curve[0]["train"], curve[0]["validation"], NO_ERROR)
    label_if_off_the_top(ax, curve, top, text)
    ax.set(xlabel=text("degree"), ylabel=text("error"), ylim=(-0.04 * top, top))
    whole_numbers(ax.xaxis, most=15)
    label_lines(ax, lines)


def label_if_off_the_top(ax: Axes, curve: list[Errors], top: float, text: Text) -> None:
    """Write out the worst validation error if it is too large to be drawn."""
    worst = max(curve, key=lambda row: row["validation"])
    if worst["validation"] > top:
        style: dict[str, Any] = dict(ha="right", color=ORANGE, gid=ANSWER)
        write_at(ax, text("off_the_top", **worst), (worst["degree"], top), (-40, -16), **style)


def draw_test_errors(results: Results, figures: Figures) -> None:
    """Draw two bars for each choice: the error that it was chosen by, and its test error."""
    ax = figures.new("test")
    text = figures.text
    by_training = results["by_training"]
    by_validation = results["by_validation"]
    bars = [
        Bar(0, "train_error", by_training["train"], BLUE, None),
        Bar(1, "test_error", by_training["test"], GREEN, ANSWER),
        Bar(3, "validation_error", by_validation["validation"], ORANGE, None),
        Bar(4, "test_error", by_validation["test"], GREEN, ANSWER),
    ]
    for bar in bars:
        ax.bar(bar.x, bar.error, color=bar.color, gid=bar.gid)
        name = text(bar.label_key)
        if figures.narrow:
            name = name.replace(" ", "\n")
        label = f"{name}\n{plain(round(bar.error, 3), 2)}"
        write_at(ax, label, (bar.x, bar.error), (0, 6), va="bottom", color=bar.color, gid=bar.gid)
    pair_names = [
        text("chosen_by_training", **by_training),
        text("chosen_by_validation", **by_validation),
    ]
    pair_centres = [0.5, 3.5]
    ax.set_xticks(pair_centres, pair_names)
    tallest = max(NO_ERROR, *(bar.error for bar in bars))
    ax.set(ylabel=text("error"), yticks=[], ylim=(0, 1.3 * tallest))
    tallest_shown = max(NO_ERROR, *(bar.error for bar in bars if not bar.gid))
    limits_until_answer(ax, 0, 2 * tallest_shown)
