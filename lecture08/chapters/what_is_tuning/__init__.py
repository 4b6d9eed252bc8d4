"""Lesson 00: what is tuning?"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from lecture08.chapters.what_is_tuning import faults, picture
from lecture08.chapters.what_is_tuning.knobs import Knobs
from lecture08.chapters.what_is_tuning.report import report
from lecture08.chapters.what_is_tuning.results import Choice, Experiment, Points, Trial, analyse
from lecture08.lesson import Lesson, run_chapter
from lecture08.show.diagram import with_picture

__all__ = ["Choice", "Experiment", "Knobs", "Points", "Trial", "present"]
K = TypeVar("K", bound=Knobs)


def present(script_knobs: type[K], experiment: Callable[[K], Experiment]) -> None:
    """Read the flags, run the script's experiment, check its functions and show the report."""

    def main(lesson: Lesson[K]) -> None:
        with warnings.catch_warnings():
            # NumPy warns when a polynomial has more coefficients than there are points.
            warnings.filterwarnings("ignore", "The fit may be poorly conditioned")
            run = experiment(lesson.knobs)
        lesson.faults = faults.find(lesson.running, run)
        results = analyse(run, lesson.running)
        panels = partial(picture.panels, run)
        lesson.report(results, with_picture(report(lesson.knobs, results), panels, arrows=False))

    run_chapter("00", script_knobs, main)
