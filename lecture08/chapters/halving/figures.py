"""Lesson 06's figures."""

from __future__ import annotations

from lecture08.chapters.halving.replay import CLOSE, Recording, Replay
from lecture08.chapters.halving.results import Knobs, Results
from lecture08.search import stats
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
    log_x,
    percent_x,
    percent_y,
    whole_numbers,
    write_at,
)

import numpy as np


def curves(knobs: Knobs, results: Results, figures: Figures) -> None:
    ax, text = figures.new("curves"), figures.text
    rungs = list(zip(results["schedule"], results["survivors"], strict=True))
    for number, trial in enumerate(results["trials"][: knobs.configs]):
        reached = max(epochs for (_, epochs), left in rungs if number in left)
        y = stats.best_so_far(trial["curve"])[: knobs.max_epochs]
        x = np.arange(1, len(y) + 1)
        ax.plot(x[0], y[0], "o", color=BLUE, ms=6)  # the first epoch is all that a guess may go by
        ax.plot(x, y, ":", color=GREY, lw=1.2, label=text("hindsight"), gid=ANSWER)
        ax.plot(x[:reached], y[:reached], color=BLUE, lw=2, label=text("trained"), gid=ANSWER)
        if reached < knobs.max_epochs:
            cut = reached, y[reached - 1]
            ax.plot(*cut, "x", color=ORANGE, mew=3, zorder=3, label=text("cut"), gid=ANSWER)
    if winner := results["winners"]["halving"]:
        end = knobs.max_epochs, winner["dev"]
        ax.plot(*end, "*", color=BLACK, ms=20, zorder=3, label=text("winner_label"), gid=ANSWER)
    ax.set(xlabel=text("epoch"), ylabel=text("best_dev"))
    percent_y(ax)
    whole_numbers(ax.xaxis)
    legend_below(ax)


def budget(results: Results, replay: Replay, figures: Figures) -> None:
    """Each point is a whole search with that budget. A guess may go by random search's."""
    ax, text, lines = figures.new("budget"), figures.text, []
    for method, points in replay["by_budget"].items():
        gid = ANSWER if method == "halving" else None
        lines += ax.plot(*np.transpose(points), label=text(method), gid=gid, **METHODS[method])
    spent = results["epochs"]["halving"]
    ax.axvline(spent, color=GREY, ls="--", lw=1.5)
    ax.text(spent, 0.04, text("our_budget", spent=spent), transform=ax.get_xaxis_transform())
    if replay["verdict"] == "tie":  # then the interval of halving's lead reaches the other line
        ends = [replay["random"] + replay["gap"]["low"], replay["random"] + replay["gap"]["high"]]
        ax.plot([spent, spent], ends, "_-", color=BLACK, ms=16, mew=2.5, gid=ANSWER)
        write_at(ax, text("what_noise_allows"), (spent, ends[0]), (12, -14), ha="left", gid=ANSWER)
    ax.set(xlabel=text("epochs_spent"), ylabel=text("mean_test"))
    ax.margins(y=0.15)
    log_x(ax)
    percent_y(ax)
    label_lines(ax, lines)


def early(knobs: Knobs, results: Results, figures: Figures) -> None:
    """Each recorded configuration's score at the first cut, against its score at the end."""
    ax, text, schedule = figures.new("early"), figures.text, results["schedule"]
    (starters, epochs), (kept, _) = schedule[:2]
    curves = Recording(results["trials"], knobs.max_epochs).curves
    curves = curves[~np.isnan(curves[:, -1])]
    first, last = curves[:, min(epochs, curves.shape[1]) - 1], curves[:, -1]
    ax.plot(first, last, "o", color=GREY, label=text("one_configuration"))
    usual_cut = np.quantile(first, 1 - min(kept / starters, 1))
    ax.axvline(usual_cut, color=BLACK, ls="--", lw=1.5, label=text("usual_cut"))
    slow = (first < usual_cut) & (last >= last.max() - CLOSE)
    if slow.any():
        ax.plot(
            first[slow],
            last[slow],
            "o",
            color=ORANGE,
            ms=12,
            label=text("slow_starter"),
            gid=ANSWER,
        )
    ax.set(xlabel=text("early_score", n=epochs), ylabel=text("final_score"))
    percent_x(ax)
    percent_y(ax)
    legend_below(ax)
