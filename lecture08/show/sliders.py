"""--live: a window whose picture and verdict follow the sliders."""

import textwrap
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from lecture08.errors import LessonError
from lecture08.search.space import Scale
from lecture08.show.plotting import BLUE, Figures
from lecture08.show.redraw import Redraw, wipe
from lecture08.show.report import Block, render


class Sliders:
    """A window that calls `view(axes, **values)` whenever a slider moves.

    `view` draws on the axes, and returns the verdict: the sentence to write under them.
    Each keyword is one slider: its scale and its first value. Its label is `slider_NAME`.
    """

    def __init__(
        self,
        figures: Figures,
        view: Callable[..., Block],
        panels: int,
        **knobs: tuple[Scale, float],
    ) -> None:
        if not figures.windowed:
            raise LessonError("--live needs a display and no --no-show; run the lesson without it")
        from matplotlib.widgets import Slider

        self.figures, self.view = figures, view
        self.values = {name: value for name, (_, value) in knobs.items()}
        self.figure = figure = figures.blank("live", 7.6, layout=None)
        margins = {"left": 0.13, "right": 0.97, "top": 0.87, "bottom": 0.45, "wspace": 0.2}
        self.axes = figure.subplots(1, panels, gridspec_kw=margins, squeeze=False)[0]
        caption = figure.add_axes((0.05, 0.21, 0.9, 0.13))
        caption.axis("off")
        self.verdict = caption.text(0, 0.5, "", va="center", size=17)
        self.redraw = Redraw(figure)
        self.sliders: dict[str, Any] = {}
        self.scales = {}
        self.pending = False  # whether the timer is about to call `update`
        self.timer = figure.canvas.new_timer(interval=1)
        self.timer.single_shot = True
        self.timer.add_callback(self.update)
        for row, (name, (scale, value)) in enumerate(knobs.items()):
            scale = replace(scale, low=min(scale.low, value), high=max(scale.high, value))
            ax = figure.add_axes((0.27, 0.16 - 0.045 * row, 0.6, 0.035))
            label = figures.text(f"slider_{name}")
            start = scale.position(value)
            style: dict[str, Any] = dict(color=BLUE, initcolor="none", handle_style={"size": 16})
            slider = Slider(ax, label, 0, 1, valinit=start, **style)
            slider.drawon = False  # `update` redraws it, with the rest
            slider.on_changed(partial(self.moved, name))
            self.sliders[name] = slider
            self.scales[name] = scale
        self.update()

    def moved(self, name: str, position: float) -> None:
        """Note the new value, and draw it later: a drag sends more events than can be drawn."""
        self.values[name] = self.scales[name].at(position, digits=2)
        if not self.pending:
            self.pending = True
            self.timer.start()

    def update(self) -> None:
        self.pending = False
        text = self.figures.text
        for ax in self.axes:
            wipe(ax)
        try:
            verdict = render(self.view(self.axes, **self.values), text)["text"]
        except LessonError as error:  # such as a low bound dragged past the high one
            verdict = str(error)
        line_length = 96 if text.lang == "en" else 56
        self.verdict.set_text(textwrap.fill(verdict, line_length))
        moving = [self.verdict]
        for name, slider in self.sliders.items():
            slider.valtext.set_text(f"{self.values[name]:g}")
            moving += [slider.poly, slider.valtext, *slider.ax.lines]
        self.redraw(self.axes, moving)

    def show(self) -> None:
        vars(self.figure)["sliders"] = self  # keeps this alive: matplotlib's callbacks do not
        self.figures.show()
