"""Lesson 02: the log scale.

The script holds the method, and this folder checks it and shows it:

    knobs.py      which values the script's knobs may have
    faults.py     the checks that the script's functions still do what they should
    results.py    the numbers that follow from the experiment
    report.py     which sentences, tables and figures are shown, and in what order
    figures.py    the drawing
    NN.toml       the sentences themselves, in English and Chinese
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from lecture08.chapters.log_scale import faults, figures, picture
from lecture08.chapters.log_scale.knobs import Knobs
from lecture08.chapters.log_scale.report import report, verdict_sentence
from lecture08.chapters.log_scale.results import Results, Sample, analyse
from lecture08.lesson import Lesson, run_chapter
from lecture08.show.diagram import with_picture

# Lecturers' copies of the script import these names, so none may be removed.
__all__ = ["Knobs", "Sample", "present"]

K = TypeVar("K", bound=Knobs)


def present(script_knobs: type[K], experiment: Callable[[K], Mapping[str, Sample]]) -> None:
    """Read the flags, check the script's functions, run its experiment and show the report."""

    def results_for(knobs: K) -> Results:
        return analyse(knobs, experiment(knobs))

    def main(lesson: Lesson[K]) -> None:
        knobs = lesson.knobs
        lesson.faults = faults.find(lesson.running, knobs)
        if knobs.live:
            lesson.warn()
            figures.live(knobs, results_for, verdict_sentence, lesson.figures).show()
            return

        faulty_functions = [fault.function for fault in lesson.faults]
        results = analyse(knobs, experiment(knobs), faulty_functions)
        if not lesson.faults:
            lesson.faults = faults.impossible(lesson.running, knobs, results)
        blocks = report(knobs, results)
        lesson.report(results, with_picture(blocks, partial(picture.panels, knobs), arrows=False))

    run_chapter("02", script_knobs, main)
