"""The picture of lesson 07's method: the loop of fit, choose and try, on a made-up problem."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from lecture08.show.diagram import Panel, corner
from lecture08.show.plotting import BLACK, BLUE, ORANGE
from lecture08.show.sentences import Text

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A sketch, and not the lesson's problem, whose next trial the class is about to guess.
X = np.linspace(0.15, 0.93, 100)
TRIED_X, TRIED_LOSSES = np.array([0.15, 0.33, 0.93]), np.array([0.55, 0.48, 0.85])
NEXT_X, NEXT_LOSS = 0.57, 0.33  # where the prediction is not the lowest, but is unsure


def surrogate(ax: Axes, text: Text) -> None:
    """A curve through the trials, in a band that widens away from them."""
    corner(ax, "x", text("sketch_loss"))
    prediction = np.polyval(np.polyfit(TRIED_X, TRIED_LOSSES, 2), X)
    distance = np.abs(X[:, None] - TRIED_X).min(axis=1)
    doubt = 0.24 * np.sin(np.pi / 2 * distance / distance.max())
    ax.fill_between(X, prediction - doubt, prediction + doubt, color=BLUE, alpha=0.2, lw=0)
    ax.plot(X, prediction, color=BLUE)
    ax.plot(TRIED_X, TRIED_LOSSES, "o", color=BLACK, ms=10)


def choice(ax: Axes, text: Text) -> None:
    corner(ax, "x", text("sketch_gain"))
    improvement = 0.7 * np.exp(-(((X - NEXT_X) / 0.15) ** 2))
    ax.fill_between(X, 0.15, 0.15 + improvement, color=ORANGE, alpha=0.5, lw=0)
    ax.axvline(NEXT_X, 0.15, color=ORANGE, ls="--")


def one_more_trial(ax: Axes, text: Text) -> None:
    corner(ax, "x", text("sketch_loss"))
    ax.plot(TRIED_X, TRIED_LOSSES, "o", color=BLACK, ms=10)
    ax.axvline(NEXT_X, 0.15, color=ORANGE, ls="--")
    ax.plot(NEXT_X, NEXT_LOSS, "o", color=ORANGE, ms=16)


def panels(text: Text) -> list[Panel]:
    return [
        Panel(text("panel_fit"), partial(surrogate, text=text)),
        Panel(text("panel_choose"), partial(choice, text=text)),
        Panel(text("panel_try"), partial(one_more_trial, text=text)),
    ]
