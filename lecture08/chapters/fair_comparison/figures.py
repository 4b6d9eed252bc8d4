"""Draw lesson 10's figures. A *side* is one of the two contenders, A or B."""

from typing import TYPE_CHECKING, Any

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
from lecture08.show.sentences import Text

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STYLES: dict[str, dict[str, Any]] = {
    "a": dict(color=BLUE, marker="s"),
    "b": dict(color=ORANGE, marker="o"),
}
LINE_STYLES = {"a": "--", "b": "-"}


def draw_tuning(results: Results, figures: Figures) -> None:
    plot_tuning(figures.new("rates"), results, figures.text)


def plot_tuning(ax: "Axes", results: Results, text: Text) -> None:
    """Draw each side's validation accuracy against the learning rate, with a star on its choice."""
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
    log_x(ax, ticks=4)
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
    ax.set_xlim(
        min(low, results["data"]["majority"]), max(high, 1)
    )  # A tight axis would give the answer away.
    percent_x(ax)


def draw_interval(ax: "Axes", stage: Stage, row: float, label: str, **style: Any) -> None:
    """Draw one comparison's gap in percentage points with its interval, and a label above it."""
    value, low, high = gap_in_points(stage)
    ax.plot(value, row, "o", color=BLACK, ms=14, zorder=3, **style)
    write_at(ax, label, (value, row), (0, 30), backgroundcolor="white", **style)
    if np.isfinite([low, high]).all():
        style = {"gid": ANSWER} | style
        ax.plot([low, high], [row, row], "|-", color=ORANGE, lw=5, ms=24, mew=3, **style)


def gap_in_points(stage: Stage) -> np.ndarray:
    gap = stage["gap"]
    return 100 * np.array([gap["value"], gap["low"], gap["high"]])


def label_gap_axis(ax: "Axes", stages: list[Stage], text: Text) -> None:
    """Mark zero, and which side is better where. The stages' rows are at heights 0, -1, ..."""
    ax.axvline(0, color=BLACK, ls="--", lw=1.5)
    write_at(ax, text("a_better"), (0, 0.8), (-12, 0), ha="right")
    write_at(ax, text("b_better"), (0, 0.8), (12, 0), ha="left")
    # The axis ends at a multiple of 10 percentage points, at least 5 beyond all that is drawn.
    distances = np.abs([gap_in_points(stage) for stage in stages])
    furthest = distances[np.isfinite(distances)].max()
    limit = 10 * np.ceil(furthest / 10 + 0.5)
    ax.set(xlim=(-limit, limit), ylim=(0.3 - len(stages), 1), yticks=[])
    ax.spines["left"].set_visible(False)


def draw_shared_gap(stage: Stage, figures: Figures) -> None:
    """Draw the gap at the shared rate. The class sees it while it guesses, but not its interval."""
    ax = figures.new("shared_gap", height=4)
    text = figures.text
    draw_interval(ax, stage, 0, text("measured_gap"))
    value, *ends = gap_in_points(stage)
    if np.isfinite(ends).all():
        style = dict(color=ORANGE, backgroundcolor="white", gid=ANSWER)
        write_at(ax, text("its_interval"), (value, 0), (0, -34), **style)
    label_gap_axis(ax, [stage], text)
    ax.set_xlabel(text("gap_axis"))


def draw_gaps(results: Results, figures: Figures) -> None:
    """Draw the tuning, and beside it the gap before and after. The second is the answer."""
    tuning_ax, ax = figures.new("gap", 1, 2)
    text = figures.text
    plot_tuning(tuning_ax, results, text)
    draw_interval(ax, results["shared"], 0, text("before_tuning"), gid=None)
    draw_interval(ax, results["tuned"], -1, text("after_tuning"), gid=ANSWER)
    label_gap_axis(ax, [results["shared"], results["tuned"]], text)
    ax.set_xlabel(text("test_gap_axis"))
