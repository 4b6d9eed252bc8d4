"""Whose file is which. An extra row costs a minute and a lost student their marks, so nothing is
joined on a guess: only by a roster, by Moodle's id, or by one name in one folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from lecture08.lab import paths, work
from lecture08.lab.handed_in import File
from lecture08.lab.roster import Student
from lecture08.lab.tasks import Outcome, outcome
from lecture08.show.sentences import first_few

NOBODYS = re.compile(r"\.(csv|tsv|xlsx?)$|(^|/)(worksheet\.md|index\.html)$", re.I)


@dataclass(eq=False)
class Submission:
    files: list[File]
    on_roster: Student | None = None
    student: str = ""
    id: str = ""
    found_by: str = "path"
    feedback_name: str = ""
    notes: list[Outcome] = field(default_factory=list)  # for the lecturer alone

    @cached_property
    def main(self) -> File | None:
        """The file to mark, if any has code."""
        return work.chosen(self.files)

    @property
    def file(self) -> File:
        """The one that the row is named after."""
        return self.main or self.files[0]


def may_be_work(file: File) -> bool:
    """It defines a task, or it cannot be read and so might."""
    return bool(file.outline.defined or file.problem)


def goes_with(file: File, other: File, is_alone: bool) -> bool:
    """Whether a file that defines no task was handed in with `other`, which does.

    `is_alone` says that no other work is in the folder of `other`.
    """
    if (site := paths.like_canvas(file)) and site != paths.like_canvas(other):
        return False
    folder, name = other.parts[:-1], paths.steps(file)[-1]
    is_receipt = file.path.endswith(".txt") and other.parts[-1].startswith(f"{name}_")
    if site or (file.parts[:-1] == folder and (name == paths.steps(other)[-1] or is_receipt)):
        return True
    is_own_folder = bool(folder) and (is_alone or paths.names_nobody(other))
    return is_own_folder and file.parts[: len(folder)] == folder


def grouped(files: Sequence[File], owners: Mapping[File, Student]) -> list[Submission]:
    groups, others = defaultdict[Hashable, list[File]](list), []
    for file in files:
        if known := owners.get(file) or paths.in_moodle(file):
            groups[known].append(file)
        elif may_be_work(file):
            groups[file.parts[:-1], paths.steps(file)[-1].casefold()].append(file)
        elif not NOBODYS.search(file.path):
            others.append(file)
    found = [Submission(own, owners.get(own[0])) for own in groups.values()]

    works = {each.file: each for each in found if may_be_work(each.file)}
    in_folder = Counter(file.parts[:-1] for file in works)
    has_work = {file.parts[:depth] for file in works for depth in range(len(file.parts))}
    helpers = {helper for file in works for helper in work.helpers_of(file, others).values()}
    left = defaultdict[Hashable, list[File]](list)
    for file in (file for file in others if file not in helpers):
        main = next((w for w in works if goes_with(file, w, in_folder[w.parts[:-1]] == 1)), None)
        if main is None:  # perhaps a student who handed in something else
            folder = file.parts[:-1]
            is_shared = folder in has_work
            left[paths.like_canvas(file) or (paths.steps(file) if is_shared else folder)].append(
                file
            )
        elif main.parts[:-1] and not paths.names_nobody(main) and not paths.like_canvas(main):
            works[main].notes.append(outcome("also_there", file=file.path))
    return found + [Submission(own) for own in left.values()]


def give_names(found: Sequence[Submission]) -> None:
    """A course site's name, or else what is particular to the path."""
    files = [each.file for each in found]
    works = [file for file in files if may_be_work(file)] or files
    shared = set.intersection(*(set(paths.steps(file)) for file in works))
    for each, file in zip(found, files, strict=True):
        steps = [s for s in paths.steps(file) if not paths.NAMES_NOBODY.fullmatch(s)]
        own = [step for step in steps if step not in shared] or steps[-1:] or paths.steps(file)
        each.student = "/".join(dict.fromkeys(own))
        each.feedback_name = paths.for_feedback(file, each.student)
        if each.on_roster:
            each.student, each.id, each.found_by = each.on_roster.name, each.on_roster.id, "roster"
        elif site := paths.in_moodle(file):
            (each.student, each.id), each.found_by = site, "moodle"
        elif site := paths.like_canvas(file):
            (each.student, each.id), each.found_by = site, "canvas"
    uses = Counter((each.student, each.id) for each in found)
    for each, file in zip(found, files, strict=True):
        if uses[each.student, each.id] > 1 and each.found_by in ("path", "canvas"):
            each.student, each.id, each.found_by = "/".join(paths.steps(file)), "", "path"


def note_others(each: Submission, id: str, others: set[Submission]) -> None:
    if names := sorted(other.file.path for other in others - {each}):
        each.notes.append(outcome(id, files=first_few(names, 3)))


def starts_of(file: File) -> list[tuple[str, ...]]:
    """The first word of the name in its path, the first two, and so on up to the whole name."""
    steps = paths.steps(file)[:-1] if paths.names_nobody(file) else paths.steps(file)
    words = paths.like_canvas(file) or paths.words_of("/".join(steps))
    return [words[:length] for length in range(1, len(words) + 1)]


def note_doubles(found: Sequence[Submission]) -> None:
    """Two rows may be one student if one name starts the other, as in ann.py and ann (1).py."""
    names = {each: starts for each in found if (starts := starts_of(each.file))}
    called, starting_with = defaultdict(set), defaultdict(set)
    for each, starts in names.items():
        called[starts[-1]].add(each)
        for start in starts:
            starting_with[start].add(each)
    known = {each for each in found if each.found_by in ("roster", "moodle")}
    for each, starts in names.items():
        alike = starting_with[starts[-1]].union(*(called[start] for start in starts))
        note_others(each, "may_be_the_same", alike - known if each in known else alike)


def note_identical(found: Sequence[Submission]) -> None:
    """Blank labs are all alike, and get no note."""
    having = defaultdict(set)
    for each in found:
        if each.file.outline.begun:
            having[tuple(each.file.cells)].add(each)
    for same in having.values():
        for each in same:
            note_others(each, "identical", same)


def submissions_of(files: Sequence[File], owners: Mapping[File, Student]) -> list[Submission]:
    """`owners` has the files that a roster has claimed."""
    found = grouped(files, owners)
    give_names(found)
    note_doubles(found)
    note_identical(found)
    return sorted(found, key=lambda each: (each.student, each.id))
