"""The last step of a project: the winner and the defaults on new seeds, and on the test set."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lecture08.engine.protocol import Watched
from lecture08.errors import LessonError
from lecture08.project.task import Run, Task
from lecture08.search import stats
from lecture08.search.learning_curves import Reading, read_curves
from lecture08.search.stats import Estimate

import numpy as np
from tqdm import tqdm

Retrain = Callable[[Task, dict[str, Any], int], Run]


class Side(NamedTuple):
    config: dict[str, Any]
    runs: list[Run]
    tests: np.ndarray  # each run's test score
    other_tests: np.ndarray  # the runs' mean score on each of the bootstrap's samples
    read: set[str]  # the hyperparameters that the model looked at


def retrained(
    task: Task, name: str, config: dict[str, Any], retrain: Retrain, seeds: range
) -> Side:
    runs = []
    read: set[str] = set()
    for seed in tqdm(seeds, desc=name, unit="run"):
        watched = Watched(config)
        try:
            runs.append(retrain(task, watched, seed))
        except FloatingPointError as error:
            raise LessonError(f"{name}, with the new seed {seed}: {error}") from None
        read |= watched.read
    tests = [task.score_of(run.test_predictions, task.test) for run in runs]
    others = [task.other_scores(run.test_predictions, task.test) for run in runs]
    return Side(config, runs, np.array(tests), np.mean(others, axis=0), read)


def gap_between(defaults: Side, winner: Side) -> Estimate:
    """The winner's mean test score minus the defaults'. Seeds and test rows both add noise."""
    from_rows = float(np.nanvar(winner.other_tests - defaults.other_tests, ddof=1))
    return stats.difference_interval(winner.tests, defaults.tests, from_rows)


def verdict_on(gap: Estimate, task: Task) -> str:
    """Either "tuned", "defaults" or "tie"."""
    above, below = ("tuned", "defaults") if task.higher_is_better else ("defaults", "tuned")
    return stats.verdict(gap, above, below, least=0)


def beats_guessing(side: Side, task: Task) -> bool:
    """Whether the side clearly beats a constant answer on the test set, if that has a score."""
    guesses = task.guesses(task.test)
    guessing = task.score_of(guesses, task.test)
    if np.isnan(guessing):
        return True
    others = task.other_scores(guesses, task.test)
    guesser = Side({}, [], np.full(len(side.tests), guessing), others, set())
    return verdict_on(gap_between(guesser, side), task) == "tuned"


def reading_of(run: Run, task: Task) -> Reading:
    """The shape of a run's curves. An error is here the distance from a perfect score."""
    train = np.abs(np.array(run.train_scores) - task.perfect)
    val = np.abs(np.array(run.val_scores) - task.perfect)
    return read_curves(train, val, abs(task.guessing(task.val) - task.perfect), run.noise())
