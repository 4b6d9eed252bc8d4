"""Draw the figure of where the draws land, and the sliders of --live.

Whatever is drawn with `gid=ANSWER` stays hidden under --step until the class has guessed.
`figures.text(KEY)` is a label from this folder's .toml file, in the run's language.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from lecture08.chapters.log_scale.knobs import Knobs
from lecture08.chapters.log_scale.results import Results, Shares
from lecture08.search.space import Log
from lecture08.show.plotting import ANSWER, BLUE, GREEN, GREY, ORANGE, Figures, log_ticks
from lecture08.show.report import Block
from lecture08.show.sentences import Text, percent_decimals
from lecture08.show.sliders import Sliders

import numpy as np

if TYPE_CHECKING:  # matplotlib is slow to load, so it is loaded only when a figure is drawn.
    from matplotlib.axes import Axes

DOTS = 100  # Each number line shows this many draws.
HEIGHTS = {"uniform": 1, "log_uniform": 0}  # Each kind of draw has its number line at this y.
COLORS = {"uniform": BLUE, "log_uniform": ORANGE}
LIVE_SAMPLES = 20_000  # --live draws at most this many rates, so that it keeps up with a slider.


def samples(knobs: Knobs, results: Results, figures: Figures) -> None:
    """Make the figure "samples": the first draws of each kind, as dots on a number line."""
    draw_samples(figures.new("samples"), knobs, results, figures.text)


def draw_samples(ax: Axes, knobs: Knobs, results: Results, text: Text) -> None:
    if ax.get_xscale() != "log":  # --live draws on the same axes many times, and sets them up once.
        set_up_axes(ax, text)

    good_start, good_end = np.clip(knobs.good, knobs.low, knobs.high)
    good_middle = np.sqrt(good_start * good_end)  # On a log axis, the middle is the geometric mean.
    if good_start < good_end:
        ax.axvspan(good_start, good_end, color=GREEN, alpha=0.15, lw=0)
        ax.text(good_middle, 1.72, text("good_rates"), ha="center", color=GREEN)

    draw_number_line(ax, "uniform", results["uniform"], good_middle, text)
    draw_number_line(ax, "log_uniform", results["log_uniform"], good_middle, text)

    margin = (knobs.high / knobs.low) ** 0.02  # This adds 2% of the axis at each end.
    ax.set_xlim(knobs.low / margin, knobs.high * margin)
    log_ticks(ax.xaxis, knobs.low, knobs.high, ticks=7)


def set_up_axes(ax: Axes, text: Text) -> None:
    ax.set(xscale="log", xlabel=text("rate_axis"), ylim=(-0.5, 1.9))
    ax.set_yticks(list(HEIGHTS.values()), [text(method) for method in HEIGHTS])
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)


def draw_number_line(ax: Axes, method: str, shares: Shares, label_x: float, text: Text) -> None:
    """Draw one kind of draw as dots on a line, and write above it what share is good."""
    height = HEIGHTS[method]
    color = COLORS[method]
    ax.axhline(height, color=GREY, lw=1)

    rates = shares["_sample"][:DOTS]
    jitter = np.linspace(-0.17, 0.17, DOTS)[: len(rates)]  # It keeps dots from hiding each other.
    ax.plot(rates, height + jitter, "o", color=color, alpha=0.6, label=text(method), gid=ANSWER)

    label = text("share_good", share=shares["chance"], d=percent_decimals(shares["chance"]))
    ax.text(label_x, height + 0.28, label, ha="center", color=color, gid=ANSWER)


def live(
    knobs: Knobs,
    results_for: Callable[[Any], Results],
    verdict_sentence: Callable[[Results], Block],
    figures: Figures,
) -> Sliders:
    """Make the window of --live, which runs the experiment again whenever a slider moves."""

    def view(axes: Sequence[Axes], low: float, high: float, start: float, end: float) -> Block:
        sample_size = min(knobs.samples, LIVE_SAMPLES)
        new_knobs = knobs.but(low=low, high=high, good=sorted([start, end]), samples=sample_size)
        results = results_for(new_knobs)
        draw_samples(axes[0], new_knobs, results, figures.text)
        return verdict_sentence(results)

    scale = Log(1e-7, 10)
    good_start, good_end = knobs.good
    return Sliders(
        figures,
        view,
        panels=1,
        low=(scale, knobs.low),
        high=(scale, knobs.high),
        start=(scale, good_start),
        end=(scale, good_end),
    )
