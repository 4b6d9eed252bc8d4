"""From lesson 07's searches to its results, and a short search in one dimension to look at."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, NotRequired, TypedDict, cast

from lecture08.chapters.bayesian.knobs import Knobs
from lecture08.chapters.bayesian.problems import Classifier, Objective, Problem, curve, extremes
from lecture08.search import stats
from lecture08.search.stats import RankTest

import numpy as np

LINE = np.linspace(0, 1, 401)[:, None]
STEPS = 12
FOUND = 0.01  # of a curve's height: a search that ends this near its minimum has found it


class Search(NamedTuple):
    points: np.ndarray  # [trial, knob]
    losses: np.ndarray
    models: Sequence[Any]  # the Gaussian process that chose each trial after the first few


class Method(NamedTuple):
    """The script's functions."""

    choose_problem: Callable[[Any], Problem]
    bayesian_search: Callable[[Objective, np.ndarray, int, float, np.random.Generator], Search]
    expected_improvement: Callable[[np.ndarray, np.ndarray, float], np.ndarray]


class Picture(NamedTuple):
    """What the model knew before a step, along LINE."""

    tried: np.ndarray
    mean: np.ndarray
    std: np.ndarray
    gain: np.ndarray


class Step(TypedDict):
    best: float  # the lowest loss before the step
    x: float
    mean: float  # the model's prediction there
    std: float
    found: float
    _picture: Picture


class Results(TypedDict):
    """With --objective gru, also the keys of `Training`."""

    steps: list[Step]
    walk_gap: float  # how far above the curve's minimum those steps end
    walk_found: bool
    floor: float  # the loss from which regret is measured
    typical_regret: float | None  # of a single random trial, where that is cheap to know
    median_regret: dict[str, float]
    final_regret: dict[str, np.ndarray]
    against: dict[str, RankTest]
    diverged: NotRequired[int]
    _quartiles: dict[str, np.ndarray]  # [3, trial]


def walk(method: Method, rng: np.random.Generator) -> list[Step]:
    """The script's own search, from one random point in each third of a curve."""
    first = ((np.arange(3) + rng.random(3)) / 3)[:, None]
    points, losses, models = method.bayesian_search(curve, first, 3 + STEPS, 1e-8, rng)
    steps = []
    for trial, model in enumerate(models, start=3):
        best = losses[:trial].min()
        mean, std = model.predict(np.vstack([LINE, points[trial]]), return_std=True)
        gain = method.expected_improvement(mean[:-1], std[:-1], best)
        picture = Picture(points[:trial], mean[:-1], std[:-1], gain)
        x, found = points[trial, 0], losses[trial]
        steps.append(
            Step(best=best, x=x, mean=mean[-1], std=std[-1], found=found, _picture=picture)
        )
    return steps


def analyse(
    knobs: Knobs, method: Method, problem: Problem, losses: Mapping[str, Sequence[np.ndarray]]
) -> Results:
    lowest = {search: np.minimum.accumulate(runs, axis=1) for search, runs in losses.items()}
    floor = min(each.min() for each in lowest.values())
    typical = None
    if not isinstance(problem.objective, Classifier):
        lowest_possible, median = extremes(problem)
        floor = min(floor, lowest_possible)
        typical = median - floor
    steps = walk(method, np.random.default_rng([knobs.seed, 1]))
    walk_gap = max(
        min(steps[-1]["best"], steps[-1]["found"]) - extremes(Problem(curve, 1, 0))[0], 0
    )
    regret = {search: each - floor for search, each in lowest.items()}
    final = {search: each[:, -1] for search, each in regret.items()}
    results = Results(
        steps=steps,
        walk_gap=walk_gap,
        walk_found=bool(walk_gap < FOUND * np.ptp(curve(LINE))),
        typical_regret=typical,
        floor=floor,
        median_regret={search: float(np.median(each)) for search, each in final.items()},
        final_regret=final,
        against={
            search: stats.rank_test(final["bayesian"], each)
            for search, each in final.items()
            if search != "bayesian"
        },
        _quartiles={s: np.quantile(each, [0.25, 0.5, 0.75], axis=0) for s, each in regret.items()},
    )
    if isinstance(problem.objective, Classifier):
        trainer = problem.objective.trainer
        return cast(Results, {**results, **trainer.summary(), "diverged": trainer.diverged()})
    return results
