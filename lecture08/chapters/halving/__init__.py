"""Lesson 06: successive halving."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from lecture08.chapters.halving import faults, picture
from lecture08.chapters.halving.knobs import Knobs
from lecture08.chapters.halving.replay import Search
from lecture08.chapters.halving.report import report, report_no_epochs, report_schedule
from lecture08.chapters.halving.results import Brackets, Experiment, Schedule, Train, analyse
from lecture08.chapters.reviews import models, overlap
from lecture08.chapters.reviews.models import trainer_for
from lecture08.errors import LessonError
from lecture08.lesson import Lesson, run_chapter
from lecture08.show.diagram import with_picture

__all__ = ["Experiment", "Knobs", "Schedule", "Train", "present", "trainer_for"]
K = TypeVar("K", bound=Knobs)


def present(
    script_knobs: type[K],
    experiment: Callable[[K], Experiment],
    successive_halving: Search,
    cost: Callable[[Schedule], int],
    hyperband: Callable[[int, int], list[Schedule]],
) -> None:
    """Read the flags, run the script's experiment, and report on it.

    The script's `successive_halving` also runs every replayed search.
    """

    def main(lesson: Lesson[K]) -> None:
        knobs = lesson.knobs
        schedules = hyperband(knobs.max_epochs, knobs.eta)
        brackets = Brackets(brackets=schedules, bracket_costs=list(map(cost, schedules)))
        if knobs.schedule_only:
            lesson.faults = faults.find(lesson.running, knobs)
            boldest = partial(picture.panels, schedules[0])
            lesson.report(brackets, with_picture(report_schedule(brackets), boldest))
            return
        if knobs.model:
            probe = models.probe(knobs, [{"hidden": knobs.hidden_range[0], "warmup": knobs.warmup}])
            if knobs.warmup and "warmup" not in probe.read:
                raise LessonError(f"--warmup has no effect: {knobs.model} never reads 'warmup'")
            if not probe.has_epochs:
                lesson.report(brackets, report_no_epochs(brackets))
                return
        run = experiment(knobs)
        lesson.faults = faults.find(lesson.running, knobs, run)
        lesson.faults += overlap.faults_of(run.trainer.data)
        results = analyse(knobs, run, brackets, successive_halving)
        blocks = report(knobs, results, has_no_fault=not lesson.faults)
        lesson.report(results, with_picture(blocks, partial(picture.panels, results["schedule"])))

    run_chapter("06", script_knobs, main)
