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

MOST_COLUMNS = 4  # of panels
MOST_CHOICES = 6  # that are labelled on one axis


def panels(figures: Figures, name: str, count: int) -> list[Axes]:
    """A figure with `count` panels that share their y axis."""
    count = max(count, 1)
    rows = 1 if count == 5 else math.ceil(count / MOST_COLUMNS)  # five look better in one row
    columns = math.ceil(count / rows)
    height = 6 if rows == 1 else 3.6 * rows
    grid = figures.new(name, rows, columns, height, sharey=True, squeeze=False)
    for spare in grid.flat[count:]:
        spare.remove()
    return list(grid.flat[:count])


def side_by_side(place: float, count: int) -> np.ndarray:
    """Where to draw `count` dots that belong at one place, so that none hides another."""
    return place + np.linspace(-0.3, 0.3, count + 2)[1:-1]


def short(text: str, most: int) -> str:
    """Cut the text to `most` characters. The end is kept, where names such as a__b__c differ."""
    text = printable(text)
    return text if len(text) <= most else "…" + text[1 - most :]


def numbers_first(value: Any) -> tuple[int, float, str]:
    """A key that sorts numbers by size, and then everything else by its label."""
    return (0, value, "") if is_number(value) else (1, 0, label_of(value))


class Panel:
    """One hyperparameter along the x axis. `configs` are all the trials that will be drawn."""

    def __init__(self, ax: Axes, name: str, axis: Axis, configs: Sequence[Config]) -> None:
        self.ax, self.name, self.axis = ax, name, axis
        values = [config[name] for config in configs if name in config]
        given = [value for value in values if value is not None]
        numeric = not isinstance(axis, Listed) and all(map(is_number, given))
        if None in values and len(set(map(label_of, values))) <= 2 * MOST_CHOICES:
            numeric = False  # as with max_depth: None is a choice like the others
        self.choices: dict[str, int] = {}  # each label's place, unless the axis is numeric
        if not numeric:
            for value in sorted(values, key=numbers_first):
                self.choices.setdefault(label_of(value), len(self.choices))
        self.log = numeric and isinstance(axis, Log) and all(value > 0 for value in given)

    def place(self, config: Config) -> float:
        """The trial's x. It is NaN, and so not drawn, if the trial has no value."""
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
        """Give the x axis its title and its ticks, once the trials are drawn."""
        self.ax.set_xlabel(short(title, 22))
        if self.choices:
            shown = range(len(self.choices))[:: math.ceil(len(self.choices) / MOST_CHOICES)]
            labels = [short(label, 10) for label, place in self.choices.items() if place in shown]
            if len("".join(labels)) > 16:  # too long to stand side by side
                self.ax.set_xticks(shown, labels, rotation=30, ha="right")
            else:
                self.ax.set_xticks(shown, labels)
            self.ax.set_xlim(-0.5, len(self.choices) - 0.5)
        elif self.log and np.isfinite(self.ax.dataLim.intervalx).all():
            log_x(self.ax, ticks=3)
            self.ax.tick_params("x", labelsize=15)  # 0.00001 is long for a narrow panel
        elif getattr(self.axis, "integer", False):
            whole_numbers(self.ax.xaxis, most=3)
        else:
            self.ax.locator_params("x", nbins=3)
