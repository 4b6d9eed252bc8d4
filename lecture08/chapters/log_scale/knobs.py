"""What lesson 02 allows. The script gives the knobs their values."""

from lecture08.errors import LessonError
from lecture08.knobs import BaseKnobs, Range


class Knobs(BaseKnobs):
    low: float
    high: float
    good: Range
    samples: int
    chance: float
    live: bool

    LIMITS = dict(low=(1e-30, 1e30), high=(1e-30, 1e30), good=(1e-30, 1e30))
    LIMITS |= dict(samples=(1, 10_000_000), chance=(0.01, 0.9999))
    QUICK = dict(samples=10_000)

    def check(self) -> None:
        if self.low * (1 + 1e-9) >= self.high:
            raise LessonError(f"--low is {self.low:g}; it must be below --high ({self.high:g})")
