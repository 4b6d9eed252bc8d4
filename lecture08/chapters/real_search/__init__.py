"""Lesson 03: a real search."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from lecture08.chapters.real_search import faults, picture
from lecture08.chapters.real_search.knobs import Knobs
from lecture08.chapters.real_search.report import report
from lecture08.chapters.real_search.results import Experiment, RandomConfig, Search, analyse
from lecture08.chapters.reviews import models, overlap
from lecture08.chapters.reviews.models import trainer_for
from lecture08.engine.gru_plain import TrainOne
from lecture08.lesson import Lesson, run_chapter
from lecture08.show.diagram import with_picture

__all__ = ["Experiment", "Knobs", "Search", "present", "trainer_for"]
K = TypeVar("K", bound=Knobs)


def present(
    script_knobs: type[K],
    experiment: Callable[[K], Experiment],
    random_config: RandomConfig,
    train_one: TrainOne,
) -> None:
    """Read the flags, run the script's experiment, check its functions and show the report.

    `random_config` is called again to learn its ranges. `train_one` also trains the sweep of
    learning rates, and retrains the winners on fresh seeds.
    """

    def main(lesson: Lesson[K]) -> None:
        knobs = models.without_unread(lesson.knobs)
        run = experiment(knobs)
        results = analyse(knobs, run, random_config, train_one)
        example_config = results["trials"][-1]["config"]
        lesson.faults = faults.find(lesson.running, example_config)
        lesson.faults += overlap.faults_of(run.trainer.data)
        grid_filled = models.has_new_values(knobs, lesson.knobs)
        blocks = report(knobs, results, "train_one" in lesson.edited, grid_filled)
        lesson.report(results, with_picture(blocks, partial(picture.panels, results["data"])))

    run_chapter("03", script_knobs, main)
