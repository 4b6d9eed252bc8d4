"""Lesson 01: grid or random?"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from lecture08.chapters.grid_vs_random import faults, figures, picture
from lecture08.chapters.grid_vs_random.knobs import Knobs
from lecture08.chapters.grid_vs_random.report import report, verdict_sentence
from lecture08.chapters.grid_vs_random.results import Duel, Method, Score, analyse
from lecture08.chapters.grid_vs_random.surface import Surface
from lecture08.lesson import Lesson, run_chapter
from lecture08.show.diagram import with_picture

__all__ = ["Duel", "Knobs", "Score", "present"]
K = TypeVar("K", bound=Knobs)


def present(
    script_knobs: type[K], experiment: Callable[[K], Sequence[Duel]], *functions: Callable[..., Any]
) -> None:
    """Read the flags, check the script's functions, run its experiment and show the report.

    `functions` are the script's objective, grid search and random search, in that order.
    """
    method = Method(*functions)

    def main(lesson: Lesson[K]) -> None:
        knobs = lesson.knobs
        lesson.faults = faults.find(lesson.running, knobs)
        if knobs.live:
            lesson.warn()
            figures.live(knobs, method, verdict_sentence, lesson.figures).show()
            return

        surface = Surface(method.objective, knobs.peak, knobs.width)
        duels = experiment(knobs)
        results = analyse(knobs, method, surface, duels, faulty=bool(lesson.faults))
        if not lesson.faults:
            lesson.faults = faults.impossible(lesson.running, duels, results)
        blocks = report(knobs, method, surface, results, faulty=bool(lesson.faults))
        lesson.report(results, with_picture(blocks, partial(picture.panels, knobs), arrows=False))

    run_chapter("01", script_knobs, main)
