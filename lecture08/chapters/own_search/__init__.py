"""Lesson 09: audit your own search."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from lecture08.chapters.own_search.knobs import Knobs
from lecture08.chapters.own_search.report import report
from lecture08.chapters.own_search.results import HeldOut, analyse
from lecture08.lesson import Lesson, run_chapter
from lecture08.search import stats
from lecture08.show.report import note

__all__ = ["Experiment", "Knobs", "present"]
K = TypeVar("K", bound=Knobs)


class Experiment(NamedTuple):
    search: Any  # fitted
    held_out_scores: list[float]  # each trial's accuracy on rows that the search never saw
    held_out_rows: int


def present(script_knobs: type[K], experiment: Callable[[K], Experiment]) -> None:
    def main(lesson: Lesson[K]) -> None:
        knobs = lesson.knobs
        if knobs.log:
            results = analyse(knobs.log, knobs, f"--log {knobs.log}")
            lesson.figures.allow_for(results["hyperparameters"], results["score"], results["top"])
            return lesson.report(results, report(results))
        search, scores, rows = experiment(knobs)
        results = analyse(search, knobs, "the search")
        best, tied = results["best"]["row"], results["tied"] or []
        others = [row for row in results["_log"].trials.rows if row != best and row not in tied]
        if results["score"] == "mean_test_score" and search.scoring in (None, "accuracy"):
            results["held_out"] = HeldOut(
                rows=rows,
                winner=stats.rate_interval(round(scores[best - 1] * rows), rows),
                tied=[scores[row - 1] for row in tied],
                others=[scores[row - 1] for row in others],
            )
        lesson.report(results, [note("the_search"), *report(results)])

    run_chapter("09", script_knobs, main)
