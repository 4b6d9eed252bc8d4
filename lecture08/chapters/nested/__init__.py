"""Lesson 08: nested cross-validation."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from lecture08.chapters.nested import faults, picture
from lecture08.chapters.nested.knobs import Knobs
from lecture08.chapters.nested.report import report
from lecture08.chapters.nested.results import Estimates, Experiment, analyse, random_configs
from lecture08.lesson import Lesson, run_chapter
from lecture08.show.diagram import with_picture

__all__ = ["Estimates", "Experiment", "Knobs", "present", "random_configs"]
K = TypeVar("K", bound=Knobs)


def present(script_knobs: type[K], experiment: Callable[[K], Experiment]) -> None:
    """Read the flags, run the script's experiment, and report on it."""

    def main(lesson: Lesson[K]) -> None:
        results = analyse(lesson.knobs, experiment(lesson.knobs), lesson.running)
        lesson.faults = faults.find(lesson.running)
        if not lesson.faults:
            lesson.faults = faults.impossible(lesson.running, results)
        blocks = report(lesson.knobs, results, has_no_fault=not lesson.faults)
        lesson.report(
            results, with_picture(blocks, partial(picture.panels, lesson.knobs), arrows=False)
        )

    run_chapter("08", script_knobs, main)
