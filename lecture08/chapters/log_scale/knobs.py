"""Which values the knobs may have. The script gives each knob its default and its help text."""

from lecture08.errors import LessonError
from lecture08.knobs import BaseKnobs, Range

RATES = (1e-30, 1e30)  # A learning rate must be positive, so that it has a logarithm.
ROUNDING = 1e-9  # Two rates that differ by less than this fraction count as equal.


class Knobs(BaseKnobs):
    low: float
    high: float
    good: Range
    samples: int
    chance: float
    live: bool

    # These are the smallest and the largest value that each knob may have.
    LIMITS = dict(
        low=RATES,
        high=RATES,
        good=RATES,
        samples=(1, 10_000_000),
        chance=(0.01, 0.9999),
    )
    # --quick uses these values in place of the script's defaults.
    QUICK = dict(samples=10_000)

    def check(self) -> None:
        """Refuse knobs that are each within their limits, but do not fit together."""
        if self.low * (1 + ROUNDING) >= self.high:
            raise LessonError(f"--low is {self.low:g}; it must be below --high ({self.high:g})")
