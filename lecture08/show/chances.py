"""The chance that at least one of several random trials hits, for lessons 01 and 02."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from lecture08.show.plotting import (
    ANSWER,
    GREY,
    UNTIL_ANSWER,
    Figures,
    percent_y,
    whole_numbers,
    write_at,
)

import numpy as np


class Draws(NamedTuple):
    """One way of drawing random trials. It gets one curve."""

    label: str  # a sentence's key
    color: str
    hit: float  # the chance that one trial hits
    needed: int  # the number of trials that reach the wanted chance of a hit


def chance_curves(name: str, kinds: Sequence[Draws], chance: float, figures: Figures) -> None:
    """Draw the chance of a hit against the number of trials, with a line at the wanted `chance`.

    While the class guesses, each curve shows only its first point.
    """
    ax = figures.new(name)
    text = figures.text
    most_needed = max(draws.needed for draws in kinds)
    end = 10 ** np.ceil(np.log10(1.2 * most_needed))  # a round number, which gives no answer away
    trials = np.unique(np.linspace(1, end, 200).round())
    ax.axhline(chance, color=GREY, ls="--", lw=1.5)
    write_at(ax, text("sure_enough"), (end, chance), (0, -16), ha="right", color=GREY)
    for row, draws in enumerate(sorted(kinds, key=lambda draws: draws.needed)):
        label = text(draws.label)
        needed = float(draws.needed)
        ax.plot(1, draws.hit, "o", color=draws.color)
        style: dict[str, Any] = dict(ha="left", color=draws.color)
        write_at(ax, label, (1, draws.hit), (14, 0), gid=UNTIL_ANSWER, visible=False, **style)
        ax.plot(trials, 1 - (1 - draws.hit) ** trials, color=draws.color, label=label, gid=ANSWER)
        ax.vlines(needed, 0, chance, color=draws.color, ls=":", gid=ANSWER)
        count = text("count_of_trials", n=draws.needed)
        write_at(ax, f"{label}\n{count}", (needed, 0), (8, 26 + 54 * row), gid=ANSWER, **style)
    ax.set(xlabel=text("trials"), ylabel=text("chance_of_a_hit"), xlim=(0, end), ylim=(-0.05, 1.03))
    whole_numbers(ax.xaxis)
    percent_y(ax)
