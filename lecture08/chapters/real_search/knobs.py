"""What lesson 03 allows. The script gives the knobs their values."""

import math

from lecture08.chapters.reviews.knobs import (
    RATES,
    FileKnobs,
    SearchKnobs,
    check_size,
    planned_searches,
)
from lecture08.errors import LessonError
from lecture08.knobs import Planned, Range, at_most

NETWORKS = 8  # at each rate of the sweep; they differ as a grid's cells do
SMALL = 16  # hidden units at most, which keeps the sweep cheap


class Knobs(FileKnobs):
    """A hyperparameter's own knobs, grid_NAME and NAME_range, are optional."""

    budget: int
    epochs: int
    train_size: int
    dev_size: int
    test_size: int
    retrains: int
    repeats: int
    sweep: int
    sweep_range: Range

    LIMITS = dict(retrains=(2, 100), repeats=(1, 1000), sweep=(0, 100), sweep_range=RATES)
    QUICK = SearchKnobs.QUICK | dict(sweep=4)

    def check(self) -> None:
        if self.sweep in (1, 2):
            raise LessonError(f"--sweep is {self.sweep}; it must be 0, or from 3 to 100")
        trials = (self.cells() + self.budget) * self.repeats
        check_size(trials, self.epochs, self.dev_size, "(the grid's cells + --budget) x --repeats")
        marks = NETWORKS * self.sweep * self.epochs * self.dev_size
        at_most(marks, 500_000_000, f"{NETWORKS} x --sweep x --epochs x --dev-size")

    def cells(self) -> int:
        axes = [values for name, values in vars(self).items() if name.startswith("grid_")]
        return math.prod(len(values) for values in axes if isinstance(values, tuple | list))

    def planned(self) -> list[Planned]:
        sweep = Planned(NETWORKS * self.sweep, SMALL, self.epochs)
        return [*planned_searches(self, self.cells()), sweep]
