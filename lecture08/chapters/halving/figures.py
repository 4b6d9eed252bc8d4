"""Lesson 06's figures."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lecture08.chapters.halving.knobs import Knobs
from lecture08.chapters.halving.results import Results
from lecture08.search import stats
from lecture08.show.plotting import (
    BLUE,
    GREY,
    METHODS,
    ORANGE,
    Figures,
    percent_y,
    whole_numbers,
)

import numpy as np

if TYPE_CHECKING:
    pass


def draw(knobs: Knobs, results: Results, figures: Figures) -> None:
    ax, text = figures.new("curves"), figures.text
    for i, trial in enumerate(results["trials"][: knobs.configs]):
        reached = max(
            e
            for (_, e), who in zip(results["schedule"], results["survivors"], strict=True)
            if i in who
        )
        x, y = np.arange(1, knobs.max_epochs + 1), stats.best_so_far(trial["curve"])
        ax.plot(x, y, ":", color=GREY, lw=1.2, label=text("hindsight"))
        ax.plot(x[:reached], y[:reached], color=BLUE, lw=2, label=text("trained"))
        if reached < knobs.max_epochs:
            ax.plot(reached, y[reached - 1], "x", color=ORANGE, mew=3, zorder=3, label=text("cut"))
    ax.set_xlabel(text("epoch"))
    axes = [ax]
    if results["replay"]:
        axes.append(ax := figures.new("budget"))
        for method, (low, middle, high) in results["replay"]["_quartiles"].items():
            x, style = np.arange(1, len(middle) + 1), METHODS[method]
            ax.plot(x, middle, label=text(method), markevery=0.1, **style)
            ax.fill_between(x, low, high, fc=(style["color"], 0.2))
        ax.set_xlabel(text("epochs_spent"))
    for ax in axes:
        ax.set_ylabel(text("best_dev"))
        percent_y(ax)
        whole_numbers(ax.xaxis)
        keys = {line.get_label(): line for line in ax.lines}
        ax.figure.legend(keys.values(), keys, loc="outside lower center", ncols=3)
