"""With the same number of trials, does a grid or random search find the better configuration?

A hyperparameter is a value that you choose before training, and a configuration is one value for
each. A trial trains and scores one configuration. Grid search tries every combination of a few
values, so 9 trials over two hyperparameters see only 3 values of each. Random search draws both
afresh in every trial, and sees 9. That pays when one hyperparameter matters much more than the
other, and you do not know which.

    python 01_grid_vs_random.py
    python 01_grid_vs_random.py --peak 0.9    # what if the peak lies on the grid?
    python 01_grid_vs_random.py --live

After Bergstra and Bengio, "Random Search for Hyper-Parameter Optimization" (2012).
"""

import math
from dataclasses import dataclass

from lecture08.chapters import grid_vs_random as chapter
from lecture08.chapters.grid_vs_random import Duel, Score
from lecture08.show.progress import track

import numpy as np


@dataclass(frozen=True)
class Knobs(chapter.Knobs):
    """Edit these, or give them as flags. --help also lists the shared ones, such as --seed."""

    peak: float = 0.73  # the best x
    width: float = 0.005  # a larger number makes the peak broader
    grid_range: tuple[float, float] = (0.1, 0.9)  # the grid's first and last value on each axis
    sides: tuple[int, ...] = (3, 4, 5)  # 3 means 3 * 3 trials; the later ones are for --details
    repeats: int = 300  # random searches for each budget
    top: float = 0.05  # the report asks how many trials reach this best share of configurations
    chance: float = 0.95  # and how sure of that we want to be
    live: bool = False  # open a window with sliders


def objective(x: float, y: float, peak: float, width: float) -> float:
    """Stands in for training a model with hyperparameters x and y, from 0 to 1, and scoring it."""
    bump = 0.3 * np.exp(-((x - peak) ** 2) / width)  # x matters a lot
    ripple = 0.01 * np.sin(6 * y)  # and y hardly at all
    return 0.6 + bump + ripple


def best_of(scores: list[float]) -> float:
    """The highest score. A failed trial scores NaN (not a number), and never wins."""
    finished = [score for score in scores if math.isfinite(score)]
    return max(finished, default=math.nan)


def grid_search(score: Score, side: int, low: float, high: float) -> float:
    """Try every combination of `side` values of x and `side` values of y."""
    values = np.linspace(low, high, side)
    scores = []
    for x in values:
        for y in values:
            scores.append(score(x, y))
    return best_of(scores)


def random_search(score: Score, budget: int, rng: np.random.Generator) -> float:
    """Try `budget` points, each with a new x and a new y."""
    scores = []
    for _ in range(budget):
        x, y = rng.random(), rng.random()
        scores.append(score(x, y))
    return best_of(scores)


def experiment(knobs: Knobs) -> list[Duel]:
    """Give both searches the same budget, from 1 trial up to 100 or more."""
    rng = np.random.default_rng(knobs.seed)

    def score(x: float, y: float) -> float:
        return objective(x, y, knobs.peak, knobs.width)

    duels = []
    largest_side = max(10, *knobs.sides)
    for side in track(range(1, largest_side + 1), knobs.lang):  # track shows a progress bar
        budget = side * side
        # The grid always gives the same result. Random search depends on luck, so we repeat it.
        grid_best = grid_search(score, side, *knobs.grid_range)
        random_bests = [random_search(score, budget, rng) for _ in range(knobs.repeats)]
        duels.append(Duel(side, grid_best, random_bests))
    return duels


if __name__ == "__main__":  # the chapter reads the flags, runs the experiment, and reports on it
    chapter.present(Knobs, experiment, objective, grid_search, random_search)
