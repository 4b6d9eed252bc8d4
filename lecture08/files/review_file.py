"""--data: find the reviews and the labels in a user's file, clean them, and split them."""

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
from lecture08.files.review_labels import Classes, Labels, label_of
from lecture08.knobs import as_flag, shell

Review = tuple[str, int]
Tokenize = Callable[[str], list[str]]

MAX_TOKENS = 100  # of a review; the rest is cut
MIN_REVIEWS, MIN_CLASS = 40, 4
TAG = re.compile(r"</?[a-z][a-z0-9]*(\s+[\w-]+=[^<>]*)?\s*/?>", re.I)
A_ROW = 'each row should hold a review and its label, such as: "The soup was cold",negative'


class Facts(TypedDict, total=False):
    """What a lesson reports of its reviews."""

    rows: int | None  # in the file; None for the toy reviews
    file: str
    text_name: str
    label_name: str
    classes: list[str]
    counts: list[int]
    dropped: dict[str, int]  # by reason
    shortened: int
    max_tokens: int
    unused: int
    train: int
    dev: int
    test: int
    vocabulary: int
    majority: float  # the test accuracy of always answering the commoner label
    ceiling: float | None
    example: str


class Told(NamedTuple):
    """What the user's flags say."""

    text_column: str
    label_column: str
    negative: Sequence[str]
    positive: Sequence[str]


def unclear(labels: Labels, column: Column, lines: Sequence[int]) -> str:
    problem = f"has {len(labels):,} different labels in column {column}"
    problem += f": {review_labels.listed(labels)}"
    for stray in review_labels.strays(labels)[:1]:
        line = next(n for n, c in zip(lines, column.cells, strict=True) if label_of(c) == stray)
        problem += f", with {stray[:40]!r} on line {line}"
    return f"{problem}; say which are negative and which positive, and any others are dropped"


def understand(
    columns: list[Column], lines: Sequence[int], told: Told
) -> tuple[Column, Column, Classes]:
    """The reviews, the labels and what they mean. All doubts about those go into one message."""
    if told.text_column:
        texts = review_columns.called(columns, told.text_column, "text")
    elif not (texts := review_columns.for_text(columns)):
        raise LessonError(f"has no text column that can be recognised; {choices(columns, 'text')}")
    others = [column for column in columns if column is not texts[0]]
    if told.label_column:
        found = review_columns.called(others, told.label_column, "label")
    elif not (found := review_columns.for_labels(others, [*told.negative, *told.positive])):
        if len(others) != 1 or review_columns.has_words(others[0].sample()):
            or_choose = f"; or {choices(others, 'label')}" if others else ""
            raise LessonError(f"has no labels that can be found; {A_ROW}{or_choose}")
        found = others  # so that the message is about its labels

    doubts, flags = [], []
    for role, likely in (("text", texts), ("label", found)):
        if len(likely) > 1:
            doubts.append(f"has {len(likely)} {role} columns; {choices(sorted(likely), role)}")
            flags += as_flag(f"{role}_column", likely[0].number)
    labels = review_labels.labels_in(found[0].cells)
    if len(labels) < 2:
        what = f"only one class ({next(iter(labels))[:40]!r})" if labels else "no labels"
        raise LessonError(f"has {what} in column {found[0]}; two classes are needed")
    if told.negative or told.positive:
        classes: Classes | None = review_labels.as_told(labels, told.negative, told.positive)
    elif not (classes := review_labels.understood(labels, found[0].name)):
        doubts.append(unclear(labels, found[0], lines))
        negative, positive = review_labels.guess(labels)
        if len(found) == 1 and len(others) > 1:
            flags += as_flag("label_column", found[0].number)
        flags += as_flag("negative", negative) + as_flag("positive", positive)
    if doubts or not classes:
        raise LessonError(f"{'. It also '.join(doubts)}. For example, add: {shell(flags)}")
    return texts[0], found[0], classes


def enough(names: list[str], counts: list[int], dropped: dict[str, int]) -> None:
    if sum(counts) < MIN_REVIEWS or min(counts) < MIN_CLASS:
        problem = "only one class" if max(counts) and not min(counts) else "too few usable rows"
        kept = " and ".join(f"{n} labelled {name}" for name, n in zip(names, counts, strict=True))
        lost = ", ".join(f"{n} {why.replace('_', ' ')}" for why, n in dropped.items()) or "none"
        needed = f"at least {MIN_REVIEWS} are needed, and {MIN_CLASS} of each class"
        raise LessonError(f"has {problem}: {kept} (dropped: {lost}); {needed}")


def read(
    file: str,
    text_column: str,
    label_column: str,
    tokenize: Tokenize,
    negative: Sequence[str] = (),
    positive: Sequence[str] = (),
) -> tuple[list[Review], Facts]:
    """The file's distinct labelled reviews, and an account of what was understood."""
    try:
        header, rows = tables.read(Path(file).expanduser(), review_columns.is_usual)
        cells = zip(*(row.cells for row in rows), strict=True)
        columns = [Column(i + 1, header[i], each) for i, each in enumerate(cells) if any(each)]
        audit = shell(["lecture08", "audit", file])
        if not text_column and review_columns.is_all_numbers(columns):
            raise LessonError(
                "is a table of numbers, and this lesson needs a column of text; lesson 09 tunes "
                f"any scikit-learn model. If it is the log of a search, audit it: {audit}"
            )
        if not text_column and review_columns.is_search_log(columns):
            raise LessonError(f"looks like the log of a search, not reviews; to audit it: {audit}")
        if len(rows) < MIN_REVIEWS:
            raise LessonError(f"has too few rows ({len(rows)}); at least {MIN_REVIEWS} are needed")
        told = Told(text_column, label_column, negative, positive)
        text, label, (names, sides) = understand(columns, [row.line for row in rows], told)
        reviews, facts = clean(text.cells, label.cells, sides, tokenize)
        counts = [sum(label == side for _, label in reviews) for side in (0, 1)]
        enough(names, counts, facts["dropped"])
    except LessonError as error:
        raise LessonError(f"--data {file} {error}") from None
    facts |= Facts(text_name=str(text), label_name=str(label))
    return reviews, facts | Facts(file=Path(file).name, classes=names, counts=counts)


def clean(
    texts: Sequence[str], labels: Sequence[str], sides: dict[str, int | None], tokenize: Tokenize
) -> tuple[list[Review], Facts]:
    """Reviews with the same words are duplicates, whatever their case, punctuation or HTML."""
    dropped: Counter[str] = Counter()
    copies, long = defaultdict(list), set()
    for text, label in zip(texts, map(cache(label_of), labels), strict=True):
        tokens = tokenize(TAG.sub(" ", html.unescape(text)))
        if not tokens or not label:
            dropped["no_label" if tokens else "no_text"] += 1
        elif sides.get(label) is None:
            dropped["neutral" if label in sides else "other_label"] += 1
        else:
            words = " ".join(tokens[:MAX_TOKENS])
            copies[words].append(sides[label] == 1)
            if len(tokens) > MAX_TOKENS:
                long.add(words)
    reviews = []
    for words, found in copies.items():
        if len(set(found)) > 1:
            dropped["conflict"] += len(found)
        else:
            dropped["duplicate"] += len(found) - 1
            reviews.append((words, int(found[0])))
    shortened = sum(words in long for words, _ in reviews)
    facts = Facts(
        rows=len(texts), dropped=dict(+dropped), shortened=shortened, max_tokens=MAX_TOKENS
    )
    return reviews, facts


def split(reviews: Sequence[Review], most: Sequence[int], seed: int) -> list[list[Review]]:
    """Training, validation and test sets, each with the file's mix of classes.

    Validation and test take a quarter each and training the rest, up to the sizes in `most`.
    """
    dev, test = (min(size, len(reviews) // 4) for size in most[1:])
    sizes = min(most[0], len(reviews) - dev - test), dev, test
    shuffled = random.Random(seed).sample(sorted(reviews), len(reviews))
    rare = int(2 * sum(label for _, label in reviews) < len(reviews))
    few, many = ([r for r in shuffled if (r[1] == rare) == side] for side in (True, False))
    parts = []
    for later, size in enumerate(sizes[::-1]):  # the test set first: it stays as the others grow
        share = round(size * len(few) / (len(few) + len(many)))
        count = max(1, min(share, len(few) - (2 - later)), size - len(many))
        parts.append(sorted(few[:count] + many[: size - count]))
        few, many = few[count:], many[size - count :]
    return parts[::-1]
