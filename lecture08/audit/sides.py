"""Two searches that are to be compared: what each is called, and whether they share a scale."""

import itertools
import os
from pathlib import Path
from typing import Any

from lecture08.audit.standing import could_be_shares
from lecture08.errors import LessonError
from lecture08.files import log_columns
from lecture08.files.search_log import SearchLog
from lecture08.search.space import label_of
from lecture08.show.sentences import Text

import numpy as np

FAR_APART = 20  # a ratio of two typical scores that suggests per cents beside fractions


def is_path(search: Any) -> bool:
    return isinstance(search, str | os.PathLike)


def names_for(search: Any, other: Any) -> list[str]:
    """As the returned results call the two."""
    given = {"search": search, "against": other}
    names = [Path(each).name if is_path(each) else role for role, each in given.items()]
    return names if names[0] != names[1] else list(given)


def model_in(log: SearchLog) -> str:
    """The name of the one model that a search tuned, if the search gives it."""
    for column in log.source.columns:
        if log_columns.part_of(log_columns.short_name(column)) == "model":
            models = set(log.column(column))
            if len(models) == 1 and None not in models:
                return label_of(models.pop())
    return log.source.name


def titles_for(searches: list[Any], logs: list[SearchLog], lang: str) -> list[str]:
    """As sentences and figures call the two: by their files, else their models, else in order."""
    titles = [
        Path(search).name if is_path(search) else model_in(log)
        for search, log in zip(searches, logs, strict=True)
    ]
    if titles[0] == titles[1] and all(map(is_path, searches)):
        titles = [str(Path(*Path(search).parts[-2:])) for search in searches]
    text, places = Text(lang, "audit", strict=True), ("first", "second")
    if titles[0] and titles[0] == titles[1]:
        return [text(f"{place}_search_of", name=titles[0]) for place in places]
    return [title or text(f"{place}_search") for title, place in zip(titles, places, strict=True)]


def look_like_per_cents(scores: np.ndarray, beside: np.ndarray) -> bool:
    """Whether these run up to 100 while the scores `beside` them run up to 1."""
    in_range = min(scores.min(), beside.min()) >= 0 and beside.max() <= 1 < scores.max() <= 100
    return bool(in_range and np.median(scores) > FAR_APART * np.median(beside))


def may_be_per_cents(log: SearchLog) -> bool:
    """A loss or a reward can really be a hundred times another."""
    return could_be_shares(log) and not log_columns.has(log.score, "reward return regret")


def factor_for(other: SearchLog, log: SearchLog, name: str) -> float:
    """What the other search's scores must be multiplied by, to be on the scale of the log's."""
    own, others = log.trials.scores, other.trials.scores
    if look_like_per_cents(others, beside=own):
        factor = 0.01
    elif look_like_per_cents(own, beside=others):
        factor = 100
    else:
        return 1
    if not (may_be_per_cents(log) and may_be_per_cents(other)):
        return 1
    if any(log_columns.has(each.score, log_columns.SHARES) for each in (log, other)):
        return factor
    raise LessonError(
        f"{name} has scores of about {np.median(others):.3g}, and the first search of about "
        f"{np.median(own):.3g}, so one seems to be in per cents; record both on one scale"
    )


def check_scales_of_groups(log: SearchLog, name: str) -> None:
    if not log.groups or not may_be_per_cents(log):
        return
    groups, scores = np.array(log.groups), log.trials.scores
    for first, second in itertools.permutations(dict.fromkeys(log.groups), 2):
        if look_like_per_cents(scores[groups == first], beside=scores[groups == second]):
            raise LessonError(
                f"{name} seems to give {log.score[:60]!r} in per cents for {first[:60]!r}, and as "
                f"a fraction for {second[:60]!r}; record both on one scale"
            )
