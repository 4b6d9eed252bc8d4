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

STYLES = {"truth": (BLACK, ".:"), "tuned": (ORANGE, "o-"), "nested": (BLUE, "s-")}
LIGHT_GREY = "#ddd"


def scores(name: str, rows: Sequence[Row], estimates: Sequence[str], figures: Figures) -> None:
    """These estimates and the truth, against the size of the search. A guess sees the truth."""
    ax, text, lines = figures.new(name), figures.text, []
    sizes = [row["configs"] for row in rows]
    for key in ("truth", *estimates):
        (color, dash), gid = STYLES[key], None if key == "truth" else ANSWER
        heights = [row[key] for row in rows]
        lines += ax.plot(sizes, heights, dash, color=color, label=text(f"{key}_line"), gid=gid)
    ax.set(xscale="log", xlabel=text("configs_axis"), ylabel=text("mean_accuracy"))
    ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
    ax.minorticks_off()
    low, high = ax.get_ylim()
    ax.set_ylim(min(low, 0.45), max(high, 0.9))  # so that the axis gives no answer away
    percent_y(ax)
    label_lines(ax, lines)


def nesting(folds: int, figures: Figures) -> None:
    """One row for each round of the outer loop."""
    ax, text = figures.new("folds"), figures.text
    for held_out in range(folds):
        colors = [BLUE if fold == held_out else LIGHT_GREY for fold in range(folds)]
        ax.barh(held_out + 1, 1, left=range(folds), color=colors, edgecolor="white", lw=3)
    ax.set(xlabel=text("the_folds"), ylabel=text("round"), xticks=[], yticks=range(1, folds + 1))
    ax.invert_yaxis()
    judging, searching = ax.containers[0][:2]
    labels = [text("search_here"), text("score_here")]
    ax.figure.legend([searching, judging], labels, loc="outside lower center", ncols=2)
