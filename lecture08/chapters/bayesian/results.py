"""Turn lesson 07's searches into its results."""

from collections.abc import Mapping, Sequence
from typing import NotRequired, TypedDict, cast

from lecture08.chapters.bayesian.problems import Classifier, Problem, curve, lowest_and_median
from lecture08.chapters.bayesian.walk import LINE, Rule, Step, Walk
from lecture08.engine.protocol import count_diverged
from lecture08.search import stats
from lecture08.search.stats import RankTest

import numpy as np

NEAR_MINIMUM = 0.01  # A search has found the minimum if it is within this share of the range.
QUARTILES = [0.25, 0.5, 0.75]


class Results(TypedDict):
    """The results in out/07.json. With --objective gru, it also has the keys of `Training`.

    A search's regret is how far its best loss so far lies above `floor`.
    """

    steps: list[Step]  # of the walk, which is the short search in one dimension
    rule: Rule
    trials_run: dict[str, int]  # in one search of each kind
    walk_gap: float  # how far above the curve's minimum the walk ends
    walk_found: bool  # whether that gap is so small that the walk has found the minimum
    floor: float  # the lowest loss that is known
    typical_regret: float | None  # the median of one random trial; None if trials are costly
    median_regret: dict[str, float]
    final_regret: dict[str, np.ndarray]
    against: dict[str, RankTest]  # Bayesian search against each other kind
    diverged: NotRequired[int]
    _quartiles: dict[str, np.ndarray]  # the regret, as [quartile, trial]


def best_so_far(runs: Sequence[np.ndarray]) -> np.ndarray:
    """The lowest loss so far, as [run, trial]. A search that stopped early keeps its best loss."""
    longest = max(len(run) for run in runs)
    padded = [np.pad(run, (0, longest - len(run)), "edge") for run in runs]
    return np.fmin.accumulate(padded, axis=1)


def gap_to_minimum(walk: Walk) -> float:
    """How far the walk's lowest loss lies above the minimum of its curve."""
    last = walk.steps[-1]
    reached = min(last["best"], last["found"])  # the lowest loss before the last step, or its own
    minimum, _ = lowest_and_median(Problem(curve, dimensions=1, noise=0))
    return max(reached - minimum, 0)


def analyse(problem: Problem, losses: Mapping[str, Sequence[np.ndarray]], walk: Walk) -> Results:
    """Turn each kind of search's losses into regrets, and compare Bayesian search with the rest."""
    best_losses = {method: best_so_far(runs) for method, runs in losses.items()}
    floor = min(runs.min() for runs in best_losses.values())
    typical_regret = None
    if not isinstance(problem.objective, Classifier):
        lowest_loss, median_loss = lowest_and_median(problem)
        floor = min(floor, lowest_loss)
        typical_regret = median_loss - floor

    regret = {method: runs - floor for method, runs in best_losses.items()}
    final_regret = {method: runs[:, -1] for method, runs in regret.items()}
    quartiles = {method: np.quantile(runs, QUARTILES, axis=0) for method, runs in regret.items()}
    rank_tests = {}
    for method, runs in final_regret.items():
        if method != "bayesian":
            rank_tests[method] = stats.rank_test(final_regret["bayesian"], runs)

    walk_gap = gap_to_minimum(walk)
    results = Results(
        steps=walk.steps,
        rule=walk.rule,
        trials_run={method: runs.shape[1] for method, runs in regret.items()},
        walk_gap=walk_gap,
        walk_found=bool(walk_gap < NEAR_MINIMUM * np.ptp(curve(LINE))),
        typical_regret=typical_regret,
        floor=floor,
        median_regret={method: float(np.median(runs)) for method, runs in final_regret.items()},
        final_regret=final_regret,
        against=rank_tests,
        _quartiles=quartiles,
    )
    if isinstance(problem.objective, Classifier):
        trainer = problem.objective.trainer
        diverged = count_diverged(*trainer.history)
        return cast(Results, {**results, **trainer.summary(), "diverged": diverged})
    return results
