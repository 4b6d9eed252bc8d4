"""Draw lesson 07's figures.

The *surrogate* is the Gaussian process that predicts the loss. A *step* is one trial that it chose
in the short search of walk.py. A search's *regret* is how far its best loss lies above the lowest.
"""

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
    limits_until_answer,
    log_y,
    whole_numbers,
)

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def draw_surrogate(ax: Axes, step: Step, figures: Figures, gid: str | None = None) -> None:
    """Draw the trials before a step, and the surrogate's prediction with its uncertainty."""
    text = figures.text
    x = LINE[:, 0]
    tried, mean, std, _ = step["_picture"]
    ax.plot(x, mean, color=BLUE, label=text("prediction"), gid=gid)
    band = mean - 2 * std, mean + 2 * std
    ax.fill_between(x, *band, fc=(BLUE, 0.2), label=text("uncertainty"), gid=gid)
    ax.plot(tried[:, 0], curve(tried), "o", color=BLACK, label=text("tried"), gid=gid)
    true_losses = curve(LINE)
    ax.set(title=text("after", n=len(tried)), ylim=(true_losses.min() - 6, true_losses.max() + 2))


def draw_choice(results: Results, step: Step, figure: Figure, figures: Figures) -> None:
    """Draw the surrogate, under it how the script's rule rated each x, and where the step went."""
    top, bottom = figure.subplots(2, 1, sharex=True, height_ratios=[5, 2])
    text = figures.text
    draw_surrogate(top, step, figures)
    gain = step["_picture"].gain
    if gain is not None:
        span = max(np.ptp(gain), 1e-300)  # A rule may rate every x the same.
        bottom.fill_between(LINE[:, 0], (gain - gain.min()) / span, fc=(ORANGE, 0.5), gid=ANSWER)
        bottom.set_ylabel(text("gain" if results["rule"] == "expected_improvement" else "own_gain"))
    for ax in (top, bottom):
        ax.axvline(step["x"], color=ORANGE, ls="--", label=text("next"), gid=ANSWER)
    top.set_ylabel(text("loss"))
    bottom.set(xlabel="x", yticks=[], ylim=(0, 1.05))
    legend_below(top)


def draw_first_step(results: Results, figures: Figures) -> None:
    """Draw how the first guided trial is chosen."""
    draw_choice(results, results["steps"][0], figures.blank("next", 7), figures)


def empty_steps_figure(figures: Figures) -> Figure:
    """Clear the figure that `draw_frame` and `draw_three_steps` share, and give it its title."""
    figure = figures.made.get("steps")
    if figure is None:
        figure = figures.blank("steps", 6)
    figure.clear()
    if figures.narrow:
        figure.set_figheight(7)  # Three stacked panels may have made it taller.
    figure.set_layout_engine("constrained")
    figure.suptitle(figures.text.caption("steps"))
    return figure


def draw_frame(results: Results, step: Step, figures: Figures) -> None:
    """Draw one step, for --step and for the handout's slider."""
    draw_choice(results, step, empty_steps_figure(figures), figures)


def draw_three_steps(results: Results, figures: Figures) -> None:
    """Draw the first step, the middle one and the last, each with the true loss."""
    text = figures.text
    steps = results["steps"]
    axes = figures.panels(empty_steps_figure(figures), 1, 3, sharey=True)
    for ax, number in zip(axes, (0, len(steps) // 2, len(steps) - 1), strict=True):
        gid = None if number == 0 else ANSWER  # The class sees the first step while it guesses.
        ax.plot(LINE[:, 0], curve(LINE), ":", color=GREY, label=text("true_loss"))
        draw_surrogate(ax, steps[number], figures, gid)
        ax.axvline(steps[number]["x"], color=ORANGE, ls="--", label=text("next"), gid=gid)
        ax.set(xlabel="x", xticks=[0, 0.5, 1])
    axes[0].set_ylabel(text("loss"))
    legend_below(axes[0], columns=5)


def draw_regret(results: Results, figures: Figures) -> None:
    """Draw the median regret of Bayesian search and of random search after each trial."""
    ax = figures.new("regret")
    text = figures.text
    lines = []
    all_positive = True
    for method in ("bayesian", "random"):
        _, median, _ = results["_quartiles"][method]
        trials = np.arange(1, len(median) + 1)
        gid = ANSWER if method == "bayesian" else None  # A guessing class sees the other line.
        style = dict(label=text(method), markevery=0.1, gid=gid) | METHODS[method]
        lines += ax.plot(trials, median, **style)
        all_positive = all_positive and median.min() > 0
    ax.set(xlabel=text("trials"), ylabel=text("above_lowest"))
    whole_numbers(ax.xaxis)
    if all_positive:
        log_y(ax)
    shown = results["_quartiles"]["random"][1]
    if all_positive:
        limits_until_answer(ax, shown.min() / 3, shown.max() * 3)
    else:
        limits_until_answer(ax, 0, 2 * shown.max() or 1)
    label_lines(ax, lines)
