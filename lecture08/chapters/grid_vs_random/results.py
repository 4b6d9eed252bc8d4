"""Turn lesson 01's searches into its results, and check them against exact theory.

A grid's *side* is how many values of each hyperparameter it tries. A *duel* gives the grid and
random search the same budget of side * side trials.
"""

import math
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any, NamedTuple, NotRequired, TypedDict

from lecture08.chapters.grid_vs_random import any_peak
from lecture08.chapters.grid_vs_random.any_peak import Average, IdleAverage
from lecture08.chapters.grid_vs_random.knobs import Knobs
from lecture08.chapters.grid_vs_random.surface import TIE, Objective, Shape, Surface
from lecture08.search import stats
from lecture08.search.space import sobol_points
from lecture08.search.stats import Estimate

import numpy as np

Score = Callable[[float, float], float]  # a trial: x, y -> score

# Sobol searches are repeated at most this often. Each is slow to set up, and they vary little.
SOBOL_RUNS = 200
MIDDLE_RUNS = [0.1, 0.9]  # These quantiles enclose the middle 80% of a search's runs.
LATTICE_ERROR = 0.01  # A chance that is computed on the surface's lattice may be off by this much.


class Duel(NamedTuple):
    """What each kind of search found with side * side trials."""

    side: int
    grid_best: float
    random_bests: list[float]


class Method(NamedTuple):
    """The script's functions."""

    objective: Objective
    grid_search: Callable[[Score, int, float, float], float]
    random_search: Callable[[Score, int, np.random.Generator], float]


class Budget(TypedDict):
    """How the searches do with n trials each. --live leaves out the keys that need many runs."""

    n: int
    grid_x: int  # how many different values of x the grid tries
    grid_best: float
    random_expected: float
    random_win_rate: float
    verdict: str  # "grid", "random" or "tie"
    random_x: NotRequired[int]
    random_mean: NotRequired[Estimate]
    random_low: NotRequired[float]  # from low to high lie the middle 80% of the runs
    random_high: NotRequired[float]
    sobol_x: NotRequired[int]
    sobol_mean: NotRequired[Estimate]
    sobol_low: NotRequired[float]
    sobol_high: NotRequired[float]


class Results(TypedDict):
    shape: Shape
    exact: bool  # whether the script's random search agrees with the exact expectations
    even_grid: bool  # whether its grid is the one that the theory assumes
    budgets: list[Budget]  # one for each of the knobs' sides
    curve: list[Budget]  # one for each side that the experiment tried
    one_axis: list[Average]  # the script's objective, with its peak anywhere
    both_axes: list[Average]  # an objective in which x and y matter equally
    starving: list[IdleAverage]  # with more hyperparameters, which do nothing
    trials_needed: int | None


class SobolRuns(NamedTuple):
    """Repeated Sobol searches. A short search is the start of a long one."""

    best_so_far: np.ndarray  # [run, trial]
    example_x: np.ndarray  # the x of each trial of one run


def points_tried(search: Callable[..., float], surface: Surface, *arguments: Any) -> np.ndarray:
    """Run one of the script's searches, and return the points that it tried as rows x and y."""
    points: list[Any] = []

    def score(x: float, y: float) -> float:
        points.extend(np.broadcast(x, y))
        return surface.trial(x, y)

    search(score, *arguments)
    return np.reshape(points, (-1, 2)).T


def budget_in_theory(knobs: Knobs, method: Method, surface: Surface, side: int) -> Budget:
    """Compare the grid's best score with what uniform random search can expect."""
    budget = side**2
    x, _ = points_tried(method.grid_search, surface, side, *knobs.grid_range)
    returned = method.grid_search(surface.trial, side, *knobs.grid_range)
    grid_best = float(surface.without_nan(returned))
    random_expected = float(stats.expected_best(surface.sorted_scores, budget))
    share_no_better = float(np.mean(surface.sorted_scores <= grid_best))
    return Budget(
        n=budget,
        grid_x=len(set(x)),
        grid_best=grid_best,
        random_expected=random_expected,
        random_win_rate=1 - share_no_better**budget,
        verdict=stats.ahead(random_expected - grid_best, TIE, above="random", below="grid"),
    )


def budget_as_run(
    knobs: Knobs, method: Method, surface: Surface, duel: Duel, exact: bool
) -> Budget:
    """Compare the searches of one duel. If `exact`, the theory stands in for random search."""
    row = budget_in_theory(knobs, method, surface, duel.side)
    # An edited experiment may not call grid_search as the theory does, so its own result counts.
    grid_best = float(surface.without_nan(duel.grid_best))
    row["grid_best"] = grid_best
    if exact:
        expected_gap = row["random_expected"] - grid_best
        row["verdict"] = stats.ahead(expected_gap, TIE, above="random", below="grid")
    else:
        random_bests = surface.without_nan(duel.random_bests)
        row["random_expected"] = float(random_bests.mean())
        row["random_win_rate"] = float(np.mean(random_bests > grid_best))
        gap = stats.mean_interval(random_bests - grid_best)
        row["verdict"] = stats.verdict(gap, above="random", below="grid", least=TIE)
    return row


def add_random_runs(row: Budget, bests: np.ndarray, example_x: np.ndarray) -> None:
    """Fill in the row's keys on repeated random searches. `example_x` is from one of them."""
    row["random_x"] = len(set(example_x))
    row["random_mean"] = stats.mean_interval(bests)
    row["random_low"], row["random_high"] = np.quantile(bests, MIDDLE_RUNS)


def add_sobol_runs(row: Budget, sobol: SobolRuns) -> None:
    """Fill in the row's keys on Sobol searches, cut short at the row's budget."""
    bests = sobol.best_so_far[:, row["n"] - 1]
    row["sobol_x"] = len(set(sobol.example_x[: row["n"]]))
    row["sobol_mean"] = stats.mean_interval(bests)
    row["sobol_low"], row["sobol_high"] = np.quantile(bests, MIDDLE_RUNS)


def run_sobol(surface: Surface, budget: int, runs: int, rng: np.random.Generator) -> SobolRuns:
    best_so_far = []
    for _ in range(runs):
        x, y = sobol_points(budget, 2, rng).T
        best_so_far.append(stats.best_so_far(surface(x, y)))
    return SobolRuns(np.array(best_so_far), example_x=x)


def agrees_with_theory(surface: Surface, duel: Duel) -> bool:
    """Whether the runs could be those of uniform random search, in mean and in distribution."""
    budget = duel.side**2
    scores = surface.sorted_scores
    bests = np.sort(surface.without_nan(duel.random_bests))

    mean = float(stats.expected_best(scores, budget))
    mean_square = float(stats.expected_best(scores**2, budget))
    variance = mean_square - mean**2 + 1e-8
    if not stats.fits_theory(bests, mean, variance, jump=np.ptp(scores)):
        return False

    empirical_cdf = np.searchsorted(bests, bests, side="right") / len(bests)
    one_trial_cdf = np.searchsorted(scores, bests + 1e-12, side="right") / len(scores)
    # By the Dvoretzky-Kiefer-Wolfowitz inequality, chance exceeds this once in 10**8 tries.
    margin = math.sqrt(math.log(2e8) / (2 * len(bests)))
    theory_cdf = one_trial_cdf**budget
    largest_gap = np.abs(empirical_cdf - theory_cdf).max()
    return bool(largest_gap < margin + LATTICE_ERROR)


def is_even_grid(method: Method, surface: Surface) -> bool:
    """Whether the script's grid tries evenly spaced values in every combination."""
    values = [0.2, 0.4, 0.6, 0.8]
    x, y = points_tried(method.grid_search, surface, len(values), min(values), max(values)).round(6)
    return set(zip(x, y, strict=True)) == set(product(values, repeat=2))


def analyse(
    knobs: Knobs, method: Method, surface: Surface, duels: Sequence[Duel], faulty: bool
) -> Results:
    """Turn the experiment's duels into results. `faulty` says that the script failed a check."""
    # The 1 makes these random numbers independent of the script's, which has the same seed.
    rng = np.random.default_rng([knobs.seed, 1])
    exact = not faulty and all(agrees_with_theory(surface, duel) for duel in duels)
    largest_budget = max(duel.side for duel in duels) ** 2
    sobol = run_sobol(surface, largest_budget, min(knobs.repeats, SOBOL_RUNS), rng)

    by_side = {}
    for duel in duels:
        row = budget_as_run(knobs, method, surface, duel, exact)
        random_x, _ = points_tried(method.random_search, surface, row["n"], rng)
        add_random_runs(row, surface.without_nan(duel.random_bests), random_x)
        add_sobol_runs(row, sobol)
        by_side[duel.side] = row

    one_axis = any_peak.on_surface(surface)
    both_axes = any_peak.when_both_matter(knobs.width)
    return Results(
        shape=surface.shape(),
        exact=exact,
        even_grid=is_even_grid(method, surface),
        budgets=[by_side[side] for side in knobs.sides],
        curve=list(by_side.values()),
        one_axis=[one_axis.compare("one_axis", side, side**2) for side in knobs.sides],
        both_axes=[both_axes.compare("both_axes", side, side**2) for side in knobs.sides],
        starving=one_axis.with_idle_hyperparameters(),
        trials_needed=stats.trials_needed(knobs.top, knobs.chance),
    )
