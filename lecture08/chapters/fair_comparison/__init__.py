"""Lesson 10: a fair comparison."""

from collections.abc import Callable
from typing import TypeVar

from lecture08.chapters.fair_comparison import faults
from lecture08.chapters.fair_comparison.knobs import Knobs
from lecture08.chapters.fair_comparison.report import report
from lecture08.chapters.fair_comparison.results import (
    Comparison,
    Experiment,
    analyse,
    refuse_overridden_rates,
    sides_of,
)
from lecture08.chapters.reviews import overlap
from lecture08.lesson import Lesson, run_chapter

__all__ = ["Comparison", "Experiment", "Knobs", "present"]
K = TypeVar("K", bound=Knobs)


def present(script_knobs: type[K], experiment: Callable[[K], Experiment]) -> None:
    """Read the flags, run the script's experiment, and report on it."""

    def main(lesson: Lesson[K]) -> None:
        run = experiment(lesson.knobs)
        sides = sides_of(run, lesson.knobs)
        refuse_overridden_rates(run, sides)
        lesson.faults = faults.find(lesson.running, run, sides)
        lesson.faults += overlap.faults_of(run.trainer.data)
        results = analyse(run, sides)
        lesson.report(results, report(results, has_no_fault=not lesson.faults))

    run_chapter("10", script_knobs, main)
