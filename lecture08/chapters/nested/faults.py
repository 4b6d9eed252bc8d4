"""Checks of lesson 08's functions. Most look for a leak, on labels that are coin flips."""

from lecture08.chapters.nested.results import Results
from lecture08.script import Fault, Function, Script
from lecture08.search import checks
from lecture08.search.checks import Finding

import numpy as np

# The made-up data have few rows and many configurations to choose from, which makes a leak large.
ROWS = 16
FEATURES = 60
CHOSEN = 8  # Each configuration uses this many of the features.
CONFIGS = 30
FOLDS = 4
RESAMPLES = 10


def coin_flip_data(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Random configurations, random rows x, and labels y that have nothing to do with them."""
    permutations = rng.random((CONFIGS, FEATURES)).argsort(axis=1)
    configs = (permutations < CHOSEN).astype(float)
    x = rng.normal(size=(ROWS, FEATURES))
    y = rng.integers(2, size=ROWS)
    return configs, x, y


def check_choose(function: Function) -> Finding | None:
    """Check that `choose` takes the configuration that gets the most rows right."""
    scores = checks.VALIDATION
    rows_right = np.round(100 * scores)  # Of 100 rows, each configuration gets the first so many.
    correct = np.arange(100) < rows_right[:, None]  # [config, row]
    configs = np.eye(len(scores))  # Configuration i uses feature i alone, which identifies it.
    [winner] = np.flatnonzero(function(configs, correct))
    return checks.takes_best(scores[winner], scores)


def check_cross_validate(function: Function) -> Finding | None:
    """Check that `cross_validate` predicts no row with a model that was trained on it."""

    def score(rng: np.random.Generator) -> float:
        return function(*coin_flip_data(rng), FOLDS).mean()

    return checks.no_leak(score, tries=4)


def check_nested(function: Function) -> Finding | None:
    """Check that `nested` returns a share, and scores on rows that had no part in the choice."""
    # A score that is too large for another reason would pass for a leak, so that is tested first.
    configs, x, _ = coin_flip_data(np.random.default_rng(0))
    y = np.arange(ROWS) // FOLDS % 2  # Every fold has both classes.
    easy_x = x + 100 * y[:, None]  # The classes lie so far apart that every model is always right.
    perfect_score = function(configs, easy_x, y, FOLDS)
    if perfect_score > 1.001:
        return Finding("not_a_share", dict(score=perfect_score))

    def score(rng: np.random.Generator) -> float:
        return function(*coin_flip_data(rng), FOLDS)

    return checks.no_leak(score)


def check_bootstrap(function: Function) -> Finding | None:
    """Check that `bootstrap` scores on the rows that it left out, and takes the best."""

    def score(rng: np.random.Generator) -> float:
        right_by_chance = rng.random((CONFIGS, ROWS)) < 0.5
        return function(right_by_chance, RESAMPLES, rng)

    leak = checks.no_leak(score)
    if leak:
        return leak
    scores = np.array([0.5, 0.0, 1.0, 0.5])  # No resample can mistake the best of these.
    correct = np.random.default_rng(0).random((len(scores), 200)) < scores[:, None]
    return checks.takes_best(function(correct, RESAMPLES, np.random.default_rng(0)), scores)


def impossible(script: Script, results: Results) -> list[Fault]:
    """The fault of an edited script whose model seems to predict coin flips.

    It is no fault if make_data is edited, since the labels may then not be coin flips.
    """
    edited = script.edited()
    if results["fair_coin"] or not edited or "make_data" in edited:
        return []
    largest_search = results["coin_flips"][-1]
    return script.impossible("predicts_coin_flips", truth=largest_search["truth"])


def find(script: Script) -> list[Fault]:
    """The faults of the script's functions."""
    return [
        *script.check("cross_validate(configs, x, y, folds)", check_cross_validate),
        *script.check("choose(configs, correct)", check_choose),
        *script.check("nested(configs, x, y, folds)", check_nested),
        *script.check("bootstrap(correct, resamples, rng)", check_bootstrap),
    ]
