"""Functions of commit 71240bd that today's lessons no longer use."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from lecture08.chapters.halving import replay
from lecture08.chapters.halving.replay import Rungs, Search
from lecture08.chapters.real_search import reading, results
from lecture08.chapters.real_search.space import Space
from lecture08.chapters.reviews.baseline import Tuned, has_learned
from lecture08.chapters.reviews.knobs import SearchKnobs
from lecture08.engine.gru_trainer import Trial
from lecture08.knobs import Range
from lecture08.search import diagnosis, stats
from lecture08.search.next_search import NO_LIMITS, ZOOM, narrower
from lecture08.search.space import Linear, Scale
from lecture08.show.progress import progress
from lecture08.show.report import Report

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from torch import nn

Results = dict[str, Any]
Record = Results


def make_mlp(width: int) -> "nn.Module":
    from torch import nn

    return nn.Sequential(
        nn.Linear(1, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1)
    )


def cost(schedule: Sequence[tuple[int, int]]) -> int:
    """The epochs that a halving schedule spends. Each rung is (survivors, epochs in all)."""
    total, already_trained = 0, 0
    for survivors, epochs in schedule:
        total += survivors * (epochs - already_trained)
        already_trained = epochs
    return total


def importance(x: ArrayLike, y: ArrayLike, seed: int, shuffles: int = 1999) -> tuple[float, float]:
    """How much the hyperparameter `x` matters to the scores `y`, and the p-value of that."""
    configs = [{"x": value} for value in np.asarray(x, dtype=float)]
    influences = diagnosis.influence(configs, y, {"x": Linear(0, 1)}, seed, shuffles)
    return influences["importance"]["x"], influences["importance_p"]["x"]


def validation_scores(
    correct: np.ndarray, n: int, draws: int, rng: np.random.Generator
) -> np.ndarray:
    """Each model's accuracy on `draws` validation sets of `n` reviews, drawn with replacement."""
    by_review = np.ascontiguousarray(correct.T)
    return np.array([by_review[rng.integers(len(by_review), size=n)].mean(0) for _ in range(draws)])


def space_of(k: SearchKnobs) -> Space:
    return Space(k.axes(), k.grid())


def fairness(k: SearchKnobs) -> Report:
    return reading.inequalities(space_of(k), k.trials() - k.budget, k.budget)


def influence(k: SearchKnobs, trials: Sequence[Results]) -> diagnosis.Influence:
    return results.influence(space_of(k), trials, k.seed)


def around(axis: Scale, value: float, limits: Range = NO_LIMITS) -> Scale:
    return narrower(axis, [value], ZOOM, limits)


def next_search(k: SearchKnobs, r: Results) -> Report:
    learned = "lead_over_baseline" not in r or has_learned(cast(Tuned, r), "random")
    return reading.where_next(k, space_of(k), r, learned)


def spending(plan: Rungs, ranked: list[np.ndarray], curves: np.ndarray) -> np.ndarray:
    """The best score after each epoch that a search spent, one configuration after another."""
    starters, _ = plan[0]
    seen = []
    already_trained = 0
    for (kept, epochs), ranking in zip(plan, [np.arange(starters), *ranked], strict=False):
        seen.append(curves[ranking[:kept], already_trained:epochs].ravel())
        already_trained = epochs
    return stats.best_so_far(np.concatenate(seen))


def with_arrays(search: Search, plan: Rungs, train: Any) -> list[Any]:
    """Call the released script's halving, which takes its scores as an array."""
    return search(plan, lambda who, epochs: np.array(train(who, epochs)))


def compare(
    search: Search, plans: Mapping[str, Rungs], trials: Sequence[Trial], replays: int, seed: int
) -> Results | None:
    """Today's replay of the searches, with the quartiles that the released figure draws."""
    search = partial(with_arrays, search)
    judged = replay.judge(search, cost, plans, trials, replays, seed)
    if not judged:
        return None
    _, full_epochs = plans["random"][0]
    curves = replay.Recording(trials, full_epochs).curves
    starters, _ = plans["halving"][0]
    starters_by_replay = np.random.default_rng(seed).integers(len(curves), size=(replays, starters))
    quartiles = {}
    for method, plan in plans.items():
        runs = []
        for drawn in starters_by_replay:
            rankings = replay.play(search, plan, curves[drawn])
            runs.append(spending(plan, rankings, np.nan_to_num(curves[drawn], nan=0.5)))
        quartiles[method] = np.quantile(runs, [0.25, 0.5, 0.75], axis=0)
    return {**judged, "_quartiles": quartiles}


def display(total: int, lang: str, label: str) -> Iterator[Callable[[], None]]:
    with progress(total, lang, label) as advance:
        yield advance
