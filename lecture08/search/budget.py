"""Was a search's budget enough, and was it a random search at all? Higher scores are better."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

from lecture08.search import diagnosis, stats
from lecture08.search.space import Axis, Config, Scale, label_of

import numpy as np
import scipy

EVERY_BUDGET_UP_TO = 128  # The curve has a point for every budget up to this one.
POINTS_PER_DOUBLING = 8  # Beyond that, it has this many points for each doubling of the budget.
MIN_TRIALS_FOR_OUTLOOK = 8
MIN_TRIALS_FOR_TREND = 10

# A gain is small if it is under both of these shares: of the best score, and of the scores' spread.
SMALL_GAIN_OF_BEST = 0.004
SMALL_GAIN_OF_SPREAD = 0.04
# A gain is large if it is over both of these shares.
LARGE_GAIN_OF_BEST = 0.01
LARGE_GAIN_OF_SPREAD = 0.03

TREND_LEVEL = 0.005  # This is the significance level of each test for an adaptive search.
MIN_GRID_COVERAGE = 0.9  # A grid may lack a few of its cells, since some trials fail.
MAX_ONE_KNOB_CELLS = 12  # More values of a single knob than this are taken for random draws.

Outlook = Literal["rising", "flat", "unclear", "too_few"]


class Expected(TypedDict):
    """What a search of only n of the trials, drawn without replacement, would have found."""

    n: int
    value: float  # its best score, on average
    low: float  # 8 such searches in 10 end between low and high
    high: float


def budgets(trials: int) -> list[int]:
    """The numbers of trials at which the curve of the expected best score has a point."""
    dense = range(1, min(trials, EVERY_BUDGET_UP_TO) + 1)
    exponents = np.arange(0, math.log2(trials), 1 / POINTS_PER_DOUBLING)
    sparse = np.round(2**exponents).astype(int).tolist()
    half = max(trials // 2, 1)
    return sorted({*dense, *sparse, half, trials})


def expected_best(scores: np.ndarray, sizes: Sequence[int]) -> list[Expected]:
    """The exact expected best score of a smaller search, for each of the sizes."""
    ordered = np.sort(scores)
    curve = []
    for n in sizes:
        chances = stats.chances_to_win(ordered, n, replace=False)
        low, high = ordered[np.searchsorted(np.cumsum(chances), [0.1, 0.9])]
        curve.append(Expected(n=n, value=float(chances @ ordered), low=low, high=high))
    return curve


def outlook(scores: np.ndarray, noise: float | None) -> Outlook:
    """Whether twice as many random trials would find a better score.

    The answer depends on what the last two doublings of the budget gained. The winner is left out
    of those gains, since a lucky winner makes a later gain less likely, not more. `noise` is the
    standard deviation of one score.
    """
    if len(scores) < MIN_TRIALS_FOR_OUTLOOK:
        return "too_few"
    best = scores.max()
    others = np.sort(scores)[:-1]
    sizes = [len(others) // 4, len(others) // 2, len(others)]
    best_of_quarter, best_of_half, best_of_all = (
        point["value"] for point in expected_best(others, sizes)
    )
    earlier_gain = best_of_half - best_of_quarter
    later_gain = best_of_all - best_of_half
    winners_lead = best - best_of_all

    spread = best - np.quantile(scores, 0.1)
    small_gain = min(SMALL_GAIN_OF_BEST * abs(best), SMALL_GAIN_OF_SPREAD * spread)
    large_gain = max(LARGE_GAIN_OF_BEST * abs(best), LARGE_GAIN_OF_SPREAD * spread)
    if max(earlier_gain, winners_lead, later_gain) < small_gain:
        return "flat"
    gains_steadily = later_gain > large_gain and earlier_gain > 2 * large_gain
    is_beyond_noise = noise is not None and later_gain > noise / 2
    if gains_steadily and is_beyond_noise:
        return "rising"
    return "unclear"


def is_grid(configs: Sequence[Config]) -> bool:
    """Whether the trials are every combination of their values, perhaps of several grids."""
    # Trials with the same knobs belong to one grid, which counts the visits to each of its cells.
    grids: defaultdict[tuple[str, ...], Counter[tuple[str, ...]]] = defaultdict(Counter)
    for config in configs:
        cell = tuple(label_of(value) for value in config.values())
        grids[tuple(config)][cell] += 1

    visits = [count for cells in grids.values() for count in cells.values()]
    is_uneven = max(visits) > 1.1 * min(visits) + 1
    if is_uneven:  # Random draws cover a small space too, but unevenly.
        return False
    for cells in grids.values():
        combinations = math.prod(len(set(values)) for values in zip(*cells, strict=True))
        if len(cells) < MIN_GRID_COVERAGE * combinations:
            return False
    cell_count = len(visits)
    if cell_count < 2:
        return False
    if any(len(names) > 1 for names in grids):
        return True
    # Any values of a single knob are "every combination", so they must also look chosen by hand.
    return cell_count <= MAX_ONE_KNOB_CELLS and has_round_values(configs)


def has_round_values(configs: Sequence[Config]) -> bool:
    """Whether no real number in the configurations has more than two significant digits."""
    values = [value for config in configs for value in config.values()]
    return all(float(f"{value:.2g}") == value for value in values if isinstance(value, float))


def has_upward_trend(values: np.ndarray) -> bool:
    """Whether later values rank higher than earlier ones, beyond chance (Spearman's test)."""
    rank_correlation = stats.correlation(np.arange(len(values)), stats.ranks(values))
    z = rank_correlation * math.sqrt(len(values) - 1)
    critical_z = -scipy.special.ndtri(TREND_LEVEL)
    return z > critical_z


def looks_adaptive(configs: Sequence[Config], scores: np.ndarray, axes: Mapping[str, Axis]) -> bool:
    """Whether the trials, in the order that they ran, get better or close in on the winner."""
    if len(scores) < MIN_TRIALS_FOR_TREND:
        return False
    steps = np.diff(scores)
    if np.all(steps >= 0) or np.all(steps <= 0):
        return False  # The log was sorted by score, so the order of the runs is lost.
    distance_to_winner = np.zeros(len(scores))
    for name, axis in axes.items():
        if isinstance(axis, Scale):
            positions = diagnosis.positions([config.get(name) for config in configs], axis)
            distance_to_winner += np.nan_to_num(np.abs(positions - positions[scores.argmax()]))
    return has_upward_trend(scores) or has_upward_trend(-distance_to_winner)
