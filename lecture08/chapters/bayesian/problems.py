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


class Problem(NamedTuple):
    objective: Objective
    dimensions: int
    noise: float


class Classifier:
    """The review classifier's validation error, with the four ranges scaled to the unit cube."""

    def __init__(self, knobs: Knobs, toy_reviews: ModuleType) -> None:
        self.knobs = knobs
        self.trainer = GRUTrainer(knobs, "classifiers", reviews.load(knobs, toy_reviews))

    def __call__(self, points: np.ndarray) -> np.ndarray:
        configs = [config_at(self.knobs.axes(), point) for point in points]
        return errors_of(self.trainer.train(configs, self.knobs.epochs))


def extremes(problem: Problem) -> tuple[float, float]:
    """The lowest loss of a cheap objective, and its median. It may be edited, so we look."""
    points = sobol_points(2**15, problem.dimensions, np.random.default_rng(0))
    losses = problem.objective(points)

    def loss_at(point: np.ndarray) -> float:
        return float(problem.objective(point[None])[0])

    options = {"xatol": 1e-9, "fatol": 1e-13, "maxiter": 300}
    bounds = [(0, 1)] * problem.dimensions
    polished = [
        scipy.optimize.minimize(
            loss_at, start, method="Nelder-Mead", bounds=bounds, options=options
        )
        for start in points[np.argsort(losses)[:3]]
    ]
    return float(np.nanmin([each.fun for each in polished])), float(np.nanmedian(losses))


def curve(points: np.ndarray) -> np.ndarray:
    """Forrester's function of one knob, with a shallow valley and a deep one."""
    x = points[:, 0]
    return (6 * x - 2) ** 2 * np.sin(12 * x - 4)
