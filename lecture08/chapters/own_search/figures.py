"""Lesson 09's own figure. The others are the audit's."""

from lecture08.audit.results import Results
from lecture08.show.plotting import ANSWER, BLUE, GREY, ORANGE, Figures, percent_x

import numpy as np


def draw_winners_luck(results: Results, figures: Figures) -> None:
    """Draw three rows: the winner's score on each fold, their mean, and its estimate for new data.

    The last row is the answer, which is hidden while the class guesses.
    """
    ax = figures.new("luck", height=4.5)
    text = figures.text
    log = results["_log"]
    best = results["best"]
    interval = results["corrected_interval"]
    assert interval and log.folds.scores is not None
    winner_index = list(log.trials.rows).index(best["row"])
    fold_scores = log.folds.scores[winner_index]
    jitter = np.linspace(-0.2, 0.2, len(fold_scores))  # Equal scores must not hide each other.
    ax.plot(fold_scores, jitter, "o", color=GREY, ms=12)
    ax.plot(best["mean"], 1, "*", color=ORANGE, ms=24)
    ax.plot([interval["low"], interval["high"]], [2, 2], "|-", color=BLUE, ms=18, gid=ANSWER)
    ax.plot(results["corrected"], 2, "o", color=BLUE, ms=14, gid=ANSWER)
    ax.set_yticks(range(3), [text(row) for row in ("on_each_fold", "its_score", "on_new_data")])
    ax.set(xlabel=text("accuracy"), ylim=(2.6, -0.6))
    # An axis that ended just at the interval would give the answer away.
    left, _ = ax.get_xlim()
    ax.set_xlim(left=min(left, best["mean"] - 0.2))
    percent_x(ax)
