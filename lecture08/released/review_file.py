"""Functions that lecture08.review_file had in commit 71240bd, and that only its scripts call.

They are built on the modules that read review files today. Here columns count from 0, and a role
is "text" or "label".
"""

import re
from collections.abc import Collection, Sequence

from lecture08.errors import LessonError
from lecture08.files import review_columns, review_labels
from lecture08.files.review_columns import Column
from lecture08.files.review_file import unclear_labels_message


def are_stars(labels: Collection[str]) -> bool:
    """Whether every label is a rating from 1 to 5."""
    return all(re.fullmatch(review_labels.STARS, label) for label in labels)


def could_be(role: str, cells: Sequence[str]) -> bool:
    """Whether a column with these cells could have the role."""
    if role == "text":
        return review_columns.has_words(cells)
    labels = review_labels.labels_in(cells)
    return len(labels) == 2 or (len(labels) > 2 and are_stars(labels))


def shown(header: Sequence[str], column: int) -> str:
    """Return a column as messages name it, such as "2 (label)"."""
    return str(Column(column + 1, header[column], ()))


def find(
    role: str, asked: str, header: list[str], columns: list[Sequence[str]], taken: int = -1
) -> int:
    """Return the column that has the role. `asked` is the user's choice, and `taken` is skipped."""
    free_columns = []
    for i, cells in enumerate(columns):
        if i != taken and any(cells):
            free_columns.append(Column(i + 1, header[i], cells))

    if asked:
        candidates = review_columns.called(free_columns, asked, role)
    elif role == "text":
        candidates = review_columns.for_text(free_columns)
    else:
        candidates = review_columns.for_labels(free_columns, ()) or free_columns
    if len(candidates) != 1:
        raise LessonError(
            f"has no clear {role} column; {review_columns.choices(free_columns, role)}"
        )
    return candidates[0].number - 1


def classes(cells: Sequence[str], lines: Sequence[int]) -> tuple[list[str], dict[str, int | None]]:
    """Return the names of the two classes, and the class of each label."""
    labels = review_labels.labels_in(cells)
    # That commit took any numbers from 1 to 5 for stars, whatever their column was called.
    obvious = review_labels.obvious_classes(labels, column_name="stars")
    if obvious is None:
        raise LessonError(unclear_labels_message(labels, Column(1, "", cells), lines))
    return obvious
