"""From lesson 08's data sets to its results, and the bootstrap correction."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from lecture08.chapters.nested.knobs import Knobs
from lecture08.search import stats
from lecture08.search.stats import Estimate

import numpy as np


class Estimates(NamedTuple):
    """Of one tuned model's accuracy."""

    tuned: float
    nested: float
    bootstrap: float
    truth: float


class Experiment(NamedTuple):
    coin_flips: list[list[Estimates]]  # [data set][size of search]
    real_signal: list[list[Estimates]]


class Averages(TypedDict):
    configs: int
    truth: float
    tuned: float
    nested: float
    bootstrap: float
    tuned_bias: Estimate
    nested_bias: Estimate
    bootstrap_bias: Estimate


class Fits(TypedDict):
    """How many models each estimate trains, the final one included."""

    configs: int
    tuned: int
    nested: int
    bootstrap: int


class Results(TypedDict):
    coin_flips: list[Averages]
    real_signal: list[Averages]
    fits: list[Fits]


def random_configs(knobs: Knobs, rng: np.random.Generator) -> np.ndarray:
    """configs[config, feature]: each row has a 1 at `chosen` features, picked at random."""
    places = rng.random((max(knobs.configs), knobs.features)).argsort(axis=1)
    return (places < knobs.chosen).astype(float)


def bootstrap(correct: np.ndarray, resamples: int, rng: np.random.Generator) -> float:
    """Choose on a resample of the saved predictions, and score on the rows it left out."""
    rows = correct.shape[1]
    drawn = rng.multinomial(rows, np.full(rows, 1 / rows), resamples)  # times each row is drawn
    left_out = drawn == 0
    winners = (drawn @ correct.T.astype(float)).argmax(axis=1)
    usable = left_out.any(axis=1)
    right = (correct[winners] & left_out).sum(axis=1)
    return float(np.mean(right[usable] / left_out.sum(axis=1)[usable]))


def average(configs: int, data_sets: Sequence[Estimates]) -> Averages:
    tuned, nested, corrected, truth = np.transpose(data_sets)
    return Averages(
        configs=configs,
        truth=truth.mean(),
        tuned=tuned.mean(),
        nested=nested.mean(),
        bootstrap=corrected.mean(),
        tuned_bias=stats.mean_interval(tuned - truth),
        nested_bias=stats.mean_interval(nested - truth),
        bootstrap_bias=stats.mean_interval(corrected - truth),
    )


def fits(configs: int, folds: int) -> Fits:
    tuning = configs * folds + 1  # and one last fit of the winner
    return Fits(configs=configs, tuned=tuning, nested=tuning + folds * tuning, bootstrap=tuning)


def analyse(knobs: Knobs, experiment: Experiment) -> Results:
    coin_flips, real_signal = (
        list(map(average, knobs.configs, zip(*data_sets, strict=True))) for data_sets in experiment
    )
    costs = [fits(configs, knobs.folds) for configs in knobs.configs]
    return Results(coin_flips=coin_flips, real_signal=real_signal, fits=costs)
