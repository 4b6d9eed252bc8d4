"""The limits of lesson 09's knobs. The script gives their values."""

from lecture08.audit.knobs import AuditKnobs
from lecture08.errors import LessonError

MIN_ROWS_PER_FOLD = 6


class Knobs(AuditKnobs):
    trials: int
    folds: int
    rows: int

    LIMITS = dict(
        trials=(1, 5000),
        folds=(2, 20),
        rows=(40, 500),
        c_range=(1e-12, 1e12),
        gamma_range=(1e-12, 1e12),
    )
    QUICK = dict(trials=12)

    def check(self) -> None:
        super().check()
        needed = MIN_ROWS_PER_FOLD * self.folds
        if self.rows < needed:
            raise LessonError(f"--folds is {self.folds}; that needs --rows of {needed} or more")
