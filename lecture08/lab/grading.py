"""The lecturer's command: `lecture08 grade`."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from lecture08.errors import LessonError, prepare
from lecture08.knobs import CORES
from lecture08.lab import handed_in, results, runner, source, submissions, words, work
from lecture08.lab.handed_in import File
from lecture08.lab.roster import Roster, Student
from lecture08.lab.runner import Marked
from lecture08.lab.submissions import Submission
from lecture08.lab.tasks import MARKS, Marks, outcome
from lecture08.lab.work import Work
from lecture08.show.progress import progress
from lecture08.show.sentences import Text, first_few


def works_of(found: Sequence[Submission], files: Sequence[File]) -> list[Work]:
    """A student may import their own files, and those that are in nobody's row."""
    in_a_row = {file for each in found for file in each.files}
    free = [file for file in files if file.is_code and file not in in_a_row]
    return [
        work.work_in(each.main, each.files + free) if each.main else Work([], {}) for each in found
    ]


def mark(each: Work, key: str, marks: Marks) -> Marked:
    if not each.cells:
        return Marked(dict.fromkeys(marks, outcome("not_started")), [])
    return runner.mark(each, list(marks), key)


def mark_all(works: Sequence[Work], key: str, lang: str, marks: Marks) -> list[Marked]:
    pool = ThreadPoolExecutor(min(CORES, 8))
    try:
        jobs = [pool.submit(mark, each, key, marks) for each in works]
        with progress(len(jobs), lang, "working") as advance:
            for job in as_completed(jobs):
                job.result()  # a full disk stops the rest at once
                advance()
    finally:
        runner.stopping.set()
        pool.shutdown(cancel_futures=True)
        runner.stopping.clear()
    marked = [job.result() for job in jobs]
    if unsure := sum(bool(each.unsure) for each in marked):
        print(words.text_in(lang)("trying_again", n=unsure), file=sys.stderr)
    return [
        runner.second_try(each, first, key).in_course(marks)
        for each, first in zip(works, marked, strict=True)
    ]


def head_count(text: Text, found: Sequence[Submission]) -> list[str]:
    ways = Counter(each.found_by for each in found)
    counted = [text(f"found_by_{way}", n=count) for way, count in ways.most_common()]
    lines = [text("students_found", n=len(found), ways=counted)]
    if doubles := sum(any(n["id"] == "may_be_the_same" for n in each.notes) for each in found):
        lines.append(text("possible_doubles", n=doubles))
    return lines


def against_roster(
    text: Text, roster: Roster, found: Sequence[Submission], matches: Mapping[File, list[Student]]
) -> list[str]:
    """Lists the files that the roster does not settle, and notes that in their rows."""
    lines = []
    for each in (each for each in found if not each.on_roster):
        names = [f"{student.name} ({student.id})" for student in matches[each.file]]
        id = "several_on_roster" if names else "not_on_roster"
        each.notes.append(outcome(id, file=each.file.path, names=names[:5]))
        lines.append(text(id, **each.notes[-1]["values"]))
    present = {each.on_roster for each in found}
    # Canvas's "Points Possible" is a row with no id.
    people = [student for student in roster.students if student.id] or roster.students
    if absent := [student.name for student in people if student not in present]:
        lines.append(text("absent", n=len(absent), names=first_few(absent, 10)))
    return lines


def against_marks(
    text: Text, marks: Marks, found: Sequence[Submission], works: Sequence[Work]
) -> list[str]:
    """Counts the files that list other marks than the course's, and notes that in their rows."""
    count = 0
    for submission, its_work in zip(found, works, strict=True):
        if source.course_marks(its_work.cells) not in (None, marks):
            submission.notes.append(outcome("lists_other_marks"))
            count += 1
    return [text("other_marks", n=count)] if count else []


def grade(
    place: Path,
    key: str,
    out: Path,
    lang: str | None = None,
    roster_file: Path | None = None,
    column: str | None = None,
    marks: Marks = MARKS,
) -> None:
    """Without `lang`, each student's feedback is in the language of their own file."""
    text = words.text_in(lang or "en")
    if column is not None and roster_file is None:
        raise LessonError("--column needs --roster, the gradebook that has that column")
    roster = Roster(roster_file, column) if roster_file else None
    try:
        files = handed_in.files_in(place)
    except LessonError as error:
        raise LessonError(f"{place} {error}") from None
    matches = roster.matches(files) if roster else {}
    owners = {file: students[0] for file, students in matches.items() if len(students) == 1}
    found = submissions.submissions_of(files, owners)
    prepare(str(out))

    opening = head_count(text, found)
    opening += against_roster(text, roster, found, matches) if roster else []
    works = works_of(found, files)
    opening += against_marks(text, marks, found, works)
    print("\n".join(opening), flush=True)
    print(text("no_sandbox"), file=sys.stderr)
    if not key:
        print(text("no_key"), file=sys.stderr)
    rows = [
        (each, marked._replace(notes=work.notes_on(each.files) + marked.notes))
        for each, marked in zip(found, mark_all(works, key, text.lang, marks), strict=True)
    ]

    summary = results.summary(rows, text, key)
    contents = results.feedback_files(rows, lang, key)
    contents["summary.txt"] = "\n".join([*opening, *summary, ""]).encode()
    contents["grades.csv"] = results.grades(rows, text)
    if roster and column is not None:
        totals = {each.on_roster: marked.total for each, marked in rows if each.on_roster}
        contents["gradebook.csv"] = roster.with_marks(totals)
    earlier = results.save(out, contents)
    print("\n".join(summary))
    if earlier:
        print(text("moved_earlier", folder=str(earlier)))
    print(text("graded", folder=str(out), files=[n for n in results.SAVED if (out / n).exists()]))
