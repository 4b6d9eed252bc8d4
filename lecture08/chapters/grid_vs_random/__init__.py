"""Lesson 01: grid or random?"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from lecture08.chapters.grid_vs_random import faults, figures
from lecture08.chapters.grid_vs_random.report import judge, report
from lecture08.chapters.grid_vs_random.results import Duel, Knobs, Method, Score, analyse
from lecture08.chapters.grid_vs_random.surface import Surface
from lecture08.lesson import Lesson, run_chapter

__all__ = ["Duel", "Knobs", "Score", "present"]
K = TypeVar("K", bound=Knobs)


def present(
    script_knobs: type[K], experiment: Callable[[K], Sequence[Duel]], *functions: Callable[..., Any]
) -> None:
    """Run the script. `functions` are its objective, grid search and random search."""
    method = Method(*functions)

    def main(lesson: Lesson[K]) -> None:
        knobs = lesson.knobs
        lesson.faults = faults.find(lesson.running, knobs)
        if knobs.live:
            lesson.warn()
            return figures.live(knobs, method, judge, lesson.figures).show()
        surface = Surface(method.objective, knobs.peak, knobs.width)
        duels = experiment(knobs)
        results = analyse(knobs, method, surface, duels, sound=not lesson.faults)
        lesson.faults = lesson.faults or faults.impossible(lesson.running, duels, results)
        lesson.report(results, report(knobs, method, surface, results, sound=not lesson.faults))

    run_chapter("01", script_knobs, main)
