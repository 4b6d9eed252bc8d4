"""Check lesson 11's functions, and what its experiment showed to the test set."""

from typing import Any

from lecture08.chapters.reviews.stand_ins import check_run_seeds
from lecture08.chapters.tuning_a_network.results import Experiment
from lecture08.script import Fault, Function, Script
from lecture08.search import checks
from lecture08.search.checks import Finding

import numpy as np

RATES = [0.001, 0.01, 0.1]


def check_best_trial(function: Function) -> Finding | None:
    """`best_trial` must go by validation. The best trial has the widest gap, and ends badly."""
    best = checks.VALIDATION.max()
    trials: list[Any] = []
    for number, dev in enumerate(checks.VALIDATION):
        curve = np.array([dev, dev - 0.3 if dev == best else dev])
        train_curve = np.array([0.99, 0.99]) if dev == best else curve
        trial = dict(lr=0.001 * (number + 1), dev=dev, curve=curve, train_curve=train_curve)
        trials.append(trial | {"status": "ok"})
    # A function that goes by the training accuracy must not get the right trial either.
    trials.append(trials[0] | dict(dev=0.1, curve=np.full(2, 0.1), train_curve=np.ones(2)))
    return checks.takes_best(function(trials)["dev"], [trial["dev"] for trial in trials])


def check_next_rates(function: Function) -> Finding | None:
    """`next_rates` must reach beyond the edge at which the best rate lies."""
    lowest, _, highest = RATES
    if not any(rate > highest for rate in function(list(RATES), highest, 5)):
        return Finding("stays_inside", dict(best=highest, low=lowest, high=highest))
    if not any(rate < lowest for rate in function(list(RATES), lowest, 5)):
        return Finding("stays_inside", dict(best=lowest, low=lowest, high=highest))
    return None


def misuse_of_test_set(script: Script, run: Experiment) -> list[Fault]:
    """The test set must give the last scores, and must see none of the search's own trials."""
    trainer = run.trainer
    test_rows = {row for row, _ in trainer.data.test}
    searched = {trial["_seed"] for trials in run.rounds for trial in trials}
    seen_by_test = set()
    for scoring in trainer.scorings:
        share_seen = np.mean([row not in test_rows for row, _ in scoring.examples])
        seeds = {trial["_seed"] for trial in scoring.trials}
        gives_a_result = any(
            np.array_equal(scoring.accuracies, np.atleast_2d(correct).mean(axis=1))
            for correct in (run.defaults_correct, run.tuned_correct)
        )
        if gives_a_result and share_seen:
            return script.impossible("not_on_test", share=share_seen)
        if not share_seen:
            seen_by_test |= seeds & searched
    if len(seen_by_test) > 1:
        return script.impossible("tests_the_search", n=len(seen_by_test))
    return []


def find(script: Script, run: Experiment) -> list[Fault]:
    return [
        *misuse_of_test_set(script, run),
        *script.check("best_trial(trials)", check_best_trial),
        *script.check("next_rates(tried, best, count)", check_next_rates),
        *script.check("retrain(trainer, config, epochs, seeds)", check_run_seeds, run.defaults),
    ]
