"""Checks of lesson 01's functions."""

from collections.abc import Sequence

from lecture08.chapters.grid_vs_random.results import Duel, Knobs, Results
from lecture08.script import Fault, Function, Script
from lecture08.search import checks, stats
from lecture08.search.checks import Finding
from lecture08.search.space import Linear

import numpy as np

BUDGET, SIDE = 1000, 6


class Trials:
    """A stand-in for `score`, which keeps the points that it is asked for."""

    def __init__(self, best_x: float) -> None:
        self.best_x = best_x
        self.points: list[tuple[float, float]] = []
        self.scores: list[float] = []

    def __call__(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """A search may also ask for whole arrays of points at once."""
        scores = 0.9 - np.abs(x - self.best_x) / 2 - np.abs(y - 0.4) / 4
        self.points += np.broadcast(x, y)
        self.scores += np.ravel(scores).tolist()
        return scores

    def judge(self, budget: int, taken: float) -> Finding | None:
        spending = checks.spends(len(self.scores), budget, "trials")
        return spending or checks.takes_best(taken, self.scores)


def best_of(function: Function) -> Finding | None:
    return checks.takes_best(function(checks.VALIDATION.tolist()), checks.VALIDATION)


def grid_search(function: Function) -> Finding | None:
    trials = Trials(best_x=0.3)
    return trials.judge(SIDE**2, function(trials, SIDE, 0.1, 0.9))


def random_search(function: Function) -> Finding | None:
    trials, others = Trials(best_x=0.3), Trials(best_x=0.8)
    found = trials.judge(BUDGET, function(trials, BUDGET, np.random.default_rng(0)))
    function(others, BUDGET, np.random.default_rng(0))
    (x, y), (other_x, _) = np.transpose(trials.points), np.transpose(others.points)
    if found or other_x.mean() - x.mean() > 0.1:  # it follows the scores, so it is not just a draw
        return found
    if abs(r := stats.correlation(x, y)) > 0.9:
        return Finding("draws_together", dict(r=r))
    square = Linear(0, 1)
    return checks.draws_on_scale(x, square, "x") or checks.draws_on_scale(y, square, "y")


def experiment(function: Function, knobs: Knobs, script: Script) -> Finding | None:
    """With searches that only return the trials that they were given, the duels show those."""

    def grid(score: Function, side: int, low: float, high: float) -> int:
        return side**2

    def random(score: Function, budget: int, rng: np.random.Generator) -> int:
        return budget

    with script.replaced(grid_search=grid, random_search=random):
        _, first, [second, *_] = function(knobs.but(repeats=10))[-1]
    unequal = isinstance(first, int) and isinstance(second, int) and first != second
    return Finding("unequal_budgets", dict(first=first, second=second)) if unequal else None


def impossible(script: Script, duels: Sequence[Duel], results: Results) -> list[Fault]:
    """Where luck matters, as it does to our Sobol searches, the repeats of a search must differ."""
    luck_matters = any(row["sobol_low"] < row["sobol_high"] for row in results["curve"])
    all_alike = all(len(np.unique(duel.random_bests)) == 1 for duel in duels)
    if luck_matters and all_alike:
        return script.impossible("repeats_are_alike", n=len(duels[0].random_bests))
    return []


def find(script: Script, knobs: Knobs) -> list[Fault]:
    faults = script.check("best_of(scores)", best_of)
    with script.replaced(**({"best_of": np.max} if faults else {})):  # so as to name it only once
        faults += script.check("grid_search(score, side, low, high)", grid_search)
        faults += script.check("random_search(score, budget, rng)", random_search)
    if script.has("grid_search(score, side, low, high)", "random_search(score, budget, rng)"):
        faults += script.check("experiment(knobs)", experiment, knobs, script)
    return faults
