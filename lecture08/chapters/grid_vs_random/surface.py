"""The script's objective as a whole surface. It may be edited, so its shape is measured."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypedDict

from lecture08.errors import LessonError
from lecture08.search import stats

import numpy as np
from numpy.typing import ArrayLike

Objective = Callable[[Any, Any, Any, float], Any]  # x, y, peak, width -> score
MINOR = 0.1  # a knob that has a part in less of the score's variance hardly matters


class Shape(TypedDict):
    matters: str  # "x", "y", "both" or "neither"
    best_x: float
    best_y: float
    lowest: float
    highest: float
    failed: float  # the share of the square where the score is not a number


class Surface:
    """Scores for whole arrays of points. A failed trial counts as the lowest score there is."""

    def __init__(self, objective: Objective, peak: float, width: float) -> None:
        self.peak, self.width = peak, width
        try:
            objective(np.array([0.4, 0.6]), np.array([0.4, 0.6]), peak, width)
            self.objective, self.takes_arrays = objective, True
        except (TypeError, ValueError):  # it uses the math module, or an `if`
            self.objective, self.takes_arrays = np.vectorize(objective, otypes=[float]), False
        scores = self.raw(*stats.lattice(26))  # 121,393 even points, with no sampling noise
        self.failed = float(np.isnan(scores).mean())
        if self.failed == 1:
            raise LessonError("objective is NaN everywhere; it must return a number somewhere")
        self.lowest = float(np.nanmin(scores))
        self.unsorted = self.filled(scores)
        self.scores = np.sort(self.unsorted)

    def raw(self, x: ArrayLike, y: ArrayLike, peak: float | None = None) -> np.ndarray:
        scores = self.objective(x, y, self.peak if peak is None else peak, self.width)
        scores = np.broadcast_to(scores, np.broadcast(x, y).shape)
        return np.where(np.isfinite(scores), scores, np.nan)

    def filled(self, scores: ArrayLike) -> np.ndarray:
        return np.where(np.isnan(scores), self.lowest, scores)

    def __call__(self, x: ArrayLike, y: ArrayLike, peak: float | None = None) -> np.ndarray:
        return self.filled(self.raw(x, y, peak))

    def at(self, x: Any, y: Any) -> Any:
        """One trial, as the script's searches see it. A search may also ask for many at once."""
        scores = self.objective(x, y, self.peak, self.width)
        return scores if np.ndim(scores) else float(scores)

    @cached_property
    def map(self) -> np.ndarray:
        """scores[x, y] on an even grid over the square."""
        line = np.linspace(0, 1, 201)
        return self(line[:, None], line[None, :])

    def best_with(self, name: str, values: np.ndarray) -> float:
        """The highest score with one of these values of "x" or of "y", whatever the other is."""
        given, others = np.unique(values)[:, None], np.linspace(0, 1, 201)
        return float((self(given, others) if name == "x" else self(others, given)).max())

    def shape(self) -> Shape:
        x_matters, y_matters = (
            self.map.var(axis=along).mean() > MINOR * self.map.var() + 1e-20 for along in (0, 1)
        )
        matters = [["neither", "y"], ["x", "both"]][int(x_matters)][int(y_matters)]
        x, y = stats.lattice(26)[:, self.unsorted.argmax()]
        return Shape(
            matters=matters,
            best_x=x,
            best_y=y,
            lowest=self.lowest,
            highest=self.scores[-1],
            failed=self.failed,
        )
