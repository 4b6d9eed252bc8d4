"""Lesson 08's figures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lecture08.chapters.nested.knobs import Knobs
from lecture08.chapters.nested.results import Results
from lecture08.show.plotting import (
    BLACK,
    BLUE,
    GREEN,
    ORANGE,
    Figures,
    log_x,
    percent_y,
)
from lecture08.show.report import Row

if TYPE_CHECKING:
    pass


def draw(knobs: Knobs, results: Results, figures: Figures) -> None:
    axes, text = figures.new("scores", 1, 3, width_ratios=[4, 4, 3]), figures.text
    styles = dict(tuned=(ORANGE, "o-"), nested=(BLUE, "s-"), bootstrap=(GREEN, "^--"))
    panels: dict[str, Sequence[Row]] = {
        "coin_flips": results["coin_flips"],
        "real_signal": results["real_signal"],
        "fits": results["fits"],
    }
    for ax, (panel, rows) in zip(axes, panels.items(), strict=True):
        for name, (color, dash) in (styles | dict(truth=(BLACK, ":"))).items():
            if name in rows[0]:
                ax.plot(
                    knobs.configs,
                    [row[name] for row in rows],
                    dash,
                    color=color,
                    label=text(name),
                )
        ax.set(title=text(f"{panel}_title"), xlabel=text("configs_axis"))
        log_x(ax, ticks=4)
    for ax in axes[:2]:
        percent_y(ax)
    ax.figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)

    outer, inner = figures.new("folds", 1, 2, sharex=True)
    kept = 1 - 1 / knobs.folds  # the share of the rows that the first outer fold may tune on
    for i in range(knobs.folds):
        outer.barh(i + 1, 1, color="#ccc", label=text("tune_here"))
        outer.barh(
            i + 1,
            1 / knobs.folds,
            left=kept - i / knobs.folds,
            color=BLUE,
            hatch="//",
            label=text("judge"),
        )
        inner.barh(i + 1, kept, color="#ccc")
        inner.barh(
            i + 1,
            kept / knobs.folds,
            left=i * kept / knobs.folds,
            color=ORANGE,
            label=text("choose"),
        )
    for ax, name in ((outer, "outer"), (inner, "inner")):
        ax.set(
            title=text(name), xlabel=text("rows_axis"), xticks=[], yticks=range(1, knobs.folds + 1)
        )
        ax.invert_yaxis()
    outer.figure.legend(
        handles=[*outer.containers[:2], inner.containers[1]], loc="outside lower center", ncols=3
    )
