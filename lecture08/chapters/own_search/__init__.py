"""Lesson 09: audit your own search."""

from collections.abc import Callable
from typing import TypeVar

from lecture08.audit.report import report
from lecture08.audit.results import analyse
from lecture08.chapters.own_search.held_out import (
    Experiment,
    Knobs,
    check,
    faults_of,
    held_out,
    rows_used,
)
from lecture08.chapters.own_search.plain_words import is_as_shipped, made_plain
from lecture08.lesson import Lesson, run_chapter
from lecture08.show.report import note

__all__ = ["Experiment", "Knobs", "present"]
K = TypeVar("K", bound=Knobs)


def present(script_knobs: type[K], experiment: Callable[[K], Experiment]) -> None:
    def main(lesson: Lesson[K]) -> None:
        knobs = lesson.knobs
        if knobs.log:
            results = analyse(knobs.log, knobs, f"--log {knobs.log}")
            lesson.figures.allow_for(
                results["hyperparameters"], results["score"], results["top"], results["_titles"]
            )
            return lesson.report(results, report(results))
        run = experiment(knobs)
        used = rows_used(lesson.running, knobs, run.search)
        lesson.faults = faults_of(used)
        results = analyse(run.search, knobs, "the search")
        results["cheapest"] = None  # these fits take milliseconds, so their times are mostly noise
        counts = dict(trials=results["rows"], splits=run.search.n_splits_)
        if used.searched:
            opening = note("the_search", **counts, rows=len(used.searched[0]))
        else:
            opening = note("some_search", **counts)
        blocks, more = [opening, *report(results)], {}
        if not lesson.faults and (checked := held_out(run, results)):
            blocks, more = [*blocks, *check(results, checked)], {"held_out": checked}
        if used.searched and is_as_shipped(results, run.search):
            blocks = list(made_plain(blocks, results, run.search.n_splits_, len(used.searched[0])))
        lesson.report({**results, **more}, blocks)

    run_chapter("09", script_knobs, main)
