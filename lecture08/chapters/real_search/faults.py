"""Checks of lesson 03's functions."""

import sys
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from lecture08.chapters.reviews.stand_ins import MadeUpTrainer, made_up_data
from lecture08.script import Enough, Fault, Function, Script, replaced
from lecture08.search import checks
from lecture08.search.checks import Finding, Pick
from lecture08.search.space import Config, Log

import numpy as np

RATES = Log(1e-4, 0.1)  # The check of log_uniform asks it for rates in this range.
CHECK_DRAWS = 1000


def check_log_uniform(log_uniform: Function) -> Finding | None:
    rng = np.random.default_rng(0)
    rates = [log_uniform(rng, RATES.low, RATES.high) for _ in range(CHECK_DRAWS)]
    return checks.draws_on_scale(rates, RATES, "lr")


def check_search(search: Function, config: Config) -> Finding | None:
    """`search` must choose on the validation set, and report the winner's test score."""
    configs = [config | {"lr": 0.001 * (i + 1)} for i in range(len(checks.VALIDATION))]
    epochs = 3
    repeat = 0

    def choose(validation: np.ndarray, test: np.ndarray) -> Pick:
        _, best, reported = search(list(configs), MadeUpTrainer(validation, test), epochs, repeat)
        return Pick(best["_number"], reported)

    return checks.selection(choose)


def check_train_one(train_one: Function, config: Config, script: Script) -> Finding | None:
    """`train_one` must not hand the test reviews to train_classifier.

    It runs with a stand-in for classifiers.py, which notes the reviews and stops the training.
    """
    data = made_up_data()
    reviews_seen: list[Any] = []

    def train_classifier(*arguments: Any, **options: Any) -> None:
        for value in (*arguments, *options.values()):
            if isinstance(value, list):
                reviews_seen.extend(value)
        raise Enough

    model = SimpleNamespace(to=lambda device: None)
    classifiers = SimpleNamespace(
        set_seed=lambda seed: None,
        GRUClassifier=lambda *sizes, **options: model,
        train_classifier=train_classifier,
    )
    epochs = 1
    seed = 0
    # The script may import the module inside train_one, or the module or its names at its top.
    with (
        replaced(sys.modules, classifiers=classifiers),
        script.replaced(classifiers=classifiers, **vars(classifiers)),
        suppress(Enough),
    ):
        train_one(dict(config), data, epochs, seed, "cpu")
    return checks.unseen(reviews_seen, data.test)


def find(script: Script, config: Config) -> list[Fault]:
    """Try out the script's functions. `config` is one that the script has trained."""
    faults = script.check("log_uniform(rng, low, high)", check_log_uniform)
    faults += script.check(
        "train_one(config, data, epochs, seed, device)", check_train_one, config, script
    )
    faults += script.check("search(configs, trainer, epochs, repeat)", check_search, config)
    return faults
