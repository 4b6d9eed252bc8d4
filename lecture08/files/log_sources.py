"""A search's trials as columns of values, from a file or from any table in memory."""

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
from lecture08.knobs import at_most
from lecture08.search.space import Axis, label_of

import numpy as np

MAX_TRIALS, MAX_COLUMNS = 100_000, 2000
NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?|inf|infinity)", re.I | re.A)
DECIMAL = re.compile(r"-?\d{1,9}\.\d{1,30}", re.A)
MISSING = {"", "nan", "n/a", "#n/a", "na", "null", "none", "<na>", "-", "--"}


WRAPPED = re.compile(r"(?:tensor|np\.\w+)\(([^,()]+)(?:,.*)?\)|(\S+) ?(?:±|\+/-) ?\S+")


class Splits(NamedTuple):
    """What a search's splitter says of its cross-validation."""

    folds: int  # in one repeat
    test_to_train: float  # the ratio of their sizes
    overlap: bool  # whether the test sets of one repeat share rows
    guessed: bool  # the ratio depends on the data, which were not at hand


@dataclass
class Source:
    """The columns, and what the tool knew beside them."""

    columns: dict[str, list[Any]]
    tool: str = ""  # "sklearn" or "optuna", for a live object
    name: str = ""  # of a live search's model, or of its study
    score: str = ""
    aliases: dict[str, str] = field(default_factory=dict)  # other names of columns
    directions: dict[str, str] = field(default_factory=dict)
    kind: str = ""  # "random", "grid" or "adaptive"
    splits: Splits | None = None
    chosen: int | None = None  # the row that the search's own rule chose
    knobs: list[str] = field(default_factory=list)  # columns that are known to be settings
    stated: dict[str, list[bool]] = field(default_factory=dict)  # the rows whose dicts hold a knob
    applies: dict[str, list[bool]] = field(default_factory=dict)  # the rows that each knob is in
    axes: dict[str, Axis] = field(default_factory=dict)  # as they were declared
    steps: dict[str, float] = field(default_factory=dict)
    grids: list[int] | None = None  # for each row, which of a list of spaces it is from
    imports: dict[str, str] = field(default_factory=dict)  # the modules of objects among the values
    metrics: list[str] = field(default_factory=list)  # where the log has a row for each
    transposed: bool = False

    def find(self, pattern: re.Pattern[str] | str) -> str | None:
        """The first column whose name, in plain words, fits."""
        return next(iter(self.find_all(pattern)), None)

    def find_all(self, pattern: re.Pattern[str] | str) -> list[str]:
        return [name for name in self.columns if re.fullmatch(pattern, log_columns.spelled(name))]


def number_in(cell: str, decimal_comma: bool) -> object:
    """A cell is text. It is never evaluated: only plain numbers, True and False are recognised."""
    if not decimal_comma and DECIMAL.fullmatch(cell):  # most cells, which need none of the rest
        return float(cell)
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-")
    if wrapped := len(text) < 100 and WRAPPED.fullmatch(text):  # tensor(0.9), or 0.9 ± 0.1
        text = wrapped[1] or wrapped[2]
    if text.casefold() in MISSING:
        return None
    if text.casefold() in ("true", "false"):
        return text.casefold() == "true"
    if decimal_comma:
        text = text.replace(",", ".")
    elif re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        text = text.replace(",", "")
    digits = text.removesuffix("%").rstrip()
    if len(digits) > 40 or not NUMBER.fullmatch(digits):
        return cell
    if digits != text:
        return float(digits) / 100
    return int(digits) if digits.lstrip("+-").isdigit() and len(digits) < 16 else float(digits)


def gained_column(path: Path) -> str:
    """What to say of a file whose script began to record one more column. Otherwise nothing.

    A stray separator makes one row too long. A new column does that to row after row.
    """
    try:
        text = tables.decode(path)
    except LessonError:
        return ""
    if re.match(tables.JSON, text):
        return ""
    rows = tables.best_reading(text)
    header, start = tables.find_header(rows, log_columns.is_usual)

    def is_long(row: tables.Row) -> bool:
        return any(row.cells[len(header) :])

    rest = list(itertools.dropwhile(lambda row: not is_long(row), rows[start:]))
    long_rows = list(itertools.takewhile(is_long, rest))
    if len(header) < 2 or not long_rows:
        return ""
    line, cells = long_rows[0]
    only_numbers = all(map(NUMBER.fullmatch, cells))
    to_the_end = long_rows == rest and (len(rest) > 1 or only_numbers)
    if not to_the_end and len(long_rows) < 3:
        return ""
    gained = "a column" if len(cells) == len(header) + 1 else "columns"
    return (
        f"has rows that gain {gained} at line {line}: they have {len(cells)} cells, and the header "
        f"names {len(header)}; name every column in the header and fill in the earlier rows, or "
        "split the file at that line"
    )


def from_file(path: Path) -> Source:
    try:
        header, rows = tables.read(path.expanduser(), log_columns.is_usual)
    except LessonError as error:
        raise LessonError(gained_column(path.expanduser()) or str(error)) from None
    if not any(header):
        raise LessonError("has no header; its first row must name the columns, as in: lr,val_acc")
    check_size(len(rows), len(header))
    if transposed := stands_in_columns(header, [row.cells[0] for row in rows]):
        first, *lines = zip(header, *(row.cells for row in rows), strict=True)
        header = ["run", *first[1:]]
        rows = [tables.Row(i, list(cells)) for i, cells in enumerate(lines)]
        check_size(len(rows), len(header))
    if twice := [name for i, name in enumerate(header) if name and name in header[:i]]:
        raise LessonError(f"has two columns called {twice[0][:60]!r}; rename one")
    sample = [cell for row in rows[:2000] for cell in row.cells]
    points, commas = (
        sum(bool(re.fullmatch(rf"-?\d+{mark}\d+(e-?\d+|\s?%)?", c, re.I)) for c in sample)
        for mark in (r"\.", ",")
    )
    columns = {
        name: [number_in(row.cells[i], commas > points) for row in rows]
        for i, name in enumerate(header)
    }
    for name, i in {name: i for i, name in enumerate(header)}.items():
        column = columns[name]  # among other words, "none" is one too
        if (
            None in column
            and all(isinstance(value, str | None) for value in column)
            and any(column)
        ):
            column[:] = [
                "none" if r.cells[i] == "none" else v for r, v in zip(rows, column, strict=True)
            ]
    return Source(columns, transposed=transposed)


def stands_in_columns(header: Sequence[str], first_column: Sequence[str]) -> bool:
    """Whether the names of the settings and the score run down the first column."""
    if any(map(log_columns.is_usual, header[1:])) or len(set(first_column)) < len(first_column):
        return False
    return len(header) > 2 and any(map(log_columns.direction_of, first_column[:MAX_COLUMNS]))


def check_size(trials: int, columns: int) -> None:
    at_most(trials, MAX_TRIALS, "has too many trials: their number")
    at_most(columns, MAX_COLUMNS, "has too many columns: their number")


def plain(value: Any) -> object:
    """A number, a truth value, text or None. Any other object is known by how it prints."""
    if value is np.ma.masked or value is None:
        return None
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):  # NumPy's and torch's scalars
        value = value.item()
    if isinstance(value, float) and math.isnan(value):
        return None
    if isinstance(value, int | float):
        return value
    return number_in(" ".join(label_of(value).split()), decimal_comma=False)


def from_columns(columns: Iterable[tuple[object, Iterable[Any]]]) -> Source:
    found = {str(name): list(values) for name, values in columns}
    if len({len(values) for values in found.values()}) > 1:
        raise LessonError("has columns of different lengths")
    check_size(max(map(len, found.values()), default=0), len(found))
    return Source({name: list(map(plain, values)) for name, values in found.items()})


def from_records(records: Sequence[Mapping[str, Any]]) -> Source:
    flat = [tables.flattened(record) for record in records]
    names = list({name: None for record in flat for name in record})
    check_size(len(flat), len(names))
    return from_columns((name, [record.get(name) for record in flat]) for name in names)
