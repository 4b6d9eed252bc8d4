"""What lesson 00's knobs allow, and what its trials show."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypedDict

from lecture08.errors import LessonError
from lecture08.knobs import BaseKnobs
from lecture08.script import Script

import numpy as np
from numpy.polynomial import Polynomial

LINE = np.linspace(0, 1, 400)  # the x at which curves are drawn
CLEARLY_WORSE = 1.25  # an error must be this many times another to count as larger
NO_ERROR = 0.0005  # an error below this counts as none


class Knobs(BaseKnobs):
    degrees: tuple[int, ...]
    train_size: int
    validation_size: int
    noise: float

    LIMITS = dict(degrees=(0, 30), train_size=(2, 10_000), validation_size=(1, 10_000))
    LIMITS |= dict(noise=(0, 100))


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

    fit: Literal["underfits", "overfits", "neither"]
    _curve: np.ndarray  # along LINE


class Chosen(Errors):
    test: float


class Results(TypedDict):
    curve: list[Errors]
    shown: list[Shown]
    best_shown: Shown | None  # None if the best two are too close to call
    best_place: str  # its degree among them: "lowest", "middle" or "highest", or else "tie"
    by_training: Chosen
    by_validation: Chosen
    ratio: float  # of their test errors
    verdict: str  # whose choice tests better: "validation", "training", "tie" or "same"
    _train: Points
    _truth: np.ndarray | None  # along LINE, if the script still has true_curve


def is_worse(error: float, other: float) -> bool:
    return error > CLEARLY_WORSE * max(other, NO_ERROR)


def errors_of(trial: Trial) -> Errors:
    return Errors(
        degree=trial.degree, train=trial.training_error, validation=trial.validation_error
    )


def shown_of(trial: Trial, best: Trial) -> Shown:
    """A poor model overfits if it misses only new points, and underfits if it misses them all."""
    shown = Shown(**errors_of(trial), fit="neither", _curve=trial.model(LINE))
    if is_worse(trial.validation_error, best.validation_error):
        if trial.degree > best.degree and trial.training_error <= best.training_error + NO_ERROR:
            shown["fit"] = "overfits"
        elif trial.degree < best.degree and trial.training_error > trial.validation_error / 2:
            shown["fit"] = "underfits"
    return shown


def low_middle_high(trials: Sequence[Trial]) -> list[Trial]:
    """By their places alone, so that the choice gives no answer away. The middle one is a quarter
    of the way up, since each further degree changes the curve less."""
    places = {0, max(len(trials) // 4, 1), len(trials) - 1}
    return [trial for place, trial in enumerate(trials) if place in places]


def clear_best(shown: Sequence[Shown]) -> Shown | None:
    best, *others = sorted(shown, key=lambda each: each["validation"])
    clear = all(is_worse(other["validation"], best["validation"]) for other in others)
    return best if clear else None


def place_of(best: Shown | None, shown: Sequence[Shown]) -> str:
    if best is None:
        return "tie"
    if best is shown[0]:
        return "lowest"
    return "highest" if best is shown[-1] else "middle"


def verdict_on(by_training: Chosen, by_validation: Chosen) -> str:
    if by_training["degree"] == by_validation["degree"]:
        return "same"
    if is_worse(by_training["test"], by_validation["test"]):
        return "validation"
    return "training" if is_worse(by_validation["test"], by_training["test"]) else "tie"


def analyse(run: Experiment, script: Script) -> Results:
    trials = sorted(run.trials, key=lambda trial: trial.degree)
    for trial in trials:
        if not np.isfinite([trial.training_error, trial.validation_error]).all():
            raise LessonError(
                f"the error at degree {trial.degree} is not a number; true_curve must give a "
                "number for every x from 0 to 1, and error must return one"
            )
    best = min(trials, key=lambda trial: trial.validation_error)
    shown = [shown_of(trial, best) for trial in low_middle_high(trials)]
    by_training, by_validation = (
        Chosen(**errors_of(choice.trial), test=choice.test_error)
        for choice in (run.by_training, run.by_validation)
    )
    return Results(
        curve=[errors_of(trial) for trial in trials],
        shown=shown,
        best_shown=clear_best(shown),
        best_place=place_of(clear_best(shown), shown),
        by_training=by_training,
        by_validation=by_validation,
        ratio=max(by_training["test"], NO_ERROR) / max(by_validation["test"], NO_ERROR),
        verdict=verdict_on(by_training, by_validation),
        _train=run.train,
        _truth=script.probe("true_curve(x)", lambda curve: curve(LINE) + 0 * LINE),
    )
