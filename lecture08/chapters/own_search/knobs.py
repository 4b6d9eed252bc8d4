"""What lesson 09 allows. The script gives its own knobs their values."""

from dataclasses import dataclass

from lecture08.errors import LessonError
from lecture08.knobs import BaseKnobs


@dataclass(frozen=True)
class AuditKnobs(BaseKnobs):
    """How to read a search. `audit` takes the same, as keywords."""

    log: str = ""  # a file of your own search's trials, to audit in place of the lesson's
    score: str = ""  # the column that chooses the winner
    minimize: bool = False  # a lower score is better
    maximize: bool = False  # a higher score is better
    hyperparameters: tuple[str, ...] = ()  # their columns
    group: str = ""  # a column, such as the model's name, whose values are compared
    dev_size: int | None = None  # validation examples behind an accuracy
    cv_folds: int | None = None  # folds in one repeat of the log's cross-validation

    LIMITS = dict(dev_size=(1, 10**9), cv_folds=(2, 10_000))

    def check(self) -> None:
        if self.minimize and self.maximize:
            raise LessonError("give --minimize or --maximize, not both")

    def sets_exercises(self) -> bool:
        return not self.log  # they are about the lesson's own search


class Knobs(AuditKnobs):
    trials: int
    folds: int
    rows: int

    LIMITS = dict(trials=(1, 5000), folds=(2, 20), rows=(40, 500))
    LIMITS |= dict(c_range=(1e-12, 1e12), gamma_range=(1e-12, 1e12))
    QUICK = dict(trials=12)

    def check(self) -> None:
        super().check()
        if self.rows < 6 * self.folds:
            raise LessonError(
                f"--folds is {self.folds}; that needs --rows of {6 * self.folds} or more"
            )
