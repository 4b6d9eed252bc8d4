"""Winners, intervals, verdicts and exact expectations."""

import math
from typing import TypedDict

import numpy as np
import scipy
from numpy.typing import ArrayLike

CONFIDENCE = 0.95
ROUNDS_TO_NOTHING = 0.0005  # A smaller gap in accuracy would be printed as 0.0 points.
CLEARLY_LOWER = 0.9  # An error must be below this share of another to have beaten it.


class Estimate(TypedDict):
    """A number and its 95% interval."""

    value: float
    low: float
    high: float


class RankTest(TypedDict):
    share: float  # of the pairs in which the first side has the lower error
    verdict: str  # "lower", "higher" or "tie", of the first side


def best_index(scores: ArrayLike) -> int | None:
    """Where the highest score is. NaN never wins, and if all are NaN nothing does."""
    values = np.asarray(scores, dtype=float)
    return None if np.isnan(values).all() else int(np.nanargmax(values))


def best_so_far(scores: ArrayLike) -> np.ndarray:
    """The running maximum along the last axis, passing over NaN."""
    return np.fmax.accumulate(np.asarray(scores, dtype=float), axis=-1)


def t_interval(value: float, variance: float, degrees: float) -> Estimate:
    """Student's t interval. With no degrees of freedom, anything is possible."""
    quantile = scipy.special.stdtrit(degrees, (1 + CONFIDENCE) / 2)
    margin = quantile * math.sqrt(variance) if degrees > 0 else math.inf
    return {"value": float(value), "low": float(value - margin), "high": float(value + margin)}


def mean_interval(samples: ArrayLike, extra_variance: float = 0) -> Estimate:
    """The mean of independent samples, and its t interval.

    `extra_variance` is that of any noise which all the samples share, and which is known exactly.
    """
    values = np.asarray(samples, dtype=float)
    degrees: float = len(values) - 1
    variance = values.var() / max(degrees, 1)
    if extra_variance and degrees:  # This is the Welch-Satterthwaite equation.
        degrees = degrees * (1 + extra_variance / variance) ** 2 if variance else math.inf
    return t_interval(values.mean(), variance + extra_variance, degrees)


def difference_interval(a: ArrayLike, b: ArrayLike, extra_variance: float = 0) -> Estimate:
    """mean(a) - mean(b) for independent samples of two or more each (Welch)."""
    first, second = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    first_variance = first.var(ddof=1) / len(first)
    second_variance = second.var(ddof=1) / len(second)
    variance = first_variance + second_variance + extra_variance
    # The degrees of freedom are from the Welch-Satterthwaite equation.
    denominator = first_variance**2 / (len(first) - 1) + second_variance**2 / (len(second) - 1)
    degrees = variance**2 / denominator if denominator else math.inf
    return t_interval(first.mean() - second.mean(), variance, degrees)


def gap_on_test(first: np.ndarray, second: np.ndarray) -> Estimate:
    """The second model's lead in test accuracy, from each one's correct[seed, example].

    Both the seeds and the test examples are only a sample, so the interval allows for both.
    """
    gap_by_example = second.mean(axis=0) - first.mean(axis=0)
    if min(len(first), len(second)) < 2:
        return t_interval(gap_by_example.mean(), 0, degrees=0)
    variance_from_examples = gap_by_example.var() / len(gap_by_example)
    return difference_interval(second.mean(axis=1), first.mean(axis=1), variance_from_examples)


def share_noise(share: float, n: int) -> float:
    """The standard error of a share, such as an accuracy, that was measured on n examples."""
    return math.sqrt(share * (1 - share) / n)


def rate_interval(wins: float, n: int) -> Estimate:
    """A share and its exact (Clopper-Pearson) interval, which holds for any n."""
    tail = (1 - CONFIDENCE) / 2
    low = scipy.special.betaincinv(wins, n - wins + 1, tail) if wins > 0 else 0
    high = scipy.special.betaincinv(wins + 1, n - wins, 1 - tail) if wins < n else 1
    return {"value": wins / n, "low": float(low), "high": float(high)}


def percentile_interval(value: float, resampled: ArrayLike) -> Estimate:
    """The bootstrap's interval: the middle of the values that resampling gave."""
    low, high = np.quantile(np.asarray(resampled), [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return {"value": float(value), "low": float(min(low, value)), "high": float(max(high, value))}


def verdict(
    estimate: Estimate,
    above: str,
    below: str,
    par: float = 0,
    tie: str = "tie",
    least: float = ROUNDS_TO_NOTHING,
) -> str:
    """Return the word `above` or `below` if the whole interval lies on that side of `par`.

    Otherwise return the word `tie`, as also when the estimate is within `least` of `par`.
    """
    if abs(estimate["value"] - par) < least:
        return tie
    if estimate["low"] > par:
        return above
    if estimate["high"] < par:
        return below
    return tie


def beyond_noise(gap: Estimate) -> bool:
    """Whether a gap is twice its interval's margin, which chance gives once in 10,000 runs."""
    return abs(gap["value"]) > gap["high"] - gap["low"]


def fits_theory(samples: ArrayLike, mean: float, variance: float, jump: float) -> bool:
    """Whether chance can explain the samples' average, for this mean and variance.

    `jump` is the size of a rare outcome: a few more or fewer of those are no surprise either.
    """
    values = np.asarray(samples, dtype=float)
    standard_error = math.sqrt(max(variance, 0) / len(values))
    margin = 6 * standard_error + 10 * jump / len(values)
    return bool(abs(values.mean() - mean) <= margin + 1e-9)


def ahead(gap: float, tolerance: float, above: str, below: str) -> str:
    """The verdict on an exact difference: `above`, `below`, or "tie" within the tolerance."""
    if gap > tolerance:
        return above
    if gap < -tolerance:
        return below
    return "tie"


def rank_test(a: ArrayLike, b: ArrayLike) -> RankTest:
    """How often an error in `a` is below one in `b` (Mann-Whitney).

    A side wins only if that is beyond chance, and its median is clearly lower too.
    """
    test = scipy.stats.mannwhitneyu(b, a)
    share = test.statistic / (np.size(a) * np.size(b))
    median_a, median_b = np.median(np.asarray(a)), np.median(np.asarray(b))
    if share > 0.5:
        side = "lower"
        winner, loser = median_a, median_b
    else:
        side = "higher"
        winner, loser = median_b, median_a
    is_significant = test.pvalue < 1 - CONFIDENCE
    is_large = loser - winner > (1 - CLEARLY_LOWER) * abs(loser)
    return {"share": share, "verdict": side if is_significant and is_large else "tie"}


def chances_to_win(scores: ArrayLike, n: int, replace: bool = True) -> np.ndarray:
    """Each entry's exact chance of being the best of n drawn at random.

    NaN is the lowest score, and a tie goes by lot.
    """
    values = np.nan_to_num(np.asarray(scores, dtype=float), nan=-math.inf)
    # A level is one of the distinct scores, and `level` gives each entry's, from the lowest.
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    at_most = np.cumsum(counts)  # how many entries are at or below each distinct score
    if replace:
        none_higher = (at_most / len(values)) ** n
    else:
        # The chance is C(at_most, n) / C(len(values), n), which is worked out in logs.
        pool = np.maximum(at_most, n)
        log_ways = scipy.special.gammaln(pool + 1) - scipy.special.gammaln(pool - n + 1)
        none_higher = np.where(at_most >= n, np.exp(log_ways - log_ways[-1]), 0)
    chance_of_level = np.diff(none_higher, prepend=0)
    return (chance_of_level / counts)[level]


def trials_needed(p: float, chance: float) -> int | None:
    """The least n with 1 - (1 - p) ** n >= chance. None if no n is enough."""
    if p <= 0:
        return None
    if p >= 1:
        return 1
    return max(1, math.ceil(math.log1p(-chance) / math.log1p(-p) - 1e-9))


def expected_best(ordered: np.ndarray, n: int) -> np.ndarray:
    """The exact mean of the best of n draws from equally likely values, sorted on the last axis."""
    none_higher = np.linspace(0, 1, ordered.shape[-1] + 1) ** n
    return ordered @ np.diff(none_higher)


def lattice(rank: int) -> np.ndarray:
    """[2, n] points that fill the unit square evenly with no x or y twice (Fibonacci's lattice).

    Their number n is the Fibonacci number of this `rank`: 55 for rank 10.
    """
    stride, n = 1, 1
    for _ in range(rank - 2):
        stride, n = n, stride + n
    i = np.arange(n, dtype=np.int64)  # NumPy 1 on Windows would count in 32 bits, and overflow
    return (np.stack([i, i * stride % n]) + 0.5) / n


def ranks(values: ArrayLike) -> np.ndarray:
    """Each value's rank, from 1 for the lowest. Equal values share the mean of their ranks."""
    _, level, counts = np.unique(np.asarray(values), return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[level]


def correlation(x: ArrayLike, y: ArrayLike) -> float:
    """Pearson's r; NaN where it is undefined."""
    a, b = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    if len(a) < 3 or np.ptp(a) == 0 or np.ptp(b) == 0:
        return math.nan
    return float(np.corrcoef(a, b)[0, 1])
