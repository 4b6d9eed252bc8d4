"""Released functions for review files, on top of those that read them today."""

import re
from collections.abc import Collection, Sequence

from lecture08.errors import LessonError
from lecture08.files import review_columns, review_labels
from lecture08.files.review_columns import Column
from lecture08.files.review_file import unclear


def are_stars(labels: Collection[str]) -> bool:
    return all(re.fullmatch(review_labels.STARS, label) for label in labels)


def could_be(role: str, cells: Sequence[str]) -> bool:
    if role == "text":
        return review_columns.has_words(cells)
    labels = review_labels.labels_in(cells)
    return len(labels) == 2 or (len(labels) > 2 and are_stars(labels))


def shown(header: Sequence[str], column: int) -> str:
    return str(Column(column + 1, header[column], ()))


def find(
    role: str, asked: str, header: list[str], columns: list[Sequence[str]], taken: int = -1
) -> int:
    free = [Column(i + 1, header[i], c) for i, c in enumerate(columns) if i != taken and any(c)]
    if asked:
        found = review_columns.called(free, asked, role)
    elif role == "text":
        found = review_columns.for_text(free)
    else:
        found = review_columns.for_labels(free, ()) or free
    if len(found) != 1:
        raise LessonError(f"has no clear {role} column; {review_columns.choices(free, role)}")
    return found[0].number - 1


def classes(cells: Sequence[str], lines: Sequence[int]) -> tuple[list[str], dict[str, int | None]]:
    labels = review_labels.labels_in(cells)
    if found := review_labels.understood(labels, "stars"):
        return found
    raise LessonError(unclear(labels, Column(1, "", cells), lines))
