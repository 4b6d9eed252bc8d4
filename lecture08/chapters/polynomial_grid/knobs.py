"""What lesson 05 allows. The script gives the knobs their values."""

from collections.abc import Callable
from typing import Any

from lecture08.errors import LessonError
from lecture08.knobs import Planned, Steps, TrainingKnobs, at_most
from lecture08.search.space import MAX_CELLS, stepped

import numpy as np

LARGEST = 1e17  # The square of a larger x or y would overflow torch's float32.
QUICK_STANDARDIZED_RATES = 0.001, 0.034, 0.012  # With --quick, these replace standardized_rates.
FINER_CELLS = 25  # The finer grid has 5 widths and 5 learning rates.
SEARCHES = 3  # They are the grid, random search and the finer grid.


class Knobs(TrainingKnobs):
    widths: tuple[int, int, int]
    learning_rates: Steps
    batch_sizes: tuple[int, ...]
    epochs: tuple[int, ...]
    seeds: int
    retrains: int
    standardize: bool
    standardized_rates: Steps

    LIMITS = dict(
        widths=(1, 1025),
        learning_rates=(1e-12, 1e30),
        batch_sizes=(1, 10_000),
        epochs=(1, 10_000),
        seeds=(1, 100),
        retrains=(2, 1000),
        standardized_rates=(1e-12, 1e30),
    )
    QUICK = dict(widths=(8, 32, 8), learning_rates=(0.035, 0.35, 0.12), epochs=(20,), retrains=4)

    @classmethod
    def presets(cls, given: dict[str, Any]) -> dict[str, Any]:
        """With --standardize, use standardized_rates: standardised data need smaller steps."""
        presets = dict(super().presets(given))
        if given.get("standardize", cls.standardize):
            is_quick = bool(presets)
            default = QUICK_STANDARDIZED_RATES if is_quick else cls.standardized_rates
            presets["learning_rates"] = given.get("standardized_rates", default)
        return presets

    def networks(self) -> int:
        """How many networks the grid trains."""
        widths = stepped("--widths", *self.widths)
        rates = stepped("--learning-rates", *self.learning_rates)
        return len(widths) * len(rates) * len(self.batch_sizes) * len(self.epochs) * self.seeds

    def planned(self) -> list[Planned]:
        """The grid, as many random cells, the finer grid, and the three winners again."""
        networks = 2 * self.networks() + FINER_CELLS * self.seeds + SEARCHES * self.retrains
        typical_width = 0.55 * sum(self.widths[:2])  # a little above the middle of the range
        mean_epochs = sum(self.epochs) / len(self.epochs)
        return [Planned(networks, typical_width, mean_epochs)]

    def check(self) -> None:
        at_most(self.networks(), MAX_CELLS, "--widths x --learning-rates x --seeds (all networks)")


def check_points(x: np.ndarray, polynomial: Callable[[np.ndarray], np.ndarray]) -> None:
    """Raise LessonError unless a network can be trained on these x and their y."""
    if x.ndim != 1 or len(np.unique(x)) < 2:
        raise LessonError("TRAIN_X must be a list of at least two different numbers")
    with np.errstate(all="ignore"):
        sizes = np.maximum(np.abs(x), np.abs(polynomial(x)))
    unusable = x[~(sizes < LARGEST)]  # Unlike >=, this also catches NaN.
    if len(unusable):
        raise LessonError(
            f"TRAIN_X has {unusable[0]:g}; each x, and its y from COEFFICIENTS, must be a number "
            f"between {-LARGEST:g} and {LARGEST:g}"
        )
