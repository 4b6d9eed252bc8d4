"""Whose file is which. An extra row costs a minute and a lost student their marks, so nothing is
joined on a guess: only by a roster, by Moodle's id, or by one name in one folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from lecture08.lab import paths, work
from lecture08.lab.handed_in import File
from lecture08.lab.roster import Student
from lecture08.lab.tasks import Outcome, outcome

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

    @property
    def file(self) -> File:
        """The one to mark, or the first if none has code."""
        return work.chosen(self.files) or self.files[0]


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
    files = {each: each.file for each in found}
    works = [file for file in files.values() if may_be_work(file)] or [*files.values()]
    shared = set.intersection(*(set(paths.steps(file)) for file in works))
    for each, file in files.items():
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
    for each, file in files.items():
        if uses[each.student, each.id] > 1 and each.found_by in ("path", "canvas"):
            each.student, each.id, each.found_by = "/".join(paths.steps(file)), "", "path"


def note_doubles(found: Sequence[Submission]) -> None:
    """Say where two rows may be one student, and where two students have the same code."""
    files = {each: each.file for each in found}
    starting, named = (defaultdict[Hashable, set[Submission]](set) for _ in range(2))
    same_code, signs = defaultdict[Hashable, set[Submission]](set), {}
    for each, file in files.items():
        steps = paths.steps(file)[:-1] if paths.names_nobody(file) else paths.steps(file)
        words = paths.like_canvas(file) or paths.words_of("/".join(steps))
        signs[each] = [words[:length] for length in range(1, len(words) + 1)]
        named[words].add(each)
        for start in signs[each]:
            starting[start].add(each)
        if file.outline.begun:
            same_code[tuple(file.cells)].add(each)

    def note(each: Submission, id: str, others: set[Submission]) -> None:
        if names := sorted(files[other].path for other in others - {each}):
            each.notes.append(outcome(id, files=names[:3] + ["…"] * (len(names) > 3)))

    for each, file in files.items():
        if signs[each]:  # one name is the start of the other, as in ann.py and ann (1).py
            alike = starting[signs[each][-1]].union(*(named[start] for start in signs[each]))
            is_known = each.found_by in ("roster", "moodle")
            unsure = {other for other in alike if other.found_by not in ("roster", "moodle")}
            note(each, "may_be_the_same", unsure if is_known else alike)
        if file.outline.begun:
            note(each, "identical", same_code[tuple(file.cells)])


def submissions_of(files: Sequence[File], owners: Mapping[File, Student]) -> list[Submission]:
    """`owners` has the files that a roster has claimed."""
    found = grouped(files, owners)
    give_names(found)
    note_doubles(found)
    return sorted(found, key=lambda each: (each.student, each.id))
