"""Lesson 03's figures."""

from __future__ import annotations

from lecture08.chapters.real_search.fair import Fair
from lecture08.chapters.real_search.results import Results, Retrained
from lecture08.search.space import infer
from lecture08.show import scatter
from lecture08.show.plotting import (
    ANSWER,
    BLACK,
    GREY,
    METHODS,
    ORANGE,
    UNTIL_ANSWER,
    Figures,
    log_x,
    percent_y,
    write_at,
)

import numpy as np


def retrained_runs(again: Retrained) -> dict[str, list[float]]:
    return {"grid": list(again["grid"]), "random": list(again["random"])}


def progress(results: Results, figures: Figures) -> None:
    """Choosing on validation, which a guess may go by, and then judging on the test set."""
    (choose, judge), text = figures.new("progress", 1, 2, sharey=True), figures.text
    runs = retrained_runs(results["retrained"]) if results["retrained"] else {}
    for place, (method, winner) in enumerate(results["winners"].items()):
        style = METHODS[method]
        scores = [trial["dev"] for trial in results["trials"] if trial["method"] == method]
        across = scatter.side_by_side(place, len(scores))
        choose.plot(across, scores, ls="", label=text(method), **style)
        if winner:
            point = across[scores.index(winner["dev"])], winner["dev"]
            choose.plot(*point, "o", ms=22, mfc="none", mec=BLACK)
            write_at(choose, text("winner_label"), point, (0, 24))
        if method in runs:
            across = scatter.side_by_side(place, len(runs[method]))
            judge.plot(across, runs[method], ls="", label=text(method), gid=ANSWER, **style)
    for ax, name in ((choose, "choose"), (judge, "judge")):
        ax.set(title=text(f"{name}_title"), xlim=(-0.6, 1.6))
        ax.set_xticks([0, 1], [text(method) for method in results["winners"]])
        ax.margins(y=0.15)
    choose.set_ylabel(text("accuracy"))
    percent_y(choose)


def against_knobs(results: Results, figures: Figures) -> None:
    """Random search's trials. A guess sees the values that were tried, and not their scores."""
    text, space = figures.text, results["_space"]
    trials = [trial for trial in results["trials"] if trial["method"] == "random"]
    configs, scores = [trial["config"] for trial in trials], [trial["dev"] for trial in trials]
    lost = [trial["config"] for trial in trials if trial["status"] == "diverged"]
    axes = scatter.panels(figures, "knobs", len(space.axes))
    for ax, name in zip(axes, space.axes, strict=False):
        axis = space.varied().get(name) or infer([config.get(name) for config in configs])
        panel = scatter.Panel(ax, name, axis, configs)
        color = ORANGE if name in results["matters"][:1] else GREY
        panel.plot(configs, scores, marker="o", color=color, label=text("random"), gid=ANSWER)
        panel.mark_at_edge(configs, marker="|", color=GREY, gid=UNTIL_ANSWER, visible=False)
        panel.mark_at_edge(lost, 0.06, color=BLACK, label=text("diverged"), gid=ANSWER)
        panel.label(text.knob(name))
        ax.margins(y=0.1)
    axes[0].set_ylabel(text("dev_accuracy"))
    percent_y(axes[0])


def sweep(fair: Fair, seed: int, figures: Figures) -> None:
    """Which learning rates train well, and under that, the rates that each search would try."""
    ax, rows = figures.new("sweep", 2, 1, sharex=True, height_ratios=[5, 2])
    text, rates = figures.text, np.array(fair["rates"])
    best = np.fmax.reduce(fair["dev"], axis=1)  # of the networks at each rate
    ax.plot(rates, best, color=BLACK, label=text("dev_accuracy"))
    drawn = rates[0] * (rates[-1] / rates[0]) ** np.random.default_rng(seed).random(fair["budget"])
    searches = [
        ("worst_grid", fair["worst_rates"], METHODS["grid"] | {"mfc": "white", "mew": 2}),
        ("best_grid", fair["best_rates"], METHODS["grid"]),
        ("one_random_search", drawn, METHODS["random"]),
    ]
    for row, (name, tried, style) in enumerate(searches):
        heights = np.interp(np.log(tried), np.log(rates), best)
        size = 8 if name == "one_random_search" else 15
        ax.plot(tried, heights, ls="", ms=size, label=text(name), gid=ANSWER, **style)
        rows.axhline(row, color=GREY, lw=1, gid=ANSWER)
        rows.plot(tried, [row] * len(tried), ls="", ms=size, gid=ANSWER, **style)
    rows.set_yticks(range(3), [text(name) for name, _, _ in searches])
    rows.yaxis.set_gid(ANSWER)
    rows.set(xlabel=text("lr"), ylim=(2.6, -0.6))
    ax.set_ylabel(text("dev_accuracy"))
    ax.margins(y=0.1)
    log_x(rows)
    percent_y(ax)
