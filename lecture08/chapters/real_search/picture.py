"""The picture of lesson 03's model: a review going through the network."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from lecture08.files.review_file import Facts
from lecture08.show.diagram import Panel, boxed, corner, dots, network
from lecture08.show.plotting import BLUE, GREEN, GREY, ORANGE
from lecture08.show.sentences import Text

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def steps_downhill(ax: Axes, text: Text) -> None:
    """A valley of error, and training's steps down into it."""
    corner(ax, text("sketch_x"), text("of_error"))
    x = np.linspace(0.15, 0.9, 50)
    steps = np.array([0.18, 0.31, 0.42, 0.51])

    def error(parameter: np.ndarray) -> np.ndarray:
        return 0.25 + 3.6 * (parameter - 0.58) ** 2

    ax.plot(x, error(x), color=GREY, lw=1.5)
    ax.plot(steps, error(steps), "o-", color=BLUE, ms=11)


def panels(facts: Facts, text: Text) -> list[Panel]:
    if "model" in facts:  # Of a model file we know only what goes in and what comes out.
        return [
            Panel(text("panel_examples"), partial(dots, count=facts["train"], colour=GREY)),
            Panel(text("panel_model"), lambda ax: boxed(ax, text("a_model"), colours=[BLUE])),
            Panel(text("panel_class", n=len(facts["classes"])), lambda ax: boxed(ax, "✓", "✗")),
        ]
    is_made_up = facts["rows"] is None
    review = facts["example"][:60] if is_made_up else text("a_review")
    answers = text("is_positive"), text("is_negative")
    return [
        Panel(text("panel_review"), lambda ax: boxed(ax, review)),
        Panel(text("panel_network"), partial(network, units=6, switched_off=[1, 4])),
        Panel(text("panel_answer"), lambda ax: boxed(ax, *answers, colours=[GREEN, ORANGE])),
        Panel(text("panel_training"), partial(steps_downhill, text=text)),
    ]
