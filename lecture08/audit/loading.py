"""The first step of an audit: read the search, and any other that it is to be compared with."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from lecture08.audit import rivals
from lecture08.audit.knobs import AuditKnobs
from lecture08.audit.sides import check_scales_of_groups, factor_for, is_path
from lecture08.audit.standing import could_be_shares
from lecture08.errors import LessonError
from lecture08.files.log_objects import source_of
from lecture08.files.log_sources import TABLE_TO_SAVE, NotATable
from lecture08.files.search_log import Options, SearchLog, quoted, understand


class Logs(NamedTuple):
    log: SearchLog
    other: SearchLog | None  # the search to compare with
    factor: float  # by which the other's scores were multiplied, to be on the log's scale


def options_of(knobs: AuditKnobs, spell: Callable[..., str]) -> Options:
    """What the user has said about how to read the log."""
    direction = ""
    if knobs.minimize:
        direction = "minimize"
    elif knobs.maximize:
        direction = "maximize"
    return Options(
        score=knobs.score,
        direction=direction,
        hyperparameters=knobs.hyperparameters,
        group=knobs.group,
        spell=spell,
        test_score=knobs.test_score,
    )


def read(search: Any, name: str, options: Options, data: Sequence[Any] = ()) -> SearchLog:
    """Read one search. An error message begins with its `name`."""
    try:
        return understand(source_of(search, data), options)
    except NotATable as error:
        refusal = LessonError(f"{name} is not a table of trials: {error}")
        refusal.add_note(TABLE_TO_SAVE)
        raise refusal from None
    except LessonError as error:
        raise LessonError(f"{name} {error}") from None


def read_other(search: Any, name: str, log: SearchLog, options: Options) -> SearchLog:
    """Read the search to compare with. It is scored by the log's column, if it has that."""
    if options.group:
        raise LessonError(f"give {name} or {options.spell(group=options.group)}, not both")
    try:
        other = read(search, name, Options(log.score, log.direction, spell=options.spell))
    except LessonError:  # It may lack that column, so let it find a score of its own.
        other = read(search, name, Options(spell=options.spell, default_direction=log.direction))
    if other.direction != log.direction:
        raise LessonError(
            f"{name} is scored by {quoted(other.score)}, which is better the other way than "
            f"{quoted(log.score)}; record the same score in both"
        )
    return other


def check_options(log: SearchLog, knobs: AuditKnobs, spell: Callable[..., str]) -> None:
    """Refuse a number of folds or a validation size that does not fit the log."""
    folds = log.folds.scores
    if folds is not None and knobs.cv_folds:
        splits = folds.shape[1]
        if splits % knobs.cv_folds != 0:
            option = spell(cv_folds=knobs.cv_folds)
            raise LessonError(f"{option} does not divide the log's {splits} splits")
    if knobs.dev_size and not could_be_shares(log):
        option = spell(dev_size=knobs.dev_size)
        raise LessonError(f"{option} needs an accuracy or an error rate; {log.score!r} is neither")


def load(
    search: Any, against: Any, name: str, knobs: AuditKnobs, options: Options, data: Sequence[Any]
) -> Logs:
    """Read and check both searches, bring them to one scale, and mark runs of finished models."""
    log = read(search, name, options, data)
    check_options(log, knobs, options.spell)
    check_scales_of_groups(log, name)
    if against is None:
        log.finished = rivals.has_finished_models(log)
        return Logs(log, other=None, factor=1.0)

    other_name = options.spell(against=str(against)) if is_path(against) else "the other search"
    other = read_other(against, other_name, log, options)
    factor = factor_for(other, log, other_name)
    other.trials = other.trials._replace(scores=factor * other.trials.scores)
    if rivals.has_finished_models(log) and rivals.has_finished_models(other):
        log.finished = other.finished = True
    return Logs(log, other, factor)
