"""What lesson 05 allows. The script gives the knobs their values."""

from collections.abc import Callable
from typing import Any

from lecture08.errors import LessonError
from lecture08.knobs import Planned, Steps, TrainingKnobs, at_most
from lecture08.search.space import MAX_CELLS, stepped

import numpy as np

LARGEST = 1e17  # of x and y: the squares of larger ones would overflow torch's float32


class Knobs(TrainingKnobs):
    widths: tuple[int, int, int]
    learning_rates: Steps
    batch_sizes: tuple[int, ...]
    epochs: tuple[int, ...]
    seeds: int
    retrains: int
    standardize: bool
    standardized_rates: Steps

    LIMITS = dict(widths=(1, 1025), learning_rates=(1e-12, 1e30), batch_sizes=(1, 10_000))
    LIMITS |= dict(
        epochs=(1, 10_000), seeds=(1, 100), retrains=(2, 1000), standardized_rates=(1e-12, 1e30)
    )
    QUICK = dict(widths=(8, 32, 8), learning_rates=(0.035, 0.35, 0.12), epochs=(20,), retrains=4)

    @classmethod
    def presets(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Standardised data need smaller steps, so they have learning rates of their own."""
        presets = dict(super().presets(given))
        if given.get("standardize", cls.standardize):
            default = (0.001, 0.034, 0.012) if presets else cls.standardized_rates
            presets["learning_rates"] = given.get("standardized_rates", default)
        return presets

    def networks(self) -> int:
        widths = stepped("--widths", *self.widths)
        rates = stepped("--learning-rates", *self.learning_rates)
        return len(widths) * len(rates) * len(self.batch_sizes) * len(self.epochs) * self.seeds

    def planned(self) -> list[Planned]:
        """The grid, as many random cells, the finer grid, and the three winners again."""
        networks = 2 * self.networks() + 25 * self.seeds + 3 * self.retrains
        return [Planned(networks, 0.55 * sum(self.widths[:2]), sum(self.epochs) / len(self.epochs))]

    def check(self) -> None:
        at_most(self.networks(), MAX_CELLS, "--widths x --learning-rates x --seeds (all networks)")


def check_points(x: np.ndarray, polynomial: Callable[[np.ndarray], np.ndarray]) -> None:
    if x.ndim != 1 or len(np.unique(x)) < 2:
        raise LessonError("TRAIN_X must be a list of at least two different numbers")
    with np.errstate(all="ignore"):
        sizes = np.maximum(np.abs(x), np.abs(polynomial(x)))
    if len(bad := x[~(sizes < LARGEST)]):
        raise LessonError(
            f"TRAIN_X has {bad[0]:g}; each x, and its y from COEFFICIENTS, must be a number "
            f"between {-LARGEST:g} and {LARGEST:g}"
        )
