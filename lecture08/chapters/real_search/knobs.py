"""What lesson 03 allows. The script gives the knobs their values."""

import math

from lecture08.chapters.reviews.knobs import RATES, FileKnobs, SearchKnobs, check_size
from lecture08.errors import LessonError
from lecture08.knobs import Range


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
        axes = [values for name, values in vars(self).items() if name.startswith("grid_")]
        cells = math.prod(len(values) for values in axes if isinstance(values, tuple | list))
        trials = (cells + self.budget) * self.repeats
        check_size(trials, self.epochs, self.dev_size, "(the grid's cells + --budget) x --repeats")
