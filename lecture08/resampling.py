"""Measuring the winner's curse on trained models, from correct[model, review]."""

import math
from collections.abc import Sequence

from lecture08 import stats
from lecture08.report import Results

import numpy as np


def validation_scores(
    correct: np.ndarray, n: int, draws: int, rng: np.random.Generator
) -> np.ndarray:
    """scores[draw, model] on validation sets of n reviews, drawn with replacement."""
    by_review = np.ascontiguousarray(correct.T)
    return np.array([by_review[rng.integers(len(by_review), size=n)].mean(0) for _ in range(draws)])


def choose(scores: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """For each draw, the best scorer among `size` models picked at random. Ties go by lot."""
    entrants = rng.random(scores.shape).argsort(axis=1)[:, :size]
    best = np.take_along_axis(scores, entrants, axis=1).argmax(axis=1)
    return entrants[np.arange(len(scores)), best]


def optimism(scores: np.ndarray, truth: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """For each draw, the chosen model's score minus its true accuracy."""
    return scores[np.arange(len(scores)), chosen] - truth[chosen]


def single_gaps(models: Sequence[Results], test: np.ndarray) -> Results:
    """Validation minus test accuracy on the one real split: for each winner, and on average."""
    dev = np.array([model["_correct"][model["curve"].argmax()] for model in models])
    winners = {}
    for method in dict.fromkeys(model["method"] for model in models):
        i = stats.best_index([m["dev"] if m["method"] == method else math.nan for m in models])
        assert i is not None
        winners[method] = models[i] | dict(
            test=test[i].mean(), gap=stats.difference(dev[i], test[i])
        )
    return dict(winners=winners, mean_gap=stats.difference(dev.mean(axis=0), test.mean(axis=0)))


def causes(
    correct: np.ndarray, equal: float, real: np.ndarray, n: int, rng: np.random.Generator
) -> Results:
    """From the theory's optimism (`equal`) to the real one, dropping one assumption at a time."""
    truth, count = correct.mean(axis=1), len(correct)
    independent = rng.binomial(n, truth, (len(real), count)) / n
    unequal = optimism(independent, truth, choose(independent, count, rng))
    varied = correct[(truth > 0) & (truth < 1)]
    pairs = np.corrcoef(varied)[np.triu_indices(len(varied), 1)] if len(varied) > 1 else [math.nan]
    return dict(
        n=n,
        models=count,
        best=truth.max(),
        worst=truth.min(),
        correlation=np.mean(pairs),
        equal=equal,
        unequal=unequal.mean(),
        real=stats.mean(real),
        inequality=stats.mean(unequal - equal),
        sharing=stats.difference(real, unequal),
    )


def epoch_choice(
    models: Sequence[Results], n: int, draws: int, rng: np.random.Generator
) -> Results:
    """Optimism when every epoch is a candidate, and when only each trial's last one is.

    Every epoch was scored on the validation set alone, so that is the pool here.
    """
    every = np.asfortranarray(np.concatenate([model["_correct"] for model in models]))
    ends = np.cumsum([len(model["_correct"]) for model in models]) - 1
    truth, gaps = every.mean(axis=1), []
    for _ in range(draws):
        scores = validation_scores(every, n, 1, rng)[0]
        lots = scores + rng.random(len(scores)) / (2 * n)  # only breaks ties
        chosen = [lots.argmax(), ends[lots[ends].argmax()]]
        gaps.append(scores[chosen] - truth[chosen])
    best, last = np.transpose(gaps)
    return dict(n=n, best=best.mean(), last=last.mean(), extra=stats.mean(best - last))
