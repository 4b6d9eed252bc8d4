"""What lesson 06 allows. The script gives the knobs their values."""

from lecture08.chapters.reviews.knobs import FileKnobs, middle_width
from lecture08.knobs import Planned, Range, at_most

MOST_EPOCHS = 243  # No network is trained for longer. Only --schedule-only may ask for more.
MOST_ANSWERS = 500_000_000  # A run keeps an answer for each trial, epoch and validation review.


class Knobs(FileKnobs):
    configs: int
    eta: int
    max_epochs: int
    warmup: int
    lr_range: Range
    hidden_range: tuple[int, int]
    dropout_range: Range
    weight_decay_range: Range
    train_size: int
    dev_size: int
    test_size: int
    recorded: int
    replays: int
    schedule_only: bool

    LIMITS = dict(
        configs=(1, 1000),
        eta=(2, 100),
        max_epochs=(1, 1_000_000),
        warmup=(0, MOST_EPOCHS),
        recorded=(2, 1000),
        replays=(100, 20_000),
    )
    QUICK = dict(
        train_size=64, dev_size=100, test_size=200, hidden_range=(8, 16), replays=200, recorded=45
    )

    def planned(self) -> list[Planned]:
        """Every recorded configuration to the end, and an allowance for halving's rungs."""
        width = middle_width(self)
        finished = Planned(max(self.recorded, self.configs), width, self.max_epochs)
        rungs = Planned(self.configs // self.eta, width, self.max_epochs)
        return [finished, rungs]

    def check(self) -> None:
        if self.schedule_only:
            return
        at_most(self.max_epochs, MOST_EPOCHS, "--max-epochs, without --schedule-only,")
        answers = max(self.recorded, self.configs) * self.max_epochs * self.dev_size
        at_most(answers, MOST_ANSWERS, "--recorded x --max-epochs x --dev-size")
