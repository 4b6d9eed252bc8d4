"""What lesson 10 allows. The script gives the knobs their values."""

from lecture08.chapters.fair_comparison.contenders import OVERRIDDEN, settings
from lecture08.chapters.reviews.knobs import RATES, WIDTHS, FileKnobs, check_size
from lecture08.errors import LessonError
from lecture08.knobs import Planned, Range
from lecture08.search.space import Config

COUNTS = dict(hidden=WIDTHS, layers=(1, 16), batch_size=(1, 50_000), warmup=(0, 200))


class Knobs(FileKnobs):
    hidden: tuple[int, int]
    shared_lr: float
    seeds: int
    budget: int
    lr_range: Range
    epochs: int
    train_size: int
    dev_size: int
    test_size: int
    a: tuple[str, ...] = ()
    b: tuple[str, ...] = ()

    LIMITS = dict(shared_lr=RATES, seeds=(2, 100), budget=(2, 200))
    EVERY_KEY_COUNTS = True  # or two equal networks would be compared as if they differed
    QUICK = dict(
        hidden=(8, 16), seeds=3, budget=3, epochs=2, train_size=128, dev_size=100, test_size=200
    )

    def planned(self) -> list[Planned]:
        """Each contender's runs in both comparisons, and its tuning."""
        return [Planned(2 * self.seeds + self.budget, width, self.epochs) for width in self.hidden]

    def check(self) -> None:
        smallest, largest = WIDTHS
        if not all(smallest <= width <= largest for width in self.hidden):
            raise LessonError(f"--hidden takes two whole numbers from {smallest} to {largest}")
        for config in settings(self.a), settings(self.b):
            if "lr" in config:
                raise LessonError(f"--a and --b cannot set 'lr': {OVERRIDDEN}")
            if not self.model:
                check_counts(config)
        trials = 4 * self.seeds + 2 * self.budget
        check_size(trials, self.epochs, self.dev_size, "4 x --seeds + 2 x --budget")


def check_counts(config: Config) -> None:
    """Refuse the values of --a and --b with which the GRU would fail, or never end."""
    for name, (lowest, highest) in COUNTS.items():
        value = config.get(name, lowest)
        if type(value) is not int or not lowest <= value <= highest:
            raise LessonError(
                f"{name} is {value}; it must be a whole number, {lowest} to {highest}"
            )
