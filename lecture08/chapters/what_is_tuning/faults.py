"""Checks of lesson 00's functions, and of which points its experiment used for what."""

from lecture08.chapters.what_is_tuning.results import NO_ERROR, Experiment, Points, Trial
from lecture08.script import Fault, Function, Script
from lecture08.search import checks
from lecture08.search.checks import Finding

import numpy as np
from numpy.polynomial import Polynomial

X = np.linspace(0, 1, 8)  # The checks make up points at these x.


def check_error(error: Function) -> Finding | None:
    """Points that lie 1 above and 1 below the model must not cancel to an error of 0."""
    zero_model = Polynomial([0.0])
    above_and_below = Points(X, np.resize([1.0, -1.0], len(X)))
    if abs(error(zero_model, above_and_below)) < 1e-9:
        return Finding("misses_cancel", {})
    return None


def check_fit(fit: Function) -> Finding | None:
    """Another degree must give another model."""
    line = fit(Points(X, np.sin(5 * X)), 1)
    curve = fit(Points(X, np.sin(5 * X)), 5)
    if np.allclose(line(X), curve(X)):
        return Finding("ignores_degree", {})
    return None


def check_search(search: Function) -> Finding | None:
    """Other validation points must change the validation error, and must not change the model."""
    degrees = (2,)
    train = Points(X, np.sin(5 * X))
    [first] = search(degrees, train, Points(X + 0.05, X.copy()))
    [second] = search(degrees, train, Points(X + 0.05, X + 3))
    if not np.allclose(first.model(X), second.model(X)):
        return Finding("trains_on_validation", {})
    if first.validation_error == second.validation_error:
        return Finding("validates_on_training", {})
    return None


def check_experiment(run: Experiment, error: Function) -> Finding | None:
    """Each error must come from the points that it is named for, and the lowest must win."""

    def is_measured_on(points: Points, trial: Trial, reported_error: float) -> bool:
        # A perfect model has no error on any points, so an error of about 0 proves nothing.
        return reported_error > NO_ERROR and reported_error == error(trial.model, points)

    winner = run.by_validation.trial
    if any(is_measured_on(run.train, trial, trial.validation_error) for trial in run.trials):
        return Finding("validates_on_training", {})
    if is_measured_on(run.test, winner, winner.validation_error):
        return Finding("sees_test_rows", dict(share=1))
    for choice in (run.by_training, run.by_validation):
        for seen_points in (run.train, run.validation):
            if is_measured_on(seen_points, choice.trial, choice.test_error):
                return Finding("tests_on_seen", {})
    validation_errors = [trial.validation_error for trial in run.trials]
    finding = checks.takes_best(winner.validation_error, validation_errors, lowest=True)
    if finding:
        return Finding("not_lowest", finding.evidence)
    return None


def find(script: Script, run: Experiment) -> list[Fault]:
    """Return the first fault only, because it would also show in the functions that call it."""
    faults = (
        script.check("error(model, points)", check_error)
        or script.check("fit(points, degree)", check_fit)
        or script.check("search(degrees, train, validation)", check_search)
    )
    if faults:
        return faults
    # The experiment has already run, so this check looks at that run and does not call it again.
    return script.check(
        "experiment(knobs)", lambda _: check_experiment(run, script.namespace["error"])
    )
