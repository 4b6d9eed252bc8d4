"""What lesson 06 allows. The script gives the knobs their values."""

from lecture08.chapters.reviews.knobs import FileKnobs, middle_width
from lecture08.knobs import Planned, Range, at_most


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

    LIMITS = dict(configs=(1, 1000), eta=(2, 100), max_epochs=(1, 1_000_000))
    LIMITS |= dict(warmup=(0, 243), recorded=(2, 1000), replays=(100, 20_000))
    QUICK = dict(
        train_size=64, dev_size=100, test_size=200, hidden_range=(8, 16), replays=200, recorded=45
    )

    def planned(self) -> list[Planned]:
        finished = Planned(max(self.recorded, self.configs), middle_width(self), self.max_epochs)
        return [finished, finished._replace(trials=self.configs // self.eta)]  # and the rungs

    def check(self) -> None:
        if not self.schedule_only:
            at_most(self.max_epochs, 243, "--max-epochs, without --schedule-only,")
            marks = max(self.recorded, self.configs) * self.max_epochs * self.dev_size
            at_most(marks, 500_000_000, "--recorded x --max-epochs x --dev-size")
