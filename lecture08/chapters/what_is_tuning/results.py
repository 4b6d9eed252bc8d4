"""Lesson 00's results: which degrees underfit or overfit, and which choice tests better."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypedDict

from lecture08.errors import LessonError
from lecture08.script import Function, Script

import numpy as np
from numpy.polynomial import Polynomial

CURVE_X = np.linspace(0, 1, 400)  # Curves are drawn through these x.
CLEARLY_WORSE = 1.25  # An error must be this many times another to count as larger.
NO_ERROR = 0.0005  # An error below this counts as none.

Fit = Literal["underfits", "overfits", "neither"]
Place = Literal["lowest", "middle", "highest", "tie"]
Verdict = Literal["validation", "training", "tie", "same"]


class Points(NamedTuple):
    x: np.ndarray
    y: np.ndarray


class Trial(NamedTuple):
    degree: int
    model: Polynomial
    training_error: float
    validation_error: float


class Choice(NamedTuple):
    trial: Trial
    test_error: float


class Experiment(NamedTuple):
    train: Points
    validation: Points
    test: Points
    trials: list[Trial]
    by_training: Choice
    by_validation: Choice


class Errors(TypedDict):
    degree: int
    train: float
    validation: float


class Shown(Errors):
    """One of the few polynomials that are drawn."""

    fit: Fit
    _curve: np.ndarray  # its value at each of CURVE_X


class Chosen(Errors):
    test: float


class Results(TypedDict):
    curve: list[Errors]  # one for each degree, lowest first
    shown: list[Shown]
    best_shown: Shown | None  # None if the best two are too close to call
    best_place: Place  # where its degree lies among those shown
    by_training: Chosen  # the model with the lowest training error
    by_validation: Chosen  # the model with the lowest validation error
    ratio: float  # the test error of by_training, divided by that of by_validation
    verdict: Verdict  # whose choice tests better, or "same" if they chose the same degree
    misled: bool  # whether the validation set chose a clearly poor degree
    _misled_among_shown: bool
    _train: Points
    _truth: np.ndarray | None  # the script's true_curve at each of CURVE_X, if it still has one


def is_worse(error: float, other: float) -> bool:
    """Whether `error` is clearly larger than `other`."""
    return error > CLEARLY_WORSE * max(other, NO_ERROR)


def errors_of(trial: Trial) -> Errors:
    return Errors(
        degree=trial.degree, train=trial.training_error, validation=trial.validation_error
    )


def true_error(trial: Trial, test: Points) -> float:
    """The model's error on the many test points. A reason rests on this, as it has little noise."""
    return float(np.sqrt(np.mean((trial.model(test.x) - test.y) ** 2)))


def fit_of(trial: Trial, trials: Sequence[Trial], test: Points) -> Fit:
    """A poor model overfits if it misses only new points, and underfits if it misses them all.

    It counts as poor only if the validation set and the test set both show it.
    """
    best = min(trials, key=lambda other: true_error(other, test))
    on_new_points = true_error(trial, test)
    if not is_worse(on_new_points, true_error(best, test)):
        return "neither"
    if not is_worse(trial.validation_error, min(other.validation_error for other in trials)):
        return "neither"
    fits_training_points = trial.training_error <= best.training_error + NO_ERROR
    if trial.degree > best.degree and fits_training_points:
        return "overfits"
    misses_training_points_too = trial.training_error > on_new_points / 2
    if trial.degree < best.degree and misses_training_points_too:
        return "underfits"
    return "neither"


def misleads(trials: Sequence[Trial], test: Points) -> bool:
    """Whether the validation set's choice among the trials is clearly worse than it could be."""
    chosen = min(trials, key=lambda trial: trial.validation_error)
    return is_worse(true_error(chosen, test), min(true_error(trial, test) for trial in trials))


def trials_to_show(trials: Sequence[Trial]) -> list[Trial]:
    """The trials with the lowest degree, a middle one and the highest.

    Their errors play no part, so that the selection gives no answer away. The middle one is only a
    quarter of the way up, since each further degree changes the curve less.
    """
    middle = max(len(trials) // 4, 1)
    indices = {0, middle, len(trials) - 1}
    return [trial for index, trial in enumerate(trials) if index in indices]


def clear_best(shown: Sequence[Shown]) -> Shown | None:
    """The model with the lowest validation error, if every other one is clearly worse."""
    best, *others = sorted(shown, key=lambda model: model["validation"])
    if all(is_worse(other["validation"], best["validation"]) for other in others):
        return best
    return None


def place_of(best: Shown | None, shown: Sequence[Shown]) -> Place:
    """Where the best model's degree lies among those shown. "tie" if none is clearly best."""
    if best is None:
        return "tie"
    if best is shown[0]:
        return "lowest"
    if best is shown[-1]:
        return "highest"
    return "middle"


def verdict_on(by_training: Chosen, by_validation: Chosen) -> Verdict:
    """Which of the two choices has the clearly lower test error."""
    if by_training["degree"] == by_validation["degree"]:
        return "same"
    if is_worse(by_training["test"], by_validation["test"]):
        return "validation"
    if is_worse(by_validation["test"], by_training["test"]):
        return "training"
    return "tie"


def true_values(true_curve: Function) -> np.ndarray:
    """The script's curve at each of CURVE_X. An edited one may return one number for them all."""
    return true_curve(CURVE_X) + np.zeros_like(CURVE_X)


def require_finite_errors(trials: Sequence[Trial]) -> None:
    for trial in trials:
        if not np.isfinite([trial.training_error, trial.validation_error]).all():
            raise LessonError(
                f"the error at degree {trial.degree} is not a number; true_curve must give a "
                "number for every x from 0 to 1, and error must return one"
            )


def analyse(run: Experiment, script: Script) -> Results:
    """Turn what the script's experiment returned into the lesson's results."""
    trials = sorted(run.trials, key=lambda trial: trial.degree)
    require_finite_errors(trials)
    shown = [
        Shown(**errors_of(trial), fit=fit_of(trial, trials, run.test), _curve=trial.model(CURVE_X))
        for trial in trials_to_show(trials)
    ]
    misled_among_shown = misleads(trials_to_show(trials), run.test)
    if misled_among_shown:  # Then the validation errors are no evidence of either.
        for model in shown:
            model["fit"] = "neither"
    best_shown = clear_best(shown)
    by_training = Chosen(**errors_of(run.by_training.trial), test=run.by_training.test_error)
    by_validation = Chosen(**errors_of(run.by_validation.trial), test=run.by_validation.test_error)
    return Results(
        curve=[errors_of(trial) for trial in trials],
        shown=shown,
        best_shown=best_shown,
        best_place=place_of(best_shown, shown),
        by_training=by_training,
        by_validation=by_validation,
        ratio=max(by_training["test"], NO_ERROR) / max(by_validation["test"], NO_ERROR),
        verdict=verdict_on(by_training, by_validation),
        misled=misleads(trials, run.test),
        _misled_among_shown=misled_among_shown,
        _train=run.train,
        _truth=script.probe("true_curve(x)", true_values),
    )
