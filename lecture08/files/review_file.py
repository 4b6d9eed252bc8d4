"""--data: find the reviews and the labels in a user's file, clean them, and split them."""

import random
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypedDict

from lecture08.errors import LessonError
from lecture08.files import tables

Review = tuple[str, int]
Tokenize = Callable[[str], list[str]]

MAX_TOKENS = 100  # of a review; the rest is cut
MIN_REVIEWS, MIN_CLASS = 40, 4
USUAL_NAMES = {
    "text": r"(review|comment|sentence)s?|((review|comment) ?)?(text|body|content)"
    "|评论(内容)?|评价内容|内容|文本",
    "label": r"(label|sentiment|class|polarity|rating|star|score|target)s?|标签|情感|评分|星级",
}
POSITIVE = {"1", "pos", "positive", "good", "yes", "true", "好评", "正面", "积极", "正", "好"}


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


def label_of(cell: str) -> str:
    """One spelling for each label: POS is pos, 5.0 or 5,0 is 5, and N/A is no label."""
    label = unicodedata.normalize("NFKC", cell).casefold()
    if re.fullmatch(r"[-+]?\d+([.,]\d+)?(e[-+]?\d+)?", label):
        return f"{float(label.replace(',', '.')):g}"
    return "" if label in ("n/a", "#n/a", "na", "nan", "null") else label


def name_of(cell: str) -> str:
    return re.sub(r"[\s_-]+", " ", cell.strip().casefold())


def is_usual(cell: str) -> bool:
    return any(re.fullmatch(names, name_of(cell)) for names in USUAL_NAMES.values())


def are_stars(labels: set[str]) -> bool:
    return all(re.fullmatch(r"[1-4](\.\d+)?|5", label) for label in labels)


def could_be(role: str, cells: Sequence[str]) -> bool:
    distinct = set(cells) - {""}
    if role == "text":
        worded = sum(bool(re.search(r"[^\W\d_]", cell)) for cell in distinct)
        return worded > max(5, len(distinct) / 2)
    labels = set(map(label_of, distinct)) - {""}
    return len(labels) == 2 or (len(labels) > 2 and are_stars(labels))


def are_sentences(cells: Sequence[str]) -> bool:
    """Reviews, unlike identifiers or user names, mostly have several words."""
    return 2 * sum(bool(re.search(r"\s|[\u3400-\u9fff]{2}", c)) for c in cells) > sum(
        map(bool, cells)
    )


def shown(header: Sequence[str], column: int) -> str:
    return f"{column + 1} ({header[column][:40]})" if header[column] else str(column + 1)


def find(
    role: str, asked: str, header: list[str], columns: list[Sequence[str]], taken: int = -1
) -> int:
    """The column that was asked for, or has a usual name, or is the only one that could be it."""
    names = [name_of(name) for name in header]
    free = [i for i, column in enumerate(columns) if i != taken and any(column)]
    if asked:
        found = [i for i in free if names[i] == name_of(asked)]
        found = found or [i for i in free if str(i + 1) == asked]
    else:
        likely = [i for i in free if could_be(role, columns[i])]
        named = [i for i in free if re.fullmatch(USUAL_NAMES[role], names[i])]
        found = [i for i in named if i in likely] or (named if role == "label" else []) or likely
        if role == "text" and len(found) > 1:
            found = [i for i in found if are_sentences(columns[i])] or found
        if not found and role == "label" and len(free) == 1:
            found = free  # so that the error is about its labels
    if len(found) == 1:
        return found[0]
    options = ", ".join(shown(header, i) for i in (found or free)[:30]) or "none"
    problem = f"has {len(found) or 'no'} {role} column{'s' if found else ''}"
    problem += f" called {asked!r}" if asked else " that can be recognised" * (not found)
    raise LessonError(f"{problem}; choose with --{role}-column from: {options}")


def classes(cells: Sequence[str], lines: Sequence[int]) -> tuple[list[str], dict[str, int | None]]:
    """The names of classes 0 and 1, and each label's class. Three stars have none."""
    counts = Counter(filter(None, map(label_of, cells)))
    if are_stars(set(counts)) and set(counts) != {"1"}:
        sides = {s: None if s == "3" else int(float(s) > 3) for s in counts}
        return ["1–2 ★", "4–5 ★"], sides
    if len(counts) == 1:
        raise LessonError(f"has only one class ({next(iter(counts))[:40]!r}); two are needed")
    if len(counts) > 2:
        rare = min(
            counts, key=lambda label: (are_stars({label}) and len(counts) > 3, counts[label])
        )
        line = next(n for n, cell in zip(lines, cells, strict=True) if label_of(cell) == rare)
        raise LessonError(
            f"has {len(counts)} different labels, such as {rare[:40]!r} on line {line}; "
            "allowed are two labels, or stars from 1 to 5"
        )
    names = sorted(counts, key=lambda label: (label in POSITIVE, label))
    return [name[:40] for name in names], {name: i for i, name in enumerate(names)}


def enough(names: list[str], counts: list[int], dropped: dict[str, int]) -> None:
    if sum(counts) < MIN_REVIEWS or min(counts) < MIN_CLASS:
        problem = "only one class" if max(counts) and not min(counts) else "too few usable rows"
        kept = " and ".join(f"{n} labelled {name}" for name, n in zip(names, counts, strict=True))
        lost = ", ".join(f"{n} {why.replace('_', ' ')}" for why, n in dropped.items()) or "none"
        needed = f"at least {MIN_REVIEWS} are needed, and {MIN_CLASS} of each class"
        raise LessonError(f"has {problem}: {kept} (dropped: {lost}); {needed}")


def read(
    file: str, text_column: str, label_column: str, tokenize: Tokenize
) -> tuple[list[Review], Facts]:
    """The file's distinct labelled reviews, and an account of what was understood."""
    try:
        header, rows = tables.read(Path(file).expanduser(), is_usual)
        if len(rows) < MIN_REVIEWS:
            raise LessonError(f"has too few rows ({len(rows)}); at least {MIN_REVIEWS} are needed")
        columns: list[Sequence[str]] = list(zip(*(row.cells for row in rows), strict=True))
        text = find("text", text_column, header, columns)
        label = find("label", label_column, header, columns, taken=text)
        names, sides = classes(columns[label], [row.line for row in rows])
        reviews, facts = clean(columns[text], columns[label], sides, tokenize)
        counts = [sum(label == side for _, label in reviews) for side in (0, 1)]
        enough(names, counts, facts["dropped"])
    except LessonError as error:
        raise LessonError(f"--data {file} {error}") from None
    facts |= Facts(text_name=shown(header, text), label_name=shown(header, label))
    return reviews, facts | Facts(file=Path(file).name, classes=names, counts=counts)


def clean(
    texts: Sequence[str], labels: Sequence[str], sides: dict[str, int | None], tokenize: Tokenize
) -> tuple[list[Review], Facts]:
    """Reviews with the same words are duplicates, whatever their case or punctuation."""
    dropped: Counter[str] = Counter()
    copies, long = defaultdict(list), set()
    for text, label in zip(texts, map(label_of, labels), strict=True):
        tokens = tokenize(text)
        if not tokens or not label or sides[label] is None:
            dropped["no_text" if not tokens else "neutral" if label else "no_label"] += 1
            continue
        copies[words := " ".join(tokens[:MAX_TOKENS])].append(sides[label] == 1)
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
    for later, size in enumerate(
        reversed(sizes)
    ):  # the test set first: it stays as the others grow
        share = round(size * len(few) / (len(few) + len(many)))
        count = max(1, min(share, len(few) - (2 - later)), size - len(many))
        parts.append(sorted(few[:count] + many[: size - count]))
        few, many = few[count:], many[size - count :]
    return parts[::-1]
