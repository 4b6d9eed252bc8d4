"""Draw lesson 04's three figures, and the sliders of --live.

A winner's *optimism* is its score minus its true accuracy. The script measures it many times, each
time on a newly sampled validation set.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from lecture08.chapters.winners_curse.knobs import Knobs
from lecture08.chapters.winners_curse.results import (
    EqualOptimism,
    Results,
    chances_of_scores,
    exact_optimism,
)
from lecture08.search.space import Linear, Log
from lecture08.search.stats import share_noise
from lecture08.show.plotting import (
    ANSWER,
    BLACK,
    BLUE,
    GREY,
    ORANGE,
    Figures,
    log_ticks,
    percent_x,
    write_at,
)
from lecture08.show.report import Block
from lecture08.show.sliders import Sliders

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NARROWEST_BAR = 0.25  # A histogram's bar is at least this many percentage points wide.
LIVE_STEP = 25  # In --live the y axis grows by this many percentage points, so it seldom jumps.
SHOWN_SHARE = 0.995  # A histogram's x axis covers this share of the optimisms.
LIVE_CANDIDATES = 1000  # The slider of --live goes up to this many candidates.

# A distribution is scaled to a height of 1. These heights lie above it.
MEAN_LINE_TOP = 1.1
TRUTH_LABEL_Y = 1.27
AXIS_TOP = 1.36


class Style(NamedTuple):
    """How one distribution is drawn."""

    label: str
    color: str
    gid: str | None = None  # ANSWER if it is hidden while the class guesses


class Histogram(NamedTuple):
    optimisms: Sequence[float]  # one for each sampled validation set
    style: Style


def draw_distribution(
    ax: Axes, x: np.ndarray, weights: np.ndarray, mean: float, style: Style
) -> None:
    """Draw how often each x occurs, scaled to a height of 1, and a line at the mean."""
    label, color, gid = style
    heights = weights / weights.max()
    ax.fill_between(x, heights, step="mid", alpha=0.25, lw=0, label=label, color=color, gid=gid)
    ax.step(x, heights, where="mid", lw=1.5, color=color, gid=gid)
    ax.plot([mean, mean], [0, MEAN_LINE_TOP], lw=4, label=label, color=color, gid=gid)


def draw_truth_and_legend(ax: Axes, truth: float, truth_label: str, figures: Figures) -> None:
    """Draw a dashed line at the true value, and a legend that names the distributions."""
    ax.axvline(truth, color=BLACK, ls="--", lw=1.5)
    write_at(ax, truth_label, (truth, TRUTH_LABEL_Y), (-8, 0), ha="right")
    ax.set(ylim=(0, AXIS_TOP), yticks=[], ylabel=figures.text("how_often"))
    # This empty line only puts a note about the means into the legend.
    [note] = ax.plot([], ls="", label=figures.text("mean_line"))
    ax.figure.legend(handles=[*ax.collections, note], loc="outside lower center", ncols=3)


def draw_equal_models(accuracy: float, row: EqualOptimism, figures: Figures) -> None:
    """Draw the scores that one model may get, and those that the best of many may get."""
    ax = figures.new("theory")
    text = figures.text
    dev_size = row["dev_size"]
    scores = np.arange(dev_size + 1) / dev_size

    one_model = chances_of_scores(accuracy, dev_size, count=1)
    draw_distribution(ax, scores, one_model, accuracy, Style(text("one_model"), GREY))
    winner = chances_of_scores(accuracy, dev_size, row["candidates"])
    winner_style = Style(text("the_winner", count=row["candidates"]), ORANGE, ANSWER)
    winners_mean_score = accuracy + row["exact"]
    draw_distribution(ax, scores, winner, winners_mean_score, winner_style)
    draw_truth_and_legend(ax, accuracy, text("true_accuracy"), figures)

    standard_error = share_noise(accuracy, dev_size)
    half_width = max(0.25, 4 * standard_error)  # The axis shows at least 25% on either side.
    ax.set_xlim(max(accuracy - half_width, 0), min(accuracy + half_width, 1))
    ax.set_xlabel(text("dev_accuracy"))
    percent_x(ax)


def count_in_bars(values: np.ndarray, bar_width: float) -> tuple[np.ndarray, np.ndarray]:
    """The bars' centres and how many values each holds, with an empty bar at both ends."""
    bar_numbers = np.round(values / bar_width).astype(int)
    bars = np.arange(bar_numbers.min() - 1, bar_numbers.max() + 2)
    counts = np.bincount(bar_numbers - bars[0], minlength=len(bars))
    return bars * bar_width, counts


def draw_histograms(
    name: str, histograms: Sequence[Histogram], dev_size: int, figures: Figures
) -> None:
    """Make the figure `name`: histograms of the measured optimisms, in percentage points."""
    ax = figures.new(name)
    text = figures.text
    bar_width = max(100 / dev_size, NARROWEST_BAR)  # One review moves a score by 100 / dev_size.
    for optimisms, style in histograms:
        percentage_points = 100 * np.asarray(optimisms)
        centres, counts = count_in_bars(percentage_points, bar_width)
        draw_distribution(ax, centres, counts, percentage_points.mean(), style)
    draw_truth_and_legend(ax, 0, text("score_is_right"), figures)

    # The axis leaves out the most extreme optimisms, which would only squeeze the rest.
    furthest = max(np.quantile(np.abs(optimisms), SHOWN_SHARE) for optimisms, _ in histograms)
    half_width = 100 * furthest + bar_width
    ax.set(xlim=(-half_width, half_width), xlabel=text("score_minus_truth"))


def draw_trained_models(results: Results, figures: Figures) -> None:
    """Draw the optimism of one trained network, and that of the best of them all."""
    text = figures.text
    quoted_case = results["why"]  # all the models, on the smallest validation set
    dev_size = quoted_case["n"]
    count = quoted_case["models"]
    by_count = results["_draws"].luck[dev_size]  # the optimisms, by the number of candidates
    histograms = []
    if count > 1 and 1 in by_count:
        histograms.append(Histogram(by_count[1], Style(text("one_network"), GREY)))
    winner_style = Style(text("the_winner", count=count), ORANGE, ANSWER)
    histograms.append(Histogram(by_count[count], winner_style))
    draw_histograms("practice", histograms, dev_size, figures)


def draw_validation_and_test(results: Results, figures: Figures) -> None:
    """Draw the winner's optimism on the validation set, and on an untouched test set."""
    text = figures.text
    quoted_case = results["why"]  # all the models, on the smallest validation set
    dev_size = quoted_case["n"]
    count = quoted_case["models"]
    optimisms_on_validation = results["_draws"].luck[dev_size][count]
    optimisms_on_test = results["_draws"].untouched
    histograms = [
        Histogram(optimisms_on_validation, Style(text("on_validation"), ORANGE)),
        Histogram(optimisms_on_test, Style(text("on_test"), BLUE, ANSWER)),
    ]
    draw_histograms("cure", histograms, dev_size, figures)


def live(
    knobs: Knobs, curse_sentence: Callable[[float, EqualOptimism], Block], figures: Figures
) -> Sliders:
    """Make the window of --live: the exact optimism against the number of candidates."""
    initial_candidates = knobs.candidates[-1]  # The slider starts at the largest of --candidates.
    most_candidates = max(LIVE_CANDIDATES, initial_candidates)

    def view(axes: Sequence[Axes], candidates: int, n: int, accuracy: float) -> Block:
        [ax] = axes
        if ax.get_xscale() != "log":  # The same axes are drawn on many times, and set up once.
            ax.set(xscale="log", xlabel=figures.text("k_axis"), ylabel=figures.text("optimism"))
            ax.set_xlim(0.9, 1.2 * most_candidates)
            log_ticks(ax.xaxis, 0.9, 1.1 * most_candidates)

        spread_out = np.geomspace(1, most_candidates, 30).round().astype(int)
        counts = np.unique([*spread_out, candidates])
        optimisms = exact_optimism(accuracy, n, counts)
        at_slider = float(optimisms[np.searchsorted(counts, candidates)])
        ax.plot(counts, 100 * optimisms, color=BLUE)
        ax.plot(candidates, 100 * at_slider, "o", color=BLACK, ms=14)
        largest_optimism = optimisms[-1]
        steps = max(1, np.ceil(100 * largest_optimism / LIVE_STEP))
        ax.set_ylim(-1, LIVE_STEP * steps)

        row = EqualOptimism(dev_size=n, candidates=candidates, exact=at_slider, simulated=at_slider)
        return curse_sentence(accuracy, row)

    return Sliders(
        figures,
        view,
        panels=1,
        candidates=(Log(1, LIVE_CANDIDATES, integer=True), initial_candidates),
        n=(Log(10, 5000, integer=True), knobs.dev_sizes[0]),
        accuracy=(Linear(0.5, 1), knobs.accuracy),
    )
