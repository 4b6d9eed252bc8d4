"""The picture of lesson 04's method: many models, one validation set, and the highest score."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from lecture08.chapters.winners_curse.knobs import Knobs
from lecture08.show.diagram import PALE, Panel, bars, dots
from lecture08.show.plotting import BLACK, BLUE, ORANGE
from lecture08.show.sentences import Text

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BARS = 12


def scores(ax: Axes, count: int, seed: int) -> None:
    """Made-up scores with no scale, which could give the answer away."""
    heights = np.random.default_rng(seed).permutation(np.linspace(0.8, 0.35, count))
    colours = [BLUE if height == heights.max() else PALE for height in heights]
    places = bars(ax, list(heights), colours, room_for=MOST_BARS)
    ax.plot(places[heights.argmax()], 0.91, "*", color=BLACK, ms=20)


def panels(knobs: Knobs, text: Text) -> list[Panel]:
    models, examples = knobs.candidates[-1], knobs.dev_sizes[0]
    return [
        Panel(text("panel_models", n=models), partial(dots, count=models, marker="s")),
        Panel(text("panel_examples", n=examples), partial(dots, count=examples, colour=ORANGE)),
        Panel(text("panel_winner"), partial(scores, count=min(models, MOST_BARS), seed=knobs.seed)),
    ]
