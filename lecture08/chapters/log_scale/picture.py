"""The picture of lesson 02's methods: the stretches that each kind of draw finds equally likely."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from lecture08.chapters.log_scale.knobs import Knobs
from lecture08.show.diagram import Panel, cells, spread
from lecture08.show.plotting import BLUE, ORANGE
from lecture08.show.sentences import Text, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PARTS = 5


def ruler(ax: Axes, knobs: Knobs, step: str, colour: str) -> None:
    """The range in blocks, each with the step across it. Their ends would give the answer."""
    left, right = 0.08, 0.92
    cells(ax, [[colour] * PARTS], (left, 0.35, right, 0.75))
    for x in spread(PARTS, left, right):
        ax.text(x, 0.55, step, color="white", ha="center", va="center", size=16)
    for x, rate in [(left, knobs.low), (right, knobs.high)]:
        ax.plot([x, x], [0.27, 0.75], color="black", lw=1.5)
        ax.text(x, 0.15, plain(rate, 3), ha="center", va="center", size=17)


def panels(knobs: Knobs, text: Text) -> list[Panel]:
    amount = f"+{(knobs.high - knobs.low) / PARTS:.2g}"
    factor = f"×{(knobs.high / knobs.low) ** (1 / PARTS):.3g}"
    draw = partial(ruler, knobs=knobs)
    return [
        Panel(text("panel_uniform"), partial(draw, step=amount, colour=BLUE)),
        Panel(text("panel_log_uniform"), partial(draw, step=factor, colour=ORANGE)),
    ]
