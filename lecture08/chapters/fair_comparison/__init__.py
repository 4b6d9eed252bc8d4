"""Lesson 10: a fair comparison."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from lecture08.chapters.fair_comparison import contenders, faults, picture
from lecture08.chapters.fair_comparison.contenders import settings
from lecture08.chapters.fair_comparison.knobs import Knobs
from lecture08.chapters.fair_comparison.report import report
from lecture08.chapters.fair_comparison.results import (
    Comparison,
    Experiment,
    analyse,
    sides_of,
)
from lecture08.chapters.reviews import models, overlap
from lecture08.chapters.reviews.models import trainer_for
from lecture08.lesson import Lesson, run_chapter
from lecture08.show.diagram import with_picture

__all__ = ["Comparison", "Experiment", "Knobs", "present", "settings", "trainer_for"]
K = TypeVar("K", bound=Knobs)


def present(script_knobs: type[K], experiment: Callable[[K], Experiment]) -> None:
    """Read the flags, run the script's experiment, and report on it."""

    def main(lesson: Lesson[K]) -> None:
        knobs = lesson.knobs
        pair = lesson.running.probe("contenders(knobs)", lambda function: function(knobs))
        if knobs.model and pair:  # A short trial shows this before the whole experiment would.
            probe = models.probe(knobs, pair)
            if "lr" not in probe.read:
                lesson.report({}, models.report_no_rate())
                return
            contenders.refuse_unread(knobs.model, pair, probe.read, probe.optional)
        run = experiment(knobs)
        sides = sides_of(run, knobs)
        shared_rates = [side.shared_rate for side in sides.values()]
        contenders.refuse_overridden_rates(run.contenders, shared_rates)
        if knobs.model:
            contenders.refuse_unread(knobs.model, run.contenders, run.trainer.read)
        lesson.faults = faults.find(lesson.running, run, sides)
        lesson.faults += overlap.faults_of(run.trainer.data)
        results = analyse(run, sides)
        blocks = report(knobs, results, has_no_fault=not lesson.faults)
        lesson.report(results, with_picture(blocks, partial(picture.panels, knobs)))

    run_chapter("10", script_knobs, main)
