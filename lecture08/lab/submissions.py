"""Sorting a class's files into submissions, each of which becomes a row of grades.csv.

Files are never joined on a guess: an extra row costs the lecturer a minute, but a wrong join costs
a student their marks. Only a roster, Moodle's id, or one name in one folder joins two labs.

A *lab* here is a file that defines one of the tasks. An *extra* is any other file.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from lecture08.lab import paths, work
from lecture08.lab.handed_in import File
from lecture08.lab.matching import Match
from lecture08.lab.roster import Student
from lecture08.lab.tasks import Outcome, outcome
from lecture08.show.sentences import first_few

# In a folder that the class shares, these are the lecturer's files or the course site's.
NOT_A_SUBMISSION = re.compile(r"(roster|grades|gradebook)\.\w+|worksheet\.md|index\.html", re.I)
MAX_FILES_NAMED = 3  # A note names this many files of other submissions.


@dataclass(eq=False)
class Submission:
    """The files that are taken to be one student's, and who that student is."""

    files: list[File]
    on_roster: Student | None = None  # The student's entry in the lecturer's gradebook, if found.
    group: str = ""  # The name of the student's group, if the files are its.
    student: str = ""  # The student's name.
    id: str = ""
    found_by: Literal["roster", "moodle", "canvas", "path"] = "path"
    feedback_name: str = ""  # The name of the student's feedback file, without its ending.
    notes: list[Outcome] = field(default_factory=list)  # Only the lecturer sees these.

    @cached_property
    def main(self) -> File | None:
        """The file whose marks count, if any has code. Before the marking, it is the fullest."""
        return next(iter(work.labs_of_latest_attempt(self.files)), None)

    @property
    def file(self) -> File:
        """The file that the row is named after."""
        return self.main or self.files[0]

    @property
    def name_is_a_guess(self) -> bool:
        return self.found_by in ("path", "canvas")


def may_be_a_lab(file: File) -> bool:
    """Whether the file defines a task, or cannot be read and so might."""
    return bool(file.outline.defined or file.problem)


def goes_with(extra: File, lab: File, only_lab_in_folder: bool) -> bool:
    """Whether `extra`, a file that defines no task, was handed in together with `lab`."""
    canvas_student = paths.like_canvas(extra)
    if canvas_student:
        return canvas_student == paths.like_canvas(lab)

    name = paths.stem(extra.name)
    # Blackboard adds NAME.txt, a receipt, to each student's NAME_lab.py.
    is_receipt = extra.name.endswith(".txt") and lab.name.startswith(f"{name}_")
    has_same_stem = name == paths.stem(lab.name)
    if extra.folder == lab.folder and (has_same_stem or is_receipt):
        return True
    if not lab.folder:  # The top folder is the whole class's.
        return False
    has_own_folder = only_lab_in_folder or paths.has_generic_name(lab)
    return has_own_folder and extra.is_under(lab.folder)


def group_by_student(
    files: Sequence[File], matches: Mapping[File, Match]
) -> tuple[list[Submission], list[File]]:
    """Group the labs and the files whose student is known. Also return the files left over."""
    submissions: dict[Hashable, Submission] = {}
    extras = []
    for file in files:
        match = matches.get(file, Match())
        for student in match.students:
            submission = submissions.setdefault(student, Submission([], on_roster=student))
            submission.files.append(file)
            submission.group = submission.group or match.group
        if match.students:
            continue
        in_moodle = paths.in_moodle(file)
        if in_moodle or may_be_a_lab(file):
            # Without Moodle's id, this joins only lab.py and lab.ipynb in one folder.
            key = in_moodle or (file.folder, paths.stem(file.name).casefold())
            submissions.setdefault(key, Submission([])).files.append(file)
        else:
            extras.append(file)
    return list(submissions.values()), extras


def unclaimed_extras(extras: Sequence[File], labs: Mapping[File, Submission]) -> list[File]:
    """Return the extra files that no lab imports, and that were handed in with no lab.

    Where only the folder ties a file to a lab, it may be a classmate's, so the lab gets a note.
    """
    labs_in_folder = Counter(lab.folder for lab in labs)
    helpers: set[File] = set()
    for lab in labs:
        helpers.update(work.helpers_of(lab, extras).values())

    unclaimed = []
    for extra in extras:
        if extra in helpers:
            continue
        for lab, submission in labs.items():
            if goes_with(extra, lab, only_lab_in_folder=labs_in_folder[lab.folder] == 1):
                owner_is_clear = paths.has_generic_name(lab) or paths.like_canvas(lab)
                if lab.folder and not owner_is_clear:
                    submission.notes.append(outcome("also_there", file=extra.path))
                break
        else:
            unclaimed.append(extra)
    return unclaimed


def submissions_without_a_lab(unclaimed: Sequence[File], labs: Sequence[File]) -> list[Submission]:
    """Make rows for students who may have handed in only something else, such as a .docx."""
    folders_above_a_lab = {lab.parts[:depth] for lab in labs for depth in range(len(lab.parts))}
    groups = defaultdict[Hashable, list[File]](list)
    for file in unclaimed:
        canvas_student = paths.like_canvas(file)
        if canvas_student:
            groups[canvas_student].append(file)
        elif file.folder in folders_above_a_lab:  # The folder is shared, so go by the file's name.
            if not NOT_A_SUBMISSION.fullmatch(file.name):
                groups[paths.bare_parts(file)].append(file)
        else:
            groups[file.folder].append(file)
    return [Submission(group) for group in groups.values()]


def group_into_submissions(
    files: Sequence[File], matches: Mapping[File, Match]
) -> list[Submission]:
    submissions, extras = group_by_student(files, matches)
    labs = {row.file: row for row in submissions if may_be_a_lab(row.file)}
    unclaimed = unclaimed_extras(extras, labs)
    return submissions + submissions_without_a_lab(unclaimed, list(labs))


def name_from_path(file: File, common_parts: set[str]) -> str:
    """Make a name from the parts of the path that are not generic, and not in everyone's path."""
    parts = paths.bare_parts(file)
    specific = [part for part in parts if not paths.GENERIC_NAME.fullmatch(part)]
    if not specific:
        return "/".join(dict.fromkeys(parts))
    distinctive = [part for part in specific if part not in common_parts]
    if not distinctive:
        return specific[-1]
    return "/".join(dict.fromkeys(distinctive))


def give_names(submissions: Sequence[Submission]) -> None:
    """Name each student from the roster, or else from the course site, or else from the path."""
    files = [submission.file for submission in submissions]
    labs = [file for file in files if may_be_a_lab(file)] or files
    common_parts = set.intersection(*(set(paths.bare_parts(lab)) for lab in labs))
    for submission in submissions:
        file = submission.file
        submission.student = name_from_path(file, common_parts)
        submission.feedback_name = paths.feedback_name(file, submission.student)
        person = submission.on_roster or paths.in_moodle(file) or paths.like_canvas(file)
        if person is None:
            continue
        submission.student = person.name
        submission.id = person.id
        if submission.on_roster:
            submission.found_by = "roster"
        elif paths.in_moodle(file):
            submission.found_by = "moodle"
        else:
            submission.found_by = "canvas"


def make_names_unique(submissions: Sequence[Submission]) -> None:
    """Where a guessed name fits several rows, use the whole path instead."""
    uses = Counter((submission.student, submission.id) for submission in submissions)
    for submission in submissions:
        name_is_shared = uses[submission.student, submission.id] > 1
        if name_is_shared and submission.name_is_a_guess:
            submission.student = "/".join(paths.bare_parts(submission.file))
            submission.id = ""
            submission.found_by = "path"


def note_others(submission: Submission, note_id: str, others: set[Submission]) -> None:
    """Add a note that names the files of the other submissions, if there are any."""
    # The members of a group share their file.
    names = sorted({other.file.path for other in others if other.file is not submission.file})
    if names:
        submission.notes.append(outcome(note_id, files=first_few(names, MAX_FILES_NAMED)))


def name_prefixes(file: File) -> list[tuple[str, ...]]:
    """Return the first word of the name in the path, the first two, and so on to the whole name."""
    parts = paths.bare_parts(file)
    if paths.has_generic_name(file):
        parts = parts[:-1]
    words = paths.like_canvas(file) or paths.words_of("/".join(parts))
    return [words[:length] for length in range(1, len(words) + 1)]


def note_possible_duplicates(submissions: Sequence[Submission]) -> None:
    """Note rows that may be one student, as one name starts the other: ann.py and ann (1).py."""
    prefixes_of = {}
    by_whole_name = defaultdict(set)
    by_prefix = defaultdict(set)
    for submission in submissions:
        prefixes = name_prefixes(submission.file)
        if not prefixes:
            continue
        prefixes_of[submission] = prefixes
        whole_name = prefixes[-1]
        by_whole_name[whole_name].add(submission)
        for prefix in prefixes:
            by_prefix[prefix].add(submission)

    for submission, prefixes in prefixes_of.items():
        whole_name = prefixes[-1]
        alike = set(by_prefix[whole_name])  # Their names start with this one.
        for prefix in prefixes:
            alike |= by_whole_name[prefix]  # This name starts with theirs.
        if not submission.name_is_a_guess:  # Two known students are never the same one.
            alike = {other for other in alike if other.name_is_a_guess}
        note_others(submission, "may_be_the_same", alike)


def note_identical(submissions: Sequence[Submission]) -> None:
    """Note rows whose code is identical. Blank labs are all alike, and get no note."""
    by_code = defaultdict(set)
    for submission in submissions:
        if submission.file.outline.begun:
            by_code[tuple(submission.file.cells)].add(submission)
    for identical in by_code.values():
        for submission in identical:
            note_others(submission, "identical", identical)


def submissions_of(files: Sequence[File], matches: Mapping[File, Match]) -> list[Submission]:
    """Return the submissions, in order of name. `matches` is empty without a roster."""
    submissions = group_into_submissions(files, matches)
    give_names(submissions)
    make_names_unique(submissions)
    note_possible_duplicates(submissions)
    return sorted(submissions, key=lambda submission: (submission.student, submission.id))
