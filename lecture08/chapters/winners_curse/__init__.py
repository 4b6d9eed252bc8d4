"""Lesson 04: the winner's curse."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar, cast

from lecture08.chapters.reviews import overlap
from lecture08.chapters.winners_curse import faults, figures, picture
from lecture08.chapters.winners_curse.knobs import Knobs
from lecture08.chapters.winners_curse.models import train_models
from lecture08.chapters.winners_curse.report import curse_sentence, report
from lecture08.chapters.winners_curse.results import (
    Experiment,
    Optimisms,
    Practice,
    Results,
    analyse,
)
from lecture08.lesson import Lesson, run_chapter
from lecture08.show.diagram import with_picture

__all__ = ["Experiment", "Knobs", "Optimisms", "Practice", "present", "train_models"]
K = TypeVar("K", bound=Knobs)


def present(script_knobs: type[K], experiment: Callable[[K], Experiment]) -> None:
    """Read the flags, check the script's functions, run its experiment and show the report."""

    def main(lesson: Lesson[K]) -> None:
        knobs = lesson.knobs
        lesson.faults = faults.find(lesson.running, knobs)
        if knobs.live:
            lesson.warn()
            figures.live(knobs, curse_sentence, lesson.figures).show()
            return

        run = experiment(knobs)
        if run.models and not (knobs.data or knobs.model):
            lesson.faults += overlap.faults_of(run.models.trainer.data, pool=run.models.pool)
        # With no trained models, some keys of Results are missing. The report checks for that.
        results = cast(Results, analyse(knobs, run))
        faulty_functions = [fault.function for fault in lesson.faults]
        blocks = report(knobs, results, faulty_functions)
        lesson.report(results, with_picture(blocks, partial(picture.panels, knobs)))

    run_chapter("04", script_knobs, main)
