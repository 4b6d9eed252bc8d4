"""Checks of lesson 01's functions."""

from collections.abc import Sequence

from lecture08.chapters.grid_vs_random.knobs import Knobs
from lecture08.chapters.grid_vs_random.results import Duel, Results
from lecture08.script import Fault, Function, Script
from lecture08.search import checks, stats
from lecture08.search.checks import Finding
from lecture08.search.space import Linear

import numpy as np

BUDGET = 1000  # The check of random search gives it this many trials.
SIDE = 6  # The check of grid search gives it this many values of each hyperparameter.
ADAPTIVE_SHIFT = 0.1  # A search whose mean x moves this far with the peak uses the scores.
MAX_CORRELATION = 0.9  # Above this, x and y were not drawn separately.

GRID_SEARCH = "grid_search(score, side, low, high)"
RANDOM_SEARCH = "random_search(score, budget, rng)"


class RecordingScore:
    """A stand-in for the script's `score` that records every point and its score."""

    def __init__(self, best_x: float) -> None:
        self.best_x = best_x
        self.points: list[tuple[float, float]] = []
        self.scores: list[float] = []

    def __call__(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Score one point, or whole arrays of points at once."""
        scores = 0.9 - np.abs(x - self.best_x) / 2 - np.abs(y - 0.4) / 4
        self.points.extend(np.broadcast(x, y))
        self.scores.extend(np.ravel(scores).tolist())
        return scores

    def check(self, budget: int, returned: float) -> Finding | None:
        """The search must have spent exactly its budget, and have returned its best score."""
        wrong_count = checks.spends(len(self.scores), budget, "trials")
        if wrong_count:
            return wrong_count
        return checks.takes_best(returned, self.scores)


def check_best_of(best_of: Function) -> Finding | None:
    return checks.takes_best(best_of(checks.VALIDATION.tolist()), checks.VALIDATION)


def check_grid_search(grid_search: Function) -> Finding | None:
    score = RecordingScore(best_x=0.3)
    returned = grid_search(score, SIDE, 0.1, 0.9)
    return score.check(SIDE**2, returned)


def check_random_search(random_search: Function) -> Finding | None:
    """The search must keep to its budget, return its best, and draw uniform, unrelated x and y."""
    score = RecordingScore(best_x=0.3)
    returned = random_search(score, BUDGET, np.random.default_rng(0))
    finding = score.check(BUDGET, returned)

    # The same search with the peak moved shows whether its points depend on the scores.
    moved_score = RecordingScore(best_x=0.8)
    random_search(moved_score, BUDGET, np.random.default_rng(0))
    x, y = np.transpose(score.points)
    moved_x, _ = np.transpose(moved_score.points)
    if finding:
        return finding
    if moved_x.mean() - x.mean() > ADAPTIVE_SHIFT:
        return None  # It has been made into an adaptive search, whose points need not be uniform.

    correlation = stats.correlation(x, y)
    if abs(correlation) > MAX_CORRELATION:
        return Finding("draws_together", dict(r=correlation))
    finding = checks.draws_on_scale(x, Linear(0, 1), "x")
    if finding:
        return finding
    return checks.draws_on_scale(y, Linear(0, 1), "y")


def check_experiment(experiment: Function, knobs: Knobs, script: Script) -> Finding | None:
    """Both searches must get the same budget.

    The experiment is run with stand-in searches that return their budget in place of a score.
    """

    def grid_search(score: Function, side: int, low: float, high: float) -> int:
        return side**2

    def random_search(score: Function, budget: int, rng: np.random.Generator) -> int:
        return budget

    with script.replaced(grid_search=grid_search, random_search=random_search):
        duels = experiment(knobs.but(repeats=10))
    _, grid_budget, random_budgets = duels[-1]
    random_budget, *_ = random_budgets
    used_stand_ins = isinstance(grid_budget, int) and isinstance(random_budget, int)
    if used_stand_ins and grid_budget != random_budget:
        return Finding("unequal_budgets", dict(first=grid_budget, second=random_budget))
    return None


def impossible(script: Script, duels: Sequence[Duel], results: Results) -> list[Fault]:
    """Check the results: if luck matters, the repeats of random search must differ.

    The chapter's own Sobol searches show whether luck matters. On a flat objective it does not.
    """
    luck_matters = any(row["sobol_low"] < row["sobol_high"] for row in results["curve"])
    all_alike = all(len(np.unique(duel.random_bests)) == 1 for duel in duels)
    if luck_matters and all_alike:
        return script.impossible("repeats_are_alike", n=len(duels[0].random_bests))
    return []


def find(script: Script, knobs: Knobs) -> list[Fault]:
    """Try out the script's functions, and return their faults."""
    faults = script.check("best_of(scores)", check_best_of)
    # Both searches call best_of. If it is faulty they get a right one, so that they are not blamed.
    stand_ins = {"best_of": np.max} if faults else {}
    with script.replaced(**stand_ins):
        faults += script.check(GRID_SEARCH, check_grid_search)
        faults += script.check(RANDOM_SEARCH, check_random_search)
    if script.has(GRID_SEARCH, RANDOM_SEARCH):
        faults += script.check("experiment(knobs)", check_experiment, knobs, script)
    return faults
