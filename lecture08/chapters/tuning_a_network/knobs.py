"""What lesson 11 allows. The script gives the knobs their values."""

from lecture08.chapters.reviews.knobs import WIDTHS, ModelKnobs, check_size
from lecture08.errors import LessonError
from lecture08.knobs import Planned, Range

RATES = 1e-9, 1e3  # Each round reaches further, so these are narrower than in other lessons.
CURVE_SEEDS = 4  # Until every shape has occurred, the `curve_rates` are run up to so many times.


class Knobs(ModelKnobs):
    default_lr: float
    default_hidden: int
    first_range: Range
    budget: int
    rounds: int
    seeds: int
    epochs: int
    train_size: int
    dev_size: int
    test_size: int
    curve_rates: tuple[float, ...]
    few_examples: int

    LIMITS = dict(
        default_lr=RATES,
        default_hidden=WIDTHS,
        first_range=RATES,
        budget=(3, 100),
        rounds=(1, 5),
        seeds=(2, 100),
        curve_rates=RATES,
        few_examples=(10, 50_000),
    )
    QUICK = dict(budget=3, seeds=3, epochs=6, train_size=200, dev_size=200, curve_rates=(5e-4, 2.0))

    def trials(self) -> int:
        """The most trials that a run trains."""
        return 2 + self.budget * self.rounds + 2 * self.seeds + CURVE_SEEDS * len(self.curve_rates)

    def planned(self) -> list[Planned]:
        return [Planned(self.trials(), self.default_hidden, self.epochs)]

    def check(self) -> None:
        if not self.model:
            raise LessonError("--model is empty; this lesson needs a model file, such as digits.py")
        low, high = self.first_range
        if high < 1.5 * low:
            raise LessonError("--first-range must end at least 1.5 times as high as it starts")
        what = "--budget x --rounds + 2 x --seeds + the runs of --curve-rates"
        check_size(self.trials(), self.epochs, self.dev_size + self.train_size, what)
