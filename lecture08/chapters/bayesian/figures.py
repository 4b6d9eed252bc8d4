"""Lesson 07's figures."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lecture08.chapters.bayesian.problems import curve
from lecture08.chapters.bayesian.results import LINE, Results
from lecture08.show.plotting import (
    ANSWER,
    BLACK,
    BLUE,
    GREY,
    METHODS,
    ORANGE,
    Figures,
    legend_below,
    log_y,
    whole_numbers,
)

import numpy as np

if TYPE_CHECKING:
    pass


def steps(results: Results, figures: Figures) -> None:
    """Four of the steps, from the first to the last. A guess may go by the first model alone."""
    axes = figures.new("steps", 2, 4, 7, sharex=True, sharey="row", height_ratios=[5, 3])
    text, line, truth = figures.text, LINE[:, 0], curve(LINE)
    shown = np.linspace(0, len(results["steps"]) - 1, 4).astype(int)
    for (top, bottom), number in zip(axes.T, shown, strict=True):
        step, later = results["steps"][number], ANSWER if number else None
        tried, mean, std, gain = step["_picture"]
        top.plot(line, truth, ":", color=GREY, label=text("truth"), gid=ANSWER)
        top.plot(line, mean, color=BLUE, label=text("mean"), gid=later)
        top.fill_between(
            line, mean - 2 * std, mean + 2 * std, fc=(BLUE, 0.2), label=text("band"), gid=later
        )
        top.plot(tried[:, 0], curve(tried), "o", color=BLACK, label=text("tried"), gid=later)
        top.set(title=text("after", n=len(tried)), ylim=(truth.min() - 6, truth.max() + 2))
        bottom.fill_between(line, gain / max(gain.max(), 1e-300), fc=(ORANGE, 0.5), gid=ANSWER)
        bottom.set(xlabel="x", xticks=[0, 1], yticks=[])
        for ax in (top, bottom):
            ax.axvline(step["x"], color=ORANGE, ls="--", label=text("next"), gid=ANSWER)
    axes[0, 0].set_ylabel(text("loss"))
    axes[1, 0].set_ylabel(text("gain"))
    legend_below(top, columns=5)


def regret(results: Results, figures: Figures) -> None:
    ax, text = figures.new("regret"), figures.text
    for method, (low, median, high) in results["_quartiles"].items():
        trials = np.arange(1, len(median) + 1)
        ax.plot(trials, median, label=text(method), markevery=0.1, gid=ANSWER, **METHODS[method])
        ax.fill_between(trials, low, high, fc=(METHODS[method]["color"], 0.15), gid=ANSWER)
    ax.set(xlabel=text("trials"), ylabel=text("regret"))
    whole_numbers(ax.xaxis)
    if all(quartiles.min() > 0 for quartiles in results["_quartiles"].values()):
        log_y(ax)
    legend_below(ax)
