"""Training finds a model's parameters. Who chooses its hyperparameters, and how?

We fit polynomials to a few noisy points. Training finds a polynomial's coefficients, which are its
parameters. But we must choose its degree before training starts: that is a hyperparameter. A trial
trains a model with one degree and measures its error. Too low a degree cannot follow the curve
(underfitting), and too high a degree follows the noise (overfitting). The training points cannot
show overfitting, so we choose on a validation set, and judge the choice once on a test set.

    python 00_what_is_tuning.py
    python 00_what_is_tuning.py --train-size 200    # what if there were more points?
    python 00_what_is_tuning.py --noise 0           # or no noise?

After the example that opens Bishop, "Pattern Recognition and Machine Learning" (2006).
"""

from dataclasses import dataclass

from lecture08.chapters import what_is_tuning as chapter
from lecture08.chapters.what_is_tuning import Choice, Experiment, Points, Trial

import numpy as np
from numpy.polynomial import Polynomial


@dataclass(frozen=True)
class Knobs(chapter.Knobs):
    """Edit these, or give them as flags. --help also lists the shared ones, such as --seed."""

    degrees: tuple[int, ...] = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14)  # one for each trial
    train_size: int = 15  # training points, evenly spaced
    validation_size: int = 100  # validation points, which choose
    noise: float = 0.25  # how far a point typically lies from the true curve


def true_curve(x: np.ndarray) -> np.ndarray:
    """What the model should learn, for x from 0 to 1. It sees only noisy points of it."""
    return np.sin(2 * np.pi * x)


def measure(x: np.ndarray, noise: float, rng: np.random.Generator) -> Points:
    """The true curve at each x, plus random noise."""
    y = true_curve(x) + rng.normal(0, noise, len(x))
    return Points(x, y)


def fit(points: Points, degree: int) -> Polynomial:
    """Training: find the coefficients with which a polynomial of this degree comes closest."""
    return Polynomial.fit(points.x, points.y, degree)


def error(model: Polynomial, points: Points) -> float:
    """The root mean squared error: how far the model's prediction typically is from a point."""
    misses = model(points.x) - points.y
    return float(np.sqrt(np.mean(misses**2)))


def search(degrees: tuple[int, ...], train: Points, validation: Points) -> list[Trial]:
    """Tuning: one trial for each value of the hyperparameter."""
    trials = []
    for degree in degrees:
        model = fit(train, degree)
        training_error = error(model, train)
        validation_error = error(model, validation)
        trials.append(Trial(degree, model, training_error, validation_error))
    return trials


def experiment(knobs: Knobs) -> Experiment:
    """Choose a degree in the tempting way and in the right way, and test both choices."""
    rng = np.random.default_rng(knobs.seed)
    train = measure(np.linspace(0, 1, knobs.train_size), knobs.noise, rng)
    validation = measure(rng.random(knobs.validation_size), knobs.noise, rng)
    test = measure(rng.random(1000), knobs.noise, rng)

    trials = search(knobs.degrees, train, validation)
    tempting = min(trials, key=lambda trial: trial.training_error)
    winner = min(trials, key=lambda trial: trial.validation_error)

    # Only now, when nothing is left to choose, do we look at the test set.
    by_training = Choice(tempting, test_error=error(tempting.model, test))
    by_validation = Choice(winner, test_error=error(winner.model, test))
    return Experiment(train, validation, test, trials, by_training, by_validation)


if __name__ == "__main__":  # the chapter reads the flags, runs the experiment, and reports on it
    chapter.present(Knobs, experiment)
