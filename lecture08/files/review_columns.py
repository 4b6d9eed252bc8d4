"""Which of a file's columns hold the reviews and the labels, going by their names and values."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lecture08.errors import LessonError
from lecture08.files import log_columns, review_labels, tables
from lecture08.files.review_labels import label_of, labels_in

USUAL_NAMES = {
    "text": r"(review|comment|sentence)s?|((review|comment) ?)?(text|body|content)"
    "|评论(内容)?|评价内容|内容|文本",
    "label": r"(label|sentiment|class|polarity|rating|star|score|target)s?|overall"
    "|标签|情感|评分|星级",
}
YES_AND_NO = {"yes", "no", "true", "false", "1", "-1"}  # which may answer any question
MOST_LABELS = 30  # in a column whose name does not say that it holds labels
SAMPLE = 2000  # rows, about, by which a column of text is known
DATE = r"\d:\d\d|\d+[-/.]\d+[-/.]\d+|\b(19|20)\d\d$"


class Column(NamedTuple):
    number: int  # from 1
    title: str
    cells: Sequence[str]

    @property
    def name(self) -> str:
        return name_of(self.title)

    def sample(self) -> Sequence[str]:
        return self.cells[:: len(self.cells) // SAMPLE + 1]

    def __str__(self) -> str:
        return f"{self.number} ({self.title[:40]})" if self.title else str(self.number)


def name_of(cell: str) -> str:
    return re.sub(r"[\s_-]+", " ", cell.strip().casefold())


def is_usual(cell: str) -> bool:
    return any(re.fullmatch(names, name_of(cell)) for names in USUAL_NAMES.values())


def has_words(cells: Sequence[str]) -> bool:
    distinct = set(cells) - {""}
    worded = sum(bool(re.search(r"[^\W\d_]", cell)) for cell in distinct)
    return worded > max(5, len(distinct) / 2)


def are_sentences(cells: Sequence[str]) -> bool:
    """Reviews, unlike identifiers, user names and dates, mostly have several words."""
    given = list(filter(None, cells))
    several = sum(bool(re.search(r"\s|[\u3400-\u9fff]{2}", cell)) for cell in given)
    dates = sum(len(cell) < 40 and bool(re.search(DATE, cell)) for cell in given)
    return several > len(given) / 2 > dates


def likeliest(columns: Sequence[Column], rank: Callable[[Column], tuple[int, int]]) -> list[Column]:
    ranks = list(map(rank, columns))
    best = max(ranks, default=None)
    return [column for column, own in zip(columns, ranks, strict=True) if own == best]


def called(columns: Sequence[Column], asked: str, role: str) -> list[Column]:
    found = [column for column in columns if column.name == name_of(asked)]
    found = found or [column for column in columns if str(column.number) == asked]
    if not found:
        raise LessonError(f"has no {role} column called {asked!r}; {choices(columns, role)}")
    return found


def choices(columns: Sequence[Column], role: str) -> str:
    return f"choose with --{role}-column from: {', '.join(map(str, columns[:30])) or 'none'}"


def for_text(columns: Sequence[Column]) -> list[Column]:
    """The columns that are likeliest to hold the reviews, the one with the most text first."""

    def rank(column: Column) -> tuple[bool, bool]:
        return bool(re.fullmatch(USUAL_NAMES["text"], column.name)), are_sentences(column.sample())

    found = likeliest([column for column in columns if has_words(column.sample())], rank)
    return sorted(found, key=lambda column: -sum(map(len, column.sample())))


def could_be_labels(column: Column) -> bool:
    distinct = set(column.cells)
    few = len(distinct) <= 3 * MOST_LABELS and 1 < len(labels_in(list(distinct))) <= MOST_LABELS
    return few and len(distinct) < len(column.cells) / 2


def label_rank(column: Column) -> tuple[int, int]:
    """A name counts before the values. Having just two values counts for nothing by itself."""
    words = log_columns.as_written(column.title)
    usual = bool(re.fullmatch(USUAL_NAMES["label"], column.name))
    partly = bool(words and re.fullmatch(USUAL_NAMES["label"], words[-1]))  # as in shop_sentiment
    if not could_be_labels(column):
        return 2 * usual, 0
    labels = labels_in(column.cells)
    if usual or partly:
        return 1 + usual, 1 + bool(review_labels.understood(labels, column.name))
    opinions = {review_labels.tone(label) for label in labels.keys() - YES_AND_NO}
    if {-1, 1} <= opinions:
        return 0, 3
    scale = review_labels.are_numbers(labels) and all(abs(float(x)) <= 10 for x in labels)
    return 0, 1 + (scale or labels.keys() <= YES_AND_NO)


def for_labels(columns: Sequence[Column], told: Sequence[str]) -> list[Column]:
    """The columns that are likeliest to hold the labels. `told` are some labels, if any are."""
    wanted = set(map(label_of, told))
    holding = [c for c in columns if wanted and wanted <= labels_in(c.cells).keys()]
    found = likeliest(holding or columns, label_rank)
    return found if holding or (found and label_rank(found[0]) > (0, 0)) else []


def is_all_numbers(columns: Sequence[Column]) -> bool:
    """Apart from columns of a few short words, such as a class."""
    numbers = [c for c in columns if all(re.fullmatch(tables.LABEL, x) for x in c.sample() if x)]
    is_text = (
        has_words(c.sample())
        or are_sentences(c.sample())
        or re.fullmatch(USUAL_NAMES["text"], c.name)
        for c in columns
    )
    return len(numbers) > 1 and not any(is_text)


def is_search_log(columns: Sequence[Column]) -> bool:
    if any(re.fullmatch(USUAL_NAMES["text"], column.name) for column in columns):
        return False
    titles = [column.title for column in columns if not is_usual(column.title)]
    scored = any(title.isascii() and log_columns.direction_of(title) for title in titles)
    prose = any(are_sentences(column.sample()) for column in columns)
    return any(map(log_columns.KNOB.match, titles)) or (scored and not prose)
