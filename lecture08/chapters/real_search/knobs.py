"""What lesson 03 allows. The script gives the knobs their values."""

import math

from lecture08.chapters.reviews.knobs import FileKnobs, SearchKnobs, check_size


class Knobs(FileKnobs):
    """A hyperparameter's own knobs, grid_NAME and NAME_range, are optional."""

    budget: int
    epochs: int
    train_size: int
    dev_size: int
    test_size: int
    retrains: int
    repeats: int

    LIMITS = dict(retrains=(2, 100), repeats=(1, 1000))
    QUICK = SearchKnobs.QUICK

    def check(self) -> None:
        axes = [values for name, values in vars(self).items() if name.startswith("grid_")]
        cells = math.prod(len(values) for values in axes if isinstance(values, tuple | list))
        trials = (cells + self.budget) * self.repeats
        check_size(trials, self.epochs, self.dev_size, "(the grid's cells + --budget) x --repeats")
