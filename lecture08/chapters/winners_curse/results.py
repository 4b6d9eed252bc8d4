"""Turn lesson 04's experiment into its results, and check its simulation against exact theory.

A winner's *optimism* is its score minus its true accuracy. A *draw* is one repeat of the
experiment: a new validation set is sampled, and the model that scores best on it wins.
"""

from typing import NamedTuple, TypedDict

from lecture08.chapters.winners_curse import resampling
from lecture08.chapters.winners_curse.knobs import Knobs
from lecture08.chapters.winners_curse.models import Models
from lecture08.chapters.winners_curse.resampling import Causes, EpochChoice, Gaps
from lecture08.engine.protocol import Trial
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
    """What the script measured on trained models: the winner's optimism in each draw."""

    luck: dict[int, Optimisms]  # the optimism of the validation score, by that set's size
    untouched: list[float]  # the optimism of a test score that had no part in the choice
    chosen_on_test: list[float]  # the optimism of a test score that also made the choice


class Experiment(NamedTuple):
    """What the script's `experiment` returns."""

    theory: dict[int, Optimisms]  # the simulation of equal models, by the validation set's size
    models: Models | None = None  # None with --theory-only
    practice: Practice | None = None  # also None if every trial diverged


class EqualOptimism(TypedDict):
    """The mean optimism among equal models: by formula, and from the script's simulation."""

    dev_size: int
    candidates: int
    exact: float
    simulated: float


class TrainedOptimism(TypedDict):
    """The mean optimism among trained models."""

    dev_size: int
    candidates: int
    optimism: Estimate


class OptimismOnTest(TypedDict):
    """The mean optimism of a score on a test set of n reviews."""

    n: int
    untouched: Estimate
    chosen_on_test: Estimate


class TheoryResults(TypedDict):
    """The results that every run has."""

    theory: list[EqualOptimism]
    as_theory: bool  # whether the script's simulation agrees with the formula


class TrainedResults(TheoryResults, Training):
    """The results of a run that trained models, even if they all diverged."""

    data: Facts
    trials: list[Trial]
    unused: list[str]  # hyperparameters that a model file never reads


class Results(TrainedResults, Gaps):
    """The results of a run that has models to choose among."""

    pool: int  # A model's accuracy on this many unseen reviews counts as its true accuracy.
    practice: list[TrainedOptimism]  # for each validation size and each number of candidates
    cure: OptimismOnTest  # whether a test set removes the optimism
    why: Causes  # the optimism in the case that the lesson quotes, and why it departs from theory
    epochs: EpochChoice  # what choosing each trial's best epoch adds to the optimism
    _draws: Practice  # the optimism in every single draw, for the histograms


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
    one_example = 1 / n  # Getting one more example right raises a score by this much.
    return stats.fits_theory(optimisms, mean, variance, jump=one_example)


def analyse_theory(accuracy: float, simulations: dict[int, Optimisms]) -> TheoryResults:
    """Put the script's simulation of equal models beside the exact optimism."""
    rows = []
    as_theory = True
    for dev_size, by_count in simulations.items():
        for count, optimisms in by_count.items():
            exact = float(exact_optimism(accuracy, dev_size, count))
            mean = round(float(np.mean(optimisms)), DECIMALS)
            row = EqualOptimism(dev_size=dev_size, candidates=count, exact=exact, simulated=mean)
            rows.append(row)
            if not fits_theory(accuracy, dev_size, count, optimisms):
                as_theory = False
    return TheoryResults(theory=rows, as_theory=as_theory)


def measured_optimisms(practice: Practice) -> list[TrainedOptimism]:
    """Average the trained winner's optimism over the draws, in each case that the script ran."""
    rows = []
    for dev_size, by_count in practice.luck.items():
        for count, optimisms in by_count.items():
            mean = stats.mean_interval(optimisms)
            rows.append(TrainedOptimism(dev_size=dev_size, candidates=count, optimism=mean))
    return rows


def analyse(knobs: Knobs, experiment: Experiment) -> TheoryResults:
    """Return as much of `Results` as the experiment allows."""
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
        unused=[name for name in knobs.axes() if name not in trainer.read],
        **trainer.summary(),
    )
    practice = experiment.practice
    if not practice:
        return trained

    # The lesson quotes the case with the most optimism: all models, on the smallest validation set.
    optimisms_by_dev_size = practice.luck
    dev_size = min(optimisms_by_dev_size)
    count = len(models.finished)
    ones_and_zeros = models.correct.T  # [model, review of the pool]
    correct = ones_and_zeros > 0  # as booleans
    best_accuracy = correct.mean(axis=1).max()
    optimism_if_equal = float(exact_optimism(best_accuracy, dev_size, count))
    real_optimisms = np.array(optimisms_by_dev_size[dev_size][count])
    # The 1 makes these random numbers independent of the script's, which has the same seed.
    rng = np.random.default_rng([knobs.seed, 1])
    return Results(
        **trained,
        **resampling.single_gaps(models.finished, correct_on_test),
        pool=correct.shape[1],
        practice=measured_optimisms(practice),
        cure=OptimismOnTest(
            n=dev_size,
            untouched=stats.mean_interval(practice.untouched),
            chosen_on_test=stats.mean_interval(practice.chosen_on_test),
        ),
        why=resampling.causes(correct, optimism_if_equal, real_optimisms, dev_size, rng),
        epochs=resampling.epoch_choice(models.finished, dev_size, knobs.draws, rng),
        _draws=practice,
    )
