"""Lesson 11: tuning a network."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from lecture08.chapters.reviews import models
from lecture08.chapters.tuning_a_network import faults, picture
from lecture08.chapters.tuning_a_network.knobs import Knobs
from lecture08.chapters.tuning_a_network.report import report
from lecture08.chapters.tuning_a_network.results import Experiment, analyse
from lecture08.chapters.tuning_a_network.runs_to_read import trainer_for
from lecture08.lesson import Lesson, run_chapter
from lecture08.show.diagram import with_picture

__all__ = ["Experiment", "Knobs", "present", "trainer_for"]
K = TypeVar("K", bound=Knobs)


def present(script_knobs: type[K], experiment: Callable[[K], Experiment]) -> None:
    """Read the flags, run the script's experiment, and report on it."""

    def main(lesson: Lesson[K]) -> None:
        knobs = lesson.knobs
        config = lesson.running.probe("default_config(knobs)", lambda function: function(knobs))
        if config and "lr" not in models.probe(knobs, [config]).read:
            lesson.report({}, models.report_no_rate())
            return
        run = experiment(knobs)
        lesson.faults = faults.find(lesson.running, run)
        results = analyse(knobs, run)
        blocks = report(knobs, results)
        lesson.report(results, with_picture(blocks, partial(picture.panels, knobs)))

    run_chapter("11", script_knobs, main)
