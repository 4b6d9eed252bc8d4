"""Lesson 09's own figure. The others are the audit's."""

from lecture08.audit.results import Results
from lecture08.show.plotting import ANSWER, BLUE, GREY, ORANGE, Figures, percent_x

import numpy as np


def luck(results: Results, figures: Figures) -> None:
    """The winner's score on each fold, which a guess may go by, and what to expect on new data."""
    ax, text, log = figures.new("luck", height=4.5), figures.text, results["_log"]
    interval, best = results["corrected_interval"], results["best"]
    assert interval and log.folds.scores is not None
    folds = log.folds.scores[list(log.trials.rows).index(best["row"])]
    ax.plot(folds, np.linspace(-0.2, 0.2, len(folds)), "o", color=GREY, ms=12)
    ax.plot(best["mean"], 1, "*", color=ORANGE, ms=24)
    ax.plot([interval["low"], interval["high"]], [2, 2], "|-", color=BLUE, ms=18, gid=ANSWER)
    ax.plot(results["corrected"], 2, "o", color=BLUE, ms=14, gid=ANSWER)
    ax.set_yticks(range(3), [text(row) for row in ("on_each_fold", "its_score", "on_new_data")])
    ax.set(xlabel=text("accuracy"), ylim=(2.6, -0.6))
    ax.set_xlim(left=min(ax.get_xlim()[0], best["mean"] - 0.2))  # which gives no answer away
    percent_x(ax)
