"""Lesson 09: audit your own search."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from lecture08.audit.report import report
from lecture08.audit.results import analyse
from lecture08.chapters.own_search import picture
from lecture08.chapters.own_search.held_out import (
    Experiment,
    check_of_audit,
    faults_of,
    held_out_results,
    rows_used,
)
from lecture08.chapters.own_search.knobs import Knobs
from lecture08.chapters.own_search.plain_words import is_as_shipped, made_plain
from lecture08.lesson import Lesson, run_chapter
from lecture08.show.diagram import with_picture
from lecture08.show.report import note

__all__ = ["Experiment", "Knobs", "present"]
K = TypeVar("K", bound=Knobs)


def audit_log(lesson: Lesson[K]) -> None:
    """With --log: audit the user's file, and run no search."""
    knobs = lesson.knobs
    results = analyse(knobs.log, knobs, f"--log {knobs.log}")
    lesson.figures.allow_for(
        results["hyperparameters"], results["score"], results["top"], results["_titles"]
    )
    lesson.report(results, report(results))


def audit_experiment(lesson: Lesson[K], experiment: Experiment) -> None:
    """Audit the script's own search, and check the audit on the script's test set."""
    search = experiment.search
    used = rows_used(lesson.running, lesson.knobs, search)
    lesson.faults = faults_of(used)
    results = analyse(search, lesson.knobs, "the search")
    results["cheapest"] = None  # These fits take milliseconds, so their times are mostly noise.

    trials = results["rows"]  # The audit reads the search as a table with a row for each trial.
    splits = search.n_splits_
    if used.searched:
        opening = note("the_search", trials=trials, splits=splits, rows=len(used.searched[0]))
    else:  # The script was edited, and it is not known how many rows its search saw.
        opening = note("some_search", trials=trials, splits=splits)
    blocks = [opening, *report(results)]
    all_results = dict(results)

    test_results = None if lesson.faults else held_out_results(experiment, results)
    if test_results:
        blocks += check_of_audit(results, test_results)
        all_results["held_out"] = test_results
    if used.searched and is_as_shipped(results, search):
        blocks = list(made_plain(blocks, results, splits, rows=len(used.searched[0])))
    lesson.report(all_results, with_picture(blocks, partial(picture.panels, trials, splits)))


def present(script_knobs: type[K], experiment: Callable[[K], Experiment]) -> None:
    """Read the flags, and audit either the user's log or the script's own search."""

    def main(lesson: Lesson[K]) -> None:
        if lesson.knobs.log:
            audit_log(lesson)
        else:
            with lesson.without_sklearn_checks():
                finished = experiment(lesson.knobs)
            audit_experiment(lesson, finished)

    run_chapter("09", script_knobs, main)
