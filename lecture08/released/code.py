"""Released functions that today's lessons no longer use."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from lecture08.chapters.real_search import reading, results
from lecture08.chapters.real_search.space import Space
from lecture08.chapters.reviews.knobs import SearchKnobs
from lecture08.search import diagnosis
from lecture08.search.space import Linear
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
    before = [0, *(epochs for _, epochs in schedule)]
    return sum(n * (epochs - done) for (n, epochs), done in zip(schedule, before, strict=False))


def importance(x: ArrayLike, y: ArrayLike, seed: int, shuffles: int = 1999) -> tuple[float, float]:
    configs = [{"x": value} for value in np.asarray(x, dtype=float)]
    found = diagnosis.influence(configs, y, {"x": Linear(0, 1)}, seed, shuffles)
    return found["importance"]["x"], found["importance_p"]["x"]


def validation_scores(
    correct: np.ndarray, n: int, draws: int, rng: np.random.Generator
) -> np.ndarray:
    by_review = np.ascontiguousarray(correct.T)
    return np.array([by_review[rng.integers(len(by_review), size=n)].mean(0) for _ in range(draws)])


def space_of(k: SearchKnobs) -> Space:
    return Space(k.axes(), k.grid())


def fairness(k: SearchKnobs) -> Report:
    return reading.inequalities(space_of(k), k.trials() - k.budget, k.budget)


def influence(k: SearchKnobs, trials: Sequence[Results]) -> diagnosis.Influence:
    return results.influence(space_of(k), trials, k.seed)


def next_search(k: SearchKnobs, r: Results) -> Report:
    return reading.where_next(k, space_of(k), r)
