"""What a review file's labels mean: which are positive, which negative, and which neither."""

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
STAR_NAMES = r"\b(stars?|ratings?|scores?|overall)\b|评分|星级"
TOPIC_NAMES = r"\b(topic|category|class)\b|类别|主题"
STARS = r"([1-4](?:\.\d+)?|5(?:\.0)?)( ?(?:stars?|星|(?:/|out of) ?5(?: stars)?))?"

Labels = Counter[str]  # how many rows have each


class Classes(NamedTuple):
    names: list[str]  # of classes 0 and 1
    sides: dict[str, int | None]  # each label's class. A neutral one has none


def label_of(cell: str) -> str:
    """One spelling for each label: POS is pos, 5.0 or 5,0 is 5, and N/A is no label."""
    label = unicodedata.normalize("NFKC", cell).casefold()
    if re.fullmatch(tables.LABEL, label):
        return f"{float(label.replace(',', '.')):.15g}"
    return "" if label in ("n/a", "#n/a", "na", "nan", "null") else label


def labels_in(cells: Sequence[str]) -> Labels:
    found: Labels = Counter()
    for cell, count in Counter(cells).items():
        found[label_of(cell)] += count
    del found[""]
    return found


def are_numbers(labels: Collection[str]) -> bool:
    return all(re.fullmatch(tables.LABEL, label) for label in labels)


def tone(label: str) -> int | None:
    """1, 0 or -1 for a word that is known to be positive, neutral or negative."""
    word = re.sub(r"^(very|extremely|somewhat|slightly)[ _]", "", label)
    return 1 if word in POSITIVE else -1 if word in NEGATIVE else 0 if word in NEUTRAL else None


def named(sides: dict[str, int | None]) -> Classes:
    each = ([label for label in sides if sides[label] == side] for side in (0, 1))
    return Classes([", ".join(sorted(labels))[:40] for labels in each], sides)


def as_stars(labels: Labels, column: str) -> Classes | None:
    """Numbers are stars if the column's name says so, or they do: "4 stars", or a scale up to 5."""
    matches = [match for label in labels if (match := re.fullmatch(STARS, label))]
    if len(matches) < len(labels):
        return None
    scale = "5" in labels and not re.search(TOPIC_NAMES, column)
    if not (scale or re.search(STAR_NAMES, column) or all(match[2] for match in matches)):
        return None
    sides = {m[0]: None if float(m[1]) == 3 else int(float(m[1]) > 3) for m in matches}
    return Classes(["1–2 ★", "4–5 ★"], sides) if {0, 1} <= set(sides.values()) else None


def understood(labels: Labels, column: str = "") -> Classes | None:
    """The two classes, if the labels leave no doubt about them."""
    if stars := as_stars(labels, column):
        return stars
    if len(labels) == 2:
        order = float if are_numbers(labels) else lambda label: (tone(label) or 0, label)
        return named({label: side for side, label in enumerate(sorted(labels, key=order))})
    tones = {label: tone(label) for label in labels}
    if {-1, 1} <= set(tones.values()) <= {-1, 0, 1}:
        return named({label: int(each > 0) if each else None for label, each in tones.items()})
    return None


def as_told(labels: Labels, negative: Sequence[str], positive: Sequence[str]) -> Classes:
    """By --negative and --positive. If only one is given, every other label is the other class."""
    sides: dict[str, int | None] = {}
    for side, (flag, asked) in enumerate([("--negative", negative), ("--positive", positive)]):
        for label in map(label_of, asked):
            if label not in labels:
                raise LessonError(
                    f"has no label {label[:40]!r} for {flag}; it has {listed(labels)}"
                )
            if sides.setdefault(label, side) != side:
                raise LessonError(f"cannot have {label[:40]!r} as both --positive and --negative")
    if not (negative and positive):
        sides = {label: sides.get(label, int(not positive)) for label in labels}
    return named(sides)


def listed(labels: Labels) -> str:
    shown = [f"{label[:20]!r} ({count:,})" for label, count in labels.most_common(10)]
    return ", ".join(shown + ["..."] * (len(labels) > len(shown)))


def strays(labels: Labels) -> list[str]:
    """Labels so rare that they may be typing errors, the rarest first."""
    most = max(labels.values(), default=0)
    rare = [label for label, count in labels.items() if count < most / 10]
    return sorted(rare, key=labels.__getitem__)


def guess(labels: Labels) -> tuple[list[str], list[str]]:
    """Negative and positive labels to suggest: a scale's two halves, or the two commonest."""
    rare = set(strays(labels))
    common = [label for label, _ in labels.most_common() if label not in rare]
    if len(common) < 2 or len(common) > 11 or not are_numbers(common):
        toned = [[label for label in labels if tone(label) == each] for each in (-1, 1)]
        first, second = (label for label, _ in labels.most_common(2))
        return (toned[0], toned[1]) if all(toned) else ([first], [second])
    common.sort(key=float)
    half = len(common) // 2
    return common[:half], common[-half:]
