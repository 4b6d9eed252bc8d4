"""Lesson 02: the log scale."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from lecture08.chapters.log_scale import figures
from lecture08.chapters.log_scale.report import judge, report
from lecture08.chapters.log_scale.results import (
    Knobs,
    Results,
    Sample,
    analyse,
    faults_of,
    impossible,
)
from lecture08.lesson import Lesson, run_chapter

__all__ = ["Knobs", "Sample", "present"]
K = TypeVar("K", bound=Knobs)


def present(script_knobs: type[K], experiment: Callable[[K], Mapping[str, Sample]]) -> None:
    def run(knobs: K) -> Results:
        return analyse(knobs, experiment(knobs))

    def main(lesson: Lesson[K]) -> None:
        knobs = lesson.knobs
        lesson.faults = faults_of(lesson.running, knobs)
        if knobs.live:
            lesson.warn()
            return figures.live(knobs, run, judge, lesson.figures).show()
        results = analyse(knobs, experiment(knobs), [fault.function for fault in lesson.faults])
        lesson.faults = lesson.faults or impossible(lesson.running, knobs, results)
        lesson.report(results, report(knobs, results))

    run_chapter("02", script_knobs, main)
