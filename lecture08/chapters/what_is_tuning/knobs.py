"""Which values lesson 00's knobs may have. The script gives them their defaults."""

from lecture08.knobs import BaseKnobs


class Knobs(BaseKnobs):
    degrees: tuple[int, ...]
    train_size: int
    validation_size: int
    noise: float

    LIMITS = dict(
        degrees=(0, 30),
        train_size=(2, 10_000),
        validation_size=(1, 10_000),
        noise=(0, 100),
    )
