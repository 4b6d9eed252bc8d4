"""Draw lesson 10's figures. A *side* is one of the two contenders, A or B."""

from typing import Any

from lecture08.chapters.fair_comparison.results import Results, Stage
from lecture08.show.plotting import (
    ANSWER,
    BLACK,
    BLUE,
    GREY,
    ORANGE,
    Figures,
    legend_below,
    log_x,
    percent_x,
    percent_y,
    write_at,
)

import numpy as np

STYLES: dict[str, dict[str, Any]] = {
    "a": dict(color=BLUE, marker="s"),
    "b": dict(color=ORANGE, marker="o"),
}
LINE_STYLES = {"a": "--", "b": "-"}


def draw_tuning(results: Results, figures: Figures) -> None:
    """Draw each side's validation accuracy against the learning rate, with a star on its choice."""
    ax = figures.new("rates")
    text = figures.text
    for name, curve in results["tuning"].items():
        style = STYLES[name]
        tried_rates = [point["lr"] for point in curve]
        scores = [point["dev"] for point in curve]
        ax.plot(tried_rates, scores, **style, ls=LINE_STYLES[name], label=name.upper(), gid=ANSWER)
        half = len(curve) // 2  # The class sees the lower half of the rates while it guesses.
        ax.plot(tried_rates[:half], scores[:half], ls="", **style)
        best_rate = results["best_lr"][name]
        if best_rate in tried_rates:
            star = dict(marker="*", ms=26, mec=BLACK, color=style["color"], gid=ANSWER)
            ax.plot(best_rate, scores[tried_rates.index(best_rate)], **star)
    for rate in set(results["shared_lr"].values()):
        ax.axvline(rate, color=BLACK, ls=":", label=text("shared_rate"))
    ax.plot([], "*", ms=20, color="white", mec=BLACK, label=text("chosen_rate"))  # for the legend
    ax.set(xlabel=text("lr"), ylabel=text("dev_accuracy"))
    log_x(ax)
    percent_y(ax)
    legend_below(ax)


def draw_runs(results: Results, figures: Figures) -> None:
    """Draw every run at the shared rate, along a number line for each side.

    The class sees each side's first run while it guesses.
    """
    ax = figures.new("seeds")
    text = figures.text
    for row, (name, runs) in enumerate(results["shared"]["runs"].items()):
        first_run, *other_runs = runs
        ax.axhline(row, color=GREY, lw=1)
        ax.plot(first_run, row, ms=16, **STYLES[name])
        write_at(ax, text("first_run"), (first_run, row), (0, 26))
        style = dict(ls="", ms=16, alpha=0.6, label=name.upper(), gid=ANSWER) | STYLES[name]
        ax.plot(other_runs, [row] * len(other_runs), **style)
    ax.set(xlabel=text("test_accuracy"), ylim=(1.6, -0.6), yticks=[0, 1], yticklabels=["A", "B"])
    low, high = ax.get_xlim()
    ax.set_xlim(min(low, 0.5), max(high, 1))  # A tight axis would give the answer away.
    percent_x(ax)


def draw_gap(stage: Stage, figures: Figures) -> None:
    """Draw the gap between the means in percentage points, and its interval.

    The class sees the gap while it guesses, but not the interval.
    """
    ax = figures.new("gap", height=4)
    text = figures.text
    low = 100 * stage["gap"]["low"]
    value = 100 * stage["gap"]["value"]
    high = 100 * stage["gap"]["high"]
    ax.axvline(0, color=BLACK, ls="--", lw=1.5)
    write_at(ax, text("a_better"), (0, 0.8), (-12, 0), ha="right")
    write_at(ax, text("b_better"), (0, 0.8), (12, 0), ha="left")
    ax.plot(value, 0, "o", color=BLACK, ms=14, zorder=3)
    write_at(ax, text("measured_gap"), (value, 0), (0, 30), backgroundcolor="white")
    if np.isfinite([low, high]).all():
        ax.plot([low, high], [0, 0], "|-", color=ORANGE, lw=5, ms=24, mew=3, gid=ANSWER)
        style = dict(color=ORANGE, backgroundcolor="white", gid=ANSWER)
        write_at(ax, text("its_interval"), (value, 0), (0, -34), **style)

    # The axis ends at a multiple of 10 percentage points, at least 5 beyond all that is drawn.
    distances = np.abs([low, value, high])
    furthest = distances[np.isfinite(distances)].max()
    limit = 10 * np.ceil(furthest / 10 + 0.5)
    ax.set(xlabel=text("gap_axis"), xlim=(-limit, limit), ylim=(-0.7, 1), yticks=[])
    ax.spines["left"].set_visible(False)
