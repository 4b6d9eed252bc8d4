"""Lesson 00's figures."""

from typing import Any

from lecture08.chapters.what_is_tuning.results import LINE, NO_ERROR, Results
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
    whole_numbers,
    write_at,
)
from lecture08.show.sentences import plain

import numpy as np


def fits(results: Results, figures: Figures) -> None:
    """A guess may go by the points and the polynomials. The answer adds the true curve."""
    text, shown, (x, y) = figures.text, results["shown"], results["_train"]
    [axes] = figures.new("fits", 1, len(shown), sharey=True, squeeze=False)
    margin = 0.4 * np.ptp(y) + 0.1
    for ax, each in zip(axes, shown, strict=True):
        ax.plot(x, y, "o", color=BLACK, ms=8 if len(x) < 50 else 3, label=text("training_points"))
        ax.plot(LINE, each["_curve"], color=BLUE, label=text("polynomial"))
        if results["_truth"] is not None:
            ax.plot(LINE, results["_truth"], "--", color=GREY, label=text("truth"), gid=ANSWER)
        verdict = text(f"label_{each['fit']}", **each)
        ax.text(0.5, 0.98, verdict, transform=ax.transAxes, ha="center", va="top", gid=ANSWER)
        ax.set(title=text("of_degree", **each), xlabel="x", xticks=[], yticks=[])
        ax.set_ylim(y.min() - margin, y.max() + 1.5 * margin)
    axes[0].set_ylabel("y")
    legend_below(axes[0])


def errors(results: Results, figures: Figures) -> None:
    """The axis ends a little above the lowest degree's errors, so a huge one leaves the figure."""
    ax, text, curve = figures.new("errors"), figures.text, results["curve"]
    degrees = [row["degree"] for row in curve]
    top = 2 * max(curve[0]["train"], curve[0]["validation"], NO_ERROR)
    lines = []
    for kind, choice, color, gid in (
        ("train", results["by_training"], BLUE, None),
        ("validation", results["by_validation"], ORANGE, ANSWER),
    ):
        heights = [row[kind] for row in curve]  # type: ignore[literal-required]
        lines += ax.plot(degrees, heights, "o-", color=color, label=text(f"{kind}_error"), gid=gid)
        point = choice["degree"], heights[degrees.index(choice["degree"])]
        ax.plot(*point, "o", ms=22, mfc="none", mec=color, mew=2, gid=gid)
        write_at(ax, text("chosen"), point, (0, 28), color=color, gid=gid)
    worst = max(curve, key=lambda row: row["validation"])
    if worst["validation"] > top:
        look: dict[str, Any] = dict(ha="right", color=ORANGE, gid=ANSWER)
        write_at(ax, text("off_the_top", **worst), (worst["degree"], top), (-40, -16), **look)
    ax.set(xlabel=text("degree"), ylabel=text("error"), ylim=(-0.04 * top, top))
    whole_numbers(ax.xaxis, most=15)
    label_lines(ax, lines)


def test(results: Results, figures: Figures) -> None:
    """For each choice, the error that it was chosen by, and then its test error."""
    ax, text = figures.new("test"), figures.text
    by_training, by_validation = results["by_training"], results["by_validation"]
    bars = [
        (0, "train_error", by_training["train"], BLUE, None),
        (1, "test_error", by_training["test"], GREEN, ANSWER),
        (3, "validation_error", by_validation["validation"], ORANGE, None),
        (4, "test_error", by_validation["test"], GREEN, ANSWER),
    ]
    for place, label, error, color, gid in bars:
        ax.bar(place, error, color=color, gid=gid)
        name = text(label).replace(" ", "\n") if figures.narrow else text(label)
        words = f"{name}\n{plain(round(error, 3), 2)}"
        write_at(ax, words, (place, error), (0, 6), va="bottom", color=color, gid=gid)
    names = [
        text("chosen_by_training", **by_training),
        text("chosen_by_validation", **by_validation),
    ]
    ax.set_xticks([0.5, 3.5], names)
    tallest = max(NO_ERROR, *(error for _, _, error, _, _ in bars))
    ax.set(ylabel=text("error"), yticks=[], ylim=(0, 1.3 * tallest))
