"""Measure why trained models depart from the theory of the winner's curse.

A winner's *optimism* is its score minus its true accuracy. A *draw* is one sampled validation set.
Here `correct` and `test` are indexed [model, review], and `scores` is indexed [draw, model].
"""

import math
from collections.abc import Sequence
from typing import TypedDict, cast

from lecture08.engine.protocol import Trial
from lecture08.search import stats
from lecture08.search.stats import Estimate

import numpy as np

BATCH_SCORES = 1e6  # To bound the memory, about this many scores are simulated at a time.


class Winner(Trial):
    gap: Estimate  # validation minus test


class Gaps(TypedDict):
    """Validation minus test accuracy: of each search's winner, and of all models on average."""

    winners: dict[str, Winner]
    mean_gap: Estimate


class Causes(TypedDict):
    """The steps from the theory's optimism to that of the trained models."""

    n: int  # the size of the validation set
    models: int
    best: float  # the highest true accuracy
    worst: float
    correlation: float  # the mean correlation of two models' errors
    equal: float  # the optimism of equal and independent models
    unequal: float  # the optimism of independent models with the trained ones' accuracies
    real: Estimate  # the optimism of the trained models
    inequality: Estimate  # unequal minus equal
    sharing: Estimate  # real minus unequal, which is due to errors that the models share


class EpochChoice(TypedDict):
    """What choosing each trial's best epoch adds to the optimism."""

    n: int  # the size of the validation set
    best: float  # the optimism when every epoch is a candidate
    last: float  # the optimism when only each trial's last epoch is
    extra: Estimate  # best minus last


def choose(scores: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """For each draw, the best scorer among `size` models picked at random."""
    # Sorting random numbers shuffles the models, which also breaks ties at random.
    entrants = rng.random(scores.shape).argsort(axis=1)[:, :size]
    best = np.take_along_axis(scores, entrants, axis=1).argmax(axis=1)
    return entrants[np.arange(len(scores)), best]


def optimism(scores: np.ndarray, truth: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """For each draw, the chosen model's score minus its true accuracy."""
    return scores[np.arange(len(scores)), chosen] - truth[chosen]


def single_gaps(models: Sequence[Trial], test: np.ndarray) -> Gaps:
    """Validation minus test accuracy on the one real split: for each winner, and on average."""
    # Each model is judged at its best epoch.
    dev = np.array([model["_correct"][model["curve"].argmax()] for model in models])
    methods = dict.fromkeys(model["method"] for model in models)
    winners = {}
    for method in methods:
        scores = [model["dev"] if model["method"] == method else math.nan for model in models]
        best = stats.best_index(scores)
        assert best is not None
        gap = stats.difference_interval(dev[best], test[best])
        winners[method] = cast(Winner, {**models[best], "test": test[best].mean(), "gap": gap})
    mean_gap = stats.difference_interval(dev.mean(axis=0), test.mean(axis=0))
    return Gaps(winners=winners, mean_gap=mean_gap)


def mean_correlation(correct: np.ndarray) -> float:
    """The correlation of two models' errors, averaged over all pairs of models.

    A model that is always right or always wrong has no correlation, and is left out.
    """
    varied = [row for row in correct if 0 < row.sum() < len(row)]
    count = len(varied)
    if count < 2:
        return math.nan
    # The variance of a sum of standardised rows is the sum of their whole correlation matrix, so
    # the matrix need not be built. Its diagonal adds 1 for each model.
    total = sum((row - row.mean()) / row.std() for row in varied)
    off_diagonal = np.mean(total**2) - count
    return float(off_diagonal / (count * (count - 1)))


def independent_optimisms(
    truth: np.ndarray, dev_size: int, draws: int, rng: np.random.Generator
) -> np.ndarray:
    """The winner's optimism in each draw, if models with these accuracies erred independently."""
    count = len(truth)
    batches = np.array_split(np.arange(draws), math.ceil(draws * count / BATCH_SCORES))
    optimisms = []
    for batch in batches:
        scores = rng.binomial(dev_size, truth, (len(batch), count)) / dev_size
        optimisms.append(optimism(scores, truth, choose(scores, count, rng)))
    return np.concatenate(optimisms)


def causes(
    correct: np.ndarray, equal: float, real: np.ndarray, n: int, rng: np.random.Generator
) -> Causes:
    """Go from the theory's optimism to the real one, dropping one assumption at a time.

    `equal` is the theory's optimism, and `real` the trained models' in each draw of n reviews.
    """
    truth = correct.mean(axis=1)
    unequal = independent_optimisms(truth, n, len(real), rng)
    return Causes(
        n=n,
        models=len(correct),
        best=truth.max(),
        worst=truth.min(),
        correlation=mean_correlation(correct),
        equal=equal,
        unequal=unequal.mean(),
        real=stats.mean_interval(real),
        inequality=stats.mean_interval(unequal - equal),
        sharing=stats.difference_interval(real, unequal),
    )


def epoch_choice(
    models: Sequence[Trial], n: int, draws: int, rng: np.random.Generator
) -> EpochChoice:
    """Compare the optimism when every epoch is a candidate, and when only each trial's last is.

    Every epoch was scored on the validation set alone, so the n reviews are sampled from that set.
    """
    by_epoch = np.concatenate([model["_correct"] for model in models])  # [epoch, review]
    by_review = np.ascontiguousarray(by_epoch.T)  # Whole rows are the fastest to take.
    truth = by_epoch.mean(axis=1)
    last_epochs = np.cumsum([len(model["_correct"]) for model in models]) - 1

    among_all = np.empty(draws)
    among_last = np.empty(draws)
    for draw in range(draws):
        reviews = rng.integers(len(by_review), size=n)
        scores = by_review.take(reviews, axis=0).sum(axis=0) / n
        # Scores lie 1 / n apart, so noise of half that size only breaks ties.
        noisy_scores = scores + rng.random(len(scores)) / (2 * n)
        best_of_all = noisy_scores.argmax()
        best_of_last = last_epochs[noisy_scores[last_epochs].argmax()]
        among_all[draw] = scores[best_of_all] - truth[best_of_all]
        among_last[draw] = scores[best_of_last] - truth[best_of_last]
    extra = stats.mean_interval(among_all - among_last)
    return EpochChoice(n=n, best=among_all.mean(), last=among_last.mean(), extra=extra)
