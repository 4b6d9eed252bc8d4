"""Lesson 02's figure and sliders."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from lecture08.chapters.log_scale.results import Knobs, Results
from lecture08.search.space import Log
from lecture08.show.plotting import (
    ANSWER,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    Figures,
    log_ticks,
)
from lecture08.show.report import Block
from lecture08.show.sentences import percent_decimals
from lecture08.show.sliders import Sliders

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes


DOTS = 100  # draws on each number line


def landings(ax: Axes, knobs: Knobs, results: Results, figures: Figures) -> None:
    """The first draws of each kind, as dots along a number line."""
    text = figures.text
    if ax.get_xscale() != "log":
        ax.set(xscale="log", xlabel=text("rate_axis"), ylim=(-0.5, 1.9))
        ax.set_yticks([1, 0], [text("uniform"), text("log_uniform")])
        ax.tick_params(axis="y", length=0)
        ax.spines["left"].set_visible(False)
    start, end = np.clip(knobs.good, knobs.low, knobs.high)
    middle = np.sqrt(start * end)
    if start < end:
        ax.axvspan(start, end, color=GREEN, alpha=0.15, lw=0)
        ax.text(middle, 1.72, text("good_rates"), ha="center", color=GREEN)
    scatter = np.linspace(-0.17, 0.17, DOTS)  # up and down, so that dots hide fewer others
    for height, method, found, color in (
        (1, "uniform", results["uniform"], BLUE),
        (0, "log_uniform", results["log_uniform"], ORANGE),
    ):
        rates = found["_sample"][:DOTS]
        ax.axhline(height, color=GREY, lw=1)
        dots: dict[str, Any] = dict(color=color, alpha=0.6, label=text(method), gid=ANSWER)
        ax.plot(rates, height + scatter[: len(rates)], "o", **dots)
        share = text("share_good", share=found["chance"], d=percent_decimals(found["chance"]))
        ax.text(middle, height + 0.28, share, ha="center", color=color, gid=ANSWER)
    room = (knobs.high / knobs.low) ** 0.02
    ax.set_xlim(knobs.low / room, knobs.high * room)
    log_ticks(ax.xaxis, knobs.low, knobs.high, ticks=7)


def samples(knobs: Knobs, results: Results, figures: Figures) -> None:
    landings(figures.new("samples"), knobs, results, figures)


def live(
    knobs: Knobs, run: Callable[[Any], Results], judge: Callable[[Results], Block], figures: Figures
) -> Sliders:
    def view(axes: Sequence[Axes], low: float, high: float, start: float, end: float) -> Block:
        now = knobs.but(
            low=low, high=high, good=sorted([start, end]), samples=min(knobs.samples, 20_000)
        )
        results = run(now)
        landings(axes[0], now, results, figures)
        return judge(results)

    values = dict(low=knobs.low, high=knobs.high, start=knobs.good[0], end=knobs.good[1])
    return Sliders(figures, view, 1, **{name: (Log(1e-7, 10), v) for name, v in values.items()})
