"""Lesson 10's figures."""

from typing import Any

from lecture08.chapters.fair_comparison.results import Results, Stage
from lecture08.search.space import label_of
from lecture08.show.plotting import (
    ANSWER,
    BLACK,
    BLUE,
    GREY,
    ORANGE,
    Figures,
    legend_below,
    log_x,
    percent_x,
    percent_y,
    write_at,
)

import numpy as np

LOOKS: dict[str, dict[str, Any]] = {
    "a": dict(color=BLUE, marker="s"),
    "b": dict(color=ORANGE, marker="o"),
}


def descriptions(results: Results) -> dict[str, str]:
    """Each contender by what sets it apart. Both are empty for twins."""
    a, b = results["contenders"].values()
    differing = [name for name in a | b if a.get(name) != b.get(name)]
    return {
        side: ", ".join(f"{n} = {label_of(config[n])}" for n in differing if n in config)
        or ", ".join(f"{n} = default" for n in differing)
        for side, config in results["contenders"].items()
    }


def rates(results: Results, figures: Figures) -> None:
    ax, text = figures.new("rates"), figures.text
    for name, curve in results["tuning"].items():
        label = name.upper()
        lrs, scores = [point["lr"] for point in curve], [point["dev"] for point in curve]
        ax.plot(
            lrs, scores, **LOOKS[name], ls="--" if name == "a" else "-", label=label, gid=ANSWER
        )
        known = curve[: len(curve) // 2]  # a guess sees the lower half of the rates
        ax.plot([p["lr"] for p in known], [p["dev"] for p in known], ls="", **LOOKS[name])
        if (best := results["best_lr"][name]) in lrs:
            star = dict(marker="*", ms=26, mec=BLACK, color=LOOKS[name]["color"], gid=ANSWER)
            ax.plot(best, scores[lrs.index(best)], **star)
    for rate in set(results["shared_lr"].values()):
        ax.axvline(rate, color=BLACK, ls=":", label=text("shared_rate"))
    ax.plot([], "*", ms=20, color="white", mec=BLACK, label=text("chosen_rate"))
    ax.set(xlabel=text("lr"), ylabel=text("dev_accuracy"))
    log_x(ax)
    percent_y(ax)
    legend_below(ax)


def seeds(results: Results, figures: Figures) -> None:
    """Every run at the shared rate, along a number line. A guess sees each side's first."""
    ax, text = figures.new("seeds"), figures.text
    for row, (name, runs) in enumerate(results["shared"]["runs"].items()):
        ax.axhline(row, color=GREY, lw=1)
        ax.plot(runs[0], row, ms=16, **LOOKS[name])
        write_at(ax, text("first_run"), (runs[0], row), (0, 26))
        others = dict(ls="", ms=16, alpha=0.6, label=name.upper(), gid=ANSWER) | LOOKS[name]
        ax.plot(runs[1:], [row] * len(runs[1:]), **others)
    ax.set(xlabel=text("test_accuracy"), ylim=(1.6, -0.6), yticks=[0, 1], yticklabels=["A", "B"])
    low, high = ax.get_xlim()
    ax.set_xlim(min(low, 0.5), max(high, 1))  # so that the axis gives no answer away
    percent_x(ax)


def gap(stage: Stage, figures: Figures) -> None:
    """The gap between the means, which a guess may go by, and its interval."""
    ax, text = figures.new("gap", height=4), figures.text
    low, value, high = (100 * stage["gap"][part] for part in ("low", "value", "high"))
    ax.axvline(0, color=BLACK, ls="--", lw=1.5)
    write_at(ax, text("a_better"), (0, 0.8), (-12, 0), ha="right")
    write_at(ax, text("b_better"), (0, 0.8), (12, 0), ha="left")
    ax.plot(value, 0, "o", color=BLACK, ms=14, zorder=3)
    write_at(ax, text("measured_gap"), (value, 0), (0, 30), backgroundcolor="white")
    if np.isfinite([low, high]).all():
        ax.plot([low, high], [0, 0], "|-", color=ORANGE, lw=5, ms=24, mew=3, gid=ANSWER)
        look = dict(color=ORANGE, backgroundcolor="white", gid=ANSWER)
        write_at(ax, text("its_interval"), (value, 0), (0, -34), **look)
    ends = np.abs([low, value, high])
    reach = 10 * np.ceil(ends[np.isfinite(ends)].max() / 10 + 0.5)
    ax.set(xlabel=text("gap_axis"), xlim=(-reach, reach), ylim=(-0.7, 1), yticks=[])
    ax.spines["left"].set_visible(False)
