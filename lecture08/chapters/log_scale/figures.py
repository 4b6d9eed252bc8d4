"""Lesson 02's figure and sliders."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from lecture08.chapters.log_scale.knobs import Knobs
from lecture08.chapters.log_scale.report import judge
from lecture08.chapters.log_scale.results import Results
from lecture08.search.space import Log
from lecture08.show.plotting import (
    BLUE,
    GREY,
    ORANGE,
    Figures,
    log_ticks,
    percent_y,
)
from lecture08.show.report import Block
from lecture08.show.sliders import Sliders

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def histograms(axes: Sequence[Axes], knobs: Knobs, results: Results, figures: Figures) -> None:
    """The same two samples on a linear and on a log axis."""
    text = figures.text
    bins = dict(
        linear=np.linspace(knobs.low, knobs.high, 21), log=np.geomspace(knobs.low, knobs.high, 21)
    )
    for ax, (scale, edges) in zip(axes, bins.items(), strict=True):
        if ax.get_xscale() != scale:
            ax.set_xscale(scale)
        ax.axvspan(*knobs.good, color=GREY, alpha=0.25, lw=0, label=text("good"))
        for method, found, color, dash in (
            ("uniform", results["uniform"], BLUE, "--"),
            ("log_uniform", results["log_uniform"], ORANGE, "-"),
        ):
            share = np.histogram(found["_sample"], edges)[0] / knobs.samples
            steps = np.repeat(edges, 2)[1:-1], np.repeat(share, 2)
            ax.plot(*steps, color=color, ls=dash, lw=3, label=text(method))
        ax.set(
            xlim=(knobs.low, knobs.high),
            ylim=(0, 1.02),
            xlabel=text("lr"),
            title=text(f"{scale}_axis"),
        )
        percent_y(ax)
    log_ticks(axes[1].xaxis, knobs.low, knobs.high)
    axes[0].set_ylabel(text("share"))
    if axes[0].get_legend() is None:
        axes[0].legend(loc="upper right")


def live(knobs: Knobs, run: Callable[[Any], Results], figures: Figures) -> Sliders:
    def view(axes: Sequence[Axes], low: float, high: float, start: float, end: float) -> Block:
        now = knobs.but(
            low=low, high=high, good=sorted([start, end]), samples=min(knobs.samples, 20_000)
        )
        results = run(now)
        histograms(axes, now, results, figures)
        return judge(results)

    values = dict(low=knobs.low, high=knobs.high, start=knobs.good[0], end=knobs.good[1])
    return Sliders(figures, view, 2, **{name: (Log(1e-7, 10), v) for name, v in values.items()})
