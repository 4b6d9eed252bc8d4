"""Which values lesson 01's knobs may have. The script gives them their defaults."""

from lecture08.knobs import BaseKnobs, Range


class Knobs(BaseKnobs):
    peak: float
    width: float
    grid_range: Range
    sides: tuple[int, ...]
    repeats: int
    top: float
    chance: float
    live: bool

    LIMITS = dict(
        peak=(0, 1),
        width=(1e-4, 1),
        grid_range=(0, 1),
        sides=(1, 40),
        repeats=(10, 100_000),
        top=(1e-6, 1),
        chance=(0.01, 0.9999),
    )
    QUICK = dict(repeats=100)
