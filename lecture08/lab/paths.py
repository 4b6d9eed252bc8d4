"""What a handed-in file's path says: a course site's name and id, an attempt, lateness."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime
from pathlib import PurePosixPath

from lecture08.lab import source
from lecture08.lab.handed_in import File

MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_.*", re.S)
CANVAS = re.compile(
    r"(?P<name>[^\W\d]\w*?)(?:_LATE)?_(?P<id>\d+)_(?:\d+_.+|(?:text|link)\.html)", re.S
)
ANONYMOUS = re.compile(r"(?:LATE_)?(?P<name>(?P<id>anon_[^\W_]+))_\d+_.+", re.S)  # in Canvas
LATE = re.compile(r"(^|[/_])LATE_")
TIMES = {  # as Blackboard and Brightspace write them
    r"\d{4}(-\d\d){5}": "%Y-%m-%d-%H-%M-%S",
    r"[A-Z][a-z]{2} \d\d?, \d{4} \d{3,4} [AP]M": "%b %d, %Y %I%M %p",
}
NAMES_NOBODY = re.compile(r"lab[\W\d_]{0,6}", re.I)  # lab, lab8, lab (1)
HAN = "\u3400-\u9fff"


def stem(name: str) -> str:
    return source.ENDING.sub("", name) if source.ENDING.search(name) else PurePosixPath(name).stem


def steps(file: File) -> tuple[str, ...]:
    """The path's parts, without the endings of the file and of a zip around it."""
    folders = (re.sub(r"(?i)\.zip$", "", part) for part in file.parts[:-1])
    return *folders, stem(file.parts[-1])


def names_nobody(file: File) -> bool:
    return bool(NAMES_NOBODY.fullmatch(stem(file.parts[-1])))


def in_moodle(file: File) -> tuple[str, str] | None:
    """The student's name and id."""
    found = next(filter(None, map(MOODLE.fullmatch, file.parts)), None)
    return (found["name"], found["id"]) if found else None


def like_canvas(file: File) -> tuple[str, str] | None:
    """Likewise, but this is a guess: anyone may call a file lab_8_20260001_ada.py."""
    zips = [part for part in file.parts[:-1] if part.lower().endswith(".zip")]
    name = (zips or file.parts)[-1]
    found = ANONYMOUS.fullmatch(name) or CANVAS.fullmatch(name)
    return (found["name"], found["id"]) if found else None


def is_late(file: File) -> bool:
    return bool(LATE.search(file.path))


def time_of(file: File) -> datetime:
    for pattern, layout in TIMES.items():
        if found := re.search(pattern, file.path):
            with suppress(ValueError):
                return datetime.strptime(re.sub(r" (\d{3}) ", r" 0\1 ", found[0]), layout)
    return datetime.min


def words_of(text: str) -> tuple[str, ...]:
    """Without times, case, accents, punctuation and leading zeros. 2026张三 is two words."""
    text = re.sub("|".join(TIMES), " ", text)
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()
    text = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text)
    words = re.sub(f"([{HAN}]+)", r" \1 ", text).split()
    return tuple(re.sub(r"^0+(?=\d+$)", "", word) for word in words)


def for_feedback(file: File, name: str) -> str:
    """The start of the submitted name, by which a course site takes a file back."""
    for part in file.parts:
        if MOODLE.fullmatch(part):
            return part.partition("_assignsubmission_")[0] + "_assignsubmission_file_feedback"
    for part in file.parts:
        if part.lower().endswith(".zip") and CANVAS.fullmatch(part):
            return stem(part)
    return name if names_nobody(file) else steps(file)[-1]
