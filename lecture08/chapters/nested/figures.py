"""Lesson 08's figures."""

from collections.abc import Sequence

from lecture08.show.plotting import (
    ANSWER,
    BLACK,
    BLUE,
    ORANGE,
    Figures,
    label_lines,
    percent_y,
)
from lecture08.show.report import Row

COLOURS = {"truth": BLACK, "tuned": ORANGE, "nested": BLUE}
LINE_FORMATS = {"truth": ".:", "tuned": "o-", "nested": "s-"}
LIGHT_GREY = "#ddd"


def draw_scores(name: str, rows: Sequence[Row], estimates: Sequence[str], figures: Figures) -> None:
    """Draw the true accuracy, and these estimates of it, against the size of the search."""
    ax = figures.new(name)
    text = figures.text
    sizes = [row["configs"] for row in rows]
    lines = []
    for key in ("truth", *estimates):
        gid = None if key == "truth" else ANSWER  # The class sees the truth while it guesses.
        means = [row[key] for row in rows]
        label = text(f"{key}_line")
        lines += ax.plot(sizes, means, LINE_FORMATS[key], color=COLOURS[key], label=label, gid=gid)
    ax.set(xscale="log", xlabel=text("configs_axis"), ylabel=text("mean_accuracy"))
    ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
    ax.minorticks_off()
    low, high = ax.get_ylim()
    ax.set_ylim(min(low, 0.45), max(high, 0.9))  # A tight axis would give the answer away.
    percent_y(ax)
    label_lines(ax, lines)


def draw_folds(folds: int, figures: Figures) -> None:
    """Draw a row of folds for each round of the outer loop, with the held-out fold in blue."""
    ax = figures.new("folds")
    text = figures.text
    for held_out in range(folds):
        colors = [BLUE if fold == held_out else LIGHT_GREY for fold in range(folds)]
        ax.barh(held_out + 1, 1, left=range(folds), color=colors, edgecolor="white", lw=3)
    ax.set(xlabel=text("the_folds"), ylabel=text("round"), xticks=[], yticks=range(1, folds + 1))
    ax.invert_yaxis()
    first_round = ax.containers[0]
    held_out_bar, search_bar = first_round[:2]
    labels = [text("search_here"), text("score_here")]
    ax.figure.legend([search_bar, held_out_bar], labels, loc="outside lower center", ncols=2)
