"""What a handed-in file's path says: a course site's name and id, an attempt, lateness.

A *course site* is Moodle, Canvas, Blackboard or Brightspace, each of which renames what it is sent.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from lecture08.lab import source
from lecture08.lab.handed_in import File

# Moodle writes "Ada One_4711_assignsubmission_file_", as a folder or at the start of a name.
MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_.*", re.S)
# Canvas writes "oneada_4711_900_lab.py" or "oneada_LATE_4711_900_lab.py". 900 is the file's id.
CANVAS = re.compile(
    r"(?P<name>[^\W\d]\w*?)(?:_LATE)?_(?P<id>\d+)_(?:\d+_.+|(?:text|link)\.html)", re.S
)
# With anonymous grading it writes "anon_Ab3dE_900_lab.py".
CANVAS_ANONYMOUS = re.compile(r"(?:LATE_)?(?P<name>(?P<id>anon_[^\W_]+))_\d+_.+", re.S)
LATE = re.compile(r"(^|[/_])LATE_")
# The pattern of a time in a path, and its format for strptime.
TIMES = {
    r"\d{4}(-\d\d){5}": "%Y-%m-%d-%H-%M-%S",  # Blackboard
    r"[A-Z][a-z]{2} \d\d?, \d{4} \d{3,4} [AP]M": "%b %d, %Y %I%M %p",  # Brightspace
}
# A name such as "lab", "lab8" or "lab (1)" does not say whose file it is.
GENERIC_NAME = re.compile(r"lab[\W\d_]{0,6}", re.I)
HAN = "\u3400-\u9fff"  # Chinese characters, as a range for a regular expression.
ACCENTS = "\u0300-\u036f"  # Combining accents, likewise.
# Brightspace begins a path with ids of its own, as in "4711-900 - Ada One - Mar 2, 2026 915 AM".
BRIGHTSPACE_IDS = re.compile(r"(^|/)\d+-\d+ - ")

Site = Literal["moodle", "canvas"]


class SiteStudent(NamedTuple):
    """A student or a group, as a course site names them in a path."""

    name: str
    id: str
    site: Site


def stem(name: str) -> str:
    """Return a file's name without its ending, which may be double, as in lab.py.txt."""
    if source.ENDING.search(name):
        return source.ENDING.sub("", name)
    return PurePosixPath(name).stem


def bare_parts(file: File) -> tuple[str, ...]:
    """Return the path's parts, without the endings of the file and of a zip around it."""
    folders = [re.sub(r"(?i)\.zip$", "", part) for part in file.folder]
    return *folders, stem(file.name)


def has_generic_name(file: File) -> bool:
    return bool(GENERIC_NAME.fullmatch(stem(file.name)))


def in_moodle(file: File) -> SiteStudent | None:
    """Return the student whom Moodle names in the path, if it does."""
    for part in file.parts:
        match = MOODLE.fullmatch(part)
        if match:
            return SiteStudent(match["name"], match["id"], "moodle")
    return None


def like_canvas(file: File) -> SiteStudent | None:
    """Return the student whom Canvas seems to name in the file's name, or in that of its zip.

    This is only a guess: anyone may call a file lab_8_20260001_ada.py.
    """
    zips = [part for part in file.folder if part.lower().endswith(".zip")]
    name = zips[-1] if zips else file.name
    match = CANVAS_ANONYMOUS.fullmatch(name) or CANVAS.fullmatch(name)
    return SiteStudent(match["name"], match["id"], "canvas") if match else None


def is_late(file: File) -> bool:
    return bool(LATE.search(file.path))


def time_of(file: File) -> datetime:
    """Return the time in the file's path, or the earliest possible time if there is none."""
    for pattern, time_format in TIMES.items():
        match = re.search(pattern, file.path)
        if match:
            padded = re.sub(r" (\d{3}) ", r" 0\1 ", match[0])  # Brightspace writes 1:05 as 105.
            with suppress(ValueError):
                return datetime.strptime(padded, time_format)
    return datetime.min


def attempt_of(file: File) -> tuple[datetime, bool]:
    """What the course site says of when the file came. A later attempt has a larger value."""
    return time_of(file), bool(like_canvas(file)) and is_late(file)


def telling_part(file: File) -> str:
    """Return the part of the path that says whose file it is.

    Blackboard and Brightspace put that before the time. What follows is the student's own choice.
    """
    path = "/".join(bare_parts(file))
    before_the_time, *rest = re.split("|".join(TIMES), path)
    is_from_a_site = rest and (
        before_the_time.endswith("_attempt_") or BRIGHTSPACE_IDS.search(path)
    )
    return BRIGHTSPACE_IDS.sub("/", before_the_time) if is_from_a_site else path


def words_of(text: str) -> tuple[str, ...]:
    """Split a text into words, without times, case, accents, punctuation and leading zeros.

    Chinese characters make a word of their own, so 2026张三 is two words.
    """
    text = re.sub("|".join(TIMES), " ", text)
    text = re.sub(f"[{ACCENTS}]", "", unicodedata.normalize("NFKD", text)).casefold()
    # Keep Unicode's letters (L), marks (M) and numbers (N). Thai, for one, has marks for vowels.
    text = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in text)
    words = re.sub(f"([{HAN}]+)", r" \1 ", text).split()
    return tuple(re.sub(r"^0+(?=\d+$)", "", word) for word in words)


def squeezed(text: str) -> str:
    """Return a text without case, accents, punctuation and spaces."""
    return "".join(words_of(text))


def feedback_name(file: File, student: str) -> str:
    """Return the name for the feedback on a file, without an ending.

    Moodle and Canvas accept an upload of feedback only if its name starts as the file's did.
    """
    for part in file.parts:
        if MOODLE.fullmatch(part):
            return part.partition("_assignsubmission_")[0] + "_assignsubmission_file_feedback"
    for part in file.parts:
        if part.lower().endswith(".zip") and CANVAS.fullmatch(part):
            return stem(part)
    return student if has_generic_name(file) else stem(file.name)
