"""Checks of lesson 08's functions. All but the first try them on labels that are coin flips."""

from lecture08.chapters.nested.results import Results
from lecture08.script import Fault, Function, Script
from lecture08.search import checks
from lecture08.search.checks import Finding

import numpy as np

ROWS, FEATURES, CONFIGS, FOLDS = 16, 60, 30, 4  # few rows and much choice make a leak large


def coin_flips(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Configurations, x and y."""
    configs = (rng.random((CONFIGS, FEATURES)).argsort(axis=1) < 8).astype(float)
    return configs, rng.normal(size=(ROWS, FEATURES)), rng.integers(2, size=ROWS)


def choose(function: Function) -> Finding | None:
    scores = checks.VALIDATION
    correct = np.arange(100) < np.round(100 * scores)[:, None]
    [winner] = np.flatnonzero(function(np.eye(len(scores)), correct))
    return checks.takes_best(scores[winner], scores)


def cross_validate(function: Function) -> Finding | None:
    return checks.no_leak(lambda rng: function(*coin_flips(rng), FOLDS).mean(), tries=4)


def nested(function: Function) -> Finding | None:
    configs, x, _ = coin_flips(np.random.default_rng(0))
    y = np.arange(ROWS) // FOLDS % 2
    if (perfect := function(configs, x + 100 * y[:, None], y, FOLDS)) > 1.001:
        return Finding("not_a_share", dict(score=perfect))  # which would pass for a leak
    return checks.no_leak(lambda rng: function(*coin_flips(rng), FOLDS))


def bootstrap(function: Function) -> Finding | None:
    leak = checks.no_leak(lambda rng: function(rng.random((CONFIGS, ROWS)) < 0.5, 10, rng))
    scores = np.array([0.5, 0.0, 1.0, 0.5])  # no resample can mistake the best of these
    correct = np.random.default_rng(0).random((len(scores), 200)) < scores[:, None]
    return leak or checks.takes_best(function(correct, 10, np.random.default_rng(0)), scores)


def impossible(script: Script, results: Results) -> list[Fault]:
    """Nothing predicts a coin flip. A student's own make_data may give other labels."""
    edited = script.edited()
    if results["fair_coin"] or not edited or "make_data" in edited:
        return []
    return script.impossible("predicts_coin_flips", truth=results["coin_flips"][-1]["truth"])


def find(script: Script) -> list[Fault]:
    return [
        *script.check("cross_validate(configs, x, y, folds)", cross_validate),
        *script.check("choose(configs, correct)", choose),
        *script.check("nested(configs, x, y, folds)", nested),
        *script.check("bootstrap(correct, resamples, rng)", bootstrap),
    ]
