"""What a review file's labels mean: which are positive, which negative, and which neither.

A *label* is the text in a cell of the file, such as "pos", "4 stars" or "0". A *class* is what the
model learns to predict: NEGATIVE_CLASS or POSITIVE_CLASS. Several labels may share a class.

An error message here has no subject, because the caller puts the file's name in front.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from enum import IntEnum
from typing import NamedTuple

from lecture08.errors import LessonError
from lecture08.files import tables

NEGATIVE_CLASS = 0
POSITIVE_CLASS = 1

# The labels whose meaning is known. The label "0" is neutral, as on a scale of -1, 0 and 1. In a
# file whose only labels are "0" and "1", `classes_of_two_labels` makes it negative.
POSITIVE = {"1", "pos", "positive", "good", "yes", "true", "好评", "正面", "积极", "正", "好"}
NEGATIVE = {"-1", "neg", "negative", "bad", "no", "false", "差评", "负面", "消极", "负", "差"}
NEUTRAL = {"0", "neu", "neutral", "mixed", "中评", "中性", "中立", "中", "一般"}
# These cells count as having no label.
MISSING = ("n/a", "#n/a", "na", "nan", "null")

# In a column whose name matches this, numbers from 1 to 5 are stars.
STAR_NAMES = r"\b(stars?|ratings?|scores?|overall)\b|评分|星级"
# In a column whose name matches this, the same numbers stand for topics.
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
# A class's name, or a label that an error message quotes, is cut to this many characters.
MAX_NAME_LENGTH = 40
# A label in a list of labels is cut to this many characters.
MAX_LISTED_LENGTH = 20
# A label is rare if the commonest label occurs more than this many times as often.
RARITY_FACTOR = 10

LabelCounts = Counter[str]  # the number of rows with each label


class Polarity(IntEnum):
    """What a known label says of a review. These numbers only put labels in order."""

    NEGATIVE = -1
    NEUTRAL = 0
    POSITIVE = 1


class Classes(NamedTuple):
    """How a file's labels make the two classes."""

    names: list[str]  # of the negative class and the positive class
    class_of: dict[str, int | None]  # each label's class, or None for a neutral label


def label_of(cell: str) -> str:
    """Return one spelling for each label: POS is "pos", 5.0 or 5,0 is "5", and N/A is ""."""
    label = unicodedata.normalize("NFKC", cell).casefold()
    if tables.is_numeral(label):
        number = float(label.replace(",", "."))
        return f"{number:.15g}"
    return "" if label in MISSING else label


def labels_in(cells: Sequence[str]) -> LabelCounts:
    """Count the labels in a column, without the cells that have none."""
    labels: LabelCounts = Counter()
    for cell, count in Counter(cells).items():
        labels[label_of(cell)] += count
    del labels[""]
    return labels


def are_numbers(labels: Collection[str]) -> bool:
    return all(map(tables.is_numeral, labels))


def polarity(label: str) -> Polarity | None:
    """Return whether the label is positive, neutral or negative, or None if it is unknown."""
    word = re.sub(r"^(very|extremely|somewhat|slightly)[ _]", "", label)
    if word in POSITIVE:
        return Polarity.POSITIVE
    if word in NEGATIVE:
        return Polarity.NEGATIVE
    if word in NEUTRAL:
        return Polarity.NEUTRAL
    return None


def classes_with_names(class_of: dict[str, int | None]) -> Classes:
    """Return the two classes, each named by a list of its labels."""
    names = []
    for class_number in (NEGATIVE_CLASS, POSITIVE_CLASS):
        labels = sorted(label for label in class_of if class_of[label] == class_number)
        names.append(", ".join(labels)[:MAX_NAME_LENGTH])
    return Classes(names, class_of)


def obvious_classes(labels: LabelCounts, column_name: str = "") -> Classes | None:
    """Return the two classes, or None if the labels leave any doubt about them."""
    star_classes = classes_of_stars(labels, column_name)
    if star_classes:
        return star_classes
    if len(labels) == 2:
        return classes_of_two_labels(labels)
    return classes_by_polarity(labels)


def classes_of_stars(labels: LabelCounts, column_name: str) -> Classes | None:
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
        if stars == NEUTRAL_STARS:
            class_of[label] = None
        else:
            class_of[label] = POSITIVE_CLASS if stars > NEUTRAL_STARS else NEGATIVE_CLASS
    has_both_classes = {NEGATIVE_CLASS, POSITIVE_CLASS} <= set(class_of.values())
    if not has_both_classes:
        return None
    return Classes(["1–2 ★", "4–5 ★"], class_of)


def classes_of_two_labels(labels: LabelCounts) -> Classes:
    """Make the higher number positive, or the more positive word, or the later in the alphabet."""
    if are_numbers(labels):
        negative, positive = sorted(labels, key=float)
    else:  # An unknown word counts as neutral.
        negative, positive = sorted(
            labels, key=lambda label: (polarity(label) or Polarity.NEUTRAL, label)
        )
    return classes_with_names({negative: NEGATIVE_CLASS, positive: POSITIVE_CLASS})


def classes_by_polarity(labels: LabelCounts) -> Classes | None:
    """Return the negative words against the positive ones, if all are known and both occur."""
    polarities = {polarity(label) for label in labels}
    has_unknown_label = None in polarities
    has_both_classes = {Polarity.NEGATIVE, Polarity.POSITIVE} <= polarities
    if has_unknown_label or not has_both_classes:
        return None
    class_by_polarity: dict[Polarity | None, int | None] = {
        Polarity.NEGATIVE: NEGATIVE_CLASS,
        Polarity.NEUTRAL: None,
        Polarity.POSITIVE: POSITIVE_CLASS,
    }
    return classes_with_names({label: class_by_polarity[polarity(label)] for label in labels})


def classes_from_flags(
    labels: LabelCounts, negative: Sequence[str], positive: Sequence[str]
) -> Classes:
    """Follow --negative and --positive. If only one is given, all other labels are its opposite."""
    class_of: dict[str, int | None] = {}
    flags = [("--negative", negative, NEGATIVE_CLASS), ("--positive", positive, POSITIVE_CLASS)]
    for flag, typed_labels, class_number in flags:
        for label in map(label_of, typed_labels):
            quoted = repr(label[:MAX_NAME_LENGTH])
            if label not in labels:
                raise LessonError(f"has no label {quoted} for {flag}; it has {listed(labels)}")
            if label in class_of and class_of[label] != class_number:
                raise LessonError(f"cannot have {quoted} as both --positive and --negative")
            class_of[label] = class_number
    if not (negative and positive):
        other_class = NEGATIVE_CLASS if positive else POSITIVE_CLASS
        class_of = {label: class_of.get(label, other_class) for label in labels}
    return classes_with_names(class_of)


def listed(labels: LabelCounts) -> str:
    """Write the commonest labels and their counts, for an error message."""
    commonest = labels.most_common(MAX_LISTED)
    entries = [f"{label[:MAX_LISTED_LENGTH]!r} ({count:,})" for label, count in commonest]
    if len(labels) > MAX_LISTED:
        entries.append("...")
    return ", ".join(entries)


def rare_labels(labels: LabelCounts) -> list[str]:
    """Return the labels that are so rare that they may be typing errors, the rarest first."""
    highest_count = max(labels.values(), default=0)
    rare = [label for label, count in labels.items() if count < highest_count / RARITY_FACTOR]
    return sorted(rare, key=lambda label: labels[label])


def suggested_classes(labels: LabelCounts) -> tuple[list[str], list[str]]:
    """Return the negative and the positive labels for an error message to suggest.

    They are the two halves of a rating scale, or the known words, or else the two commonest labels.
    """
    rare = set(rare_labels(labels))
    common = [label for label, _ in labels.most_common() if label not in rare]
    if 2 <= len(common) <= MAX_SCALE_VALUES and are_numbers(common):
        scale = sorted(common, key=float)
        half = len(scale) // 2  # The middle value of an odd scale is in neither half.
        return scale[:half], scale[-half:]

    negative = [label for label in labels if polarity(label) == Polarity.NEGATIVE]
    positive = [label for label in labels if polarity(label) == Polarity.POSITIVE]
    if negative and positive:
        return negative, positive
    commonest, runner_up = [label for label, _ in labels.most_common(2)]
    return [commonest], [runner_up]
