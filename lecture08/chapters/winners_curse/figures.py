"""Lesson 04's figures and sliders."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from lecture08.chapters.winners_curse.models import Knobs
from lecture08.chapters.winners_curse.results import Results, Theory, chances_of_scores, exact
from lecture08.search.space import Linear, Log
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


class Hill(NamedTuple):
    draws: Sequence[float]  # of the optimism
    label: str
    color: str
    gid: str | None


def hill(ax: Axes, x: np.ndarray, weights: np.ndarray, mean: float, **look: Any) -> None:
    """How often each x occurs, and a line at its mean. Every hill is drawn equally high."""
    ax.fill_between(x, weights / weights.max(), step="mid", alpha=0.25, lw=0, **look)
    ax.step(x, weights / weights.max(), where="mid", lw=1.5, **look | {"label": None})
    ax.plot([mean, mean], [0, 1.1], lw=4, **look)


def frame(ax: Axes, truth: float, truth_label: str, figures: Figures) -> None:
    """A dashed line at the true accuracy, and a key that names the hills."""
    ax.axvline(truth, color=BLACK, ls="--", lw=1.5)
    write_at(ax, truth_label, (truth, 1.27), (-8, 0), ha="right")
    ax.set(ylim=(0, 1.36), yticks=[], ylabel=figures.text("how_often"))
    [mean] = ax.plot([], ls="", label=figures.text("mean_line"))
    ax.figure.legend(handles=[*ax.collections, mean], loc="outside lower center", ncols=3)


def theory(accuracy: float, row: Theory, figures: Figures) -> None:
    """The scores that one model may get, and those that the best of many may get."""
    ax, text, n = figures.new("theory"), figures.text, row["dev_size"]
    scores = np.arange(n + 1) / n
    one, best = (chances_of_scores(accuracy, n, count) for count in (1, row["candidates"]))
    hill(ax, scores, one, accuracy, label=text("one_model"), color=GREY)
    label = text("the_winner", count=row["candidates"])
    hill(ax, scores, best, accuracy + row["exact"], label=label, color=ORANGE, gid=ANSWER)
    frame(ax, accuracy, text("true_accuracy"), figures)
    reach = max(0.25, 4 * np.sqrt(accuracy * (1 - accuracy) / n))
    ax.set(xlim=(max(accuracy - reach, 0), min(accuracy + reach, 1)), xlabel=text("dev_accuracy"))
    percent_x(ax)


def optimisms(name: str, hills: Sequence[Hill], n: int, figures: Figures) -> None:
    """Histograms of the script's own draws, in points. A bar is one review wide."""
    ax, text = figures.new(name), figures.text
    width = max(100 / n, 0.25)
    for draws, label, color, gid in hills:
        points = 100 * np.asarray(draws)
        places, counts = np.unique(np.round(points / width).astype(int), return_counts=True)
        bars = np.arange(places[0] - 1, places[-1] + 2)
        heights = np.bincount(places - bars[0], counts, len(bars))
        hill(ax, bars * width, heights, points.mean(), label=label, color=color, gid=gid)
    frame(ax, 0, text("score_is_right"), figures)
    reach = 100 * max(np.quantile(np.abs(draws), 0.995) for draws, *_ in hills) + width
    ax.set(xlim=(-reach, reach), xlabel=text("score_minus_truth"))


def practice(results: Results, figures: Figures) -> None:
    n, count, text = results["why"]["n"], results["why"]["models"], figures.text
    by_count = results["_draws"].luck[n]
    hills = [Hill(by_count[count], text("the_winner", count=count), ORANGE, ANSWER)]
    if count > 1 and 1 in by_count:
        hills.insert(0, Hill(by_count[1], text("one_network"), GREY, None))
    optimisms("practice", hills, n, figures)


def cure(results: Results, figures: Figures) -> None:
    n, draws, text = results["why"]["n"], results["_draws"], figures.text
    hills = [
        Hill(draws.luck[n][results["why"]["models"]], text("on_validation"), ORANGE, None),
        Hill(draws.untouched, text("on_test"), BLUE, ANSWER),
    ]
    optimisms("cure", hills, n, figures)


def live(knobs: Knobs, judge: Callable[[float, Theory], Block], figures: Figures) -> Sliders:
    def view(axes: Sequence[Axes], candidates: int, n: int, accuracy: float) -> Block:
        most = max(1000, knobs.candidates[-1])
        sizes = np.unique([*np.geomspace(1, most, 30).round().astype(int), candidates])
        luck = exact(accuracy, n, sizes)
        own = float(luck[np.searchsorted(sizes, candidates)])
        row = Theory(dev_size=n, candidates=candidates, exact=own, simulated=own)
        [ax] = axes
        if ax.get_xscale() != "log":
            ax.set(xscale="log", xlabel=figures.text("k_axis"), ylabel=figures.text("optimism"))
            ax.set_xlim(0.9, 1.2 * most)
            log_ticks(ax.xaxis, 0.9, 1.1 * most)
        ax.plot(sizes, 100 * luck, color=BLUE)
        ax.plot(candidates, 100 * own, "o", color=BLACK, ms=14)
        ax.set_ylim(-1, 25 * max(1, np.ceil(luck[-1] / 0.25)))
        return judge(accuracy, row)

    size, n = (Log(1, 1000, True), knobs.candidates[-1]), (Log(10, 5000, True), knobs.dev_sizes[0])
    return Sliders(
        figures, view, 1, candidates=size, n=n, accuracy=(Linear(0.5, 1), knobs.accuracy)
    )
