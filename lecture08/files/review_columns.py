"""Which of a file's columns hold the reviews and the labels, going by their names and values.

A column's *role* is "text" or "label". A *usual* name is one that matches USUAL_NAMES.

An error message here has no subject, because the caller puts the file's name in front.
"""

import re
from collections.abc import Callable, Sequence
from enum import IntEnum, auto
from typing import Any, NamedTuple

from lecture08.errors import LessonError
from lecture08.files import log_columns, review_labels, tables
from lecture08.files.review_labels import MAX_NAME_LENGTH, Polarity, label_of, labels_in

USUAL_NAMES = {
    "text": r"(review|comment|sentence)s?|((review|comment) ?)?(text|body|content)"
    "|评论(内容)?|评价内容|内容|文本",
    "label": r"(label|sentiment|class|polarity|rating|star|score|target)s?|overall"
    "|标签|情感|评分|星级",
}
# These values may answer any question, such as whether a purchase was verified.
YES_AND_NO = {"yes", "no", "true", "false", "1", "-1"}
# A column with more different labels than this is chosen only for its name, or by a flag.
MAX_LABELS = 30
# Each label may be spelled in about this many ways, such as "pos", "Pos" and "POS".
SPELLINGS_PER_LABEL = 3
# Numbers no further from zero than this look like a rating scale.
MAX_RATING = 10
# A column of text is recognised from at most this many of its cells.
SAMPLE_CELLS = 2000
# An error message offers at most this many columns.
MAX_OFFERED = 30

LETTER = r"[^\W\d_]"
# A space, or two Chinese characters in a row.
SEVERAL_WORDS = r"\s|[\u3400-\u9fff]{2}"
# A time, a date, or a year at the end of a cell.
DATE = r"\d:\d\d|\d+[-/.]\d+[-/.]\d+|\b(19|20)\d\d$"
# A cell of this many characters is prose, even if it mentions a date.
MIN_LENGTH_OF_PROSE = 40


class Column(NamedTuple):
    number: int  # from 1
    title: str  # as the header has it, or "" without a header
    cells: Sequence[str]

    @property
    def name(self) -> str:
        return name_of(self.title)

    def sample(self) -> Sequence[str]:
        """Return cells from all over the column, at even steps."""
        step = len(self.cells) // SAMPLE_CELLS + 1
        return self.cells[::step]

    def __str__(self) -> str:
        return f"{self.number} ({self.title[:MAX_NAME_LENGTH]})" if self.title else str(self.number)


def name_of(cell: str) -> str:
    """Return one spelling for each column name: Review_Text is "review text"."""
    return re.sub(r"[\s_-]+", " ", cell.strip().casefold())


def is_usual_for(role: str, name: str) -> bool:
    return bool(re.fullmatch(USUAL_NAMES[role], name))


def is_usual(cell: str) -> bool:
    """Whether the cell is a usual name for the column of reviews, or for that of labels."""
    return any(is_usual_for(role, name_of(cell)) for role in USUAL_NAMES)


def likeliest(columns: Sequence[Column], rank: Callable[[Column], Any]) -> list[Column]:
    """Return all the columns that share the highest rank."""
    ranks = [rank(column) for column in columns]
    highest = max(ranks, default=None)
    return [column for i, column in enumerate(columns) if ranks[i] == highest]


def called(columns: Sequence[Column], asked: str, role: str) -> list[Column]:
    """Return the columns with the name that the user gave, or else the one with that number."""
    matching = [column for column in columns if column.name == name_of(asked)]
    if not matching:
        matching = [column for column in columns if str(column.number) == asked]
    if not matching:
        raise LessonError(f"has no {role} column called {asked!r}; {choices(columns, role)}")
    return matching


def choices(columns: Sequence[Column], role: str) -> str:
    """Write the part of an error message that tells the user how to choose a column."""
    listed = ", ".join(str(column) for column in columns[:MAX_OFFERED])
    return f"choose with --{role}-column from: {listed or 'none'}"


# The column of reviews


def has_words(cells: Sequence[str]) -> bool:
    """Whether most of the different values contain letters, and more than five of them do."""
    distinct = set(cells) - {""}
    with_letters = sum(1 for cell in distinct if re.search(LETTER, cell))
    return with_letters > max(5, len(distinct) / 2)


def are_sentences(cells: Sequence[str]) -> bool:
    """Whether most cells have several words, unlike ids and user names, and are not dates."""
    filled = [cell for cell in cells if cell]
    with_several_words = sum(1 for cell in filled if re.search(SEVERAL_WORDS, cell))
    dates = sum(1 for cell in filled if len(cell) < MIN_LENGTH_OF_PROSE and re.search(DATE, cell))
    half = len(filled) / 2
    return with_several_words > half and dates < half


def text_rank(column: Column) -> tuple[bool, bool]:
    """Return a sort key in which a usual name counts first, and then holding sentences."""
    return is_usual_for("text", column.name), are_sentences(column.sample())


def for_text(columns: Sequence[Column]) -> list[Column]:
    """Return the columns that are likeliest to hold the reviews, the one with most text first."""
    with_words = [column for column in columns if has_words(column.sample())]
    candidates = likeliest(with_words, text_rank)
    return sorted(candidates, key=lambda column: sum(map(len, column.sample())), reverse=True)


# The column of labels


class LabelRank(IntEnum):
    """How likely a column is to hold the labels, from the least likely to the most.

    A name counts before the values. Having exactly two values counts for nothing by itself.
    """

    NOT_LABELS = auto()
    # The name says nothing, so the values decide.
    FEW_VALUES = auto()
    RATINGS_OR_YES_AND_NO = auto()
    POSITIVE_AND_NEGATIVE_WORDS = auto()
    # The name ends in a usual one, as shop_sentiment does.
    USUAL_ENDING = auto()
    USUAL_ENDING_AND_OBVIOUS_CLASSES = auto()
    # The whole name is a usual one.
    USUAL_NAME_BUT_ODD_VALUES = auto()
    USUAL_NAME = auto()
    USUAL_NAME_AND_OBVIOUS_CLASSES = auto()


def could_be_labels(column: Column) -> bool:
    """Whether the column has a few different values, which recur."""
    distinct = set(column.cells)
    has_too_many_values = len(distinct) > SPELLINGS_PER_LABEL * MAX_LABELS
    values_recur = len(distinct) < len(column.cells) / 2
    if has_too_many_values or not values_recur:
        return False
    return 1 < len(labels_in(list(distinct))) <= MAX_LABELS


def label_rank(column: Column) -> LabelRank:
    has_usual_name = is_usual_for("label", column.name)
    if not could_be_labels(column):
        return LabelRank.USUAL_NAME_BUT_ODD_VALUES if has_usual_name else LabelRank.NOT_LABELS

    labels = labels_in(column.cells)
    is_obvious = review_labels.obvious_classes(labels, column.name) is not None
    if has_usual_name:
        return LabelRank.USUAL_NAME_AND_OBVIOUS_CLASSES if is_obvious else LabelRank.USUAL_NAME
    words = log_columns.split_words(column.title)
    if words and is_usual_for("label", words[-1]):
        return LabelRank.USUAL_ENDING_AND_OBVIOUS_CLASSES if is_obvious else LabelRank.USUAL_ENDING

    polarities = {review_labels.polarity(label) for label in labels.keys() - YES_AND_NO}
    if {Polarity.NEGATIVE, Polarity.POSITIVE} <= polarities:
        return LabelRank.POSITIVE_AND_NEGATIVE_WORDS
    if are_ratings(labels) or labels.keys() <= YES_AND_NO:
        return LabelRank.RATINGS_OR_YES_AND_NO
    return LabelRank.FEW_VALUES


def are_ratings(labels: review_labels.LabelCounts) -> bool:
    if not review_labels.are_numbers(labels):
        return False
    return all(abs(float(label)) <= MAX_RATING for label in labels)


def for_labels(columns: Sequence[Column], named_labels: Sequence[str]) -> list[Column]:
    """Return the columns that are likeliest to hold the labels.

    `named_labels` are those in --negative and --positive. A column that holds them all comes first.
    """
    if named_labels:
        wanted = set(map(label_of, named_labels))
        matching = [column for column in columns if wanted <= labels_in(column.cells).keys()]
        if matching:
            return likeliest(matching, label_rank)
    candidates = likeliest(columns, label_rank)
    if candidates and label_rank(candidates[0]) == LabelRank.NOT_LABELS:
        return []
    return candidates


# Files that hold no reviews


def is_all_numbers(columns: Sequence[Column]) -> bool:
    """Whether the file is a table of numbers. It may also have a few short words, as classes."""
    numeric_columns = 0
    for column in columns:
        sample = column.sample()
        if is_usual_for("text", column.name) or has_words(sample) or are_sentences(sample):
            return False
        if all(tables.is_numeral(cell) for cell in sample if cell):
            numeric_columns += 1
    return numeric_columns > 1


def is_search_log(columns: Sequence[Column]) -> bool:
    """Whether the file has a column such as param_C, or a score such as val_acc and no prose."""
    if any(is_usual_for("text", column.name) for column in columns):
        return False
    titles = [column.title for column in columns if not is_usual(column.title)]
    if any(map(log_columns.KNOB.match, titles)):
        return True
    has_score = any(title.isascii() and log_columns.direction_of(title) for title in titles)
    return has_score and not any(are_sentences(column.sample()) for column in columns)
