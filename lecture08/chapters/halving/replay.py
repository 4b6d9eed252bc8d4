"""Many searches for the price of one: look scores up in recorded curves instead of training."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypedDict

from lecture08.engine.gru_trainer import Trial
from lecture08.search import stats
from lecture08.search.stats import Estimate

import numpy as np

Rungs = Sequence[tuple[int, int]]
Search = Callable[[Any, Callable[[Any, int], Any]], list[Any]]  # the script's successive_halving
RESAMPLES, REPLAYS_EACH = 200, 40  # of the bootstrap behind the interval


class Replay(TypedDict):
    halving: float  # the winners' mean test accuracy
    random: float
    gap: Estimate
    best_cut_rate: float
    cost_of_cut: float
    _quartiles: dict[str, np.ndarray]


def best_of(trials: Sequence[Trial], who: np.ndarray) -> Trial | None:
    best = stats.best_index([trials[i]["dev"] for i in who])
    return None if best is None else trials[who[best]]


def play(search: Search, plan: Rungs, curves: np.ndarray) -> list[np.ndarray]:
    """Run a search on curves[configuration, epoch]."""
    return search(plan, lambda who, epochs: curves[who, epochs - 1])


def spending(plan: Rungs, ranked: list[np.ndarray], curves: np.ndarray) -> np.ndarray:
    """The best score after each epoch that a search spent, one configuration after another."""
    starts, order = [0, *(epochs for _, epochs in plan)], [np.arange(plan[0][0]), *ranked]
    rungs = zip(plan, starts, order, strict=False)
    seen = [curves[who[:n], start:end].ravel() for (n, end), start, who in rungs]
    return stats.best_so_far(np.concatenate(seen))


def compare(
    search: Search, plans: Mapping[str, Rungs], trials: Sequence[Trial], replays: int, seed: int
) -> Replay | None:
    """Halving against random search (halving with no cut), each drawing from the same trials.

    The replays share the recorded curves and the test set, so more replays do not make the
    verdict certain. The interval is a bootstrap over both.
    """
    curves = np.maximum.accumulate([trial["curve"] for trial in trials], axis=1)  # keeps NaN
    final, rng = curves[:, -1], np.random.default_rng(seed)
    if np.isnan(final).all():
        return None
    correct = np.array([trial["_test"] for trial in trials], dtype=np.float32)
    correct[np.isnan(final)] = 0.5  # a search with no winner is left guessing
    count, reviews = correct.shape
    starters = plans["halving"][0][0]

    winners: dict[str, list[int]] = {method: [] for method in plans}
    spent: dict[str, list[np.ndarray]] = {method: [] for method in plans}
    regrets = []
    for drawn in rng.integers(count, size=(replays, starters)):
        for method, plan in plans.items():
            ranked = play(search, plan, curves[drawn])
            winners[method].append(drawn[ranked[-1][0]])
            spent[method].append(spending(plan, ranked, np.nan_to_num(curves[drawn], nan=0.5)))
        ends = np.nan_to_num(final, nan=0.5)
        regrets.append(max(ends[drawn].max() - ends[winners["halving"][-1]], 0))

    gaps = np.zeros((RESAMPLES, REPLAYS_EACH))
    for row in gaps:
        test = correct[:, rng.integers(reviews, size=reviews)].mean(axis=1)
        draws = rng.choice(rng.integers(count, size=count), size=(REPLAYS_EACH, starters))
        for method, sign in (("halving", 1), ("random", -1)):
            row += [sign * test[d[play(search, plans[method], curves[d])[-1][0]]] for d in draws]
    # Part of the resamples' spread is only the noise of their few replays: take that part out.
    resampled, noise = gaps.mean(axis=1), gaps.var(axis=1, ddof=1).mean() / REPLAYS_EACH
    shrink = np.sqrt(max(1 - noise / resampled.var(), 0)) if resampled.var() else 0
    resampled = resampled.mean() + shrink * (resampled - resampled.mean())

    means = {method: correct.mean(axis=1)[who].mean() for method, who in winners.items()}
    value, (low, high) = means["halving"] - means["random"], np.quantile(resampled, [0.025, 0.975])
    cut = np.array(regrets) > 0
    return Replay(
        halving=means["halving"],
        random=means["random"],
        gap=Estimate(value=value, low=min(low, value), high=max(high, value)),
        best_cut_rate=cut.mean(),
        cost_of_cut=np.mean(regrets, where=cut) if cut.any() else 0.0,
        _quartiles={m: np.quantile(runs, [0.25, 0.5, 0.75], axis=0) for m, runs in spent.items()},
    )
