"""Finding each trial's fold scores, and the time that it took, in a log. Rows count from 1.

A *miss* is the distance between a trial's score and the mean of its fold scores.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple

from lecture08.files import log_columns
from lecture08.files.log_rows import is_usable
from lecture08.files.log_sources import Source
from lecture08.search.space import is_number

import numpy as np


class Conversion(NamedTuple):
    """How to put a fold score into the units of the score: factor * fold + offset."""

    factor: float
    offset: float


UNCHANGED = Conversion(1, 0)
CONVERSIONS = (
    UNCHANGED,
    Conversion(-1, 0),  # between a loss and its negative
    Conversion(-1, 1),  # between an accuracy and an error rate
    Conversion(-1, 100),  # the same, in per cents
    Conversion(100, 0),  # from a fraction to per cents
    Conversion(0.01, 0),  # from per cents to a fraction
    Conversion(-100, 100),  # between an accuracy and an error rate, and also to per cents
    Conversion(-0.01, 1),  # between an accuracy and an error rate, and also to a fraction
)
# Columns hold the score's folds if they average to it in at least this share of the trials.
MIN_SHARE_MATCHING = 0.9
# The mean may miss the score by this share of the folds' standard deviation, since a score can be
# a weighted mean.
SPREAD_TOLERANCE = 0.1
# The mean may also miss by this share of the score itself.
RELATIVE_TOLERANCE = 1e-3
# The rounding of the fold scores excuses a miss of at most this, which is that of two decimals.
MAX_FOLD_ROUNDING = 0.006
# Numbers with more decimals than this are treated as if they had this many.
MAX_DECIMALS = 7
# Rounding moves a number by at most half of its last decimal. This is a little more, for safety.
JUST_OVER_HALF = 0.51

SECONDS = {"ms": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "days": 86400}
# The end of a duration such as "0 days 00:00:41", which is how pandas writes one.
CLOCK = re.compile(r"(?P<hours>\d+):(?P<minutes>\d\d):(?P<seconds>\d\d(\.\d+)?)$")
# A number and its unit, such as "7.2s" or "0 days".
AMOUNT = re.compile(r"(\d+(?:\.\d+)?) ?([a-z]+)")
# Only this many characters of a cell are read as a duration.
MAX_DURATION_LENGTH = 60
# A number this large is a Unix timestamp, and not a duration.
MIN_TIMESTAMP = 1e9


class Folds(NamedTuple):
    """The fold scores of all the trials, or the reason why there are none.

    The problem is "converted" if the scores had to be put into the score's units, "unrelated" if
    the columns do not average to the score, and "incomplete" if some cell holds no number.
    """

    scores: np.ndarray | None = None  # [trial, split], in the score's own units
    column: str = ""  # the first of the columns, or the one that says which fold a row is
    problem: Literal["", "converted", "unrelated", "incomplete"] = ""
    by_row: bool = False  # whether the log has a row for each fold
    upside_down: bool = False  # whether the columns are better the other way than the score


def rounding_error(numbers: np.ndarray) -> float:
    """Return how far rounding may have moved the numbers: just over half of their last decimal."""
    for decimals in range(MAX_DECIMALS):
        if np.allclose(numbers, numbers.round(decimals), rtol=0, atol=1e-9):
            return JUST_OVER_HALF * 10.0**-decimals
    return JUST_OVER_HALF * 10.0**-MAX_DECIMALS


def fold_column_sets(source: Source) -> list[list[str]]:
    """Return each set of columns whose names differ only in a fold's number, in that order."""
    numbered_by_pattern = defaultdict(list)
    for name in source.columns:
        match = log_columns.FOLD.fullmatch(name)
        if match and not log_columns.KNOB.match(name):
            pattern = (match["before"], match["after"])
            numbered_by_pattern[pattern].append((int(match["number"]), name))
    column_sets = []
    for numbered in numbered_by_pattern.values():
        if len(numbered) > 1:
            column_sets.append([name for _, name in sorted(numbered)])
    return column_sets


def table_of_numbers(source: Source, rows: Sequence[int], names: list[str]) -> np.ndarray | None:
    """Return these rows and columns as an array, or None if a cell holds no usable number."""
    table = []
    for row in rows:
        values = [source.columns[name][row - 1] for name in names]
        if not all(map(is_usable, values)):
            return None
        table.append(values)
    return np.array(table, dtype=float)


def folds_from_columns(source: Source, rows: Sequence[int], scores: np.ndarray) -> Folds:
    """Find the set of columns, such as fold0, fold1, ..., that averages best to the score."""
    best = None
    best_miss = np.inf
    failure = Folds()
    for names in fold_column_sets(source):
        raw_folds = table_of_numbers(source, rows, names)
        if raw_folds is None:
            failure = Folds(column=names[0], problem="incomplete")
            continue
        failure = Folds(column=names[0], problem="unrelated")
        fold_rounding = min(rounding_error(raw_folds), MAX_FOLD_ROUNDING)
        for conversion in CONVERSIONS:
            folds = conversion.factor * raw_folds + conversion.offset
            miss = median_miss(folds, scores, abs(conversion.factor) * fold_rounding)
            if miss < best_miss:
                best = Folds(folds, names[0], upside_down=conversion.factor < 0)
                if conversion != UNCHANGED:
                    best = best._replace(problem="converted")
                best_miss = miss
    return best or failure


def median_miss(folds: np.ndarray, scores: np.ndarray, fold_rounding: float) -> float:
    """Return how far the folds' means are from the scores, or infinity if they do not match."""
    misses = np.abs(folds.mean(axis=1) - scores)
    tolerance = (
        rounding_error(scores)
        + SPREAD_TOLERANCE * folds.std(axis=1)
        + RELATIVE_TOLERANCE * np.abs(scores)
        + fold_rounding
    )
    if np.mean(misses <= tolerance) < MIN_SHARE_MATCHING:
        return np.inf
    return float(np.median(misses))


def folds_from_rows(
    source: Source, rows: Sequence[int], settings: Sequence[Hashable], scores: np.ndarray
) -> Folds | None:
    """Give each row all the fold scores of its configuration, if the log has a row for each fold.

    `settings` are equal for the rows of one configuration. Each must have every fold exactly once.
    """
    name = source.find("(cv )?fold( (id|index|number))?")
    if not name:
        return None
    fold_of_row = [source.columns[name][row - 1] for row in rows]
    folds = list(dict.fromkeys(fold_of_row))
    score_of = {}
    for setting, fold, score in zip(settings, fold_of_row, scores, strict=True):
        score_of[setting, fold] = score

    has_duplicates = len(score_of) < len(rows)
    has_gaps = len(score_of) < len(folds) * len(set(settings))
    if len(folds) < 2 or has_duplicates or has_gaps:
        return None
    table = [[score_of[setting, fold] for fold in folds] for setting in settings]
    return Folds(np.array(table), name, by_row=True)


def seconds_in(cell: object) -> float | None:
    """Read a duration such as 41, "7.2s", "1m 5s" or "0 days 00:00:41", or return None.

    A bare number is returned as it is, whatever its unit.
    """
    if not isinstance(cell, str):
        return cell if is_number(cell) else None
    text = cell[:MAX_DURATION_LENGTH]
    on_clock = 0.0
    if clock := CLOCK.search(text):
        on_clock = 3600 * int(clock["hours"]) + 60 * int(clock["minutes"]) + float(clock["seconds"])
        text = text[: clock.start()]

    amounts = AMOUNT.findall(text)
    other_text = AMOUNT.sub("", text).strip()
    if other_text or any(unit not in SECONDS for _, unit in amounts):
        return None
    return on_clock + sum(float(number) * SECONDS[unit] for number, unit in amounts)


def times_of(
    source: Source, rows: Sequence[int], knobs: Sequence[str]
) -> tuple[str, np.ndarray] | None:
    """Return the column that says how long each trial took, and its numbers, if there is one."""
    names = [name for name in source.find_all(log_columns.TIME) if name not in knobs]
    preferred = [name for name in names if log_columns.has_word(name, "total fit")]
    others = [name for name in names if name not in preferred]
    for name in preferred + others:
        times = [seconds_in(source.columns[name][row - 1]) for row in rows]
        if all(time is not None and 0 <= time < MIN_TIMESTAMP for time in times):
            return name, np.array(times, dtype=float)
    return None
