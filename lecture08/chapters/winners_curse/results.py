"""From lesson 04's draws to its results, beside the exact theory that checks them."""

from pathlib import Path
from typing import NamedTuple, TypedDict

from lecture08.chapters.winners_curse import resampling
from lecture08.chapters.winners_curse.knobs import Knobs
from lecture08.chapters.winners_curse.lesson_03 import Differences, differences
from lecture08.chapters.winners_curse.models import Models
from lecture08.chapters.winners_curse.resampling import Causes, EpochChoice, Gaps
from lecture08.engine.gru_trainer import Trial
from lecture08.engine.trials import Training
from lecture08.files.review_file import Facts
from lecture08.search import stats
from lecture08.search.stats import Estimate

import numpy as np
import scipy
from numpy.typing import ArrayLike

Optimisms = dict[int, list[float]]  # number of candidates -> the winner's optimism in each draw

DECIMALS = 10  # An optimism is rounded to this many, so that a rounding error shows as 0.


class Practice(NamedTuple):
    """The script's draws of the optimism of trained models."""

    luck: dict[int, Optimisms]  # by the size of the validation set
    untouched: list[float]  # the optimism of a test score that had no part in the choice
    chosen_on_test: list[float]  # the optimism of a test score that also made the choice


class Experiment(NamedTuple):
    theory: dict[int, Optimisms]  # by the size of the validation set
    models: Models | None = None  # None with --theory-only
    practice: Practice | None = None  # also None if every trial diverged


class Theory(TypedDict):
    """The mean optimism among equal models: by formula, and from the script's simulation."""

    dev_size: int
    candidates: int
    exact: float
    simulated: float


class Measured(TypedDict):
    """The mean optimism among trained models."""

    dev_size: int
    candidates: int
    optimism: Estimate


class Cure(TypedDict):
    """The mean optimism of a score on a test set of n reviews."""

    n: int
    untouched: Estimate
    chosen_on_test: Estimate


class TheoryResults(TypedDict):
    """The results that every run has."""

    theory: list[Theory]
    as_theory: bool  # whether the script's simulation agrees with it


class TrainedResults(TheoryResults, Training):
    """The results of a run that trained models, even if they all diverged."""

    data: Facts
    trials: list[Trial]
    lesson_03: Differences


class Results(TrainedResults, Gaps):
    """The results of a run that has models to choose among."""

    pool: int  # how many reviews stand in for the truth
    practice: list[Measured]
    cure: Cure
    why: Causes
    epochs: EpochChoice
    _draws: Practice


def exact_optimism(accuracy: float, n: int, candidates: ArrayLike) -> np.ndarray:
    """The winner's mean optimism among equal, independent models scored on n examples."""
    # For each j below n, these are the chances of getting at most j examples right.
    one_model_cdf = scipy.special.bdtr(np.arange(n), n, accuracy)
    winner_cdf = np.power.outer(one_model_cdf, candidates)
    # The mean of a count is the sum over j of its chance of exceeding j.
    mean_score = 1 - np.mean(winner_cdf, axis=0)
    return np.round(mean_score - accuracy, DECIMALS) + 0.0  # Adding 0.0 turns -0.0 into 0.0.


def chances_of_scores(accuracy: float, n: int, count: int) -> np.ndarray:
    """The chance that the best of `count` equal models gets 0, 1, ..., n examples right."""
    winner_cdf = scipy.special.bdtr(np.arange(n + 1), n, accuracy) ** count
    return np.diff(winner_cdf, prepend=0)


def fits_theory(accuracy: float, n: int, count: int, optimisms: ArrayLike) -> bool:
    """Whether these could be the optimisms of the best of `count` equal models."""
    chances = chances_of_scores(accuracy, n, count)
    values = np.arange(n + 1) / n - accuracy
    mean = chances @ values
    variance = chances @ (values - mean) ** 2
    return stats.fits_theory(optimisms, mean, variance, jump=1 / n)


def analyse_theory(accuracy: float, simulations: dict[int, Optimisms]) -> TheoryResults:
    """Put the script's simulation of equal models beside the exact optimism."""
    rows = []
    as_theory = True
    for dev_size, by_count in simulations.items():
        for count, optimisms in by_count.items():
            exact = float(exact_optimism(accuracy, dev_size, count))
            mean = round(float(np.mean(optimisms)), DECIMALS)
            rows.append(Theory(dev_size=dev_size, candidates=count, exact=exact, simulated=mean))
            if not fits_theory(accuracy, dev_size, count, optimisms):
                as_theory = False
    return TheoryResults(theory=rows, as_theory=as_theory)


def measured_optimisms(practice: Practice) -> list[Measured]:
    rows = []
    for dev_size, by_count in practice.luck.items():
        for count, optimisms in by_count.items():
            mean = stats.mean_interval(optimisms)
            rows.append(Measured(dev_size=dev_size, candidates=count, optimism=mean))
    return rows


def analyse(knobs: Knobs, experiment: Experiment, folder: Path) -> TheoryResults:
    """Return as much of `Results` as the experiment allows. `folder` holds the script."""
    theory = analyse_theory(knobs.accuracy, experiment.theory)
    models = experiment.models
    if not models:
        return theory

    trainer = models.trainer
    correct_on_test = trainer.score(models.finished, trainer.data.test)
    trained = TrainedResults(
        **theory,
        data=trainer.data.facts,
        trials=models.trials,
        lesson_03=differences(knobs, folder),
        **trainer.summary(),
    )
    practice = experiment.practice
    if not practice:
        return trained

    # The lesson quotes the case with the most optimism: all models, on the smallest validation set.
    dev_size = min(practice.luck)
    count = len(models.finished)
    correct = models.correct.T > 0  # [model, review of the pool]
    best_accuracy = correct.mean(axis=1).max()
    if_equal = float(exact_optimism(best_accuracy, dev_size, count))
    real_optimisms = np.array(practice.luck[dev_size][count])
    rng = np.random.default_rng([knobs.seed, 1])  # This stream is apart from the script's.
    return Results(
        **trained,
        **resampling.single_gaps(models.finished, correct_on_test),
        pool=correct.shape[1],
        practice=measured_optimisms(practice),
        cure=Cure(
            n=dev_size,
            untouched=stats.mean_interval(practice.untouched),
            chosen_on_test=stats.mean_interval(practice.chosen_on_test),
        ),
        why=resampling.causes(correct, if_equal, real_optimisms, dev_size, rng),
        epochs=resampling.epoch_choice(models.finished, dev_size, knobs.draws, rng),
        _draws=practice,
    )
