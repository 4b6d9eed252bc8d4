"""The audit's options: lesson 09's flags, which are also the keywords of `audit`."""

from dataclasses import KW_ONLY, dataclass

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
    _: KW_ONLY
    test_score: str = ""  # a column that judges the winner and chooses nothing, or its number
    against: str = ""  # the log of another search, to compare with at an equal budget

    LIMITS = dict(dev_size=(1, 10**9), cv_folds=(2, 10_000))

    def check(self) -> None:
        if self.minimize and self.maximize:
            raise LessonError("give --minimize or --maximize, not both")

    def sets_exercises(self) -> bool:
        return not self.log  # The exercises are about the lesson's own search.
