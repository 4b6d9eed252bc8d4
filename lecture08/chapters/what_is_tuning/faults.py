"""Checks of lesson 00's functions, and of which points its experiment used for what."""

from lecture08.chapters.what_is_tuning.results import NO_ERROR, Experiment, Points, Trial
from lecture08.script import Fault, Function, Script
from lecture08.search import checks
from lecture08.search.checks import Finding

import numpy as np
from numpy.polynomial import Polynomial

X = np.linspace(0, 1, 8)


def error(function: Function) -> Finding | None:
    """Misses of 1 above and of 1 below must not cancel."""
    said = function(Polynomial([0.0]), Points(X, np.resize([1.0, -1.0], len(X))))
    return Finding("misses_cancel", {}) if abs(said) < 1e-9 else None


def fit(function: Function) -> Finding | None:
    """Another degree must give another model."""
    low, high = (function(Points(X, np.sin(5 * X)), degree)(X) for degree in (1, 5))
    return Finding("ignores_degree", {}) if np.allclose(low, high) else None


def search(function: Function) -> Finding | None:
    """Other validation points must change the validation error, and must not change the model."""
    train = Points(X, np.sin(5 * X))
    [first], [second] = (function((2,), train, Points(X + 0.05, X + shift)) for shift in (0, 3))
    if not np.allclose(first.model(X), second.model(X)):
        return Finding("trains_on_validation", {})
    if first.validation_error == second.validation_error:
        return Finding("validates_on_training", {})
    return None


def experiment(run: Experiment, error_of: Function) -> Finding | None:
    def is_measured_on(points: Points, trial: Trial, said: float) -> bool:
        return said > NO_ERROR and said == error_of(trial.model, points)

    winner = run.by_validation.trial
    if any(is_measured_on(run.train, trial, trial.validation_error) for trial in run.trials):
        return Finding("validates_on_training", {})
    if is_measured_on(run.test, winner, winner.validation_error):
        return Finding("sees_test_rows", dict(share=1))
    for choice in (run.by_training, run.by_validation):
        for seen in (run.train, run.validation):
            if is_measured_on(seen, choice.trial, choice.test_error):
                return Finding("tests_on_seen", {})
    scores = [trial.validation_error for trial in run.trials]
    if found := checks.takes_best(winner.validation_error, scores, lowest=True):
        return Finding("not_lowest", found.evidence)
    return None


def find(script: Script, run: Experiment) -> list[Fault]:
    """A function's fault would show in those that call it too, and is named only once."""
    return (
        script.check("error(model, points)", error)
        or script.check("fit(points, degree)", fit)
        or script.check("search(degrees, train, validation)", search)
        or script.check("experiment(knobs)", lambda _: experiment(run, script.namespace["error"]))
    )
