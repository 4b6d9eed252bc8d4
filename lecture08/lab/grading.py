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
from lecture08.lab import (
    best,
    confinement,
    handed_in,
    matching,
    process,
    results,
    runner,
    source,
    submissions,
    words,
    work,
)
from lecture08.lab.handed_in import File
from lecture08.lab.matching import Match
from lecture08.lab.results import Row
from lecture08.lab.roster import Roster
from lecture08.lab.runner import Marked
from lecture08.lab.submissions import Submission
from lecture08.lab.tasks import MARKS, Marks, outcome
from lecture08.lab.work import Work
from lecture08.show.progress import progress
from lecture08.show.sentences import Text, first_few

MAX_WORKERS = 8  # At most this many files are marked at once.
MAX_ABSENT_NAMED = 10  # Of the students with no file, the summary names this many.
CANNOT_CONFINE = (
    "this system cannot keep the students' code away from your files, which needs Linux's "
    "Landlock; grade in a Linux container or in WSL, or add --unconfined to take the risk"
)


def works_of(
    class_list: Sequence[Submission], files: Sequence[File]
) -> dict[Submission, dict[File, Work]]:
    """Gather each student's labs, which may import their own files and any that are nobody's."""
    claimed = {file for submission in class_list for file in submission.files}
    unclaimed = [file for file in files if file.is_code and file not in claimed]
    works = {}
    for submission in class_list:
        labs = work.labs_of_latest_attempt(submission.files)
        works[submission] = work.distinct_works(labs, submission.files + unclaimed)
    return works


def mark_all(
    works: Mapping[File, Work], key: str, lang: str, marks: Marks, confined: bool
) -> dict[File, Marked]:
    """Mark the files in parallel. Then try again, one at a time, those that ran out of time."""
    pool = ThreadPoolExecutor(min(CORES, MAX_WORKERS))
    try:
        jobs = {
            file: pool.submit(runner.mark, lab, list(marks), key, confined)
            for file, lab in works.items()
        }
        with progress(len(jobs), lang, "working") as advance:
            for job in as_completed(jobs.values()):
                job.result()  # An error, such as a full disk, stops the rest at once.
                advance()
    finally:
        process.stopping.set()  # After an error or Ctrl-C, this ends the workers that still run.
        pool.shutdown(cancel_futures=True)
        process.stopping.clear()

    first_tries = {file: job.result() for file, job in jobs.items()}
    to_retry = [first for first in first_tries.values() if first.to_retry]
    if to_retry:
        print(words.text_in(lang)("trying_again", n=len(to_retry)), file=sys.stderr)
    return {
        file: runner.second_try(works[file], first, key, confined).in_course(marks)
        for file, first in first_tries.items()
    }


def mark_class(
    class_list: Sequence[Submission],
    files: Sequence[File],
    key: str,
    lang: str,
    marks: Marks,
    confined: bool,
) -> list[Row]:
    """Mark each student's labs, and let the best count."""
    works = works_of(class_list, files)
    to_mark = {file: labs[file] for labs in works.values() for file in best.to_mark(labs)}
    results = mark_all(to_mark, key, lang, marks, confined)
    rows = []
    for submission, labs in works.items():
        marked = Marked(dict.fromkeys(marks, outcome("not_started")), notes=[], out_of=marks)
        if labs:
            submission.main, marked = best.best_of(labs, results)
        notes = work.notes_on(submission.files, submission.main) + marked.notes
        rows.append(Row(submission, marked._replace(notes=notes)))
    submissions.note_identical(class_list)
    return rows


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
    text: Text, roster: Roster, class_list: Sequence[Submission], matches: Mapping[File, Match]
) -> list[str]:
    """List the unmatched files, whose rows also get a note, and the students with no file."""
    lines = []
    for submission in class_list:
        problem = matches[submission.file].problem
        if problem:
            submission.notes.append(problem)
            lines.append(text(problem["id"], **problem["values"]))

    present = {submission.on_roster for submission in class_list}
    absent = [student.name for student in roster.students if student not in present]
    if absent:
        lines.append(text("absent", n=len(absent), names=first_few(absent, MAX_ABSENT_NAMED)))
    return lines


def compare_with_course(text: Text, marks: Marks, class_list: Sequence[Submission]) -> list[str]:
    """Count the files that list other marks than the course's, and add a note to their rows."""
    count = 0
    for submission in class_list:
        listed = source.course_marks(submission.main.cells) if submission.main else None
        if listed is not None and listed != marks:
            submission.notes.append(outcome("lists_other_marks"))
            count += 1
    return [text("other_marks", n=count)] if count else []


def files_of_class(place: Path, roster: Roster | None) -> list[File]:
    """List what was handed in. The roster may lie among it, and is left out."""
    try:
        files = handed_in.files_in(place)
    except LessonError as error:  # Its message has no subject, as in "has no .py or .ipynb file".
        raise LessonError(f"{place} {error}") from None
    roster_path = roster.path.resolve() if roster else None
    return [file for file in files if place.joinpath(*file.parts).resolve() != roster_path]


def require_a_match(
    roster: Roster, class_list: Sequence[Submission], matches: Mapping[File, Match]
) -> None:
    if not any(submission.on_roster for submission in class_list):
        problem = matches[class_list[0].file].problem
        assert problem
        cause = words.text_in("en")(problem["id"], **problem["values"])
        raise LessonError(f"--roster {roster.path} matches none of the files. {cause}")


def warnings_for(confined: bool, key: str) -> list[str]:
    """The keys of the sentences that say what the lecturer risks."""
    warnings = []
    if not confined:
        warnings.append("unconfined")
    elif confinement.landlock_version() < confinement.FIRST_WITH_TCP:
        warnings.append("network_is_open")
    if not key:
        warnings.append("no_key")
    return warnings


def gradebook(text: Text, roster: Roster, rows: Sequence[Row], marks: Marks) -> tuple[bytes, str]:
    """Return the roster with the totals filled in, and a line that says what they are out of."""
    totals = {}
    for submission, marked in rows:
        if submission.on_roster:
            totals[submission.on_roster] = marked.total
    out_of = sum(marks.values())
    key = "scaled_to" if roster.maximum else "not_scaled"
    return roster.with_marks(totals, out_of), text(key, most=out_of, maximum=roster.maximum)


def grade(
    place: Path,
    key: str,
    out: Path,
    lang: str | None = None,
    roster_file: Path | None = None,
    column: str | None = None,
    marks: Marks = MARKS,
    confined: bool = True,
) -> None:
    """Mark every student in a folder or a zip, and save the results in `out`.

    Without `lang`, each student's feedback is in the language of their own file.
    """
    text = words.text_in(lang or "en")
    if confined and not confinement.landlock_version():
        raise LessonError(CANNOT_CONFINE)
    if column is not None and roster_file is None:
        raise LessonError("--column needs --roster, the gradebook that has that column")
    roster = Roster(roster_file, column) if roster_file else None
    files = files_of_class(place, roster)
    matches = matching.matches(roster, files) if roster else {}
    class_list = submissions.submissions_of(files, matches)

    opening = head_count(text, class_list)
    if roster:
        require_a_match(roster, class_list, matches)
        opening += compare_with_roster(text, roster, class_list, matches)
    opening += compare_with_course(text, marks, class_list)
    prepare(str(out))  # If the folder cannot be written, say so before the marking begins.
    print("\n".join(opening), flush=True)
    for warning in warnings_for(confined, key):
        print(text(warning), file=sys.stderr)

    rows = mark_class(class_list, files, key, text.lang, marks, confined)
    summary = results.summary(rows, text, key)
    contents = results.feedback_files(rows, lang, key)
    contents["grades.csv"] = results.grades(rows, text)
    if roster and column is not None:
        contents["gradebook.csv"], on_the_scale = gradebook(text, roster, rows, marks)
        summary.append(on_the_scale)
    contents["summary.txt"] = "\n".join([*opening, *summary, ""]).encode()
    earlier_folder = results.save(out, contents)
    print("\n".join(summary))
    if earlier_folder:
        print(text("moved_earlier", folder=str(earlier_folder)))
    saved = [name for name in results.SAVED if (out / name).exists()]
    print(text("graded", folder=str(out), files=saved))
