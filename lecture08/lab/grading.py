"""The lecturer's command: `lecture08 grade`, which marks a whole class's files.

A *submission* is the files that are taken to be one student's, and becomes a row of grades.csv.
The *roster* is the course site's gradebook. `key` is the lecturer's secret, which seeds the checks.
"""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from lecture08.errors import LessonError, prepare
from lecture08.knobs import CORES
from lecture08.lab import handed_in, process, results, runner, source, submissions, words, work
from lecture08.lab.handed_in import File
from lecture08.lab.results import Row
from lecture08.lab.roster import Roster, Student
from lecture08.lab.runner import Marked
from lecture08.lab.submissions import Submission
from lecture08.lab.tasks import MARKS, Marks, outcome
from lecture08.lab.work import Work
from lecture08.show.progress import progress
from lecture08.show.sentences import Text, first_few

MAX_WORKERS = 8  # At most this many files are marked at once.
MAX_MATCHES_NAMED = 5  # Of the students whom one file matches, a note names this many.
MAX_ABSENT_NAMED = 10  # Of the students with no file, the summary names this many.


def works_of(class_list: Sequence[Submission], files: Sequence[File]) -> list[Work]:
    """Gather each student's code, which may import their own files and any that are nobody's."""
    claimed = {file for submission in class_list for file in submission.files}
    unclaimed = [file for file in files if file.is_code and file not in claimed]
    works = []
    for submission in class_list:
        if submission.main:
            works.append(work.work_in(submission.main, submission.files + unclaimed))
        else:
            works.append(Work(cells=[], helpers={}))
    return works


def mark_one(lab: Work, key: str, marks: Marks) -> Marked:
    if not lab.cells:
        return Marked(dict.fromkeys(marks, outcome("not_started")), notes=[])
    return runner.mark(lab, list(marks), key)


def mark_all(works: Sequence[Work], key: str, lang: str, marks: Marks) -> list[Marked]:
    """Mark the files in parallel. Then try again, one at a time, those that ran out of time."""
    pool = ThreadPoolExecutor(min(CORES, MAX_WORKERS))
    try:
        jobs = [pool.submit(mark_one, lab, key, marks) for lab in works]
        with progress(len(jobs), lang, "working") as advance:
            for job in as_completed(jobs):
                job.result()  # An error, such as a full disk, stops the rest at once.
                advance()
    finally:
        process.stopping.set()  # After an error or Ctrl-C, this ends the workers that still run.
        pool.shutdown(cancel_futures=True)
        process.stopping.clear()

    first_tries = [job.result() for job in jobs]
    to_retry = [first for first in first_tries if first.to_retry]
    if to_retry:
        print(words.text_in(lang)("trying_again", n=len(to_retry)), file=sys.stderr)
    return [
        runner.second_try(lab, first, key).in_course(marks)
        for lab, first in zip(works, first_tries, strict=True)
    ]


def head_count(text: Text, class_list: Sequence[Submission]) -> list[str]:
    """Say how many students were found, and how."""
    counts = Counter(submission.found_by for submission in class_list)
    ways = [text(f"found_by_{way}", n=count) for way, count in counts.most_common()]
    lines = [text("students_found", n=len(class_list), ways=ways)]
    notes = Counter(note["id"] for submission in class_list for note in submission.notes)
    if notes["may_be_the_same"]:
        lines.append(text("possible_doubles", n=notes["may_be_the_same"]))
    return lines


def compare_with_roster(
    text: Text,
    roster: Roster,
    class_list: Sequence[Submission],
    matches: Mapping[File, list[Student]],
) -> list[str]:
    """List the unmatched files, whose rows also get a note, and the students with no file."""
    lines = []
    for submission in class_list:
        if submission.on_roster:
            continue
        names = [f"{student.name} ({student.id})" for student in matches[submission.file]]
        id = "several_on_roster" if names else "not_on_roster"
        note = outcome(id, file=submission.file.path, names=names[:MAX_MATCHES_NAMED])
        submission.notes.append(note)
        lines.append(text(id, **note["values"]))

    present = {submission.on_roster for submission in class_list}
    # Canvas adds a row "Points Possible", which has no id and is no student.
    people = [student for student in roster.students if student.id] or roster.students
    absent = [student.name for student in people if student not in present]
    if absent:
        lines.append(text("absent", n=len(absent), names=first_few(absent, MAX_ABSENT_NAMED)))
    return lines


def compare_with_course(
    text: Text, marks: Marks, class_list: Sequence[Submission], works: Sequence[Work]
) -> list[str]:
    """Count the files that list other marks than the course's, and add a note to their rows."""
    count = 0
    for submission, lab in zip(class_list, works, strict=True):
        listed = source.course_marks(lab.cells)
        if listed is not None and listed != marks:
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
    """Mark every student in a folder or a zip, and save the results in `out`.

    Without `lang`, each student's feedback is in the language of their own file.
    """
    text = words.text_in(lang or "en")
    if column is not None and roster_file is None:
        raise LessonError("--column needs --roster, the gradebook that has that column")
    roster = Roster(roster_file, column) if roster_file else None
    try:
        files = handed_in.files_in(place)
    except LessonError as error:  # Its message has no subject, as in "has no .py or .ipynb file".
        raise LessonError(f"{place} {error}") from None
    matches = roster.matches(files) if roster else {}
    # A file has an owner only if exactly one student on the roster matches it.
    owners = {file: students[0] for file, students in matches.items() if len(students) == 1}
    class_list = submissions.submissions_of(files, owners)
    prepare(str(out))  # If the folder cannot be written, say so before the marking begins.

    opening = head_count(text, class_list)
    if roster:
        opening += compare_with_roster(text, roster, class_list, matches)
    works = works_of(class_list, files)
    opening += compare_with_course(text, marks, class_list, works)
    print("\n".join(opening), flush=True)
    print(text("no_sandbox"), file=sys.stderr)
    if not key:
        print(text("no_key"), file=sys.stderr)

    rows = []
    for submission, marked in zip(class_list, mark_all(works, key, text.lang, marks), strict=True):
        notes = work.notes_on(submission.files) + marked.notes
        rows.append(Row(submission, marked._replace(notes=notes)))

    summary = results.summary(rows, text, key)
    contents = results.feedback_files(rows, lang, key)
    contents["summary.txt"] = "\n".join([*opening, *summary, ""]).encode()
    contents["grades.csv"] = results.grades(rows, text)
    if roster and column is not None:
        totals = {}
        for submission, marked in rows:
            if submission.on_roster:
                totals[submission.on_roster] = marked.total
        contents["gradebook.csv"] = roster.with_marks(totals)
    earlier_folder = results.save(out, contents)
    print("\n".join(summary))
    if earlier_folder:
        print(text("moved_earlier", folder=str(earlier_folder)))
    saved = [name for name in results.SAVED if (out / name).exists()]
    print(text("graded", folder=str(out), files=saved))
