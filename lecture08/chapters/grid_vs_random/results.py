"""What lesson 01's knobs allow, and its searches beside the theory that checks them."""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple, NotRequired, TypedDict

from lecture08.chapters.grid_vs_random.surface import Objective, Shape, Surface
from lecture08.knobs import BaseKnobs, Range
from lecture08.search import stats
from lecture08.search.space import sobol_points
from lecture08.search.stats import Estimate

import numpy as np

Score = Callable[[float, float], float]  # a trial: x, y -> score
TIE = 0.001  # scores closer than this are too close to call
SOBOL_RUNS = 200  # at most: each takes long to set up, and they vary less than random searches
BUDGET, STARVED = 64, {2: 8, 3: 4, 6: 2}  # knobs -> values of each that a grid of 64 can afford


class Knobs(BaseKnobs):
    peak: float
    width: float
    grid_range: Range
    sides: tuple[int, ...]
    repeats: int
    top: float
    chance: float
    live: bool

    LIMITS = dict(peak=(0, 1), width=(1e-4, 1), grid_range=(0, 1), sides=(1, 40))
    LIMITS |= dict(repeats=(10, 100_000), top=(1e-6, 1), chance=(0.01, 0.9999))
    QUICK = dict(repeats=100)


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
    n: int
    grid_x: int  # how many different values of x the grid tries
    grid_best: float
    random_expected: float
    random_win_rate: float
    verdict: str
    random_x: NotRequired[int]
    random_mean: NotRequired[Estimate]
    random_low: NotRequired[float]  # and random_high: the middle 80% of the runs
    random_high: NotRequired[float]
    sobol_x: NotRequired[int]
    sobol_mean: NotRequired[Estimate]
    sobol_low: NotRequired[float]
    sobol_high: NotRequired[float]


class Average(TypedDict):
    """Both methods' best score, averaged over where the peak lies."""

    case: str
    n: int
    grid: float
    random: float
    verdict: str


class Starved(Average):
    knobs: int  # the two of the objective, and others that do nothing
    side: int


class Results(TypedDict):
    shape: Shape
    exact: bool  # whether the script's random search agrees with the exact expectations
    even_grid: bool  # whether its grid is the one that the theory assumes
    budgets: list[Budget]
    curve: list[Budget]
    one_axis: list[Average]
    both_axes: list[Average]
    starving: list[Starved]
    trials_needed: int | None


def points_tried(search: Callable[..., float], surface: Surface, *arguments: Any) -> np.ndarray:
    """[2, n]: the x and y that one of the script's searches asks for."""
    points: list[Any] = []

    def score(x: float, y: float) -> float:
        points.extend(np.broadcast(x, y))
        return surface.at(x, y)

    search(score, *arguments)
    return np.reshape(points, (-1, 2)).T


def exact_duel(knobs: Knobs, method: Method, surface: Surface, side: int) -> Budget:
    """The grid's best score against what uniform random search can expect."""
    x, _ = points_tried(method.grid_search, surface, side, *knobs.grid_range)
    best = float(surface.filled(method.grid_search(surface.at, side, *knobs.grid_range)))
    expected = float(stats.expected_best(surface.scores, side**2))
    return Budget(
        n=side**2,
        grid_x=len(set(x)),
        grid_best=best,
        random_expected=expected,
        random_win_rate=1 - float(np.mean(surface.scores <= best)) ** side**2,
        verdict=stats.ahead(expected - best, TIE, "random", "grid"),
    )


def agrees(surface: Surface, duel: Duel) -> bool:
    """Whether the runs could be those of uniform random search (the DKW inequality)."""
    bests = np.sort(surface.filled(duel.random_bests))
    seen = np.searchsorted(bests, bests, side="right") / len(bests)
    below = np.searchsorted(surface.scores, bests + 1e-12, side="right") / len(surface.scores)
    margin = math.sqrt(math.log(2e8) / (2 * len(bests))) + 0.01  # the lattice has an error too
    mean, square = (float(stats.expected_best(surface.scores**p, duel.side**2)) for p in (1, 2))
    same_mean = stats.fits_theory(bests, mean, square - mean**2 + 1e-8, np.ptp(surface.scores))
    return same_mean and bool(np.abs(seen - below ** (duel.side**2)).max() < margin)


def is_even_grid(method: Method, surface: Surface) -> bool:
    """Whether the script's grid tries evenly spaced values in every combination."""
    tried = points_tried(method.grid_search, surface, 4, 0.2, 0.8).round(6)
    return set(zip(*tried, strict=True)) == set(product([0.2, 0.4, 0.6, 0.8], repeat=2))


def both_matter(x: np.ndarray, y: np.ndarray, peak: np.ndarray, width: float) -> np.ndarray:
    return 0.6 + 0.3 * np.exp(-((x - peak[0]) ** 2 + (y - peak[1]) ** 2) / width)


class AnyPeak:
    """`score(x, y, peak)`, averaged over the peaks."""

    def __init__(self, score: Callable[..., np.ndarray], peaks: np.ndarray) -> None:
        self.score, self.peaks = score, peaks
        x, y = stats.lattice(21)
        self.ordered = np.asarray(sum(np.sort(score(x, y, peak)) for peak in peaks) / len(peaks))

    def duel(self, case: str, side: int, n: int) -> Average:
        """A grid on the centres of side x side cells, against n random trials."""
        centres = (np.arange(side) + 0.5) / side
        x, y = centres[:, None], centres[None, :]
        grid = float(np.mean([self.score(x, y, peak).max() for peak in self.peaks]))
        random = float(stats.expected_best(self.ordered, n))
        verdict = stats.ahead(random - grid, TIE, "random", "grid")
        return Average(case=case, n=n, grid=grid, random=random, verdict=verdict)


@cache
def when_both_matter(width: float) -> AnyPeak:
    return AnyPeak(partial(both_matter, width=width), stats.lattice(15).T)


def analyse(
    knobs: Knobs, method: Method, surface: Surface, duels: Sequence[Duel], sound: bool = True
) -> Results:
    """Theory stands in for the script's random search if that is `sound` and agrees with it."""
    rng = np.random.default_rng([knobs.seed, 1])
    exact = sound and all(agrees(surface, duel) for duel in duels)
    longest = max(duel.side for duel in duels) ** 2
    sobol = []  # [run, duel]: a short Sobol search is the start of a long one
    for _ in range(min(knobs.repeats, SOBOL_RUNS)):
        sobol_x, sobol_y = sobol_points(longest, 2, rng).T
        sobol.append(stats.best_so_far(surface(sobol_x, sobol_y))[[d.side**2 - 1 for d in duels]])

    curve = {}
    for duel, sobol_bests in zip(duels, np.transpose(sobol), strict=True):
        row, bests = (
            exact_duel(knobs, method, surface, duel.side),
            surface.filled(duel.random_bests),
        )
        row["grid_best"] = float(surface.filled(duel.grid_best))  # the experiment's own
        if exact:
            row["verdict"] = stats.ahead(
                row["random_expected"] - row["grid_best"], TIE, "random", "grid"
            )
        row["random_x"] = len(set(points_tried(method.random_search, surface, row["n"], rng)[0]))
        row["random_mean"] = stats.mean_interval(bests)
        row["random_low"], row["random_high"] = np.quantile(bests, [0.1, 0.9])
        row["sobol_x"] = len(set(sobol_x[: row["n"]]))
        row["sobol_mean"] = stats.mean_interval(sobol_bests)
        row["sobol_low"], row["sobol_high"] = np.quantile(sobol_bests, [0.1, 0.9])
        if not exact:  # random_search has been edited, so its own runs are all there is to go by
            row["random_expected"] = float(bests.mean())
            row["random_win_rate"] = float(np.mean(bests > row["grid_best"]))
            gap = stats.mean_interval(bests - row["grid_best"])
            row["verdict"] = stats.verdict(gap, "random", "grid", least=TIE)
        curve[duel.side] = row

    one_axis = AnyPeak(surface, stats.lattice(15 if surface.takes_arrays else 10)[0])
    both_axes = when_both_matter(knobs.width)
    return Results(
        shape=surface.shape(),
        exact=exact,
        even_grid=is_even_grid(method, surface),
        budgets=[curve[side] for side in knobs.sides],
        curve=list(curve.values()),
        one_axis=[one_axis.duel("one_axis", side, side**2) for side in knobs.sides],
        both_axes=[both_axes.duel("both_axes", side, side**2) for side in knobs.sides],
        starving=[
            Starved(**one_axis.duel("starving", side, BUDGET), knobs=count, side=side)
            for count, side in STARVED.items()
        ],
        trials_needed=stats.trials_needed(knobs.top, knobs.chance),
    )
