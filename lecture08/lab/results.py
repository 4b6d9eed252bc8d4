"""What `grade` saves: the marks, each student's feedback, and the class's summary."""

import csv
import hashlib
import io
import re
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lecture08 import __version__
from lecture08.errors import printable, writing
from lecture08.files.cells import escape_formula
from lecture08.lab import paths, words
from lecture08.lab.runner import Marked
from lecture08.lab.submissions import Submission
from lecture08.lab.tasks import TASKS, outcome
from lecture08.show.sentences import Text

MISTAKES_IN_SUMMARY = 8
KEY_DIGEST_LENGTH = 12  # The summary shows this many digits of the key's digest, and never the key.
SAVED = "grades.csv", "gradebook.csv", "summary.txt", "feedback"  # All that `grade` may write.
TIME_OUTS = "too_slow", "waits"  # A task ran out of CPU time, or of wall-clock time.
# The summary leaves these out of the commonest mistakes, since no lesson would help with them.
NO_LESSON_HELPS = "passed", "not_started", "not_run", "does_not_load", "crashes", *TIME_OUTS
# Windows forbids these characters in a file's name, and a dot or a space at its end. At the start,
# a dot would hide the file on Linux and macOS.
FORBIDDEN_IN_A_NAME = re.compile(r'[<>:"/\\|?*]|^[. ]|[. ]$')
# Windows reserves these names for devices, whatever ending follows.
WINDOWS_RESERVED_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.I)
MAX_NAME_BYTES = 200  # Most file systems allow 255, and we add a number and an ending.


class Row(NamedTuple):
    """One row of grades.csv."""

    submission: Submission
    marked: Marked


def note_on(text: Text, row: Row) -> str:
    """Return the row's `note`: all that the lecturer may want to look at."""
    notes = row.submission.notes + row.marked.notes
    if row.submission.group:
        notes.append(outcome("in_a_group", group=row.submission.group))
    sentences = [text(note["id"], **note["values"]) for note in notes]
    for name, result in row.marked.outcomes.items():
        if result["id"] in TIME_OUTS:
            sentences.append(f"{name}: {text(result['id'], **result['values'])}")
        elif result["id"] == "does_not_load":
            sentences.append(text("does_not_load"))
    return " ".join(dict.fromkeys(sentences))


def grades(rows: Sequence[Row], text: Text) -> bytes:
    """Return grades.csv. It begins with a byte order mark, so that Excel reads it as UTF-8."""
    table = io.StringIO()
    writer = csv.writer(table)
    tasks = list(rows[0].marked.out_of)
    writer.writerow(["student", "id", *tasks, "total", "note", "file", "digest", "late"])
    for row in rows:
        submission, marked = row
        cells = [
            submission.student,
            submission.id,
            *(str(result["marks"]) for result in marked.outcomes.values()),
            str(marked.total),
            note_on(text, row),
            submission.main.path if submission.main else "",
            submission.main.digest if submission.main else "",
            "yes" if paths.is_late(submission.file) else "",
        ]
        writer.writerow(map(escape_formula, cells))
    return table.getvalue().encode("utf-8-sig")


def safe_name(name: str) -> str:
    """Turn a text into a file name that Windows, macOS and Linux all allow."""
    name = FORBIDDEN_IN_A_NAME.sub("_", printable(name))
    name = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore")
    if not name or WINDOWS_RESERVED_NAME.fullmatch(name):
        return f"_{name}"
    return name


def unused_name(name: str, used: set[str]) -> str:
    """Add (2), (3) and so on to a name that is taken. Windows and macOS ignore case, so we do."""
    candidate = name
    number = 1
    while candidate.casefold() in used:
        number += 1
        candidate = f"{name} ({number})"
    return candidate


def feedback_for(row: Row, lang: str | None, key: str) -> str:
    submission, marked = row
    cells = submission.main.cells if submission.main else []
    text = words.text_in(lang or words.language_of(cells))
    whose = submission.group or submission.student
    lines = [whose, *words.notes_on(text, marked), *words.status_lines(text, marked)]
    for name, result in marked.outcomes.items():
        has_a_mistake = result["id"] not in ("passed", "not_started")
        if has_a_mistake or words.has_challenge_result(result):
            lines += words.section(text, "about_task", name, marked, key)
    return "\n".join(map(printable, lines)) + "\n"


def feedback_files(rows: Sequence[Row], lang: str | None, key: str) -> dict[str, bytes]:
    """Return each student's feedback, by the path at which it is to be saved."""
    files = {}
    used: set[str] = set()
    by_file = {row.submission.file: row for row in rows}  # The members of a group share one.
    for row in by_file.values():
        name = unused_name(safe_name(row.submission.feedback_name), used)
        used.add(name.casefold())
        files[f"feedback/{name}.txt"] = feedback_for(row, lang, key).encode()
    return files


def commonest_mistakes(text: Text, counts: Counter[tuple[str, str]]) -> list[str]:
    """List the commonest mistakes, each with the lesson to show again.

    `counts` has the number of students for each (task, id of its outcome).
    """
    lines = []
    for (name, id), count in counts.most_common():
        if id in NO_LESSON_HELPS:
            continue
        # The challenge follows lesson 06, but the log scale is taught in lesson 02.
        lesson = "02" if id == "uniform_rates" else TASKS[name].lesson
        line = text("common", n=count, name=name, mistake=words.label(text, id), lesson=lesson)
        lines.append(f"  {line}")
    if not lines:
        return []
    return [text("commonest"), *lines[:MISTAKES_IN_SUMMARY]]


def summary(rows: Sequence[Row], text: Text, key: str) -> list[str]:
    """Return the lines on the class as a whole, which are printed and saved in summary.txt."""
    out_of = rows[0].marked.out_of
    mean = sum(row.marked.total for row in rows) / len(rows)
    lines = [text("class_marks", n=len(rows), mean=mean, most=sum(out_of.values()))]

    counts = Counter[tuple[str, str]]()  # By the task and the id of its outcome.
    for row in rows:
        for name, result in row.marked.outcomes.items():
            counts[name, result["id"]] += 1
    lines += commonest_mistakes(text, counts)

    not_started = {name: counts[name, "not_started"] for name in out_of}
    tasks = [f"{name} ({count})" for name, count in not_started.items() if count]
    if tasks:
        lines.append(text("unstarted", tasks=tasks))
    with_notes = [row for row in rows if note_on(text, row)]
    if with_notes:
        lines.append(text("see_notes", n=len(with_notes)))

    digest = hashlib.sha256(key.encode(errors="surrogateescape")).hexdigest()[:KEY_DIGEST_LENGTH]
    lines.append(text("marked_with" if key else "marked_without", v=__version__, digest=digest))
    return lines


def move_earlier_results(out: Path) -> Path | None:
    """Move what an earlier `grade` saved into a new folder, and return that folder."""
    old = [out / name for name in SAVED if (out / name).exists()]
    if not old:
        return None
    matches = [re.fullmatch(r"earlier-(\d+)", path.name) for path in out.iterdir()]
    numbers = [int(match[1]) for match in matches if match]
    earlier = out / f"earlier-{max(numbers, default=0) + 1}"
    earlier.mkdir()
    for path in old:
        path.rename(earlier / path.name)
    return earlier


def save(out: Path, contents: Mapping[str, bytes]) -> Path | None:
    """Save the results in `out`, and return the folder to which any earlier ones were moved.

    Earlier results may hold a lecturer's edits, so they are never overwritten. They stay where
    they are until all of the new ones are written.
    """
    with writing(f"--out {out}"), tempfile.TemporaryDirectory(dir=out, prefix=".") as draft:
        Path(draft, "feedback").mkdir()
        for name, content in contents.items():
            Path(draft, name).write_bytes(content)
        earlier = move_earlier_results(out)
        for path in list(Path(draft).iterdir()):
            path.rename(out / path.name)
    return earlier
