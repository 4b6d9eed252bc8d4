"""Replay many searches without training, by looking their scores up in recorded learning curves.

A *rung* is one round of halving, and a *plan* lists the rungs. A *starter* is a configuration that
a search begins with. `draws` holds the starters of many replays, picked at random.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from lecture08.engine.protocol import Trial
from lecture08.search import stats
from lecture08.search.stats import Estimate

import numpy as np

Rungs = Sequence[tuple[int, int]]  # for each rung: configurations, and the epochs each has had
Search = Callable[[Any, Callable[[Any, int], Any]], list[Any]]  # the script's successive_halving
BudgetCurve = list[tuple[int, float]]  # a search's epochs, and its winners' mean test accuracy

RESAMPLES = 200  # The bootstrap behind the intervals resamples the recording this often.
REPLAYS_EACH = 40  # The bootstrap replays this many searches on each resample.
CLOSE = 0.05  # A search that ends this near the best network has found a good one.
PATIENCE = 30  # Random search gets this many times halving's epochs to catch up.
OTHER_SIZES = 1 / 3, 2 / 3, 2, 3  # The figure also scales halving's starters by these factors.
RANDOM_SIZES = 14  # The figure shows random search with about this many budgets.


class Replay(TypedDict):
    """How halving and random search compare over many replayed searches."""

    halving: float  # the winners' mean test accuracy
    random: float
    gap: Estimate  # halving - random
    verdict: str  # "halving", "random" or "tie"
    halving_good: float  # the share of searches that end CLOSE to the best network
    random_good: float
    matching_epochs: int | None  # what random search needs to match halving; None if it never does
    speedup: float | None  # matching_epochs, divided by halving's epochs
    finishing_all: float  # the winner's mean test accuracy, if halving stopped none of its starters
    loss: Estimate  # finishing_all - halving: what stopping costs
    best_cut_rate: float  # the share of searches in which halving stops its best starter
    best_cut: Estimate  # the same, with the uncertainty of having only these curves
    cost_of_cut: float  # the validation accuracy that is lost when it does, on average
    by_budget: dict[str, BudgetCurve]


class Outcomes(NamedTuple):
    """What came of some replays. Each array has one entry for each replay."""

    halving_winners: np.ndarray
    random_winners: np.ndarray
    best_starters: np.ndarray  # who would win, if all of halving's starters were finished
    regret: np.ndarray  # how far halving's winner ends below its best starter, on validation


def best_of(trials: Sequence[Trial], who: np.ndarray) -> Trial | None:
    """The best on validation of the trials with these numbers. None if they all diverged."""
    best = stats.best_index([trials[number]["dev"] for number in who])
    return None if best is None else trials[who[best]]


def play(search: Search, plan: Rungs, curves: np.ndarray) -> list[np.ndarray]:
    """Run a search on curves[configuration, epoch], and return its ranking on each rung."""

    def look_up(numbers: Sequence[int], epochs: int) -> list[float]:
        return curves[numbers, epochs - 1].tolist()

    return search(plan, look_up)


class Recording:
    """The learning curves and the test results of some trials.

    `curves[trial, epoch]` is the best validation accuracy so far, and NaN once a trial diverges.
    `final[trial]` is its last value, with 0 for NaN. `correct[trial, review]` says which test
    reviews a trial gets right, and `test[trial]` is its test accuracy. That of a trial that
    diverged is `guessing`.
    """

    def __init__(self, trials: Sequence[Trial], epochs: int, guessing: float = 0.5) -> None:
        self.curves = np.maximum.accumulate([trial["curve"][:epochs] for trial in trials], axis=1)
        self.diverged = np.isnan(self.curves[:, -1])
        self.final = np.nan_to_num(self.curves[:, -1], nan=0)
        self.correct = np.array([trial["_test"] for trial in trials], dtype=np.float32)
        self.correct[self.diverged] = guessing
        self.test = self.correct.mean(axis=1, dtype=float)

    def draw(self, replays: int, starters: int, rng: np.random.Generator) -> np.ndarray:
        """draws[replay, starter]: trials' numbers, drawn with replacement."""
        return rng.integers(len(self.curves), size=(replays, starters))

    def halving_winners(self, search: Search, plan: Rungs, draws: np.ndarray) -> np.ndarray:
        """The trial that halving chooses in each row of draws[replay, starter]."""
        winners = []
        for starters in draws:
            rankings = play(search, plan, self.curves[starters])
            last_ranking = rankings[-1]
            winners.append(starters[last_ranking[0]])
        return np.array(winners)

    def random_winners(self, draws: np.ndarray) -> np.ndarray:
        """The trial that wins in each row of draws[replay, starter], if all are finished."""
        best_columns = self.final[draws].argmax(axis=1)
        return draws[np.arange(len(draws)), best_columns]

    def random_mean(self, trials: int) -> float:
        """The exact mean test accuracy of the winner of a random search with so many trials."""
        return float(stats.chances_to_win(self.final, trials) @ self.test)

    def resampled_test(self, rng: np.random.Generator) -> np.ndarray:
        """Each trial's accuracy on a bootstrap resample of the test reviews."""
        reviews = self.correct.shape[1]
        times_drawn = np.bincount(rng.integers(reviews, size=reviews), minlength=reviews)
        return self.correct @ times_drawn.astype(np.float32) / reviews


class Contest(NamedTuple):
    """Halving against random search, on one recording."""

    recording: Recording
    search: Search
    plan: Rungs  # halving's
    random_trials: int  # Random search finishes this many, which are halving's first starters.

    @property
    def starters(self) -> int:
        starters, _ = self.plan[0]
        return starters

    def replay(self, draws: np.ndarray) -> Outcomes:
        """Run both searches on each row of draws[replay, starter]."""
        final = self.recording.final
        halving_winners = self.recording.halving_winners(self.search, self.plan, draws)
        random_winners = self.recording.random_winners(draws[:, : self.random_trials])
        best_starters = self.recording.random_winners(draws)
        regret = final[best_starters] - final[halving_winners]
        return Outcomes(halving_winners, random_winners, best_starters, regret)


def without_replay_noise(values: np.ndarray) -> np.ndarray:
    """The mean of each row of values[resample, replay], shrunk towards the mean of all.

    Part of the rows' spread comes only from having few replays in each. Shrinking removes it.
    """
    means = values.mean(axis=1)
    replay_variance = values.var(axis=1, ddof=1).mean() / values.shape[1]
    shrinkage = 0
    if means.var():
        shrinkage = np.sqrt(max(1 - replay_variance / means.var(), 0))
    return means.mean() + shrinkage * (means - means.mean())


def bootstrap(contest: Contest, rng: np.random.Generator) -> list[np.ndarray]:
    """Resample both the recorded trials and the test reviews, and replay on each resample.

    Returns, for each: halving's lead over random search, what it loses against finishing all its
    starters, and how often it stops the best of them.
    """
    count = len(contest.recording.curves)
    gaps = np.zeros((RESAMPLES, REPLAYS_EACH))
    losses = np.zeros((RESAMPLES, REPLAYS_EACH))
    best_was_cut = np.zeros((RESAMPLES, REPLAYS_EACH))
    for resample in range(RESAMPLES):
        test = contest.recording.resampled_test(rng)
        resampled_trials = rng.integers(count, size=count)
        draws = rng.choice(resampled_trials, size=(REPLAYS_EACH, contest.starters))
        outcomes = contest.replay(draws)
        gaps[resample] = test[outcomes.halving_winners] - test[outcomes.random_winners]
        losses[resample] = test[outcomes.best_starters] - test[outcomes.halving_winners]
        best_was_cut[resample] = outcomes.regret > 0
    return [without_replay_noise(values) for values in (gaps, losses, best_was_cut)]


def trials_to_match(contest: Contest, outcomes: Outcomes) -> int | None:
    """The fewest trials with which random search matches halving. None if PATIENCE runs out.

    This goes by validation accuracy, which more trials can only raise. The test accuracy levels
    off at that of one network, so the test set's noise would decide whether it ever matched.
    """
    final = contest.recording.final
    target = final[outcomes.halving_winners].mean() - stats.ROUNDS_TO_NOTHING
    for trials in range(1, PATIENCE * contest.random_trials + 1):
        if stats.chances_to_win(final, trials) @ final >= target:
            return trials
    return None


def halving_at_other_budgets(
    contest: Contest, cost: Callable[[Any], int], replays: int, rng: np.random.Generator
) -> BudgetCurve:
    """Replay halving with fewer and with more configurations on every rung."""
    recording = contest.recording
    fewer_replays = max(replays // 4, 100)  # These points serve only the figure.
    points = []
    for factor in OTHER_SIZES:
        plan = [(max(round(count * factor), 1), epochs) for count, epochs in contest.plan]
        starters, _ = plan[0]
        draws = recording.draw(fewer_replays, starters, rng)
        spent = cost(plan)
        winners = recording.halving_winners(contest.search, plan, draws)
        points.append((spent, recording.test[winners].mean()))
    return points


def random_by_budget(contest: Contest, epochs_each: int, largest_budget: int) -> BudgetCurve:
    """Random search from a third of its usual budget to a little beyond `largest_budget`."""
    fewest_trials = max(contest.random_trials / 3, 1)
    most_trials = 1.2 * (largest_budget / epochs_each)
    spread_out = np.geomspace(fewest_trials, most_trials, RANDOM_SIZES).round().astype(int)
    sizes = np.unique([contest.random_trials, *spread_out])
    return [(int(size) * epochs_each, contest.recording.random_mean(size)) for size in sizes]


def judge(
    search: Search,
    cost: Callable[[Any], int],
    plans: Mapping[str, Rungs],
    trials: Sequence[Trial],
    replays: int,
    seed: int,
    guessing: float = 0.5,
) -> Replay | None:
    """Compare halving with random search, each drawing with replacement from the same trials.

    The replays share the recorded curves and the test set, so more replays do not make the
    verdict certain. The intervals are a bootstrap over both. None if every trial diverged.
    """
    [(random_trials, epochs_each)] = plans["random"]
    recording = Recording(trials, epochs_each, guessing)
    if recording.diverged.all():
        return None
    contest = Contest(recording, search, plans["halving"], random_trials)
    rng = np.random.default_rng(seed)
    resampled_gaps, resampled_losses, resampled_cut_rates = bootstrap(contest, rng)
    outcomes = contest.replay(recording.draw(replays, contest.starters, rng))

    halving_mean = recording.test[outcomes.halving_winners].mean()
    random_mean = recording.test[outcomes.random_winners].mean()
    finishing_all = recording.test[outcomes.best_starters].mean()
    gap = stats.percentile_interval(halving_mean - random_mean, resampled_gaps)
    is_good = recording.test >= recording.test.max() - CLOSE
    best_was_cut = outcomes.regret > 0
    best_cut_rate = float(best_was_cut.mean())

    spent = cost(contest.plan)
    halving_curve = [(spent, float(halving_mean))]
    halving_curve += halving_at_other_budgets(contest, cost, replays, rng)
    halving_curve.sort()
    largest_budget, _ = halving_curve[-1]

    matching_epochs = None
    speedup = None
    matching_trials = trials_to_match(contest, outcomes)
    if matching_trials:
        matching_epochs = matching_trials * epochs_each
        speedup = matching_epochs / spent
        largest_budget = max(largest_budget, matching_epochs)
    random_curve = random_by_budget(contest, epochs_each, largest_budget)

    return Replay(
        halving=halving_mean,
        random=random_mean,
        gap=gap,
        verdict=stats.verdict(gap, above="halving", below="random"),
        halving_good=is_good[outcomes.halving_winners].mean(),
        random_good=is_good[outcomes.random_winners].mean(),
        matching_epochs=matching_epochs,
        speedup=speedup,
        finishing_all=finishing_all,
        loss=stats.percentile_interval(finishing_all - halving_mean, resampled_losses),
        best_cut_rate=best_cut_rate,
        best_cut=stats.percentile_interval(best_cut_rate, resampled_cut_rates.clip(0, 1)),
        cost_of_cut=outcomes.regret[best_was_cut].mean() if best_was_cut.any() else 0.0,
        by_budget={"halving": halving_curve, "random": random_curve},
    )
