"""Two searches that are to be compared: what each is called, and whether they share a scale."""

import itertools
import os
from pathlib import Path
from typing import Any

from lecture08.audit.standing import could_be_shares
from lecture08.errors import LessonError
from lecture08.files import log_columns
from lecture08.files.search_log import SearchLog, quoted
from lecture08.search.space import label_of
from lecture08.show.sentences import Text

import numpy as np

PER_CENT_RATIO = 20  # Medians that differ by this factor suggest per cents beside fractions.


def is_path(search: Any) -> bool:
    return isinstance(search, str | os.PathLike)


def names_for(search: Any, other: Any) -> list[str]:
    """What the returned results call the two: their files' names, or "search" and "against"."""
    first = Path(search).name if is_path(search) else "search"
    second = Path(other).name if is_path(other) else "against"
    return [first, second] if first != second else ["search", "against"]


def model_in(log: SearchLog) -> str:
    """The name of the one model that a search tuned, if the search gives it."""
    for column in log.source.columns:
        if log_columns.part_of(log_columns.short_name(column)) == "model":
            models = set(log.column(column))
            if len(models) == 1 and None not in models:
                return label_of(models.pop())
    return log.source.name


def titles_for(searches: list[Any], logs: list[SearchLog], lang: str) -> list[str]:
    """What sentences and figures call the two: their files, else their models, else their order."""
    first, second = (
        Path(search).name if is_path(search) else model_in(log)
        for search, log in zip(searches, logs, strict=True)
    )
    if first == second and all(map(is_path, searches)):
        first, second = (with_folder(Path(search)) for search in searches)
    text = Text(lang, "audit", strict=True)
    if first and first == second:
        return [text("first_search_of", name=first), text("second_search_of", name=second)]
    return [first or text("first_search"), second or text("second_search")]


def with_folder(path: Path) -> str:
    """A file's name, after the name of the folder that it is in."""
    return str(Path(*path.parts[-2:]))


def look_like_per_cents(scores: np.ndarray, beside: np.ndarray) -> bool:
    """Whether the `scores` run up to 100 while the scores `beside` them run up to 1."""
    are_per_cents = scores.min() >= 0 and 1 < scores.max() <= 100
    are_fractions = beside.min() >= 0 and beside.max() <= 1
    are_far_apart = np.median(scores) > PER_CENT_RATIO * np.median(beside)
    return bool(are_per_cents and are_fractions and are_far_apart)


def may_be_per_cents(log: SearchLog) -> bool:
    """Whether the score could be in per cents. A loss or a reward may really be that large."""
    return could_be_shares(log) and not log_columns.has_word(log.score, "reward return regret")


def factor_for(other: SearchLog, log: SearchLog, name: str) -> float:
    """What the other search's scores must be multiplied by, to be on the scale of the log's."""
    scores, other_scores = log.trials.scores, other.trials.scores
    if look_like_per_cents(other_scores, beside=scores):
        factor = 0.01
    elif look_like_per_cents(scores, beside=other_scores):
        factor = 100
    else:
        return 1
    if not (may_be_per_cents(log) and may_be_per_cents(other)):
        return 1
    if any(log_columns.has_word(score, log_columns.SHARES) for score in (log.score, other.score)):
        return factor
    raise LessonError(
        f"{name} has scores of about {np.median(other_scores):.3g}, and the first search of "
        f"about {np.median(scores):.3g}, so one seems to be in per cents; record both on one scale"
    )


def check_scales_of_groups(log: SearchLog, name: str) -> None:
    """Refuse a log in which one group seems to be in per cents, and another in fractions."""
    if not log.groups or not may_be_per_cents(log):
        return
    groups, scores = np.array(log.groups), log.trials.scores
    for first, second in itertools.permutations(dict.fromkeys(log.groups), 2):
        if look_like_per_cents(scores[groups == first], beside=scores[groups == second]):
            raise LessonError(
                f"{name} seems to give {quoted(log.score)} in per cents for {quoted(first)}, and "
                f"as a fraction for {quoted(second)}; record both on one scale"
            )
