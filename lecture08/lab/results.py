"""What `grade` saves: the marks, each student's feedback, and the class's summary."""

import csv
import hashlib
import io
import itertools
import re
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from lecture08 import __version__
from lecture08.errors import printable, writing
from lecture08.files.cells import inert
from lecture08.lab import paths, words
from lecture08.lab.runner import Marked
from lecture08.lab.submissions import Submission
from lecture08.lab.tasks import TASKS
from lecture08.show.sentences import Text

COMMONEST = 8  # mistakes in the summary
SAVED = "grades.csv", "gradebook.csv", "summary.txt", "feedback"
TIME_OUTS = "too_slow", "waits"
NO_LESSON_HELPS = "passed", "not_started", "not_run", "does_not_load", "crashes", *TIME_OUTS
Class = Sequence[tuple[Submission, Marked]]


def note_on(text: Text, who: Submission, marked: Marked) -> str:
    """What the lecturer may want to look at."""
    said = [text(note["id"], **note["values"]) for note in who.notes + marked.notes]
    for name, found in marked.outcomes.items():
        if found["id"] in TIME_OUTS:
            said.append(f"{name}: {text(found['id'], **found['values'])}")
        elif found["id"] == "does_not_load":
            said.append(text("does_not_load"))
    return " ".join(dict.fromkeys(said))


def grades(rows: Class, text: Text) -> bytes:
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(
        ["student", "id", *rows[0][1].out_of, "total", "note", "file", "digest", "late"]
    )
    for who, marked in rows:
        marks = [str(found["marks"]) for found in marked.outcomes.values()]
        cells = [who.student, who.id, *marks, str(marked.total), note_on(text, who, marked)]
        cells += [who.main.path, who.main.digest] if who.main else ["", ""]
        writer.writerow(map(inert, [*cells, "yes" if paths.is_late(who.file) else ""]))
    return table.getvalue().encode("utf-8-sig")


def safe_name(name: str) -> str:
    """One that every system allows."""
    name = re.sub(r'[<>:"/\\|?*]|^[. ]|[. ]$', "_", printable(name))
    name = name.encode()[:200].decode(errors="ignore")
    return "_" * bool(re.fullmatch(r"((con|prn|aux|nul|com\d|lpt\d)(\..*)?)?", name, re.I)) + name


def feedback_files(rows: Class, lang: str | None, key: str) -> dict[str, bytes]:
    files, used = {}, set()
    for who, marked in rows:
        text = words.text_in(lang or words.language_of(who.main.cells if who.main else []))
        lines = [who.student, *words.notes_on(text, marked), *words.status_lines(text, marked)]
        for name, found in marked.outcomes.items():
            if found["id"] not in ("passed", "not_started") or "mean" in found["values"]:
                lines += words.section(text, "about_task", name, marked, key)
        stem = safe_name(who.feedback_name)
        names = itertools.chain([stem], (f"{stem} ({n})" for n in itertools.count(2)))
        stem = next(each for each in names if each.casefold() not in used)
        used.add(stem.casefold())
        files[f"feedback/{stem}.txt"] = ("\n".join(map(printable, lines)) + "\n").encode()
    return files


def summary(rows: Class, text: Text, key: str) -> list[str]:
    totals = [marked.total for _, marked in rows]
    out_of = rows[0][1].out_of
    most = sum(out_of.values())
    lines = [text("class_marks", n=len(totals), mean=sum(totals) / len(totals), most=most)]
    found = Counter((name, each["id"]) for _, m in rows for name, each in m.outcomes.items())
    mistakes = [(pair, n) for pair, n in found.most_common() if pair[1] not in NO_LESSON_HELPS]
    lines += [text("commonest")] * bool(mistakes)
    for (name, id), n in mistakes[:COMMONEST]:
        lesson = "02" if id == "uniform_rates" else TASKS[name].lesson
        lines.append(
            "  " + text("common", n=n, name=name, mistake=words.label(text, id), lesson=lesson)
        )
    if unstarted := [f"{name} ({n})" for name in out_of if (n := found[name, "not_started"])]:
        lines.append(text("unstarted", tasks=unstarted))
    if noted := sum(bool(note_on(text, *row)) for row in rows):
        lines.append(text("see_notes", n=noted))
    digest = hashlib.sha256(key.encode(errors="surrogateescape")).hexdigest()[:12]
    return [*lines, text("marked_with" if key else "marked_without", v=__version__, digest=digest)]


def save(out: Path, contents: Mapping[str, bytes]) -> Path | None:
    """Earlier results may hold a lecturer's edits, so they move to a new folder, which is returned.

    They stay where they are until all the new ones are written.
    """
    with writing(f"--out {out}"), tempfile.TemporaryDirectory(dir=out, prefix=".") as draft:
        Path(draft, "feedback").mkdir()
        for name, content in contents.items():
            Path(draft, name).write_bytes(content)
        earlier = None
        if old := [out / name for name in SAVED if (out / name).exists()]:
            taken = [re.fullmatch(r"earlier-(\d+)", path.name) for path in out.iterdir()]
            earlier = out / f"earlier-{max((int(m[1]) for m in taken if m), default=0) + 1}"
            earlier.mkdir()
            for path in old:
                path.rename(earlier / path.name)
        for path in list(Path(draft).iterdir()):
            path.rename(out / path.name)
    return earlier
