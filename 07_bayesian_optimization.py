"""Random search learns nothing from its own trials. Can a model of the trials so far do better?

Bayesian search fits a cheap model, called the surrogate, to the losses that it has seen. Ours is a
Gaussian process, which predicts the loss anywhere and also says how unsure it is. The next trial
goes where the expected improvement is highest: where the loss looks low (exploiting), or where the
surrogate knows little (exploring).

    python 07_bayesian_optimization.py
    python 07_bayesian_optimization.py --objective peak    # lesson 01's narrow peak
    python 07_bayesian_optimization.py --objective gru     # the real classifier; takes minutes

An objective stands in for training, and is minimised. It takes points[trial, hyperparameter], each
scaled to run from 0 to 1, and returns one loss for each trial.

Expected improvement: Jones, Schonlau and Welch (1998).
"""

from dataclasses import dataclass
from typing import Literal

import toy_reviews
from lecture08.chapters import bayesian as chapter
from lecture08.chapters.bayesian import Objective, Problem, Search
from lecture08.search.space import sobol_points
from lecture08.show.progress import track

import numpy as np
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern


@dataclass(frozen=True)
class Knobs(chapter.Knobs):
    """Edit these, or give them as flags. --help also lists the shared ones, such as --seed."""

    objective: Literal["branin", "peak", "gru"] = "branin"  # what to minimise
    budget: int = 30  # trials in a search
    initial: int = 5  # how many of them are random, before the model takes over
    repeats: int = 20  # searches of each kind (4 for gru, unless this flag is given)
    width: float = 0.005  # of the narrow peak
    epochs: int = 10  # of a gru trial


def branin(points: np.ndarray) -> np.ndarray:
    """A standard test for optimisers: a smooth landscape with three valleys, all down to 0."""
    x, y = 15 * points[..., 0] - 5, 15 * points[..., 1]
    valley = y - 5.1 * x**2 / (4 * np.pi**2) + 5 * x / np.pi - 6
    return valley**2 + 10 * (1 - 1 / (8 * np.pi)) * (np.cos(x) + 1)


def peak(points: np.ndarray, width: float) -> np.ndarray:
    """How far lesson 01's score lies below its maximum."""
    x, y = points[..., 0], points[..., 1]
    return 0.3 * (1 - np.exp(-((x - 0.73) ** 2) / width)) + 0.01 * (1 - np.sin(6 * y))


def expected_improvement(mean: np.ndarray, std: np.ndarray, best: float) -> np.ndarray:
    """The average of max(best - loss, 0), in closed form, for a normal loss."""
    z = (best - mean) / np.maximum(std, 1e-12)
    chance_of_a_new_low = norm.cdf(z)
    bonus_for_being_unsure = std * norm.pdf(z)
    return (best - mean) * chance_of_a_new_low + bonus_for_being_unsure


def new_model(dimensions: int, noise: float) -> GaussianProcessRegressor:
    """`noise` is the share of the losses' variance that the model may put down to luck."""
    # The "kernel" is what the model assumes: how far the loss swings, and how far along each axis
    # it stays similar. Both start from a guess, and are learned from the trials within bounds.
    swing = ConstantKernel(constant_value=1, constant_value_bounds=(0.01, 1000))
    reach = Matern(length_scale=[0.3] * dimensions, length_scale_bounds=(0.03, 10), nu=2.5)
    return GaussianProcessRegressor(swing * reach, alpha=noise, normalize_y=True)


def candidates_around(best_point: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Points to ask the model about, which costs no trial: some anywhere, some near the best."""
    anywhere = rng.random((500, len(best_point)))
    nearby = best_point + rng.normal(0, 0.03, (200, len(best_point)))
    return np.vstack([anywhere, nearby.clip(0, 1)])


def bayesian_search(
    objective: Objective, points: np.ndarray, budget: int, noise: float, rng: np.random.Generator
) -> Search:
    """Start from a few points. Then fit, find the best candidate, try it, and go round again."""
    losses = objective(points)
    models: list[GaussianProcessRegressor] = []
    for step in range(budget - len(points)):
        # 1. Fit. Learning the kernel is slow, so four steps in five reuse the last one.
        model = new_model(points.shape[1], noise)
        if step % 5 != 0:
            model.set_params(kernel=models[-1].kernel_, optimizer=None)  # None: do not learn it
        models.append(model.fit(points, losses))

        # 2. Ask the model how much each candidate is expected to improve on the best so far.
        candidates = candidates_around(points[losses.argmin()], rng)
        mean, std = model.predict(candidates, return_std=True)
        gains = expected_improvement(mean, std, losses.min())

        # 3. Try the best candidate. Only this step is costly when the objective trains a model.
        chosen = candidates[gains.argmax()]
        points = np.vstack([points, chosen])
        losses = np.append(losses, objective(np.array([chosen])))
    return Search(points, losses, models)


def choose_problem(knobs: Knobs) -> Problem:
    if knobs.objective == "branin":
        return Problem(branin, dimensions=2, noise=1e-8)
    if knobs.objective == "peak":
        return Problem(lambda points: peak(points, knobs.width), dimensions=2, noise=1e-8)
    validation_error = chapter.Classifier(knobs, toy_reviews)  # lesson 03's network
    return Problem(validation_error, dimensions=4, noise=0.01)


def experiment(knobs: Knobs, problem: Problem) -> dict[str, list[np.ndarray]]:
    """Every trial's loss, in `repeats` searches of each kind."""
    rng = np.random.default_rng(knobs.seed)
    objective, dimensions, noise = problem
    losses: dict[str, list[np.ndarray]] = {"bayesian": [], "random": [], "sobol": []}
    for _ in track(range(knobs.repeats), knobs.lang):  # track shows a progress bar
        first_points = rng.random((knobs.initial, dimensions))
        search = bayesian_search(objective, first_points, knobs.budget, noise, rng)
        losses["bayesian"].append(search.losses)
        # Two searches that never look at their results. Sobol points are random, but spread evenly.
        losses["random"].append(objective(rng.random((knobs.budget, dimensions))))
        losses["sobol"].append(objective(sobol_points(knobs.budget, dimensions, rng)))
    return losses


if __name__ == "__main__":  # the chapter reads the flags, runs the experiment, and reports on it
    chapter.present(Knobs, experiment, choose_problem, bayesian_search, expected_improvement)
