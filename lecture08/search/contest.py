"""Is one search better than another at an equal budget? Higher scores are better.

This is a permutation test. If the two searches are alike, each trial could have come from either.
So the gap between their expected best scores is compared with the gaps that appear when the trials
are shuffled between them, called the *null gaps*. A *budget* is a number of trials.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypedDict

from lecture08.search import budget, stats
from lecture08.search.stats import Estimate

import numpy as np

SHUFFLES = 999
MANY_TRIALS = 2000  # With this many trials in all, a quarter of the shuffles are run, to save time.
FAMILYWISE_LEVEL = 0.07  # Two equal searches get a leader at some smaller budget this often.
MAX_BISECTIONS = 40
PRECISION = 0.002  # An interval's end is found to within this share of its distance from the gap.
ALL_BUDGETS = slice(None)


class Lead(TypedDict):
    group: str
    start: int  # the budget from which the group is ahead
    clear_from: int  # the budget from which its lead is beyond noise


class Verdict(NamedTuple):
    winner: str | None  # None for a tie
    first: str  # the search that is ahead, even if only within noise
    second: str  # the runner-up
    budget: int
    gap: Estimate  # by how much the first is ahead of the second, at that budget
    leads: list[Lead]


def rank_weights(trials: int, budgets: Sequence[int]) -> np.ndarray:
    """[rank, budget]: the chance that the trial of this rank is the best of so many."""
    return np.transpose([stats.chances_to_win(range(trials), n, replace=False) for n in budgets])


class PermutationTest:
    """The scores `a` against the scores `b`, at each of the `budgets`.

    `gaps`, `errors` and `signs` have an entry for each budget: a's expected best less b's, its
    standard error, and 1, -1 or 0 for a significant lead of a, of b or of neither.
    """

    def __init__(self, a: np.ndarray, b: np.ndarray, budgets: Sequence[int], seed: int) -> None:
        self.a, self.b = a, b
        self.weights_a = rank_weights(len(a), budgets)
        self.weights_b = rank_weights(len(b), budgets)
        self.gaps = np.sort(a) @ self.weights_a - np.sort(b) @ self.weights_b
        self.tolerance = 1e-12 * max(np.abs(a).max(), np.abs(b).max())

        # Each shuffle deals the ranks of the pooled scores out to the two sides.
        trials = len(a) + len(b)
        shuffles = SHUFFLES if trials < MANY_TRIALS else SHUFFLES // 4
        ranks = np.tile(np.arange(trials, dtype=np.int32), (shuffles, 1))
        ranks = np.random.default_rng(seed).permuted(ranks, axis=1)
        self.ranks_a = np.sort(ranks[:, : len(a)])
        self.ranks_b = np.sort(ranks[:, len(a) :])

        null_gaps = self.null_gaps(shift=0, budgets=ALL_BUDGETS)
        self.critical_counts = critical_counts(null_gaps)
        self.signs = self.significance(null_gaps, shift=0, budgets=ALL_BUDGETS)
        self.errors = null_gaps.std(axis=0)

    def null_gaps(self, shift: float, budgets: slice) -> np.ndarray:
        """[shuffle, budget]: the gaps by chance, once `shift` is taken off a's scores."""
        pooled = np.sort(np.concatenate([self.a - shift, self.b]))
        best_of_a = pooled[self.ranks_a] @ self.weights_a[:, budgets]
        best_of_b = pooled[self.ranks_b] @ self.weights_b[:, budgets]
        return best_of_a - best_of_b

    def significance(self, null_gaps: np.ndarray, shift: float, budgets: slice) -> np.ndarray:
        """1 where a gap is above what chance gives, -1 where it is below, and otherwise 0."""
        gaps = self.gaps[budgets] - shift
        critical = self.critical_counts[budgets]
        is_above = np.sum(null_gaps >= gaps - self.tolerance, axis=0) < critical
        is_below = np.sum(null_gaps <= gaps + self.tolerance, axis=0) < critical
        return is_above.astype(int) - is_below.astype(int)

    def rejects(self, shift: float, index: int) -> bool:
        """Whether the test rules out a true gap of `shift`, at the budget with this index."""
        one_budget = slice(index, index + 1)
        return bool(self.significance(self.null_gaps(shift, one_budget), shift, one_budget)[0])

    def interval(self, index: int) -> Estimate:
        """The gap at the budget with this index, and the true gaps that the test allows."""
        return Estimate(
            value=float(self.gaps[index]),
            low=self.end_of_interval(index, direction=-1),
            high=self.end_of_interval(index, direction=1),
        )

    def end_of_interval(self, index: int, direction: int) -> float:
        """Bisect between a gap that the test accepts and one that it rejects."""
        gap = float(self.gaps[index])
        # The bisection starts this far from the gap, well beyond the range of the scores.
        max_distance = 2 * (np.ptp(self.a) + np.ptp(self.b)) + 9 * self.tolerance
        accepted = gap
        rejected = gap + direction * max_distance
        if direction * gap <= 0:
            # Zero lies this way. The interval must hold it exactly when the verdict is a tie.
            if self.signs[index]:
                rejected = 0
            else:
                accepted = 0
        if rejected != 0 and not self.rejects(rejected, index):
            return direction * math.inf  # There are too few trials to rule out any gap.

        for _ in range(MAX_BISECTIONS):
            middle = (accepted + rejected) / 2
            if self.rejects(middle, index):
                rejected = middle
            else:
                accepted = middle
            if accepted != 0 and abs(rejected - accepted) < PRECISION * abs(accepted - gap):
                break
        return accepted


def critical_counts(null_gaps: np.ndarray) -> np.ndarray:
    """For each budget: a gap is significant if fewer shuffles than this are as extreme.

    The full budget gets a plain two-sided test. Each smaller budget is another chance of a false
    alarm, so those share a stricter bar, which is set by each shuffle's most extreme gap.
    """
    shuffles, budgets = null_gaps.shape
    ranks = null_gaps.argsort(axis=0, kind="stable").argsort(axis=0)
    most_extreme_ranks = np.minimum(ranks, shuffles - 1 - ranks).min(axis=1)
    two_sided_count = shuffles * (1 - stats.CONFIDENCE) / 2
    counts = np.full(budgets, two_sided_count)
    familywise_count = np.quantile(most_extreme_ranks, FAMILYWISE_LEVEL)
    counts[:-1] = min(familywise_count, two_sided_count)  # The last budget is the full one.
    return counts


def compare(scores: Mapping[str, np.ndarray], seed: int, random: bool = True) -> Verdict:
    """Compare two or more searches. At each budget, the best two are tested against each other.

    Only `random` searches can be compared at budgets below their own. The verdict is at the
    largest budget with a clear leader, unless a still larger budget leans the other way.
    """
    full_budget = min(map(len, scores.values()))
    budgets = budget.budgets(full_budget) if random else [full_budget]
    curves = {name: budget.expected_best(scores[name], budgets) for name in scores}

    @cache
    def test_of(first: str, second: str) -> PermutationTest:
        return PermutationTest(scores[first], scores[second], budgets, seed)

    def best_two(index: int) -> list[str]:
        return sorted(curves, key=lambda name: -curves[name][index]["value"])[:2]

    leads: list[Lead] = []
    leader = None
    leads_since = 0
    last_clear = None  # the index of the largest budget with a clear leader
    for index, n in enumerate(budgets):
        first, second = best_two(index)
        if first != leader:
            leader = first
            leads_since = n
        if test_of(first, second).signs[index] > 0:
            last_clear = index
            if not leads or leads[-1]["group"] != first:
                leads.append(Lead(group=first, start=leads_since, clear_from=n))

    if last_clear is not None:
        first, second = best_two(last_clear)
        test = test_of(first, second)
        stays_ahead = np.all(test.gaps[last_clear:] >= -test.errors[last_clear:])
        if stays_ahead:
            gap = test.interval(last_clear)
            return Verdict(
                winner=first,
                first=first,
                second=second,
                budget=budgets[last_clear],
                gap=gap,
                leads=leads,
            )
    full_budget_index = len(budgets) - 1
    first, second = best_two(full_budget_index)
    gap = test_of(first, second).interval(full_budget_index)
    return Verdict(
        winner=None, first=first, second=second, budget=full_budget, gap=gap, leads=leads
    )
