"""Lesson 07's figures."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lecture08.chapters.bayesian.knobs import Knobs
from lecture08.chapters.bayesian.problems import curve
from lecture08.chapters.bayesian.results import LINE, Results
from lecture08.show.plotting import (
    BLACK,
    BLUE,
    GREY,
    METHODS,
    ORANGE,
    Figures,
    log_y,
    whole_numbers,
)

import numpy as np

if TYPE_CHECKING:
    pass


def draw(knobs: Knobs, results: Results, figures: Figures) -> None:
    axes = figures.new("steps", 2, 4, 7, sharex=True, sharey="row", height_ratios=[5, 3])
    text, line, truth = figures.text, LINE[:, 0], curve(LINE)
    for (top, bottom), step in zip(axes.T, results["steps"], strict=True):
        tried, mean, std, gain = step["_picture"]
        top.plot(line, truth, ":", color=GREY, label=text("truth"))
        top.plot(line, mean, color=BLUE, label=text("mean"))
        top.fill_between(line, mean - 2 * std, mean + 2 * std, fc=(BLUE, 0.2), label=text("band"))
        top.plot(tried[:, 0], curve(tried), "o", color=BLACK, label=text("tried"))
        top.set_title(text("after", n=len(tried)))
        bottom.fill_between(line, gain / max(gain.max(), 1e-300), fc=(ORANGE, 0.5))
        bottom.set(xlabel="x", xticks=[0, 1], yticks=[])
        for ax in (top, bottom):
            ax.axvline(step["x"], color=ORANGE, ls="--", label=text("next"))
    axes[0, 0].set_ylabel(text("loss"))
    axes[1, 0].set_ylabel(text("gain"))
    top.figure.legend(*top.get_legend_handles_labels(), loc="outside lower center", ncols=5)

    ax, x = figures.new("regret"), np.arange(1, knobs.budget + 1)
    for method, (low, median, high) in results["_quartiles"].items():
        ax.plot(x, median, label=text(method), markevery=0.1, **METHODS[method])
        ax.fill_between(x, low, high, fc=(METHODS[method]["color"], 0.15))
    ax.set(xlabel=text("trials"), ylabel=text("regret"))
    whole_numbers(ax.xaxis)
    if all(quartiles.min() > 0 for quartiles in results["_quartiles"].values()):
        log_y(ax)
    ax.figure.legend(loc="outside lower center", ncols=3)
