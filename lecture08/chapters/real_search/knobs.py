"""Which values lesson 03's knobs may have. The script gives them their defaults."""

from lecture08.chapters.reviews.knobs import (
    MAX_PREDICTIONS,
    RATES,
    FileKnobs,
    SearchKnobs,
    check_size,
    planned_searches,
)
from lecture08.errors import LessonError
from lecture08.knobs import Planned, Range, at_most

SWEEP_NETWORKS = 8  # The sweep trains this many different networks at each learning rate.
PLAIN_SWEEP_NETWORKS = 2  # Where they train one by one, it trains only so many of those.
SWEEP_HIDDEN = 16  # They have at most this many hidden units, which keeps the sweep cheap.


class Knobs(FileKnobs):
    """The script may also give any hyperparameter NAME the knobs grid_NAME and NAME_range."""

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
        predictions = SWEEP_NETWORKS * self.sweep * self.epochs * self.dev_size
        at_most(predictions, MAX_PREDICTIONS, f"{SWEEP_NETWORKS} x --sweep x --epochs x --dev-size")

    def cells(self) -> int:
        """How many combinations the grid_NAME knobs have."""
        count = 1
        for name, values in vars(self).items():
            if name.startswith("grid_") and isinstance(values, tuple | list):
                count *= len(values)
        return count

    def planned(self) -> list[Planned]:
        sweep = Planned(SWEEP_NETWORKS * self.sweep, SWEEP_HIDDEN, self.epochs)
        return [*planned_searches(self, self.cells()), sweep]
