"""What lesson 08 allows. The script gives the knobs their values."""

from lecture08.errors import LessonError
from lecture08.knobs import BaseKnobs, at_most


class Knobs(BaseKnobs):
    rows: int
    features: int
    informative: int
    signal: float
    chosen: int
    configs: tuple[int, ...]
    folds: int
    bootstraps: int
    repeats: int

    LIMITS = dict(
        rows=(10, 5000),
        features=(1, 1000),
        informative=(0, 1000),
        signal=(0, 100),
        chosen=(1, 1000),
        configs=(1, 5000),
        folds=(2, 20),
        bootstraps=(10, 2000),
        repeats=(2, 5000),
    )
    QUICK = dict(repeats=20)

    def check(self) -> None:
        for name in ("informative", "chosen"):
            if getattr(self, name) > self.features:
                raise LessonError(f"--{name} must not be above --features ({self.features})")
        at_most(self.folds, self.rows // 2, "--folds, which needs two --rows each,")
