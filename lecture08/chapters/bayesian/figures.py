"""Lesson 07's figures."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lecture08.chapters.bayesian.problems import curve
from lecture08.chapters.bayesian.results import Results
from lecture08.chapters.bayesian.walk import LINE, Step
from lecture08.show.plotting import (
    ANSWER,
    BLACK,
    BLUE,
    GREY,
    METHODS,
    ORANGE,
    Figures,
    label_lines,
    legend_below,
    log_y,
    whole_numbers,
)

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def surrogate(ax: Axes, step: Step, figures: Figures, gid: str | None = None) -> None:
    """What the surrogate made of the trials before a step."""
    text, line, truth = figures.text, LINE[:, 0], curve(LINE)
    tried, mean, std, _ = step["_picture"]
    ax.plot(line, mean, color=BLUE, label=text("prediction"), gid=gid)
    band = mean - 2 * std, mean + 2 * std
    ax.fill_between(line, *band, fc=(BLUE, 0.2), label=text("uncertainty"), gid=gid)
    ax.plot(tried[:, 0], curve(tried), "o", color=BLACK, label=text("tried"), gid=gid)
    ax.set(title=text("after", n=len(tried)), ylim=(truth.min() - 6, truth.max() + 2))


def choice(results: Results, step: Step, figure: Figure, figures: Figures) -> None:
    """The surrogate, and under it how the script's rule rated each x, and where the step went."""
    top, bottom = figure.subplots(2, 1, sharex=True, height_ratios=[5, 2])
    text = figures.text
    surrogate(top, step, figures)
    if (gain := step["_picture"].gain) is not None:
        height = (gain - gain.min()) / max(np.ptp(gain), 1e-300)
        bottom.fill_between(LINE[:, 0], height, fc=(ORANGE, 0.5), gid=ANSWER)
        bottom.set_ylabel(text("gain" if results["rule"] == "expected_improvement" else "own_gain"))
    for ax in (top, bottom):
        ax.axvline(step["x"], color=ORANGE, ls="--", label=text("next"), gid=ANSWER)
    top.set_ylabel(text("loss"))
    bottom.set(xlabel="x", yticks=[], ylim=(0, 1.05))
    legend_below(top)


def next_trial(results: Results, figures: Figures) -> None:
    choice(results, results["steps"][0], figures.blank("next", 7), figures)


def cleared(figures: Figures) -> Figure:
    """The figure of the steps, with nothing in it but its title."""
    figure = figures.made.get("steps") or figures.blank("steps", 6)
    figure.clear()
    if figures.narrow:
        figure.set_figheight(7)  # the summary has made it taller
    figure.set_layout_engine("constrained")
    figure.suptitle(figures.text.caption("steps"))
    return figure


def frame(results: Results, step: Step, figures: Figures) -> None:
    choice(results, step, cleared(figures), figures)


def summary(results: Results, figures: Figures) -> None:
    """Three of the steps, from the first to the last. A guess sees the first, and the truth."""
    text, steps = figures.text, results["steps"]
    axes = figures.panels(cleared(figures), 1, 3, sharey=True)
    for ax, number in zip(axes, (0, len(steps) // 2, len(steps) - 1), strict=True):
        gid = ANSWER if number else None
        ax.plot(LINE[:, 0], curve(LINE), ":", color=GREY, label=text("true_loss"))
        surrogate(ax, steps[number], figures, gid)
        ax.axvline(steps[number]["x"], color=ORANGE, ls="--", label=text("next"), gid=gid)
        ax.set(xlabel="x", xticks=[0, 0.5, 1])
    axes[0].set_ylabel(text("loss"))
    legend_below(axes[0], columns=5)


def regret(results: Results, figures: Figures) -> None:
    """A guess may go by random search's line."""
    ax, text, lines = figures.new("regret"), figures.text, []
    medians = {method: results["_quartiles"][method][1] for method in ("bayesian", "random")}
    for method, median in medians.items():
        trials, gid = np.arange(1, len(median) + 1), ANSWER if method == "bayesian" else None
        look = dict(label=text(method), markevery=0.1, gid=gid) | METHODS[method]
        lines += ax.plot(trials, median, **look)
    ax.set(xlabel=text("trials"), ylabel=text("above_lowest"))
    whole_numbers(ax.xaxis)
    if all(median.min() > 0 for median in medians.values()):
        log_y(ax)
    label_lines(ax, lines)
