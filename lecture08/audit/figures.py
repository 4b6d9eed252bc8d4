"""The figures of an audit. Every name in them comes from the log, and is only ever plain text.

While a class guesses, the marks with gid=ANSWER are hidden, and those with UNTIL_ANSWER are shown.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from lecture08.audit import words
from lecture08.audit.design import equal_trials
from lecture08.audit.proposal import MAX_LISTED, tried_in
from lecture08.audit.results import Results
from lecture08.errors import printable
from lecture08.files.log_columns import short_name
from lecture08.search.diagnosis import MAX_CHOICES, positions
from lecture08.search.space import Config, Log, Scale, is_number, label_of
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

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_PANELS = 8
MAX_RANKED = 100  # The figure of the best trials shows this many.
MANY_DOTS = 300  # From this many trials on, their dots are small.
OFF_SCALE_IQRS = 20  # A score this many interquartile ranges too bad is off the scale.
MAP_CELLS = 30  # The map has this many cells along a numeric range.
MAX_MARKED_POINTS = 8  # A curve with at most this many points gets a dot at each.
LIGHT_GREY = "#ddd"
CURVE_COLORS = (BLUE, ORANGE, GREEN, PINK)
CURVE_DASHES = ("-", "--", ":")


def by_importance(results: Results) -> list[str]:
    """The hyperparameters: first those that matter, and each kind by its importance."""
    return sorted(
        results["hyperparameters"],
        key=lambda name: (name not in results["matters"], -results["importance"][name]),
    )


def tick_label(value: object) -> str:
    """A hyperparameter's value in a few characters."""
    if is_number(value) and isinstance(value, float):
        return plain(value, 2)
    label = printable(label_of(value))
    return label if len(label) <= 6 else f"{label[:5]}…"


def is_off_scale(scores: np.ndarray, sign: float) -> np.ndarray:
    """Which trials blew up, and would squash all the others on an axis."""
    low, high = np.quantile(scores, [0.25, 0.75])
    if high == low:
        return np.full(len(scores), False)
    if sign > 0:
        return scores < low - OFF_SCALE_IQRS * (high - low)
    return scores > high + OFF_SCALE_IQRS * (high - low)


def ranking(results: Results) -> np.ndarray:
    """The indices of the trials that `top` shows, the best first. The winner is always one."""
    log = results["_log"]
    scores = log.trials.scores
    is_winner = np.array(log.trials.rows) == results["best"]["row"]
    order = np.lexsort([~is_winner, -log.sign * scores])  # by score, and the winner first of equals
    on_scale = ~is_off_scale(scores, log.sign)
    order = order[is_winner[order] | on_scale[order]]
    is_near_top = np.arange(len(order)) < MAX_RANKED
    return order[is_winner[order] | is_near_top]


def top(results: Results, figures: Figures) -> None:
    """The trials from best to worst, each with the scores of its folds if the log has them.

    While guessing, the class sees the scores. The answer colours those tied with the winner.
    """
    ax = figures.new("top")
    text = figures.text
    log = results["_log"]
    order = ranking(results)
    rows = np.array(log.trials.rows)[order]
    scores = log.trials.scores[order]
    ranks = np.arange(1, len(order) + 1)
    if log.folds.scores is not None:
        folds = log.folds.scores[order]
        lowest, highest = folds.min(axis=1), folds.max(axis=1)
        ax.vlines(ranks, lowest, highest, color=LIGHT_GREY, lw=4, label=text("fold_range"))
    ax.plot(ranks, scores, "o", color=GREY, label=text("one_trial_label"))

    def highlight(key: str, chosen_rows: Sequence[int], **style: Any) -> None:
        chosen = np.isin(rows, chosen_rows)
        if chosen.any():
            ax.plot(ranks[chosen], scores[chosen], ls="", label=text(key), gid=ANSWER, **style)

    highlight("is_tied", results["tied"] or [], marker="o", color=BLUE, ms=9)
    highlight("better_on_average", results["better"], marker="^", color=GREEN, ms=12)
    highlight("the_winner", [results["best"]["row"]], marker="*", color=ORANGE, ms=22)
    ax.set(xlabel=text("ranked_axis"), ylabel=short(results["score"], 30))
    whole_numbers(ax.xaxis)
    legend_below(ax, gid=ANSWER)


def knobs(results: Results, figures: Figures) -> None:
    """The score against each hyperparameter, with the trials that blew up at the panel's edge.

    While guessing, the class sees grey trials. The answer colours the knobs that matter.
    """
    text = figures.text
    log = results["_log"]
    _, configs, scores = equal_trials(log)
    best = np.argmax(log.sign * scores)
    off_scale = is_off_scale(scores, log.sign)
    plotted_scores = np.where(off_scale, np.nan, scores).tolist()
    blown_up = [configs[i] for i in np.flatnonzero(off_scale)]
    worst_edge = 0.02 if log.sign > 0 else 0.98  # as a share of the panel's height
    dots = dict(marker="o", ms=7 if len(scores) < MANY_DOTS else 3, alpha=0.7)
    star = dict(marker="*", ms=20, color=ORANGE, label=text("best_trial"), gid=ANSWER)

    most_important = by_importance(results)[:MAX_PANELS]
    names = [name for name in results["hyperparameters"] if name in most_important]
    axes = scatter.panels(figures, "knobs", len(names))
    for ax, name in zip(axes, names, strict=False):
        matters = name in results["matters"]
        color = BLUE if matters else GREY
        label = text("does_matter" if matters else "cannot_tell")
        panel = scatter.Panel(ax, name, results["_axes"][name], configs)
        panel.plot(configs, plotted_scores, color=GREY, gid=UNTIL_ANSWER, visible=False, **dots)
        panel.plot(configs, plotted_scores, color=color, label=label, gid=ANSWER, **dots)
        panel.mark_at_edge(blown_up, worst_edge, color=BLACK, label=text("off_scale"), gid=ANSWER)
        panel.plot([configs[best]], [scores[best]], **star)
        panel.label(short_name(name))
    axes[0].set_ylabel(short(results["score"], 20))
    legend_below(axes[0], others=axes[1:], gid=ANSWER)


def knobs_to_map(results: Results) -> list[str]:
    """The pair that acts together, or else the smooth model's two main knobs, or else []."""
    landscape = results["_landscape"]
    if results["together"] or landscape is None:
        return results["together"]
    main = [name for name in results["matters"] if name in landscape.names]
    return main[:2] if len(main) >= 2 else []


class MapAxis(NamedTuple):
    """How one knob is laid out along a side of the map."""

    values: list[Any]  # the knob's value in each cell
    cells: np.ndarray  # where each cell lies
    trials: np.ndarray  # where each trial lies
    ticks: Sequence[float]
    tick_labels: list[str]
    next_ends: list[float]  # where the ends of a narrower next range lie, if there is one


def range_axis(results: Results, configs: Sequence[Config], name: str, axis: Scale) -> MapAxis:
    """A numeric range, which runs from 0 to 1 on the map."""
    warped = np.linspace(axis.warp(axis.low), axis.warp(axis.high), MAP_CELLS)
    digits = 1 if isinstance(axis, Log) else 2
    ticks = [axis.at(position, digits) for position in (0.1, 0.5, 0.9)]
    next_ends = []
    proposal = results["next_ranges"].get(name)
    if proposal and proposal["change"] == "narrower" and proposal["scale"] != "choice":
        ends = np.clip(proposal["values"], axis.low, axis.high)
        next_ends = [axis.position(end) for end in ends]
    return MapAxis(
        values=[axis.unwarp(float(point)) for point in warped],
        cells=np.linspace(0, 1, MAP_CELLS),
        trials=positions([config.get(name) for config in configs], axis),
        ticks=[axis.position(tick) for tick in ticks],
        tick_labels=[tick_label(tick) for tick in ticks],
        next_ends=next_ends,
    )


def choice_axis(configs: Sequence[Config], name: str, values: list[Any]) -> MapAxis:
    """A few values, which lie at 0, 1, 2 and so on."""
    cell_of = {repr(value): cell for cell, value in enumerate(values)}
    trials = np.full(len(configs), np.nan)
    for trial, config in enumerate(configs):
        if name in config:
            trials[trial] = cell_of.get(repr(config[name]), np.nan)
    cells = np.arange(len(values), dtype=float)
    return MapAxis(
        values=values,
        cells=cells,
        trials=trials,
        ticks=cells.tolist(),
        tick_labels=[short(words.shown(value), 12) for value in values],
        next_ends=[],
    )


def map_axis(results: Results, configs: Sequence[Config], name: str) -> MapAxis:
    axis = results["_axes"][name]
    tried = tried_in(configs, name)
    if isinstance(axis, Scale) and len(tried) > MAX_LISTED and all(map(is_number, tried)):
        return range_axis(results, configs, name, axis)
    return choice_axis(configs, name, tried[:MAX_CHOICES])


def mark_next_ranges(ax: "Axes", x: MapAxis, y: MapAxis, label: str) -> None:
    style: dict[str, Any] = dict(label=label, color=ORANGE, ls="--", gid=ANSWER)
    for end in x.next_ends:
        ax.axvline(end, **style)
    for end in y.next_ends:
        ax.axhline(end, **style)


def knob_map(results: Results, figures: Figures) -> None:
    """The model's score over two knobs, with the others as in its best trial, and the trials."""
    ax = figures.new("map")
    text = figures.text
    log, landscape = results["_log"], results["_landscape"]
    assert landscape
    _, configs, scores = equal_trials(log)
    x_name, y_name = knobs_to_map(results)
    x = map_axis(results, configs, x_name)
    y = map_axis(results, configs, y_name)
    ax.set_xticks(x.ticks, x.tick_labels)
    ax.set_yticks(y.ticks, y.tick_labels)
    ax.set(xlabel=short(short_name(x_name), 30), ylabel=short(short_name(y_name), 30))
    mark_next_ranges(ax, x, y, text("next_range_ends"))

    best_config = landscape.best()
    cells = [best_config | {x_name: across, y_name: up} for up in y.values for across in x.values]
    predicted = landscape.predict(cells).reshape(len(y.values), len(x.values))
    mesh = ax.pcolormesh(x.cells, y.cells, predicted, cmap="Blues", shading="nearest")
    colorbar = ax.figure.colorbar(mesh)
    colorbar.set_ticks([predicted.min(), predicted.max()], labels=[text("worse"), text("better")])

    size = 7 if len(configs) < MANY_DOTS else 2
    ax.plot(x.trials, y.trials, "o", ms=size, mfc="white", mec=BLACK, label=text("one_trial_label"))
    best = np.argmax(log.sign * scores)
    label = text("best_trial")
    ax.plot(x.trials[best], y.trials[best], "*", ms=24, color=ORANGE, mec=BLACK, label=label)
    legend_below(ax)


def runs(results: Results, figures: Figures) -> None:
    """Every run of each finished model, and their mean."""
    ax = figures.new("runs")
    text = figures.text
    for x, side in enumerate(results["_sides"].values()):
        scores = results["_log"].sign * side.scores
        jitter = np.linspace(-0.15, 0.15, len(scores))
        ax.plot(x + jitter, scores, "o", color=GREY, label=text("one_run"))
        mean = scores.mean()
        label = text("repeats_mean")
        ax.plot([x - 0.3, x + 0.3], [mean, mean], color=ORANGE, label=label, gid=ANSWER)
    titles = [short(title, 24) for title in results["_titles"].values()]
    ax.set_xticks(range(len(titles)), titles)
    ax.set_ylabel(short(results["score"], 30))
    legend_below(ax)


def budget(results: Results, figures: Figures) -> None:
    """The expected best score against the number of trials, with a curve for each side.

    While guessing, the class sees half of each curve. The answer adds the rest, and the band.
    """
    ax = figures.new("budget")
    text = figures.text
    curves = results["groups"] or {text("mean_best"): results["expected_best"]}
    band_label = text("usual_band") if len(curves) == 1 else None
    for index, (name, curve) in enumerate(curves.items()):
        color = CURVE_COLORS[index % len(CURVE_COLORS)]
        dash = CURVE_DASHES[index % len(CURVE_DASHES)]
        marker = "." if len(curve) <= MAX_MARKED_POINTS else None
        title = results["_titles"].get(name, name)
        label = short(title, 24)
        if title.startswith("_"):  # Matplotlib leaves such a label out of the legend.
            label = " " + label

        trials = [point["n"] for point in curve]
        means = [point["value"] for point in curve]
        lows = [point["low"] for point in curve]
        highs = [point["high"] for point in curve]
        ax.plot(trials, means, color=color, ls=dash, marker=marker, label=label, gid=ANSWER)
        ax.fill_between(trials, lows, highs, fc=(color, 0.15), label=band_label, gid=ANSWER)
        halfway = trials[-1] ** 0.5  # on the log axis
        first_half = [n for n in trials if n <= halfway]
        ax.plot(first_half, means[: len(first_half)], color=color, ls=dash)
    ax.set(xlabel=text("trials"), ylabel=short(results["score"], 30))
    if results["kind"] != "random":
        ax.set_title(text("not_random"))
    log_x(ax)
    legend_below(ax)
