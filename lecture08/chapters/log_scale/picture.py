"""The picture of lesson 02's methods: the stretches that each kind of draw finds equally likely."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from lecture08.chapters.log_scale.knobs import Knobs
from lecture08.show.diagram import Panel, cells
from lecture08.show.plotting import BLUE, ORANGE
from lecture08.show.sentences import Text, plain

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PARTS = 5


def ruler(ax: Axes, ends: np.ndarray, colour: str) -> None:
    """Equal parts, with the rates at which they end. Those alternate above and below."""
    left, right = 0.08, 0.92
    cells(ax, [[colour] * PARTS], (left, 0.33, right, 0.67))
    digits = 2 if ends[-1] > 2 * ends[0] else 4
    for place, x in enumerate(np.linspace(left, right, PARTS + 1)):
        is_above = place % 2 == 1
        ax.plot([x, x], [0.33, 0.76] if is_above else [0.24, 0.67], color="black", lw=1.5)
        y = 0.85 if is_above else 0.13
        ax.text(x, y, plain(ends[place], digits), ha="center", va="center", size=17)


def panels(knobs: Knobs, text: Text) -> list[Panel]:
    even = np.linspace(knobs.low, knobs.high, PARTS + 1)
    by_factors = np.geomspace(knobs.low, knobs.high, PARTS + 1)
    return [
        Panel(text("panel_uniform"), partial(ruler, ends=even, colour=BLUE)),
        Panel(text("panel_log_uniform"), partial(ruler, ends=by_factors, colour=ORANGE)),
    ]
