"""Whether a higher or a lower score is better, by all that a log shows.

The evidence is the score's name, a column of ranks, and scikit-learn's fold scores.
"""

import re
from typing import NamedTuple

from lecture08.files import log_columns
from lecture08.files.log_folds import folds_from_columns
from lecture08.files.log_rows import is_usable, summary_rows
from lecture08.files.log_sources import Source
from lecture08.search.space import is_number

import numpy as np

SKLEARN_FOLD = re.compile(r"split\d+_test_.+", re.I)


class Clue(NamedTuple):
    column: str  # that gives the evidence
    direction: str  # "minimize" or "maximize"


def by_name(name: str, scores: list[float]) -> str | None:
    """The direction that the score's name gives, unless its values do not fit that name."""
    highest = max(scores, default=0)
    if log_columns.has_word(name, "neg negative") and highest > 0:
        return None  # Someone may have negated it again.
    from_sklearn = log_columns.SKLEARN_SCORE.fullmatch(name)
    if not from_sklearn or highest <= 0:
        return log_columns.direction_of(name)
    # scikit-learn's errors are negative, and its usual scores are at most 1.
    metric = from_sklearn["metric"]
    is_positive_error = log_columns.direction_of(metric) == "minimize"
    is_unusual = highest > 1 and not log_columns.has_word(metric, log_columns.SHARES)
    return None if is_positive_error or is_unusual else "maximize"


def rank_column(source: Source, score: str) -> str | None:
    """The column that may rank the trials by this score."""
    if from_sklearn := log_columns.SKLEARN_SCORE.fullmatch(score):
        return source.find(re.escape(log_columns.spelled(f"rank_test_{from_sklearn['metric']}")))
    # A "rank" before the score is more likely a hyperparameter, such as the rank of a matrix.
    names = list(source.columns)
    later = names[names.index(score) :]
    ranks = [name for name in source.find_all("rank") if name in later]
    return ranks[0] if ranks else source.find("rank test score")


def by_ranks(source: Source, score: str) -> Clue | None:
    """The way in which the score goes towards rank 1, if it follows a column of ranks exactly."""
    name = rank_column(source, score)
    if not name:
        return None
    rows = zip(source.columns[name], source.columns[score], strict=True)
    pairs = sorted((rank, value) for rank, value in rows if is_number(rank) and is_number(value))
    best_first = [value for _, value in pairs]
    if len(set(best_first)) < 2 or pairs[-1][0] > len(source.columns[name]):
        return None
    if best_first == sorted(best_first):
        return Clue(name, "minimize")
    return Clue(name, "maximize") if best_first == sorted(best_first, reverse=True) else None


def by_folds(source: Source, score: str) -> Clue | None:
    """Lower is better if the score is scikit-learn's fold scores, turned upside down."""
    column = source.columns[score]
    rows = [row for row, value in enumerate(column, start=1) if is_usable(value)]
    if not rows or not any(map(SKLEARN_FOLD.fullmatch, source.columns)):
        return None
    folds = folds_from_columns(source, rows, np.array([column[row - 1] for row in rows], float))
    if folds.upside_down and SKLEARN_FOLD.fullmatch(folds.column):
        return Clue(folds.column, "minimize")
    return None


def clues_of(source: Source, score: str, name: str) -> list[Clue]:
    """All the evidence on the direction of the column `score`, which holds the metric `name`."""
    clues = [clue for clue in (by_ranks(source, score), by_folds(source, score)) if clue]
    # The name mean_test_score says only what scikit-learn does, not what the user did afterwards.
    if clues and name.casefold() == "mean_test_score":
        return clues
    totals = summary_rows(source)
    cells = [cell for i, cell in enumerate(source.columns[score]) if i not in totals]
    if direction := by_name(name, list(filter(is_number, cells))):
        clues.insert(0, Clue(score, direction))
    return clues
