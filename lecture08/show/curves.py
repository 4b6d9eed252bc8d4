"""Draw a run's learning curves, for lesson 11 and for a project's report."""

from typing import TYPE_CHECKING

from lecture08.show.plotting import BLACK, BLUE, GREY, ORANGE, whole_numbers
from lecture08.show.sentences import Text

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_curves(
    ax: "Axes", train: np.ndarray, dev: np.ndarray, best_epoch: int | None, text: Text
) -> None:
    """Both curves by epoch, with a star on the epoch that is kept. That is counted from 0."""
    epochs = np.arange(1, len(dev) + 1)
    marker = "o" if len(epochs) == 1 else ""
    ax.plot(epochs, train, "--", marker=marker, color=BLUE, label=text("on_training"))
    ax.plot(epochs, dev, marker=marker, color=ORANGE, label=text("on_validation"))
    if best_epoch is not None:
        star = epochs[best_epoch], dev[best_epoch]
        ax.plot(*star, "*", color=BLACK, ms=16, clip_on=False, label=text("best_epoch"))
    ax.set_xlabel(text("epoch"))
    whole_numbers(ax.xaxis, most=4)


def plot_guessing(ax: "Axes", level: float, text: Text) -> None:
    ax.axhline(level, color=GREY, ls=":", lw=2, label=text("guessing_level"))
