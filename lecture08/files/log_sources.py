"""Turning a log file, or a table in memory, into columns of Python values.

An error message here has no subject, because the caller puts the log's name in front.
"""

import itertools
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from lecture08.errors import LessonError
from lecture08.files import log_columns, tables
from lecture08.files.tables import Row
from lecture08.knobs import at_most
from lecture08.search.space import Axis, label_of

import numpy as np

MAX_TRIALS = 100_000
MAX_COLUMNS = 2000
# This many rows at the top decide whether a file has decimal points or decimal commas.
SAMPLE_ROWS = 2000
# A cell that is longer than this is text, even if it is made of digits.
MAX_NUMBER_LENGTH = 40
# A whole number that is longer than this is read as a float.
MAX_INTEGER_LENGTH = 15
# WRAPPED_NUMBER is tried only on cells up to this length, because it is slow on long ones.
MAX_WRAPPED_LENGTH = 99
# This many consecutive rows that are longer than the header show that a column was added.
MIN_LONG_ROWS = 3

NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?|inf|infinity)", re.I | re.A)
SIMPLE_DECIMAL = re.compile(r"-?\d{1,9}\.\d{1,30}", re.A)
# A number such as 1,234,567.8.
WITH_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
# A number as programs print it: tensor(0.9), np.float64(0.9) or 0.9 ± 0.1.
WRAPPED_NUMBER = re.compile(
    r"(?:tensor|np\.\w+)\((?P<argument>[^,()]+)(?:,.*)?\)|(?P<mean>\S+) ?(?:±|\+/-) ?\S+"
)
# These cells, in any letter case, count as empty.
MISSING = {"", "nan", "n/a", "#n/a", "na", "null", "none", "<na>", "-", "--"}


TABLE_TO_SAVE = """\
Save a table such as this one, with a row for each trial:
    lr,hidden,val_acc
    0.003,64,0.91
    0.1,32,0.72
If `trials` is a list with a dict for each trial, then after `import csv` this writes one:
    with open("trials.csv", "w", newline="", encoding="utf-8") as file:
        rows = [trial.values() for trial in trials]
        csv.writer(file).writerows([trials[0].keys(), *rows])"""


class NotATable(LessonError):
    """A log that is not a table of trials. The user is shown the TABLE_TO_SAVE."""


class Splits(NamedTuple):
    """What a search's splitter says of its cross-validation."""

    folds: int  # in one repeat
    test_to_train: float  # the size of a test set, divided by that of a training set
    overlap: bool  # whether the test sets of one repeat share rows
    guessed: bool  # whether the ratio is a guess, because it depends on data that were not given


class MetricRows(NamedTuple):
    """The layout of a log that has a row for each metric of each trial, as tidymodels writes."""

    name_column: str  # says which metric a row holds
    value_column: str  # holds the values of all the metrics
    names: list[str]  # of the metrics. Each has been given a column of its own, under this name.


@dataclass
class Source:
    """The columns of a log, and whatever else its tool has told us.

    A live search is a fitted scikit-learn search or an Optuna study, as opposed to a table.
    """

    columns: dict[str, list[Any]]

    # Only a live search gives these.
    tool: str = ""  # "sklearn" or "optuna"
    name: str = ""  # of the model, or of the study
    kind: str = ""  # "random", "grid" or "adaptive"
    score: str = ""  # the column by which the search chose its winner
    chosen: int | None = None  # the row, from 1, that scikit-learn's refit=function chose
    aliases: dict[str, str] = field(default_factory=dict)  # columns by Optuna's default names
    directions: dict[str, str] = field(default_factory=dict)  # "minimize" or "maximize", by score
    splits: Splits | None = None
    axes: dict[str, Axis] = field(default_factory=dict)  # the declared ranges and choices
    steps: dict[str, float] = field(default_factory=dict)  # the declared steps of ranges
    grids: list[int] | None = None  # for each row, which of a list of spaces it is from
    imports: dict[str, str] = field(default_factory=dict)  # the modules of objects among the values

    # These are known if the configurations came as dicts.
    knobs: list[str] = field(default_factory=list)  # columns that were keys of a dict of settings
    has_key: dict[str, list[bool]] = field(default_factory=dict)  # whether each row's dict had it

    # These describe an unusual layout.
    metric_rows: MetricRows | None = None
    transposed: bool = False  # whether the file had a column for each trial

    # For each hyperparameter, whether it applies to each row. search_log.understand fills this in.
    applies: dict[str, list[bool]] = field(default_factory=dict)

    @property
    def metric_names(self) -> list[str]:
        """The metrics, if the log has a row for each."""
        return self.metric_rows.names if self.metric_rows else []

    @property
    def pooled_columns(self) -> list[str]:
        """The two columns that all the metrics share, if the log has a row for each metric."""
        if not self.metric_rows:
            return []
        return [self.metric_rows.name_column, self.metric_rows.value_column]

    def find(self, pattern: re.Pattern[str] | str) -> str | None:
        """Return the first of the columns that `find_all` gives, or None."""
        names = self.find_all(pattern)
        return names[0] if names else None

    def find_all(self, pattern: re.Pattern[str] | str) -> list[str]:
        """Return the columns whose names match, when they are spelled as words: "val acc"."""
        return [name for name in self.columns if re.fullmatch(pattern, log_columns.spelled(name))]


def check_size(trials: int, columns: int) -> None:
    at_most(trials, MAX_TRIALS, "has too many trials: their number")
    at_most(columns, MAX_COLUMNS, "has too many columns: their number")


# Cells


def value_of(cell: str, decimal_comma: bool) -> object:
    """Return the number, truth value or None that a cell spells, or else the cell itself.

    A cell is never evaluated as code.
    """
    if not decimal_comma and SIMPLE_DECIMAL.fullmatch(cell):  # This is a fast path for most cells.
        return float(cell)

    text = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")
    text = unwrapped(text)
    if text.casefold() in MISSING:
        return None
    if text.casefold() in ("true", "false"):
        return text.casefold() == "true"
    number = number_in(text, decimal_comma)
    return cell if number is None else number


def unwrapped(text: str) -> str:
    """Return "0.9" for "tensor(0.9)" or "0.9 ± 0.1", and any other text as it is."""
    if len(text) > MAX_WRAPPED_LENGTH:
        return text
    match = WRAPPED_NUMBER.fullmatch(text)
    if not match:
        return text
    return match["argument"] or match["mean"]


def number_in(text: str, decimal_comma: bool) -> float | None:
    """Return the number that the text spells, or None. "91%" gives 0.91, and "3" gives an int."""
    if decimal_comma:
        text = text.replace(",", ".")
    elif WITH_THOUSANDS.fullmatch(text):
        text = text.replace(",", "")
    digits = text.removesuffix("%").rstrip()
    if len(digits) > MAX_NUMBER_LENGTH or not NUMBER.fullmatch(digits):
        return None
    if digits != text:  # A per cent sign was removed.
        return float(digits) / 100
    if digits.lstrip("+-").isdigit() and len(digits) <= MAX_INTEGER_LENGTH:
        return int(digits)
    return float(digits)


def plain(value: Any) -> object:
    """Convert any object to a number, a truth value, None, or the text that it prints as."""
    if value is np.ma.masked or value is None:
        return None
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):  # NumPy's and torch's scalars
        value = value.item()
    if isinstance(value, float) and math.isnan(value):
        return None
    if isinstance(value, int | float):
        return value
    on_one_line = " ".join(label_of(value).split())
    return value_of(on_one_line, decimal_comma=False)


# Files


def from_file(path: Path) -> Source:
    """Read a log in any of the formats that `tables` knows."""
    header, rows = read_table(path.expanduser())
    check_size(len(rows), len(header))
    transposed = is_transposed(header, rows)
    if transposed:
        header, rows = transpose(header, rows)
        check_size(len(rows), len(header))
    for i, name in enumerate(header):
        if name and name in header[:i]:
            raise LessonError(f"has two columns called {name[:60]!r}; rename one")

    decimal_comma = has_decimal_commas(rows)
    columns = {}
    for i, name in enumerate(header):
        columns[name] = values_of([row.cells[i] for row in rows], decimal_comma)
    return Source(columns, transposed=transposed)


def read_table(path: Path) -> tuple[list[str], list[Row]]:
    """Return the header and the rows of a log, which must have a header."""
    try:
        header, rows = tables.read(path, log_columns.is_usual)
    except LessonError as error:
        raise LessonError(gained_column_message(path) or str(error)) from None
    if not any(header):
        raise NotATable("it has no header, which is a first row that names the columns")
    return header, rows


def gained_column_message(path: Path) -> str:
    """Return an error message if the rows gain a column part of the way down, and otherwise "".

    That happens when a script begins to record one more value. A stray separator makes one row too
    long, but a new column does that to row after row.
    """
    try:
        text = tables.decode(path)
    except LessonError:
        return ""
    if re.match(tables.JSON, text):
        return ""
    rows = tables.best_reading(text)
    header, start = tables.find_header(rows, log_columns.is_usual)

    def is_long(row: Row) -> bool:
        return any(row.cells[len(header) :])

    from_first_long_row = list(itertools.dropwhile(lambda row: not is_long(row), rows[start:]))
    long_rows = list(itertools.takewhile(is_long, from_first_long_row))
    if len(header) < 2 or not long_rows:
        return ""
    line, cells = long_rows[0]
    if len(long_rows) < MIN_LONG_ROWS:
        # So few long rows show a new column only at the end of the file. A single one must also
        # hold only numbers, since text may contain a stray separator.
        if long_rows != from_first_long_row:
            return ""
        if len(long_rows) == 1 and not all(map(NUMBER.fullmatch, cells)):
            return ""
    gained = "a column" if len(cells) == len(header) + 1 else "columns"
    return (
        f"has rows that gain {gained} at line {line}: they have {len(cells)} cells, and the header "
        f"names {len(header)}; name every column in the header and fill in the earlier rows, or "
        "split the file at that line"
    )


def is_transposed(header: Sequence[str], rows: Sequence[Row]) -> bool:
    """Whether the names of the settings and the score run down the first column."""
    if len(header) <= 2 or any(map(log_columns.is_usual, header[1:])):
        return False
    first_column = [row.cells[0] for row in rows]
    if len(set(first_column)) < len(first_column):  # Names would all be different.
        return False
    return any(map(log_columns.direction_of, first_column[:MAX_COLUMNS]))


def transpose(header: Sequence[str], rows: Sequence[Row]) -> tuple[list[str], list[Row]]:
    """Turn each trial's column into a row. The old header becomes a column called "run"."""
    names, *trials = zip(header, *(row.cells for row in rows), strict=True)
    return ["run", *names[1:]], [Row(i, list(cells)) for i, cells in enumerate(trials)]


def has_decimal_commas(rows: Sequence[Row]) -> bool:
    """Whether more cells are written like 0,5 than like 0.5."""
    cells = [cell for row in rows[:SAMPLE_ROWS] for cell in row.cells]

    def count_with(mark: str) -> int:
        decimal = re.compile(rf"-?\d+{re.escape(mark)}\d+(e-?\d+|\s?%)?", re.I)
        return sum(1 for cell in cells if decimal.fullmatch(cell))

    return count_with(",") > count_with(".")


def values_of(cells: Sequence[str], decimal_comma: bool) -> list[object]:
    """Convert the cells of a column. Among other words, "none" is a word and not an empty cell."""
    values = [value_of(cell, decimal_comma) for cell in cells]
    holds_only_words = any(values) and all(isinstance(value, str | None) for value in values)
    if holds_only_words:
        for i, cell in enumerate(cells):
            if cell == "none":
                values[i] = cell
    return values


# Tables in memory


def from_columns(columns: Iterable[tuple[object, Iterable[Any]]]) -> Source:
    """Read pairs of a name and a column."""
    table = {str(name): list(values) for name, values in columns}
    lengths = {len(values) for values in table.values()}
    if len(lengths) > 1:
        raise LessonError("has columns of different lengths")
    check_size(max(lengths, default=0), len(table))
    return Source({name: list(map(plain, values)) for name, values in table.items()})


def from_records(records: Sequence[Mapping[str, Any]]) -> Source:
    """Read a dict for each trial. A key that a dict lacks gives an empty cell."""
    flat_records = [tables.flattened(record) for record in records]
    names = tables.all_keys(flat_records)
    check_size(len(flat_records), len(names))
    return from_columns((name, [record.get(name) for record in flat_records]) for name in names)
