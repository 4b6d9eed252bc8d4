"""Score against each hyperparameter, for any table of trials."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from lecture08.errors import printable
from lecture08.search.space import Axis, Config, Listed, Log, is_number, label_of
from lecture08.show.plotting import Figures, log_x, whole_numbers

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_COLUMNS, MOST_CHOICES = 4, 6


def panels(figures: Figures, name: str, count: int) -> list[Axes]:
    """A figure with `count` panels that share their y axis."""
    rows = math.ceil(max(count, 1) / (5 if count == 5 else MOST_COLUMNS))
    columns = math.ceil(max(count, 1) / rows)
    grid = figures.new(
        name, rows, columns, 6 if rows == 1 else 3.6 * rows, sharey=True, squeeze=False
    )
    for spare in grid.flat[max(count, 1) :]:
        spare.remove()
    return list(grid.flat[: max(count, 1)])


def side_by_side(place: float, count: int) -> np.ndarray:
    """Where to draw `count` dots that belong at one place, so that none hides another."""
    return place + np.linspace(-0.3, 0.3, count + 2)[1:-1]


def short(text: str, most: int) -> str:
    text = printable(text)
    return text if len(text) <= most else "…" + text[1 - most :]


class Panel:
    """One knob along the x axis. `configs` are all the trials that will be drawn."""

    def __init__(self, ax: Axes, name: str, axis: Axis, configs: Sequence[Config]) -> None:
        self.ax, self.name, self.axis = ax, name, axis
        values = [config[name] for config in configs if name in config]
        numeric = not isinstance(axis, Listed) and all(v is None or is_number(v) for v in values)
        if None in values and len(set(map(label_of, values))) <= 2 * MOST_CHOICES:
            numeric = False  # as with max_depth: None is a choice like the others
        ordered = sorted(values, key=lambda v: (0, v, "") if is_number(v) else (1, 0, label_of(v)))
        labels = [] if numeric else list(dict.fromkeys(map(label_of, ordered)))
        self.choices = {label: place for place, label in enumerate(labels)}
        self.log = numeric and isinstance(axis, Log) and all(v is None or v > 0 for v in values)

    def place(self, config: Config) -> float:
        if self.name not in config:
            return math.nan
        value = config[self.name]
        if self.choices:
            return self.choices[label_of(value)]
        return math.nan if value is None else value

    def plot(self, configs: Sequence[Config], scores: Sequence[float], **style: Any) -> None:
        self.ax.plot([self.place(config) for config in configs], scores, ls="", **style)

    def mark_at_edge(self, configs: Sequence[Config], height: float = 0.02, **style: Any) -> None:
        """Marks along an edge, for trials with no score to show."""
        if configs:
            along_edge = {"transform": self.ax.get_xaxis_transform(), "marker": "x"}
            self.plot(configs, [height] * len(configs), **(along_edge | style))

    def label(self, title: str) -> None:
        self.ax.set_xlabel(short(title, 22))
        if self.choices:
            shown = range(len(self.choices))[:: math.ceil(len(self.choices) / MOST_CHOICES)]
            labels = [short(label, 10) for label, place in self.choices.items() if place in shown]
            tilt: dict[str, Any] = (
                {"rotation": 30, "ha": "right"} if len("".join(labels)) > 16 else {}
            )
            self.ax.set_xticks(shown, labels, **tilt)
            self.ax.set_xlim(-0.5, len(self.choices) - 0.5)
        elif self.log and np.isfinite(self.ax.dataLim.intervalx).all():
            log_x(self.ax, ticks=3)
            self.ax.tick_params("x", labelsize=15)  # 0.00001 is long for a narrow panel
        elif getattr(self.axis, "integer", False):
            whole_numbers(self.ax.xaxis, most=3)
        else:
            self.ax.locator_params("x", nbins=3)
