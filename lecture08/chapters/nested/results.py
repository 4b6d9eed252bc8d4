"""Lesson 08's results: how far each estimate lies from the truth, on average."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from lecture08.chapters.nested.fits import Fits, count_fits
from lecture08.chapters.nested.knobs import Knobs
from lecture08.script import Function, Script
from lecture08.search import stats
from lecture08.search.stats import Estimate

import numpy as np

COIN_VARIANCE = 0.25  # This is the variance of one flip of a fair coin.
NEW_ROWS = 500  # The script measures the truth on this many new rows.


class Estimates(NamedTuple):
    """Three estimates of one tuned model's accuracy, and its true accuracy."""

    tuned: float  # the winner's own score in the search
    nested: float
    bootstrap: float
    truth: float


class Experiment(NamedTuple):
    """What the script's `experiment` returns."""

    coin_flips: list[list[Estimates]]  # [data set][size of search]
    real_signal: list[list[Estimates]]


class Averages(TypedDict):
    """The means over all data sets for one size of search. A bias is estimate minus truth."""

    configs: int  # the size of the search: how many configurations it tries
    truth: float
    tuned: float
    nested: float
    bootstrap: float
    tuned_bias: Estimate
    nested_bias: Estimate
    bootstrap_bias: Estimate


class Results(TypedDict):
    """The results in out/08.json. Each list has an entry for each size of search."""

    coin_flips: list[Averages]
    real_signal: list[Averages]
    fits: list[Fits]
    fair_coin: bool  # whether the labels without signal are coin flips, whose truth is just 50%


def random_configs(knobs: Knobs, rng: np.random.Generator) -> np.ndarray:
    """configs[config, feature]: each row has a 1 at `chosen` features, picked at random."""
    permutations = rng.random((max(knobs.configs), knobs.features)).argsort(axis=1)
    return (permutations < knobs.chosen).astype(float)


def average(configs: int, data_sets: Sequence[Estimates], fair_coin: bool) -> Averages:
    """Average the estimates of one size of search over the data sets."""
    tuned, nested, corrected, truth = np.transpose(data_sets)
    if fair_coin:  # The truth is exactly 50% then, and the script's measurement only adds noise.
        truth = np.full(len(truth), 0.5)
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


def averages_by_size(
    knobs: Knobs, data_sets: Sequence[Sequence[Estimates]], fair_coin: bool
) -> list[Averages]:
    """Average data_sets[data set][size of search] over the data sets."""
    estimates_by_size = zip(*data_sets, strict=True)
    averages = []
    for configs, estimates in zip(knobs.configs, estimates_by_size, strict=True):
        averages.append(average(configs, estimates, fair_coin))
    return averages


def is_fair_coin(knobs: Knobs, data_sets: Sequence[Sequence[Estimates]], script: Script) -> bool:
    """Whether the script finds the truth to be 50%, and its labels without signal are balanced."""
    truths = [estimates[-1].truth for estimates in data_sets]  # of the largest search
    variance = max(float(np.var(truths)), COIN_VARIANCE / NEW_ROWS)
    if not stats.fits_theory(truths, mean=0.5, variance=variance, jump=0):
        return False

    def has_balanced_labels(make_data: Function) -> bool:
        rows = 2000
        signal = 0
        _, labels = make_data(knobs, rows, signal, np.random.default_rng(0))
        is_in_first_class = labels == labels[0]
        return stats.fits_theory(is_in_first_class, mean=0.5, variance=COIN_VARIANCE, jump=0)

    balanced = script.probe("make_data(knobs, rows, signal, rng)", has_balanced_labels)
    if balanced is None:  # The script's make_data could not be tried, so nothing speaks against it.
        return True
    return balanced


def analyse(knobs: Knobs, experiment: Experiment, script: Script) -> Results:
    """Average both kinds of data set, and count what each estimate costs."""
    fair_coin = is_fair_coin(knobs, experiment.coin_flips, script)
    # With --signal 0 or --informative 0, the second kind of data set is coin flips as well.
    no_signal = knobs.signal == 0 or knobs.informative == 0
    second_is_fair_coin = no_signal and is_fair_coin(knobs, experiment.real_signal, script)
    return Results(
        coin_flips=averages_by_size(knobs, experiment.coin_flips, fair_coin),
        real_signal=averages_by_size(knobs, experiment.real_signal, second_is_fair_coin),
        fits=[count_fits(script, knobs, configs) for configs in knobs.configs],
        fair_coin=fair_coin,
    )
