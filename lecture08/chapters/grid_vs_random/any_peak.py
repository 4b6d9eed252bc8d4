"""Work out, for --details, which search wins on average if the peak could lie anywhere.

An *idle* hyperparameter has no effect on the score. A grid's *side* is how many values of each
hyperparameter it tries.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import TypedDict

from lecture08.chapters.grid_vs_random.surface import TIE, Surface
from lecture08.search import stats

import numpy as np

# A Fibonacci lattice of these ranks has 10,946 points, 610 points and 55 points.
SCORES_RANK = 21
PEAKS_RANK = 15
FEW_PEAKS_RANK = 10

IDLE_BUDGET = 64  # Each search keeps this many trials while idle hyperparameters are added.
# For each number of hyperparameters, a grid of that budget can afford this many values of each.
AFFORDABLE_SIDES = {2: 8, 3: 4, 6: 2}


class Average(TypedDict):
    """Both methods' best score, averaged over where the peak lies."""

    case: str  # which objective: "one_axis", "both_axes" or "starving", as in `Results`
    n: int  # the trials of each search
    grid: float
    random: float
    verdict: str


class IdleAverage(Average):
    knobs: int  # how many hyperparameters there are: x, y and others that do nothing
    side: int


class AnyPeak:
    """Compares the two searches on `score(x, y, peak)`, averaged over the peaks."""

    def __init__(self, score: Callable[..., np.ndarray], peaks: np.ndarray) -> None:
        self.score = score
        self.peaks = peaks
        # The expected best is linear in the sorted scores, so these can be averaged first.
        x, y = stats.lattice(SCORES_RANK)
        total = sum(np.sort(score(x, y, peak)) for peak in peaks)
        self.sorted_scores = np.asarray(total / len(peaks))

    def compare(self, case: str, side: int, budget: int) -> Average:
        """Compare a grid on the centres of side x side cells with `budget` random trials."""
        centres = (np.arange(side) + 0.5) / side
        x, y = centres[:, None], centres[None, :]
        grid = float(np.mean([self.score(x, y, peak).max() for peak in self.peaks]))
        random = float(stats.expected_best(self.sorted_scores, budget))
        verdict = stats.ahead(random - grid, TIE, above="random", below="grid")
        return Average(case=case, n=budget, grid=grid, random=random, verdict=verdict)

    def with_idle_hyperparameters(self) -> list[IdleAverage]:
        """Compare the searches as the grid spreads its budget over more hyperparameters."""
        rows = []
        for count, side in AFFORDABLE_SIDES.items():
            average = self.compare("starving", side, IDLE_BUDGET)
            rows.append(IdleAverage(**average, knobs=count, side=side))
        return rows


def on_surface(surface: Surface) -> AnyPeak:
    """Compare on the script's objective. One that cannot take arrays is slow, so has few peaks."""
    peaks, _ = stats.lattice(PEAKS_RANK if surface.takes_arrays else FEW_PEAKS_RANK)
    return AnyPeak(surface, peaks)


def round_bump(x: np.ndarray, y: np.ndarray, peak: np.ndarray, width: float) -> np.ndarray:
    peak_x, peak_y = peak
    return 0.6 + 0.3 * np.exp(-((x - peak_x) ** 2 + (y - peak_y) ** 2) / width)


@cache
def when_both_matter(width: float) -> AnyPeak:
    """Compare on an objective like the shipped one, but with a peak as narrow in y as in x."""
    return AnyPeak(partial(round_bump, width=width), stats.lattice(PEAKS_RANK).T)
