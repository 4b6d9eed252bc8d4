"""Checks of what a method does, never of how it is written.

Each check tries a method out, or looks at what it gave. It returns a Finding if the method is
wrong, and otherwise None. A sound method fails a statistical check less than once in a million
tries.
"""

import itertools
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from lecture08.search.space import Log, Scale

import numpy as np
from numpy.typing import ArrayLike

# A statistical check accepts any result whose probability is over exp(-LOG_RARITY), or 1e-9.
LOG_RARITY = math.log(1e9)
ROUNDING = 1e-3  # A value that is cut to four digits may be off by this share of itself.
VALIDATION = np.array([0.62, 0.71, 0.55, 0.94, 0.78, 0.51, 0.86, 0.67])  # eight made-up scores

# On coin-flip labels, a first few tries that average under this score clear a method of a leak.
SUSPICIOUS_SCORE = 0.57
COIN_FLIP_SCORE = 0.5
LEAK_TOLERANCE = 0.02  # A leak must add this much to the score, beyond what noise could.
MIN_DISTINCT_ROWS = 0.98  # With a smaller share of distinct rows, the data have duplicates anyway.
MAX_SHARED_ROWS = 0.1  # Up to this share of the test rows may have been seen before.

# A schedule of halving: for each rung, how many configurations it has, and their total epochs.
Rungs = Sequence[tuple[int, int]]
# train(numbers, epochs) trains the configurations with these numbers, and returns their scores.
Train = Callable[[Sequence[int], int], Any]
# halving(schedule, train) returns the configurations on each rung, the best first.
Halving = Callable[[Any, Train], Sequence[Sequence[int]]]


class Finding(NamedTuple):
    """A mistake in a method: the key of the sentence that describes it, and that one's fields."""

    id: str
    evidence: Mapping[str, Any]


class Pick(NamedTuple):
    """What a method did with made-up candidates."""

    winner: int
    reported: float | None = None  # what it gave as the winner's test score, if anything


def draws_in_range(values: ArrayLike, scale: Scale, name: str) -> Finding | None:
    """Check that independent draws of `name` stay in the range, and come near both its ends."""
    drawn = np.asarray(values, dtype=float).ravel()
    lowest, highest = drawn.min(), drawn.max()
    evidence = dict(name=name, low=scale.low, high=scale.high, lowest=lowest, highest=highest)
    low = scale.low - ROUNDING * abs(scale.low)
    high = scale.high + ROUNDING * abs(scale.high)
    if lowest < low or highest > high:
        return Finding("range_exceeded", evidence)

    # Sound draws may leave this share of the range empty at each end. They may be on the wrong
    # scale, which is another mistake, so each end allows the wider of the two scales' gaps.
    empty_share = LOG_RARITY / len(drawn)
    gap_at_low = gap_at_high = empty_share * (high - low)
    if low > 0:
        gap_on_log_scale = high * (1 - (low / high) ** empty_share)
        gap_at_high = max(gap_at_high, gap_on_log_scale)
    slack = 2 * ROUNDING * max(abs(low), abs(high))
    if scale.integer:
        slack += 1
    misses_low_end = lowest > low + gap_at_low + slack
    misses_high_end = highest < high - gap_at_high - slack
    if misses_low_end or misses_high_end:
        return Finding("range_missed", evidence)
    return None


def draws_on_scale(values: ArrayLike, scale: Scale, name: str) -> Finding | None:
    """Check that independent draws of `name` fill the range evenly on the given scale.

    The share of draws below each decile is held to the Dvoretzky-Kiefer-Wolfowitz inequality.
    """
    drawn = np.sort(np.asarray(values, dtype=float).ravel())
    finding = draws_in_range(drawn, scale, name)
    if finding:
        return finding
    if scale.high <= 1.1 * scale.low:  # The range is too narrow to tell one scale from another.
        return None
    expected = np.arange(1, 10) / 10
    deciles = np.array([scale.at(share, digits=6) for share in expected])
    observed = np.searchsorted(drawn, deciles) / len(drawn)
    deviations = np.abs(observed - expected)
    worst = deviations.argmax()
    allowed_deviation = math.sqrt(LOG_RARITY / (2 * len(drawn)))
    if deviations[worst] < allowed_deviation:
        return None
    evidence = dict(name=name, mark=deciles[worst], seen=observed[worst], expected=expected[worst])
    return Finding("not_log_uniform" if isinstance(scale, Log) else "not_uniform", evidence)


def takes_best(taken: float, scores: ArrayLike, lowest: bool = False) -> Finding | None:
    """Check that `taken` is the best of the scores, which is the highest unless `lowest`."""
    best = np.min(np.asarray(scores)) if lowest else np.max(np.asarray(scores))
    if math.isclose(taken, best, rel_tol=ROUNDING):
        return None
    return Finding("not_best", dict(taken=float(taken), best=float(best)))


def selection(
    choose: Callable[[np.ndarray, np.ndarray], Pick], lowest: bool = False
) -> Finding | None:
    """Check that `choose(validation, test)` chooses on validation, and reports the test score.

    With `lowest`, the scores are errors.
    """
    candidates = len(VALIDATION)
    validation = VALIDATION
    tests = np.full((candidates, candidates), 0.01) + np.arange(candidates) / 1000
    np.fill_diagonal(tests, 0.99)  # Each row is a test set that favours another candidate.
    if lowest:
        validation = 1 - validation
        tests = 1 - tests

    picks = [choose(validation.copy(), test.copy()) for test in tests]
    picks_again = [choose(validation.copy(), test.copy()) for test in tests]
    winners = [pick.winner for pick in picks]
    # A method that picks at random also changes its winner, but not in the same way twice.
    is_repeatable = winners == [pick.winner for pick in picks_again]
    if len(set(winners)) > 1 and is_repeatable:
        return Finding("chooses_on_test", dict(winners=len(set(winners)), tests=len(tests)))

    for pick, test in zip(picks, tests, strict=True):
        if finding := takes_best(validation[pick.winner], validation, lowest):
            return finding
        if pick.reported is not None and math.isclose(pick.reported, validation[pick.winner]):
            return Finding("reports_validation", dict(said=pick.reported, test=test[pick.winner]))
    return None


def no_leak(estimate: Callable[[np.random.Generator], float], tries: int = 12) -> Finding | None:
    """Check that `estimate(rng)`, a winner's score on new coin-flip labels, averages one half.

    It does so if the rows that give the score had no part in choosing or training the winner.
    To save time, only a method whose first `tries` look suspicious gets many more.
    """
    rng = np.random.default_rng(0)
    if np.mean([estimate(rng) for _ in range(tries)]) < SUSPICIOUS_SCORE:
        return None
    scores = [estimate(rng) for _ in range(8 * tries)]
    standard_error = np.std(scores) / math.sqrt(len(scores))
    lead_over_guessing = np.mean(scores) - COIN_FLIP_SCORE
    if lead_over_guessing > 6 * standard_error + LEAK_TOLERANCE:
        return Finding("leak", dict(score=float(np.mean(scores))))
    return None


def unseen(seen: Sequence[Hashable], judging: Sequence[Hashable]) -> Finding | None:
    """Check that the `judging` rows are not among those `seen` in training or in choosing.

    Data may hold the same row twice. Where that is common, a shared row proves nothing.
    """
    if any(len(set(rows)) < MIN_DISTINCT_ROWS * len(rows) for rows in (seen, judging)):
        return None
    share = len(set(seen) & set(judging)) / len(judging)
    return Finding("sees_test_rows", dict(share=share)) if share > MAX_SHARED_ROWS else None


def spends(spent: int, said: int, unit: str) -> Finding | None:
    """Check that a method spent what it said. `unit` is "trials", "draws" or "epochs"."""
    return None if spent == said else Finding(f"miscounts_{unit}", dict(spent=spent, said=said))


class Meter:
    """A stand-in for `train` that reads curves[configuration, epoch], and counts the epochs.

    A configuration goes on where it stopped, so only its new epochs count.
    """

    def __init__(self, curves: np.ndarray) -> None:
        self.curves = curves
        self.reached = np.zeros(len(curves), dtype=int)  # each configuration's epochs so far

    def __call__(self, numbers: Sequence[int], epochs: int) -> list[float]:
        trained = list(numbers)
        self.reached[trained] = np.maximum(self.reached[trained], epochs)
        last_epoch = min(epochs, self.curves.shape[1])
        return self.curves[trained, last_epoch - 1].tolist()

    @property
    def spent(self) -> int:
        return int(self.reached.sum())


def epochs_in(schedule: Rungs) -> int:
    """How many epochs a search spends if it keeps to the schedule."""
    configurations = max(count for count, _ in schedule)
    meter = Meter(np.zeros((configurations, 1)))
    for count, epochs in schedule:
        meter(range(count), epochs)
    return meter.spent


def cuts(halving: Halving, schedule: Rungs) -> Finding | None:
    """Check that halving keeps to its schedule, and keeps the best at each cut and at the end."""
    configurations, _ = schedule[0]
    _, last_epoch = schedule[-1]
    rng = np.random.default_rng(0)
    for _ in range(4):
        curves = rng.uniform(0.5, 0.95, (configurations, last_epoch))
        meter = Meter(curves)
        rankings = halving(list(schedule), meter)
        if finding := spends(meter.spent, epochs_in(schedule), "epochs"):
            return finding

        survivors = np.arange(configurations)
        for (_, epochs), (_, next_epochs) in itertools.pairwise(schedule):
            goes_on = meter.reached[survivors] >= next_epochs
            kept_scores = curves[survivors[goes_on], epochs - 1]
            dropped_scores = curves[survivors[~goes_on], epochs - 1]
            if len(dropped_scores) and dropped_scores.max() > kept_scores.min():
                evidence = dict(kept=kept_scores.min(), dropped=dropped_scores.max())
                return Finding("cuts_the_best", evidence)
            survivors = survivors[goes_on]

        last_rung = rankings[-1]
        winner = last_rung[0]
        final_scores = curves[:, -1]
        if finding := takes_best(final_scores[winner], final_scores[survivors]):
            return finding
    return None
