"""From lesson 04's draws to its results, beside the exact theory that checks them."""

from pathlib import Path
from typing import NamedTuple, TypedDict

from lecture08.chapters.winners_curse import resampling
from lecture08.chapters.winners_curse.models import Differences, Knobs, Models, differences
from lecture08.chapters.winners_curse.resampling import Causes, EpochChoice, Gaps
from lecture08.engine.gru_trainer import Trial
from lecture08.engine.trials import Training
from lecture08.files.review_file import Facts
from lecture08.search import stats
from lecture08.search.stats import Estimate

import numpy as np
import scipy
from numpy.typing import ArrayLike

Optimisms = dict[int, list[float]]  # K -> the winner's optimism in each draw


class Practice(NamedTuple):
    luck: dict[int, Optimisms]  # by the size of the validation set
    untouched: list[float]  # the optimism of a test score that had no part in the choice
    chosen_on_test: list[float]


class Experiment(NamedTuple):
    theory: dict[int, Optimisms]
    models: Models | None = None
    practice: Practice | None = None


class Theory(TypedDict):
    dev_size: int
    candidates: int
    exact: float
    simulated: float


class Measured(TypedDict):
    dev_size: int
    candidates: int
    optimism: Estimate


class Cure(TypedDict):
    n: int
    untouched: Estimate
    chosen_on_test: Estimate


class TheoryResults(TypedDict):
    theory: list[Theory]
    as_theory: bool  # whether the script's simulation agrees with it


class TrainedResults(TheoryResults, Training):
    data: Facts
    trials: list[Trial]
    lesson_03: Differences


class Results(TrainedResults, Gaps):
    pool: int
    practice: list[Measured]
    cure: Cure
    why: Causes
    epochs: EpochChoice
    _draws: Practice


def exact(accuracy: float, n: int, candidates: ArrayLike) -> np.ndarray:
    """The winner's mean optimism among equal, independent models scored on n examples."""
    at_most_j = scipy.special.bdtr(np.arange(n), n, accuracy)  # one model gets j or fewer right
    best = 1 - np.mean(np.power.outer(at_most_j, candidates), axis=0)
    return np.round(best - accuracy, 10) + 0.0


def chances_of_scores(accuracy: float, n: int, count: int) -> np.ndarray:
    """The chance that the best of `count` equal models gets 0, 1, ..., n examples right."""
    return np.diff(scipy.special.bdtr(np.arange(n + 1), n, accuracy) ** count, prepend=0)


def fits_theory(accuracy: float, n: int, count: int, optimisms: ArrayLike) -> bool:
    """Whether these could be the optimisms of the best of `count` equal models."""
    chances = chances_of_scores(accuracy, n, count)
    values = np.arange(n + 1) / n - accuracy
    mean = chances @ values
    return stats.fits_theory(optimisms, mean, chances @ (values - mean) ** 2, jump=1 / n)


def analyse(knobs: Knobs, experiment: Experiment, folder: Path) -> TheoryResults:
    """As much of `Results` as the experiment allows. `folder` is the script's."""
    theory = [
        Theory(
            dev_size=n,
            candidates=count,
            exact=float(exact(knobs.accuracy, n, count)),
            simulated=round(float(np.mean(draws)), 10),
        )
        for n, luck in experiment.theory.items()
        for count, draws in luck.items()
    ]
    as_theory = all(
        fits_theory(knobs.accuracy, n, count, draws)
        for n, luck in experiment.theory.items()
        for count, draws in luck.items()
    )
    models, practice = experiment.models, experiment.practice
    if not models:
        return TheoryResults(theory=theory, as_theory=as_theory)
    trainer, finished = models.trainer, models.finished
    on_test = trainer.score(finished, trainer.data.test)
    trained = TrainedResults(
        theory=theory,
        as_theory=as_theory,
        data=trainer.data.facts,
        trials=models.trials,
        lesson_03=differences(knobs, folder),
        **trainer.summary(),
    )
    if not practice:
        return trained

    rng, n, correct = (
        np.random.default_rng([knobs.seed, 1]),
        min(practice.luck),
        models.correct.T > 0,
    )
    equal = float(exact(correct.mean(axis=1).max(), n, len(finished)))
    return Results(
        **trained,
        **resampling.single_gaps(finished, on_test),
        pool=correct.shape[1],
        practice=[
            Measured(dev_size=size, candidates=count, optimism=stats.mean_interval(draws))
            for size, luck in practice.luck.items()
            for count, draws in luck.items()
        ],
        cure=Cure(
            n=n,
            untouched=stats.mean_interval(practice.untouched),
            chosen_on_test=stats.mean_interval(practice.chosen_on_test),
        ),
        why=resampling.causes(correct, equal, np.array(practice.luck[n][len(finished)]), n, rng),
        epochs=resampling.epoch_choice(finished, n, knobs.draws, rng),
        _draws=practice,
    )
