"""What the values in a column of a search log say about it.

Values are *chosen* if they come from a short list, as in a grid. They are *drawn* if they spread
evenly over a range, as in a random search. A result is *measured*, and usually looks like neither.
"""

import math
import re
from collections.abc import Sequence
from typing import Any

from lecture08.files import log_columns
from lecture08.files.log_columns import Column
from lecture08.search import stats
from lecture08.search.space import Linear, Log, Scale, is_number

import numpy as np

DATE = r"\d{4}[-/.年]\d\d?[-/.月]\d\d?.*|\d\d?[-/.]\d\d?[-/.]\d{2,4}( .*)?|\d\d?:\d\d(:\d\d)?"
PATH = r"(\.{0,2}/|~|[a-z]:\\|\w+://).+|.+\.(pth?|ckpt|h5|keras|pkl|joblib|onnx|log|json|ya?ml|png)"
# Four words or more. The first three have no bracket or =, which a printed estimator would have.
PROSE = r"([^\s(\[{=]+\s+){3}.+"
REMARK = re.compile(f"{DATE}|{PATH}|{PROSE}", re.I | re.S)
RELATIVE_PATH = re.compile(r"[^\W\d][^\s/\\]*[/\\]\S+")  # such as runs/3, but not 1/2
PATH_WORDS = "path dir directory folder file checkpoint ckpt"
# What a spreadsheet writes for a formula that failed, such as #VALUE! or #NAME?.
SPREADSHEET_ERROR = re.compile(r"#[^\W\d][\w/]+[!?]|Err:\d{3}|#{3,}")
# Remarks are recognised from this many cells at the top, and this many characters of each.
SAMPLE_CELLS = 200
SAMPLE_CHARACTERS = 300

# Numbers look chosen if each occurs this many times on average.
MANY_REPEATS = 5
# Round numbers look chosen if there are at most this many, and each occurs twice on average.
MAX_ROUND_CHOICES = 6
# A hyperparameter may take this many different words without repeating one.
MAX_UNREPEATED_WORDS = 8
# The Kolmogorov-Smirnov test rejects at the 1% level above this number, divided by the root of n.
KS_CRITICAL_VALUE = 1.63
# A correlation is computed only from at least this many pairs of numbers.
MIN_PAIRS = 5


def filled(column: Column) -> list[Any]:
    """Return the values of the cells that are not empty."""
    return [value for value in column if value is not None]


def varies(column: Column) -> bool:
    """Whether the column has more than one value. An empty cell counts as a value."""
    return len(set(column)) > 1


def is_whole(column: Column) -> bool:
    """Whether all the numbers in the column are whole."""
    return all(value % 1 == 0 for value in column if is_number(value))


def is_remark(name: str, column: Column) -> bool:
    """Whether the column holds notes, paths or dates."""
    sample = filled(column[:SAMPLE_CELLS])
    texts = [value[:SAMPLE_CHARACTERS] for value in sample if isinstance(value, str)]
    if len(texts) <= len(sample) / 2:
        return False
    if log_columns.NOTE.fullmatch(log_columns.spelled(name)):
        return True
    if all(map(RELATIVE_PATH.fullmatch, texts)):
        # The name of a pretrained model has a slash too, but it recurs, or its column says "model".
        is_one_for_each_trial = len(set(texts)) == len(texts) and not log_columns.part_of(name)
        if is_one_for_each_trial or log_columns.has_word(name, PATH_WORDS):
            return True
    remarks = sum(1 for text in texts if REMARK.fullmatch(text))
    return remarks > len(texts) / 2


def is_spreadsheet_error(value: object) -> bool:
    return isinstance(value, str) and bool(SPREADSHEET_ERROR.fullmatch(value))


def is_unique_text(column: Column) -> bool:
    """Whether the column holds text that is different in every row, as the names of runs are."""
    values = filled(column)
    if len(values) <= MAX_UNREPEATED_WORDS or any(map(is_number, values)):
        return False
    return len(set(values)) == len(values)


def is_round(number: float) -> bool:
    """Whether the number has at most two significant digits, or is a multiple of 16, as 128 is."""
    return number % 16 == 0 or float(f"{number:.2g}") == number


def looks_chosen(column: Column) -> bool:
    """Whether the column holds words, or a few numbers that recur."""
    values = filled(column)
    numbers = set(filter(is_number, values))
    if len(numbers) <= len(values) / MANY_REPEATS:
        return True
    are_few = len(numbers) <= min(MAX_ROUND_CHOICES, len(values) / 2)
    return are_few and all(map(is_round, numbers))


def has_several_choices(column: Column) -> bool:
    """Whether the column looks chosen, and has more than one value apart from empty cells."""
    return varies(filled(column)) and looks_chosen(column)


def could_be_uniform(numbers: Sequence[float], scale: Scale) -> bool:
    """Whether the numbers could be uniform draws on the scale, by a Kolmogorov-Smirnov test."""
    positions = sorted(map(scale.position, numbers))  # from 0 to 1
    largest_gap = np.abs(positions - np.linspace(0, 1, len(numbers))).max()
    return bool(largest_gap < KS_CRITICAL_VALUE / math.sqrt(len(numbers)))


def looks_drawn(column: Column) -> bool:
    """Whether the column's numbers spread evenly over their range, on a linear or a log scale."""
    numbers = list(filter(is_number, column))
    low, high = min(numbers), max(numbers)
    if could_be_uniform(numbers, Linear(low, high)):
        return True
    return low > 0 and could_be_uniform(numbers, Log(low, high))


def strongest_correlation(column: Column, results: Sequence[Column]) -> float:
    """Return the largest absolute rank correlation between the column and any of the results."""
    correlations = [0.0]
    for result in results:
        rows = zip(column, result, strict=True)
        pairs = [(x, y) for x, y in rows if is_number(x) and is_number(y)]
        if len(pairs) >= MIN_PAIRS:
            xs, ys = np.transpose(pairs)
            correlations.append(abs(stats.correlation(stats.ranks(xs), stats.ranks(ys))))
    return float(np.nanmax(correlations))
