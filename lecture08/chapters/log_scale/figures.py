"""Draw the figure of where the sampled learning rates land, and the sliders of --live.

A `method` is a way to sample them, "uniform" or "log_uniform". Each method has a number line.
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

DOTS_PER_LINE = 100  # Each number line shows this many of the sampled rates.
LINE_Y = {"uniform": 1, "log_uniform": 0}  # Each method has its number line at this y.
GOOD_LABEL_Y = 1.72  # The label of the band of good rates stands above both lines.
COLORS = {"uniform": BLUE, "log_uniform": ORANGE}
LIVE_SAMPLES = 20_000  # --live samples at most this many rates, so that it keeps up with a slider.


def make_samples_figure(knobs: Knobs, results: Results, figures: Figures) -> None:
    """Make the figure "samples": each method's first rates, as dots on a number line."""
    draw_samples(figures.new("samples"), knobs, results, figures.text)


def draw_samples(ax: Axes, knobs: Knobs, results: Results, text: Text) -> None:
    """Draw the band of good rates, and both methods' number lines across it."""
    if ax.get_xscale() != "log":  # --live draws on the same axes many times, and sets them up once.
        set_up_axes(ax, text)

    good_start, good_end = np.clip(knobs.good, knobs.low, knobs.high)
    good_middle = np.sqrt(good_start * good_end)  # On a log axis, the middle is the geometric mean.
    if good_start < good_end:
        ax.axvspan(good_start, good_end, color=GREEN, alpha=0.15, lw=0)
        ax.text(good_middle, GOOD_LABEL_Y, text("good_rates"), ha="center", color=GREEN)

    draw_number_line(ax, "uniform", results["uniform"], good_middle, text)
    draw_number_line(ax, "log_uniform", results["log_uniform"], good_middle, text)

    margin = (knobs.high / knobs.low) ** 0.02  # This adds 2% of the axis at each end.
    ax.set_xlim(knobs.low / margin, knobs.high * margin)
    log_ticks(ax.xaxis, knobs.low, knobs.high, ticks=7)


def set_up_axes(ax: Axes, text: Text) -> None:
    """Give the x axis a log scale, and write the methods' names along the y axis."""
    ax.set(xscale="log", xlabel=text("rate_axis"), ylim=(-0.5, 1.9))
    ax.set_yticks(list(LINE_Y.values()), [text(method) for method in LINE_Y])
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)


def draw_number_line(ax: Axes, method: str, shares: Shares, label_x: float, text: Text) -> None:
    """Draw one method's rates as dots on a line, and write above it what share of them is good."""
    line_y = LINE_Y[method]
    color = COLORS[method]
    ax.axhline(line_y, color=GREY, lw=1)

    rates = shares["_sample"][:DOTS_PER_LINE]
    # Each dot has a height of its own, so that the dots do not hide each other.
    jitter = np.linspace(-0.17, 0.17, DOTS_PER_LINE)[: len(rates)]
    ax.plot(rates, line_y + jitter, "o", color=color, alpha=0.6, label=text(method), gid=ANSWER)

    good_share = shares["chance"]
    label = text("share_good", share=good_share, d=percent_decimals(good_share))
    ax.text(label_x, line_y + 0.28, label, ha="center", color=color, gid=ANSWER)


def live(
    knobs: Knobs,
    results_for: Callable[[Any], Results],
    verdict_sentence: Callable[[Results], Block],
    figures: Figures,
) -> Sliders:
    """Make the window of --live, which runs the experiment again whenever a slider moves."""

    def view(axes: Sequence[Axes], low: float, high: float, start: float, end: float) -> Block:
        """Redraw for the sliders' values. The good rates lie between `start` and `end`."""
        sample_size = min(knobs.samples, LIVE_SAMPLES)
        new_knobs = knobs.but(low=low, high=high, good=sorted([start, end]), samples=sample_size)
        results = results_for(new_knobs)
        draw_samples(axes[0], new_knobs, results, figures.text)
        return verdict_sentence(results)

    slider_range = Log(1e-7, 10)
    good_start, good_end = knobs.good
    return Sliders(
        figures,
        view,
        panels=1,
        low=(slider_range, knobs.low),
        high=(slider_range, knobs.high),
        start=(slider_range, good_start),
        end=(slider_range, good_end),
    )
