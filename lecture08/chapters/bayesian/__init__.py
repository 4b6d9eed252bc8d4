"""Lesson 07: Bayesian optimisation."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from lecture08.chapters.bayesian import picture
from lecture08.chapters.bayesian.knobs import Knobs
from lecture08.chapters.bayesian.problems import Classifier, Objective, Problem
from lecture08.chapters.bayesian.report import report
from lecture08.chapters.bayesian.results import analyse
from lecture08.chapters.bayesian.walk import Method, Search, walk
from lecture08.lesson import Lesson, run_chapter
from lecture08.show.diagram import with_picture

import numpy as np

__all__ = ["Classifier", "Knobs", "Objective", "Problem", "Search", "present"]
K = TypeVar("K", bound=Knobs)


def present(
    script_knobs: type[K],
    experiment: Callable[[K, Problem], Mapping[str, Sequence[np.ndarray]]],
    *functions: Callable[..., Any],
) -> None:
    """Read the flags, run the script's experiment, and report on it.

    `functions` are the script's choose_problem, bayesian_search and expected_improvement.
    """
    method = Method(*functions)

    def main(lesson: Lesson[K]) -> None:
        knobs = lesson.knobs
        problem = method.choose_problem(knobs)
        with warnings.catch_warnings(), lesson.without_sklearn_checks():
            # scikit-learn warns when a kernel ends at its bounds, as it often does with few trials.
            warnings.filterwarnings("ignore", module="sklearn.gaussian_process")
            losses = experiment(knobs, problem)
            # The 1 makes these random numbers independent of the script's, which has the same seed.
            short_search = walk(method, lesson.running, np.random.default_rng([knobs.seed, 1]))
        lesson.faults = short_search.faults
        results = analyse(problem, losses, short_search)
        blocks = report(knobs, results)
        lesson.report(results, with_picture(blocks, picture.panels))

    run_chapter("07", script_knobs, main)
