"""Draw lesson 06's figures.

A *starter* is a configuration that halving begins with. A *cut* stops the worse of those left.
"""

from __future__ import annotations

from typing import Any

from lecture08.chapters.halving.knobs import Knobs
from lecture08.chapters.halving.replay import CLOSE, Recording, Replay
from lecture08.chapters.halving.results import Results
from lecture08.search import stats
from lecture08.show.plotting import (
    ANSWER,
    BLACK,
    BLUE,
    GREEN,
    GREY,
    METHODS,
    ORANGE,
    Figures,
    label_lines,
    legend_below,
    log_x,
    percent_x,
    percent_y,
    whole_numbers,
    write_at,
)

import numpy as np


def epochs_reached(results: Results, number: int) -> int:
    """How many epochs halving gave the configuration with this number."""
    rungs = zip(results["schedule"], results["survivors"], strict=True)
    return max(epochs for (_, epochs), survivors in rungs if number in survivors)


def draw_learning_curves(knobs: Knobs, results: Results, figures: Figures) -> None:
    """Draw each starter's learning curve: solid while halving trained it, and dotted after that."""
    ax = figures.new("curves")
    text = figures.text
    for number, trial in enumerate(results["trials"][: knobs.configs]):
        reached = epochs_reached(results, number)
        y = stats.best_so_far(trial["curve"])[: knobs.max_epochs]
        x = np.arange(1, len(y) + 1)
        ax.plot(x[0], y[0], "o", color=BLUE, ms=6)  # The class sees only this while it guesses.
        ax.plot(x, y, ":", color=GREY, lw=1.2, label=text("hindsight"), gid=ANSWER)
        ax.plot(x[:reached], y[:reached], color=BLUE, lw=2, label=text("trained"), gid=ANSWER)
        if reached < knobs.max_epochs:
            cut = reached, y[reached - 1]
            ax.plot(*cut, "x", color=ORANGE, mew=3, zorder=3, label=text("cut"), gid=ANSWER)
    winner, best = results["winners"]["halving"], results["hindsight"]
    if winner and best and best["dev"] > winner["dev"]:
        y = stats.best_so_far(best["curve"])[: knobs.max_epochs]
        style: dict[str, Any] = dict(color=GREEN, lw=4, label=text("ends_highest"), gid=ANSWER)
        ax.plot(np.arange(1, len(y) + 1), y, "--", **style)
    if winner:
        end = knobs.max_epochs, winner["dev"]
        ax.plot(*end, "*", color=BLACK, ms=20, zorder=3, label=text("winner_label"), gid=ANSWER)
    ax.set(xlabel=text("epoch"), ylabel=text("best_dev"))
    percent_y(ax)
    whole_numbers(ax.xaxis)
    legend_below(ax, columns=5)


def draw_accuracy_by_budget(results: Results, replay: Replay, figures: Figures) -> None:
    """Draw each search's mean test accuracy against its budget. Each point is a whole search."""
    ax = figures.new("budget")
    text = figures.text
    lines = []
    for method, points in replay["by_budget"].items():
        epochs, accuracies = np.transpose(points)
        gid = ANSWER if method == "halving" else None  # A guessing class sees random search's line.
        lines += ax.plot(epochs, accuracies, label=text(method), gid=gid, **METHODS[method])
    spent = results["epochs"]["halving"]
    ax.axvline(spent, color=GREY, ls="--", lw=1.5)
    ax.text(spent, 0.04, text("our_budget", spent=spent), transform=ax.get_xaxis_transform())
    if replay["verdict"] == "tie":
        # Show why it is a tie: the interval around halving's point reaches the other line.
        low = replay["random"] + replay["gap"]["low"]
        high = replay["random"] + replay["gap"]["high"]
        ax.plot([spent, spent], [low, high], "_-", color=BLACK, ms=16, mew=2.5, gid=ANSWER)
        write_at(ax, text("what_noise_allows"), (spent, low), (12, -14), ha="left", gid=ANSWER)
    ax.set(xlabel=text("epochs_spent"), ylabel=text("mean_test"))
    ax.margins(y=0.15)
    log_x(ax)
    percent_y(ax)
    label_lines(ax, lines)


def draw_early_against_final(knobs: Knobs, results: Results, figures: Figures) -> None:
    """Draw each recorded configuration's score at the first cut, against its score at the end."""
    ax = figures.new("early")
    text = figures.text
    starters, first_epochs = results["schedule"][0]
    kept, _ = results["schedule"][1]
    scores = Recording(results["trials"], knobs.max_epochs).curves  # [configuration, epoch]
    diverged = np.isnan(scores[:, -1])
    scores = scores[~diverged]
    cut_epoch = min(first_epochs, scores.shape[1])
    at_cut = scores[:, cut_epoch - 1]
    final = scores[:, -1]
    ax.plot(at_cut, final, "o", color=GREY, label=text("one_configuration"))

    share_kept = min(kept / starters, 1)
    usual_cut = np.quantile(at_cut, 1 - share_kept)
    ax.axvline(usual_cut, color=BLACK, ls="--", lw=1.5, label=text("usual_cut"))

    ends_well = (final >= final.max() - CLOSE) & (final > np.median(final))
    slow = (at_cut < usual_cut) & ends_well
    if slow.any():
        label = text("slow_starter")
        ax.plot(at_cut[slow], final[slow], "o", color=ORANGE, ms=12, label=label, gid=ANSWER)
    ax.set(xlabel=text("early_score", n=first_epochs), ylabel=text("final_score"))
    percent_x(ax)
    percent_y(ax)
    legend_below(ax)
