"""What lesson 07 minimises, and how low each objective can go."""

from collections.abc import Callable
from types import ModuleType
from typing import NamedTuple

from lecture08.chapters.bayesian.knobs import Knobs
from lecture08.engine.gru_trainer import GRUTrainer, errors_of
from lecture08.files import reviews
from lecture08.search.space import config_at, sobol_points

import numpy as np
import scipy

Objective = Callable[[np.ndarray], np.ndarray]  # points[trial, knob] in the unit cube -> losses

SAMPLE_POINTS = 2**15  # A cheap objective is tried at this many points, to find how low it goes.
REFINED_POINTS = 3  # A local search then starts from this many of the best.


class Problem(NamedTuple):
    """What the searches minimise."""

    objective: Objective
    dimensions: int
    noise: float  # the share of the losses' variance that the surrogate may put down to luck


class Classifier:
    """The review classifier's validation error, with the four ranges scaled to the unit cube."""

    def __init__(self, knobs: Knobs, toy_reviews: ModuleType) -> None:
        self.knobs = knobs
        self.trainer = GRUTrainer(knobs, "classifiers", reviews.load(knobs, toy_reviews))

    def __call__(self, points: np.ndarray) -> np.ndarray:
        configs = [config_at(self.knobs.axes(), point) for point in points]
        return errors_of(self.trainer.train(configs, self.knobs.epochs))


def lowest_and_median(problem: Problem) -> tuple[float, float]:
    """The lowest loss of a cheap objective, and its median loss.

    They are measured and not looked up, because a student may have edited the objective.
    """
    points = sobol_points(SAMPLE_POINTS, problem.dimensions, np.random.default_rng(0))
    losses = problem.objective(points)

    def loss_at(point: np.ndarray) -> float:
        return float(problem.objective(point[None])[0])

    options = {"xatol": 1e-9, "fatol": 1e-13, "maxiter": 300}
    bounds = [(0, 1)] * problem.dimensions
    minima = []
    for start in points[np.argsort(losses)[:REFINED_POINTS]]:
        result = scipy.optimize.minimize(
            loss_at, start, method="Nelder-Mead", bounds=bounds, options=options
        )
        minima.append(result.fun)
    return float(np.nanmin(minima)), float(np.nanmedian(losses))


def curve(points: np.ndarray) -> np.ndarray:
    """Forrester's function of one knob, with a shallow valley and a deep one."""
    x = points[:, 0]
    return (6 * x - 2) ** 2 * np.sin(12 * x - 4)
