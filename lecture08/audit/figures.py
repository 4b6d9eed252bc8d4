"""The figures of an audit. Every name in them comes from the log, and is only ever plain text."""

from typing import Any

from lecture08.audit import words
from lecture08.audit.proposal import FEW, tried_in
from lecture08.audit.results import Results
from lecture08.errors import printable
from lecture08.files.log_columns import short_name
from lecture08.search.diagnosis import MOST_CHOICES, positions
from lecture08.search.space import Log, Scale, is_number, label_of
from lecture08.show import scatter
from lecture08.show.plotting import (
    ANSWER,
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    UNTIL_ANSWER,
    Figures,
    legend_below,
    log_x,
    whole_numbers,
)
from lecture08.show.scatter import short
from lecture08.show.sentences import plain

import numpy as np

MOST_PANELS = 8
MOST_RANKED = 100  # trials in the figure of the best
LIGHT_GREY = "#ddd"


def by_importance(results: Results) -> list[str]:
    return sorted(
        results["hyperparameters"],
        key=lambda name: (name not in results["matters"], -results["importance"][name]),
    )


def briefly(value: object) -> str:
    """A hyperparameter's value in a few characters."""
    if is_number(value) and isinstance(value, float):
        return plain(value, 2)
    label = printable(label_of(value))
    return label if len(label) <= 6 else f"{label[:5]}…"


def is_wild(scores: np.ndarray, sign: float) -> np.ndarray:
    """Which trials blew up, and would squash all the others on an axis."""
    low, high = np.quantile(scores, [0.25, 0.75])
    fence = (low if sign > 0 else high) - sign * 20 * (high - low)
    return (sign * (scores - fence) < 0) & (high > low)


def top(results: Results, figures: Figures) -> None:
    """The trials from best to worst, each with the scores of its folds if the log has them.

    A guess sees the scores. The answer colours those that cannot be told from the winner.
    """
    ax, text, log = figures.new("top"), figures.text, results["_log"]
    rows, scores = np.array(log.trials.rows), log.trials.scores
    is_winner = rows == results["best"]["row"]
    order = np.lexsort([~is_winner, -log.sign * scores])
    order = order[is_winner[order] | ~is_wild(scores, log.sign)[order]]
    order = order[is_winner[order] | (np.arange(len(order)) < MOST_RANKED)]
    places = np.arange(1, len(order) + 1)
    if log.folds.scores is not None:
        folds = log.folds.scores[order]
        ends = folds.min(axis=1), folds.max(axis=1)
        ax.vlines(places, *ends, color=LIGHT_GREY, lw=4, label=text("fold_range"))
    ax.plot(places, scores[order], "o", color=GREY, label=text("one_trial_label"))
    groups = [
        ("is_tied", results["tied"] or [], dict(marker="o", color=BLUE, ms=9)),
        ("better_on_average", results["better"], dict(marker="^", color=GREEN, ms=12)),
        ("the_winner", [results["best"]["row"]], dict(marker="*", color=ORANGE, ms=22)),
    ]
    for name, members, style in groups:
        if (own := np.isin(rows[order], members)).any():
            ax.plot(places[own], scores[order][own], ls="", label=text(name), gid=ANSWER, **style)
    ax.set(xlabel=text("ranked_axis"), ylabel=short(results["score"], 30))
    whole_numbers(ax.xaxis)
    legend_below(ax, gid=ANSWER)


def knobs(results: Results, figures: Figures) -> None:
    """A guess sees the trials, and the answer colours them. Those that blew up are at the edge."""
    log, text = results["_log"], figures.text
    _, configs, scores = log.first_rung or log.trials
    most_important = by_importance(results)[:MOST_PANELS]
    names = [name for name in results["hyperparameters"] if name in most_important]
    axes, best = (
        scatter.panels(figures, "knobs", len(names)),
        np.argmax(log.sign * scores),
    )
    wild = is_wild(scores, log.sign)
    for ax, name in zip(axes, names, strict=False):
        panel = scatter.Panel(ax, name, results["_axes"][name], configs)
        color = BLUE if name in results["matters"] else GREY
        label = text("does_matter" if name in results["matters"] else "cannot_tell")
        heights = np.where(wild, np.nan, scores).tolist()
        dots = dict(marker="o", ms=7 if len(scores) < 300 else 3, alpha=0.7)
        panel.plot(configs, heights, color=GREY, gid=UNTIL_ANSWER, visible=False, **dots)
        panel.plot(configs, heights, color=color, label=label, gid=ANSWER, **dots)
        lost = [config for config, off in zip(configs, wild, strict=True) if off]
        panel.mark_at_edge(
            lost, 0.02 if log.sign > 0 else 0.98, color=BLACK, label=text("off_scale"), gid=ANSWER
        )
        star = dict(marker="*", ms=20, color=ORANGE, label=text("best_trial"), gid=ANSWER)
        panel.plot([configs[best]], [scores[best]], **star)
        panel.label(short_name(name))
    axes[0].set_ylabel(short(results["score"], 20))
    legend_below(axes[0], others=axes[1:], gid=ANSWER)


def mapped(results: Results) -> list[str]:
    """The two main knobs, if the model has seen both matter."""
    landscape = results["_landscape"]
    main = [name for name in results["matters"] if landscape and name in landscape.names]
    return results["together"] or main[:2] * (len(main) > 1)


def knob_map(results: Results, figures: Figures) -> None:
    """The model's score over two knobs, with the others as in its best trial, and the trials."""
    log, landscape, ax = results["_log"], results["_landscape"], figures.new("map")
    assert landscape
    configs, names = (log.first_rung or log.trials).configs, mapped(results)
    values, places, spots = [], [], []  # for each knob: of the map's cells, and of the trials
    for name, direction in zip(names, (ax.xaxis, ax.yaxis), strict=True):
        axis, tried = results["_axes"][name], tried_in(configs, name)
        if isinstance(axis, Scale) and len(tried) > FEW and all(map(is_number, tried)):
            warped = np.linspace(axis.warp(axis.low), axis.warp(axis.high), 30)
            values.append([axis.unwarp(float(each)) for each in warped])
            places.append(np.linspace(0, 1, 30))
            spots.append(positions([config.get(name) for config in configs], axis))
            ticks = [axis.at(place, 1 if isinstance(axis, Log) else 2) for place in (0.1, 0.5, 0.9)]
            direction.set_ticks([axis.position(t) for t in ticks], [briefly(t) for t in ticks])
            proposal = results["next_ranges"].get(name)
            if proposal and proposal["change"] == "narrower" and proposal["scale"] != "choice":
                rule = ax.axvline if direction is ax.xaxis else ax.axhline
                look: dict[str, Any] = dict(color=ORANGE, ls="--", gid=ANSWER)
                for end in np.clip(proposal["values"], axis.low, axis.high):
                    rule(axis.position(end), label=figures.text("next_range_ends"), **look)
        else:
            values.append(tried[:MOST_CHOICES])
            places.append(np.arange(len(values[-1]), dtype=float))
            index = {repr(value): i for i, value in enumerate(values[-1])}
            spots.append(np.array([index.get(repr(c.get(name, ...)), np.nan) for c in configs]))
            direction.set_ticks(places[-1], [short(words.shown(v), 12) for v in values[-1]])
        direction.set_label_text(short(short_name(name), 30))
    best = landscape.best()
    cells = [best | {names[0]: x, names[1]: y} for y in values[1] for x in values[0]]
    heights = landscape.predict(cells).reshape(len(values[1]), -1)
    mesh = ax.pcolormesh(*places, heights, cmap="Blues", shading="nearest")
    bar = ax.figure.colorbar(mesh)
    bar.set_ticks(
        [heights.min(), heights.max()], labels=[figures.text(k) for k in ("worse", "better")]
    )
    ax.plot(
        *spots,
        "o",
        ms=7 if len(configs) < 300 else 2,
        mfc="white",
        mec=BLACK,
        label=figures.text("one_trial_label"),
    )
    star = np.argmax(log.sign * (log.first_rung or log.trials).scores)
    label = figures.text("best_trial")
    ax.plot(spots[0][star], spots[1][star], "*", ms=24, color=ORANGE, mec=BLACK, label=label)
    legend_below(ax)


def runs(results: Results, figures: Figures) -> None:
    """Every run of each finished model, and their mean."""
    ax, text, sign = figures.new("runs"), figures.text, results["_log"].sign
    for place, side in enumerate(results["_sides"].values()):
        scores = sign * side.scores
        spread = place + np.linspace(-0.15, 0.15, len(scores))
        ax.plot(spread, scores, "o", color=GREY, label=text("one_run"))
        ends, means = [place - 0.3, place + 0.3], [scores.mean()] * 2
        ax.plot(ends, means, color=ORANGE, label=text("repeats_mean"), gid=ANSWER)
    titles = [short(title, 24) for title in results["_titles"].values()]
    ax.set_xticks(range(len(titles)), titles)
    ax.set_ylabel(short(results["score"], 30))
    legend_below(ax)


def budget(results: Results, figures: Figures) -> None:
    ax, text = figures.new("budget"), figures.text
    curves = results["groups"] or {text("mean_best"): results["expected_best"]}
    for i, (name, curve) in enumerate(curves.items()):
        color, dash = (BLUE, ORANGE, GREEN, PINK)[i % 4], ("-", "--", ":")[i % 3]
        trials, means = [point["n"] for point in curve], [point["value"] for point in curve]
        name = results["_titles"].get(name, name)
        label = " " * name.startswith("_") + short(name, 24)  # a legend skips a leading "_"
        ax.plot(
            trials,
            means,
            color=color,
            ls=dash,
            marker="." * (len(curve) < 9) or None,
            label=label,
            gid=ANSWER,
        )
        band = [point["low"] for point in curve], [point["high"] for point in curve]
        about_band = text("usual_band") if len(curves) == 1 else None
        ax.fill_between(trials, *band, fc=(color, 0.15), label=about_band, gid=ANSWER)
        known = sum(n <= trials[-1] ** 0.5 for n in trials)  # a guess sees the first trials
        ax.plot(trials[:known], means[:known], color=color, ls=dash)
    ax.set(xlabel=text("trials"), ylabel=short(results["score"], 30))
    if results["kind"] != "random":
        ax.set_title(text("not_random"))
    log_x(ax)
    legend_below(ax)
