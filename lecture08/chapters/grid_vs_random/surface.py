"""Score the script's objective over the whole square of x and y from 0 to 1.

A student may have edited the objective, so its shape is measured and not assumed.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal, TypedDict

from lecture08.errors import LessonError
from lecture08.search import stats

import numpy as np
from numpy.typing import ArrayLike

Objective = Callable[[Any, Any, Any, float], Any]  # x, y, peak, width -> score
Matters = Literal["x", "y", "both", "neither"]

TIE = 0.001  # Two scores closer than this are too close to call.
MINOR = 0.1  # A hyperparameter hardly matters if it has a part in less than this of the variance.
FLAT = 0.2  # A figure ignores one that never moves the score by this share of its range.
LATTICE_RANK = 26  # This lattice has 121,393 even points, which give shares without sampling noise.
AXIS_VALUES = np.linspace(0, 1, 201)  # A scan along x or y tries these values.


class Shape(TypedDict):
    """Which hyperparameters matter, where the peak is, and the range of the scores."""

    matters: Matters
    best_x: float
    best_y: float
    lowest: float
    highest: float
    failed: float  # the share of the square where the score is not a number


class Surface:
    """Scores for whole arrays of points. A failed trial counts as the lowest score there is."""

    def __init__(self, objective: Objective, peak: float, width: float) -> None:
        self.peak = peak
        self.width = width
        self.takes_arrays = takes_arrays(objective, peak, width)
        self.objective = objective if self.takes_arrays else np.vectorize(objective, otypes=[float])

        scores = self.scores_or_nan(*stats.lattice(LATTICE_RANK))
        self.failed = float(np.isnan(scores).mean())
        if self.failed == 1:
            raise LessonError("objective is NaN everywhere; it must return a number somewhere")
        self.lowest = float(np.nanmin(scores))
        self.lattice_scores = self.without_nan(scores)
        self.sorted_scores = np.sort(self.lattice_scores)

    def __call__(self, x: ArrayLike, y: ArrayLike, peak: float | None = None) -> np.ndarray:
        """The scores at these points. `peak` moves the peak from where the knobs put it."""
        return self.without_nan(self.scores_or_nan(x, y, peak))

    def scores_or_nan(self, x: ArrayLike, y: ArrayLike, peak: float | None = None) -> np.ndarray:
        if peak is None:
            peak = self.peak
        scores = self.objective(x, y, peak, self.width)
        scores = np.broadcast_to(scores, np.broadcast(x, y).shape)  # An edit may ignore x or y.
        return np.where(np.isfinite(scores), scores, np.nan)

    def without_nan(self, scores: ArrayLike) -> np.ndarray:
        """The scores, with the lowest score in place of each NaN."""
        return np.where(np.isnan(scores), self.lowest, scores)

    def trial(self, x: Any, y: Any) -> Any:
        """The score as the script's searches see it, NaN included. They may pass arrays."""
        scores = self.objective(x, y, self.peak, self.width)
        return scores if np.ndim(scores) else float(scores)

    @cached_property
    def table(self) -> np.ndarray:
        """The scores as table[x, y], for every pair of AXIS_VALUES."""
        return self(AXIS_VALUES[:, None], AXIS_VALUES[None, :])

    def best_with(self, name: str, values: np.ndarray) -> float:
        """The highest score with one of these values of "x" or of "y", whatever the other is."""
        given = np.unique(values)[:, None]
        scores = self(given, AXIS_VALUES) if name == "x" else self(AXIS_VALUES, given)
        return float(scores.max())

    def what_matters(self) -> Matters:
        """Which hyperparameters clearly change the score while the other is held fixed."""
        threshold = MINOR * self.table.var() + 1e-20  # A flat surface still has rounding errors.
        x_matters = self.table.var(axis=0).mean() > threshold
        y_matters = self.table.var(axis=1).mean() > threshold
        if x_matters and y_matters:
            return "both"
        if x_matters:
            return "x"
        if y_matters:
            return "y"
        return "neither"

    def fits_one_curve(self) -> bool:
        """Whether the score depends so little on x, or on y, that one curve can show it."""
        largest_changes = [np.ptp(self.table, axis=axis).max() for axis in (0, 1)]
        return bool(min(largest_changes) <= FLAT * np.ptp(self.table))

    def shape(self) -> Shape:
        best_x, best_y = stats.lattice(LATTICE_RANK)[:, self.lattice_scores.argmax()]
        return Shape(
            matters=self.what_matters(),
            best_x=best_x,
            best_y=best_y,
            lowest=self.lowest,
            highest=self.sorted_scores[-1],
            failed=self.failed,
        )


def takes_arrays(objective: Objective, peak: float, width: float) -> bool:
    """Whether the objective can score many points at once."""
    try:
        objective(np.array([0.4, 0.6]), np.array([0.4, 0.6]), peak, width)
    except (TypeError, ValueError):  # The objective uses the math module, or an `if`.
        return False
    return True
