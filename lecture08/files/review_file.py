"""--data: find the reviews and the labels in a user's file, clean them, and split them.

A *label* is the text in a cell, such as "pos". Its *class* is 0 (negative) or 1 (positive).

An error message here has no subject, because `read` puts "--data FILE" in front.
"""

import html
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypedDict

from lecture08.errors import LessonError
from lecture08.files import review_columns, review_labels, tables
from lecture08.files.review_columns import Column, choices
from lecture08.files.review_labels import (
    MAX_NAME_LENGTH,
    NEGATIVE_CLASS,
    POSITIVE_CLASS,
    Classes,
    LabelCounts,
    label_of,
)
from lecture08.knobs import as_flag, shell

Review = tuple[str, int]  # a text and its class, 0 or 1
Tokenize = Callable[[str], list[str]]

# A review is cut off after this many words.
MAX_TOKENS = 100
# A file needs this many usable reviews in all, and this many of each class.
MIN_REVIEWS = 40
MIN_CLASS = 4
HTML_TAG = re.compile(r"</?[a-z][a-z0-9]*(\s+[\w-]+=[^<>]*)?\s*/?>", re.I)
ROW_ADVICE = 'each row should hold a review and its label, such as: "The soup was cold",negative'


class Facts(TypedDict, total=False):
    """What a lesson reports of its data."""

    rows: int | None  # in the file; None for the toy reviews
    file: str
    text_name: str  # the number and the title of the column of reviews
    label_name: str  # the same, of the column of labels
    classes: list[str]  # the names of classes 0, 1 and so on
    counts: list[int]  # of the usable reviews in each class
    dropped: dict[str, int]  # how many rows, by reason
    shortened: int  # how many reviews were cut to max_tokens
    max_tokens: int
    unused: int  # how many usable reviews are in none of the three sets
    train: int
    dev: int
    test: int
    vocabulary: int
    majority: float  # the test accuracy of always answering the commoner label
    ceiling: float | None  # the best accuracy that is possible, which only the toy reviews know
    example: str  # one of the toy reviews
    model: str  # the model file that the examples are from, if they are not reviews
    introduction: str  # from that file's docstring
    shrunk: bool  # whether a set is smaller than its knob asks for


class Flags(NamedTuple):
    """What the user's flags say about the file. Whatever is empty is worked out from the file."""

    text_column: str
    label_column: str
    negative: Sequence[str]
    positive: Sequence[str]


def read(
    file: str,
    text_column: str,
    label_column: str,
    tokenize: Tokenize,
    negative: Sequence[str] = (),
    positive: Sequence[str] = (),
) -> tuple[list[Review], Facts]:
    """Return the file's distinct labelled reviews, and an account of what was understood."""
    flags = Flags(text_column, label_column, negative, positive)
    try:
        columns, lines = read_columns(file)
        if not text_column:
            check_kind_of_table(file, columns)
        if len(lines) < MIN_REVIEWS:
            raise LessonError(f"has too few rows ({len(lines)}); at least {MIN_REVIEWS} are needed")
        texts, labels, classes = understand(columns, lines, flags)
        reviews, facts = clean(texts.cells, labels.cells, classes.class_of, tokenize)
        positives = sum(label for _, label in reviews)
        counts = [len(reviews) - positives, positives]
        enough(classes.names, counts, facts["dropped"])
    except LessonError as error:
        raise LessonError(f"--data {file} {error}") from None
    facts |= Facts(
        text_name=str(texts),
        label_name=str(labels),
        file=Path(file).name,
        classes=classes.names,
        counts=counts,
    )
    return reviews, facts


def read_columns(file: str) -> tuple[list[Column], list[int]]:
    """Return the columns that are not empty, and the line on which each row begins."""
    header, rows = tables.read(Path(file).expanduser(), review_columns.is_usual)
    columns = []
    for i, title in enumerate(header):
        cells = [row.cells[i] for row in rows]
        if any(cells):
            columns.append(Column(i + 1, title, cells))
    return columns, [row.line for row in rows]


def check_kind_of_table(file: str, columns: Sequence[Column]) -> None:
    """Refuse a table of numbers or a search log, and say where to take it instead."""
    audit = shell(["lecture08", "audit", file])
    if review_columns.is_all_numbers(columns):
        raise LessonError(
            "is a table of numbers, and this lesson needs a column of text; lesson 09 tunes "
            f"any scikit-learn model. If it is the log of a search, audit it: {audit}"
        )
    if review_columns.is_search_log(columns):
        raise LessonError(f"looks like the log of a search, not reviews; to audit it: {audit}")


def understand(
    columns: list[Column], lines: Sequence[int], flags: Flags
) -> tuple[Column, Column, Classes]:
    """Return the column of reviews, the column of labels, and what the labels mean.

    All doubts about those go into one error message, so that the user need try only once more.
    """
    text_columns = possible_text_columns(columns, flags)
    text_column = text_columns[0]
    other_columns = [column for column in columns if column is not text_column]
    label_columns = possible_label_columns(other_columns, flags)
    label_column = label_columns[0]

    doubts = []
    suggested_flags = []
    for role, candidates in (("text", text_columns), ("label", label_columns)):
        if len(candidates) > 1:
            in_file_order = sorted(candidates, key=lambda column: column.number)
            doubts.append(f"has {len(candidates)} {role} columns; {choices(in_file_order, role)}")
            suggested_flags += as_flag(f"{role}_column", candidates[0].number)

    labels = two_or_more_labels(label_column)
    classes: Classes | None
    if flags.negative or flags.positive:
        classes = review_labels.classes_from_flags(labels, flags.negative, flags.positive)
    else:
        classes = review_labels.obvious_classes(labels, label_column.name)
    if classes is None:
        doubts.append(unclear_labels_message(labels, label_column, lines))
        if len(label_columns) == 1 and len(other_columns) > 1:
            # Another column may hold the suggested labels too, so name this one.
            suggested_flags += as_flag("label_column", label_column.number)
        negative, positive = review_labels.suggested_classes(labels)
        suggested_flags += as_flag("negative", negative) + as_flag("positive", positive)

    if doubts or classes is None:
        problems = ". It also ".join(doubts)
        raise LessonError(f"{problems}. For example, add: {shell(suggested_flags)}")
    return text_column, label_column, classes


def possible_text_columns(columns: list[Column], flags: Flags) -> list[Column]:
    """Return at least one column that may hold the reviews, the likeliest first."""
    if flags.text_column:
        return review_columns.called(columns, flags.text_column, "text")
    candidates = review_columns.for_text(columns)
    if not candidates:
        raise LessonError(f"has no text column that can be recognised; {choices(columns, 'text')}")
    return candidates


def possible_label_columns(columns: list[Column], flags: Flags) -> list[Column]:
    """Return at least one column that may hold the labels."""
    if flags.label_column:
        return review_columns.called(columns, flags.label_column, "label")
    candidates = review_columns.for_labels(columns, [*flags.negative, *flags.positive])
    if candidates:
        return candidates
    if len(columns) == 1 and not review_columns.has_words(columns[0].sample()):
        return columns  # The only other column must be the labels, whatever is wrong with it.
    message = f"has no labels that can be found; {ROW_ADVICE}"
    if columns:
        message += f"; or {choices(columns, 'label')}"
    raise LessonError(message)


def two_or_more_labels(column: Column) -> LabelCounts:
    """Count the labels in a column, and refuse it if they cannot make two classes."""
    labels = review_labels.labels_in(column.cells)
    if not labels:
        raise LessonError(f"has no labels in column {column}; two classes are needed")
    if len(labels) == 1:
        [label] = labels
        quoted = repr(label[:MAX_NAME_LENGTH])
        raise LessonError(
            f"has only one class ({quoted}) in column {column}; two classes are needed"
        )
    return labels


def unclear_labels_message(labels: LabelCounts, column: Column, lines: Sequence[int]) -> str:
    """Ask what the labels mean, and point to the line of one that may be a typing error."""
    problem = f"has {len(labels):,} different labels in column {column}"
    problem += f": {review_labels.listed(labels)}"
    if rare_labels := review_labels.rare_labels(labels):
        rarest = rare_labels[0]
        row = [label_of(cell) for cell in column.cells].index(rarest)
        problem += f", with {rarest[:MAX_NAME_LENGTH]!r} on line {lines[row]}"
    return f"{problem}; say which are negative and which positive, and any others are dropped"


def clean(
    texts: Sequence[str], labels: Sequence[str], sides: dict[str, int | None], tokenize: Tokenize
) -> tuple[list[Review], Facts]:
    """Return the distinct reviews that have a class, and how many were dropped or shortened.

    `sides` gives each label's class, or None for a neutral label. Reviews with the same words are
    duplicates, whatever their letter case, punctuation or HTML.
    """
    dropped: Counter[str] = Counter()
    classes_by_text = defaultdict(list)  # the class of each copy of a review
    shortened_texts = set()
    cached_label_of = cache(label_of)  # A large file repeats a few labels very often.
    for text, cell in zip(texts, labels, strict=True):
        tokens = tokenize(HTML_TAG.sub(" ", html.unescape(text)))
        label = cached_label_of(cell)
        if not tokens:
            dropped["no_text"] += 1
        elif not label:
            dropped["no_label"] += 1
        elif label not in sides:
            dropped["other_label"] += 1
        elif sides[label] is None:
            dropped["neutral"] += 1
        else:
            words = " ".join(tokens[:MAX_TOKENS])
            is_positive = sides[label] == POSITIVE_CLASS
            classes_by_text[words].append(POSITIVE_CLASS if is_positive else NEGATIVE_CLASS)
            if len(tokens) > MAX_TOKENS:
                shortened_texts.add(words)

    reviews = []
    for words, classes in classes_by_text.items():
        if len(set(classes)) > 1:
            dropped["conflict"] += len(classes)
        else:
            dropped["duplicate"] += len(classes) - 1
            reviews.append((words, classes[0]))
    facts = Facts(
        rows=len(texts),
        dropped={reason: count for reason, count in dropped.items() if count > 0},
        shortened=sum(words in shortened_texts for words, _ in reviews),
        max_tokens=MAX_TOKENS,
    )
    return reviews, facts


def enough(names: list[str], counts: list[int], dropped: dict[str, int]) -> None:
    """Raise a LessonError unless enough reviews are left, in all and in each class."""
    if sum(counts) >= MIN_REVIEWS and min(counts) >= MIN_CLASS:
        return
    has_one_class = min(counts) == 0 and max(counts) > 0
    problem = "only one class" if has_one_class else "too few usable rows"
    kept = [f"{count} labelled {name}" for name, count in zip(names, counts, strict=True)]
    drop_counts = [f"{count} {reason.replace('_', ' ')}" for reason, count in dropped.items()]
    raise LessonError(
        f"has {problem}: {' and '.join(kept)} (dropped: {', '.join(drop_counts) or 'none'}); "
        f"at least {MIN_REVIEWS} are needed, and {MIN_CLASS} of each class"
    )


def split(reviews: Sequence[Review], most: Sequence[int], seed: int) -> list[list[Review]]:
    """Return training, validation and test sets, each with the file's mix of classes.

    Validation and test take a quarter each and training the rest, up to the sizes in `most`.
    """
    max_train, max_dev, max_test = most
    dev_size = min(max_dev, len(reviews) // 4)
    test_size = min(max_test, len(reviews) // 4)
    train_size = min(max_train, len(reviews) - dev_size - test_size)

    # Sorting first makes the split independent of the order of the file.
    shuffled = random.Random(seed).sample(sorted(reviews), len(reviews))
    positives = sum(label for _, label in reviews)
    rarer_class = POSITIVE_CLASS if positives < len(reviews) / 2 else NEGATIVE_CLASS
    minority = [(text, label) for text, label in shuffled if label == rarer_class]
    majority = [(text, label) for text, label in shuffled if label != rarer_class]

    # The test set is taken first, so that it stays the same when the other two grow.
    test = take_stratified(minority, majority, test_size, sets_to_follow=2)
    dev = take_stratified(minority, majority, dev_size, sets_to_follow=1)
    train = take_stratified(minority, majority, train_size, sets_to_follow=0)
    return [train, dev, test]


def take_stratified(
    minority: list[Review], majority: list[Review], size: int, sets_to_follow: int
) -> list[Review]:
    """Remove `size` reviews from the fronts of the two lists, in proportion, and return them."""
    from_minority = round(size * len(minority) / (len(minority) + len(majority)))
    # Leave one of the minority for each later set.
    from_minority = min(from_minority, len(minority) - sets_to_follow)
    # Take at least one, and as many as the majority is short of.
    from_minority = max(from_minority, 1, size - len(majority))
    from_majority = size - from_minority

    taken = minority[:from_minority] + majority[:from_majority]
    del minority[:from_minority]
    del majority[:from_majority]
    return sorted(taken)
