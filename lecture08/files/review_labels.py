"""What a review file's labels mean: which are positive, which negative, and which neither.

Class 0 is the negative one, and class 1 the positive one.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from lecture08.errors import LessonError
from lecture08.files import tables

POSITIVE = {"1", "pos", "positive", "good", "yes", "true", "好评", "正面", "积极", "正", "好"}
NEGATIVE = {"-1", "neg", "negative", "bad", "no", "false", "差评", "负面", "消极", "负", "差"}
NEUTRAL = {"0", "neu", "neutral", "mixed", "中评", "中性", "中立", "中", "一般"}
# These cells count as having no label.
MISSING = ("n/a", "#n/a", "na", "nan", "null")

# In a column with such a name, numbers from 1 to 5 are stars.
STAR_NAMES = r"\b(stars?|ratings?|scores?|overall)\b|评分|星级"
# In a column with such a name, they are the numbers of topics.
TOPIC_NAMES = r"\b(topic|category|class)\b|类别|主题"
# A rating from 1 to 5, such as "4", "4 stars" or "4.5 out of 5".
STARS = (
    r"(?P<number>[1-4](?:\.\d+)?|5(?:\.0)?)"
    r"(?P<unit> ?(?:stars?|星|(?:/|out of) ?5(?: stars)?))?"
)
NEUTRAL_STARS = 3

# An error message lists at most this many labels.
MAX_LISTED = 10
# A rating scale has at most this many values, as one from 0 to 10 does.
MAX_SCALE_VALUES = 11

Labels = Counter[str]  # the number of rows with each label


class Classes(NamedTuple):
    names: list[str]  # of classes 0 and 1
    class_of: dict[str, int | None]  # by label. A neutral label has None.


def label_of(cell: str) -> str:
    """Return one spelling for each label: POS is "pos", 5.0 or 5,0 is "5", and N/A is ""."""
    label = unicodedata.normalize("NFKC", cell).casefold()
    if tables.is_numeral(label):
        number = float(label.replace(",", "."))
        return f"{number:.15g}"
    return "" if label in MISSING else label


def labels_in(cells: Sequence[str]) -> Labels:
    """Count the labels in a column, without the cells that have none."""
    labels: Labels = Counter()
    for cell, count in Counter(cells).items():
        labels[label_of(cell)] += count
    del labels[""]
    return labels


def are_numbers(labels: Collection[str]) -> bool:
    return all(map(tables.is_numeral, labels))


def polarity(label: str) -> int | None:
    """Return 1, 0 or -1 for a positive, neutral or negative word, and None for an unknown one."""
    word = re.sub(r"^(very|extremely|somewhat|slightly)[ _]", "", label)
    if word in POSITIVE:
        return 1
    if word in NEGATIVE:
        return -1
    if word in NEUTRAL:
        return 0
    return None


def named_after_labels(class_of: dict[str, int | None]) -> Classes:
    """Return the two classes, each named by a list of its labels."""
    names = []
    for number in (0, 1):
        labels = sorted(label for label in class_of if class_of[label] == number)
        names.append(", ".join(labels)[:40])
    return Classes(names, class_of)


def obvious_classes(labels: Labels, column_name: str = "") -> Classes | None:
    """Return the two classes, or None if the labels leave any doubt about them."""
    if stars := classes_of_stars(labels, column_name):
        return stars
    if len(labels) == 2:
        return classes_of_two_labels(labels)
    return classes_by_polarity(labels)


def classes_of_stars(labels: Labels, column_name: str) -> Classes | None:
    """Return 1 and 2 stars against 4 and 5, or None if the labels are not clearly stars."""
    ratings = []
    for label in labels:
        rating = re.fullmatch(STARS, label)
        if not rating:
            return None
        ratings.append(rating)

    column_says_stars = re.search(STAR_NAMES, column_name)
    labels_say_stars = all(rating["unit"] for rating in ratings)
    is_scale_to_five = "5" in labels and not re.search(TOPIC_NAMES, column_name)
    if not (column_says_stars or labels_say_stars or is_scale_to_five):
        return None

    class_of: dict[str, int | None] = {}
    for label, rating in zip(labels, ratings, strict=True):
        stars = float(rating["number"])
        class_of[label] = None if stars == NEUTRAL_STARS else int(stars > NEUTRAL_STARS)
    if not {0, 1} <= set(class_of.values()):
        return None
    return Classes(["1–2 ★", "4–5 ★"], class_of)


def classes_of_two_labels(labels: Labels) -> Classes:
    """Make the higher number positive, or the more positive word, or the later in the alphabet."""
    if are_numbers(labels):
        negative, positive = sorted(labels, key=float)
    else:
        negative, positive = sorted(labels, key=lambda label: (polarity(label) or 0, label))
    return named_after_labels({negative: 0, positive: 1})


def classes_by_polarity(labels: Labels) -> Classes | None:
    """Return the negative words against the positive ones, if all are known and both occur."""
    polarities = {polarity(label) for label in labels}
    if None in polarities or not {-1, 1} <= polarities:
        return None
    class_by_polarity: dict[int | None, int | None] = {-1: 0, 0: None, 1: 1}
    return named_after_labels({label: class_by_polarity[polarity(label)] for label in labels})


def classes_from_flags(labels: Labels, negative: Sequence[str], positive: Sequence[str]) -> Classes:
    """Follow --negative and --positive. If only one is given, all other labels are its opposite."""
    class_of: dict[str, int | None] = {}
    for number, flag, asked in [(0, "--negative", negative), (1, "--positive", positive)]:
        for label in map(label_of, asked):
            if label not in labels:
                raise LessonError(
                    f"has no label {label[:40]!r} for {flag}; it has {listed(labels)}"
                )
            if label in class_of and class_of[label] != number:
                raise LessonError(f"cannot have {label[:40]!r} as both --positive and --negative")
            class_of[label] = number
    if not (negative and positive):
        other_class = 0 if positive else 1
        class_of = {label: class_of.get(label, other_class) for label in labels}
    return named_after_labels(class_of)


def listed(labels: Labels) -> str:
    """Write the commonest labels and their counts, for an error message."""
    entries = [f"{label[:20]!r} ({count:,})" for label, count in labels.most_common(MAX_LISTED)]
    if len(labels) > MAX_LISTED:
        entries.append("...")
    return ", ".join(entries)


def rare_labels(labels: Labels) -> list[str]:
    """Return the labels that are so rare that they may be typing errors, the rarest first."""
    highest_count = max(labels.values(), default=0)
    rare = [label for label, count in labels.items() if count < highest_count / 10]
    return sorted(rare, key=lambda label: labels[label])


def suggested_classes(labels: Labels) -> tuple[list[str], list[str]]:
    """Return the negative and the positive labels for an error message to suggest.

    They are the two halves of a rating scale, or the known words, or else the two commonest labels.
    """
    rare = set(rare_labels(labels))
    common = [label for label, _ in labels.most_common() if label not in rare]
    if 2 <= len(common) <= MAX_SCALE_VALUES and are_numbers(common):
        scale = sorted(common, key=float)
        half = len(scale) // 2
        return scale[:half], scale[-half:]

    negative = [label for label in labels if polarity(label) == -1]
    positive = [label for label in labels if polarity(label) == 1]
    if negative and positive:
        return negative, positive
    commonest, runner_up = [label for label, _ in labels.most_common(2)]
    return [commonest], [runner_up]
