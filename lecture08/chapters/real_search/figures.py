"""Lesson 03's figures."""

from lecture08.chapters.real_search.fair import Sweep
from lecture08.chapters.real_search.results import Results, retrained_runs, trials_of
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


def draw_trials_and_winners(results: Results, figures: Figures) -> None:
    """Draw every trial's validation score. The answer adds the retrained winners' test scores."""
    dev_ax, test_ax = figures.new("progress", 1, 2, sharey=True)
    text = figures.text
    test_scores = retrained_runs(results["retrained"]) if results["retrained"] else {}
    for column, (method, winner) in enumerate(results["winners"].items()):
        style = METHODS[method]
        dev_scores = [trial["dev"] for trial in trials_of(results, method)]
        x = scatter.side_by_side(column, len(dev_scores))
        dev_ax.plot(x, dev_scores, ls="", label=text(method), **style)
        if winner:
            point = x[dev_scores.index(winner["dev"])], winner["dev"]
            dev_ax.plot(*point, "o", ms=22, mfc="none", mec=BLACK)
            write_at(dev_ax, text("winner_label"), point, (0, 24))
        if method in test_scores:
            x = scatter.side_by_side(column, len(test_scores[method]))
            test_ax.plot(x, test_scores[method], ls="", label=text(method), gid=ANSWER, **style)
    for ax, title_key in ((dev_ax, "choose_title"), (test_ax, "judge_title")):
        ax.set(title=text(title_key), xlim=(-0.6, 1.6))
        ax.set_xticks([0, 1], [text(method) for method in results["winners"]])
        ax.margins(y=0.15)
    dev_ax.set_ylabel(text("accuracy"))
    percent_y(dev_ax)


def draw_scores_against_knobs(results: Results, figures: Figures) -> None:
    """Draw random search's validation scores against each hyperparameter.

    While the class guesses, it sees the values that were tried and not their scores.
    """
    text = figures.text
    space = results["_space"]
    trials = trials_of(results, "random")
    configs = [trial["config"] for trial in trials]
    scores = [trial["dev"] for trial in trials]
    diverged = [trial["config"] for trial in trials if trial["status"] == "diverged"]
    most_important = results["matters"][0] if results["matters"] else None
    axes = scatter.panels(figures, "knobs", len(space.axes))
    for ax, name in zip(axes, space.axes, strict=False):
        if name in space.varied():
            axis = space.axes[name]
        else:
            axis = infer([config.get(name) for config in configs])
        panel = scatter.Panel(ax, name, axis, configs)
        color = ORANGE if name == most_important else GREY
        panel.plot(configs, scores, marker="o", color=color, label=text("random"), gid=ANSWER)
        panel.mark_at_edge(configs, marker="|", color=GREY, gid=UNTIL_ANSWER, visible=False)
        panel.mark_at_edge(diverged, height=0.06, color=BLACK, label=text("diverged"), gid=ANSWER)
        panel.label(text.knob(name))
        ax.margins(y=0.1)
    axes[0].set_ylabel(text("dev_accuracy"))
    percent_y(axes[0])


def draw_sweep(sweep: Sweep, seed: int, figures: Figures) -> None:
    """Draw which learning rates train well, and under that, the rates that each search tries."""
    curve_ax, rows_ax = figures.new("sweep", 2, 1, sharex=True, height_ratios=[5, 2])
    text = figures.text
    rates = np.array(sweep["rates"])
    best_at_rate = np.fmax.reduce(sweep["dev"], axis=1)  # fmax skips a diverged network's NaN.
    curve_ax.plot(rates, best_at_rate, color=BLACK, label=text("dev_accuracy"))

    # This is one random search, as an example. Each position lies from 0 to 1 on the log scale.
    positions = np.random.default_rng(seed).random(sweep["budget"])
    log_uniform_rates = rates[0] * (rates[-1] / rates[0]) ** positions
    grid_style = METHODS["grid"] | {"ms": 15}
    searches = [
        ("worst_grid", sweep["worst_rates"], grid_style | {"mfc": "white", "mew": 2}),
        ("best_grid", sweep["best_rates"], grid_style),
        ("one_random_search", log_uniform_rates, METHODS["random"] | {"ms": 8}),
    ]
    for row, (name, tried, style) in enumerate(searches):
        heights = np.interp(np.log(tried), np.log(rates), best_at_rate)
        curve_ax.plot(tried, heights, ls="", label=text(name), gid=ANSWER, **style)
        rows_ax.axhline(row, color=GREY, lw=1, gid=ANSWER)
        rows_ax.plot(tried, [row] * len(tried), ls="", gid=ANSWER, **style)
    rows_ax.set_yticks(range(len(searches)), [text(name) for name, _, _ in searches])
    rows_ax.yaxis.set_gid(ANSWER)
    rows_ax.set(xlabel=text("lr"), ylim=(2.6, -0.6))
    curve_ax.set_ylabel(text("dev_accuracy"))
    curve_ax.margins(y=0.1)
    log_x(rows_ax)
    percent_y(curve_ax)
