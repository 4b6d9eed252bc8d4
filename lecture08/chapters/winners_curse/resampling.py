"""Why trained models depart from the theory of the winner's curse, from correct[model, review]."""

import math
from collections.abc import Sequence
from typing import TypedDict, cast

from lecture08.engine.gru_trainer import Trial
from lecture08.search import stats
from lecture08.search.stats import Estimate

import numpy as np


class Winner(Trial):
    gap: Estimate  # validation minus test


class Gaps(TypedDict):
    winners: dict[str, Winner]
    mean_gap: Estimate


class Causes(TypedDict):
    n: int
    models: int
    best: float
    worst: float
    correlation: float  # of two models' errors, on average
    equal: float  # the optimism of equal and independent models
    unequal: float  # of independent ones with our accuracies
    real: Estimate
    inequality: Estimate  # the step from `equal` to `unequal`
    sharing: Estimate  # and from there to `real`


class EpochChoice(TypedDict):
    n: int
    best: float  # the optimism when every epoch is a candidate
    last: float  # and when only last epochs are
    extra: Estimate


def choose(scores: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """For each draw, the best scorer among `size` models picked at random. Ties go by lot."""
    entrants = rng.random(scores.shape).argsort(axis=1)[:, :size]
    best = np.take_along_axis(scores, entrants, axis=1).argmax(axis=1)
    return entrants[np.arange(len(scores)), best]


def optimism(scores: np.ndarray, truth: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """For each draw, the chosen model's score minus its true accuracy."""
    return scores[np.arange(len(scores)), chosen] - truth[chosen]


def single_gaps(models: Sequence[Trial], test: np.ndarray) -> Gaps:
    """Validation minus test accuracy on the one real split: for each winner, and on average."""
    dev = np.array([model["_correct"][model["curve"].argmax()] for model in models])
    winners = {}
    for method in dict.fromkeys(model["method"] for model in models):
        i = stats.best_index([m["dev"] if m["method"] == method else math.nan for m in models])
        assert i is not None
        gap = stats.difference_interval(dev[i], test[i])
        winners[method] = cast(Winner, {**models[i], "test": test[i].mean(), "gap": gap})
    mean_gap = stats.difference_interval(dev.mean(axis=0), test.mean(axis=0))
    return Gaps(winners=winners, mean_gap=mean_gap)


def mean_correlation(correct: np.ndarray) -> float:
    """Over all pairs of models, without building the table of pairs."""
    varied = [row for row in correct if 0 < row.sum() < len(row)]
    if len(varied) < 2:
        return math.nan
    total = sum((row - row.mean()) / row.std() for row in varied)
    return float((np.mean(total**2) - len(varied)) / (len(varied) * (len(varied) - 1)))


def causes(
    correct: np.ndarray, equal: float, real: np.ndarray, n: int, rng: np.random.Generator
) -> Causes:
    """From the theory's optimism (`equal`) to the real one, dropping one assumption at a time."""
    truth, count = correct.mean(axis=1), len(correct)
    parts = []
    for part in np.array_split(real, math.ceil(len(real) * count / 1e6)):  # to bound the memory
        independent = rng.binomial(n, truth, (len(part), count)) / n
        parts.append(optimism(independent, truth, choose(independent, count, rng)))
    unequal = np.concatenate(parts)
    return Causes(
        n=n,
        models=count,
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
    """Optimism when every epoch is a candidate, and when only each trial's last one is.

    Every epoch was scored on the validation set alone, so that is the pool here.
    """
    every = np.asfortranarray(np.concatenate([model["_correct"] for model in models]))
    ends = np.cumsum([len(model["_correct"]) for model in models]) - 1
    by_review, truth, gaps = every.T, every.mean(axis=1), []
    for _ in range(draws):
        scores = by_review.take(rng.integers(len(by_review), size=n), axis=0).sum(axis=0) / n
        lots = scores + rng.random(len(scores)) / (2 * n)  # only breaks ties
        chosen = [lots.argmax(), ends[lots[ends].argmax()]]
        gaps.append(scores[chosen] - truth[chosen])
    best, last = np.transpose(gaps)
    return EpochChoice(
        n=n, best=best.mean(), last=last.mean(), extra=stats.mean_interval(best - last)
    )
