"""Which students of the roster a handed-in file belongs to.

A *prefix* is what Moodle or Canvas puts before a file's name: a name and an id. Where there is
one, it alone decides, since the rest of the path is the student's own choice. Any other file is
that of the student whose *identifier* stands in its path: an id, a user name or the name.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lecture08.lab import paths
from lecture08.lab.handed_in import File
from lecture08.lab.paths import SiteStudent, squeezed
from lecture08.lab.roster import Roster, Student, spellings_of
from lecture08.lab.tasks import Outcome, outcome

MAX_NAME_WORDS = 12  # An identifier may span this many words of a path.
MAX_MATCHES_NAMED = 5  # Of the students whom one file matches, a note names this many.
# The identifiers that stand in a text, each with the positions of the words that it covers.
Hits = dict[str, set[int]]


class Match(NamedTuple):
    """Whose file it is: one student's, a group's, or nobody's because of a `problem`."""

    students: Sequence[Student] = ()
    group: str = ""
    problem: Outcome | None = None


def word_runs(words: Sequence[str]) -> Iterator[tuple[str, range]]:
    """Yield every run of consecutive words, joined up, with the words' positions."""
    for start in range(len(words)):
        for end in range(start + 1, min(start + MAX_NAME_WORDS, len(words)) + 1):
            run = "".join(words[start:end])
            is_one_word = end == start + 1
            if is_one_word or not run.isdigit():  # 30 and 3 do not make the id 303.
                yield run, range(start, end)


def the_only_one(students: Sequence[Student], file: File) -> Match:
    if len(students) == 1:
        return Match(students)
    names = [f"{student.name} ({student.id})" for student in students[:MAX_MATCHES_NAMED]]
    id = "several_on_roster" if students else "not_on_roster"
    return Match(problem=outcome(id, file=file.path, names=names))


def names_agree(in_prefix: str, on_roster: str) -> bool:
    """Whether two names may be one person's. One may have more words, such as a middle name."""
    if squeezed(in_prefix) in spellings_of(on_roster):
        return True
    first, second = set(paths.words_of(in_prefix)), set(paths.words_of(on_roster))
    return bool(first and second) and (first <= second or second <= first)


class Matcher:
    """Matches the files of one class with one roster."""

    def __init__(self, roster: Roster, files: Sequence[File]) -> None:
        self.roster = roster
        self.by_identifier = defaultdict[str, list[Student]](list)
        for student in roster.students:
            for identifier in student.identifiers:
                self.by_identifier[identifier].append(student)
        self.prefixes = {file: paths.in_moodle(file) or paths.like_canvas(file) for file in files}
        self.ids_by_name = defaultdict[str, set[str]](set)  # of the prefixes
        for prefix in filter(None, self.prefixes.values()):
            self.ids_by_name[squeezed(prefix.name)].add(prefix.id)
        self.hits = {file: self.hits_in(paths.telling_part(file)) for file in files}
        self.accidental = self.accidental_identifiers(self.hits.values())

    def match(self, file: File) -> Match:
        prefix = self.prefixes[file]
        if prefix is None:
            return the_only_one(self.in_path(file), file)
        name = squeezed(prefix.name)
        if name in self.roster.groups:
            return self.of_group(prefix, file)
        if prefix.site == self.roster.site:
            return self.by_sites_id(prefix, file)
        return self.by_name_in_prefix(prefix, file)

    # A file with a prefix.

    def of_group(self, prefix: SiteStudent, file: File) -> Match:
        """The number in a group's prefix is no student's id, so the name decides."""
        name = squeezed(prefix.name)
        if prefix.site == "moodle" and len(self.ids_by_name[name]) > 1:
            return Match(problem=outcome("same_name_twice", file=file.path, name=prefix.name))
        return Match(self.roster.groups[name], group=prefix.name)

    def by_sites_id(self, prefix: SiteStudent, file: File) -> Match:
        """The roster has the site's own ids. The name in the prefix must agree with that row's."""
        with_that_id = [
            each for each in self.roster.students if each.site_id == squeezed(prefix.id)
        ]
        match = the_only_one(with_that_id, file)
        if match.problem:
            return match
        [student] = with_that_id
        is_anonymous = squeezed(prefix.name) == self.roster.word_for_participant
        if is_anonymous or names_agree(prefix.name, student.name):
            return match
        problem = outcome(
            "name_disagrees", file=file.path, number=prefix.id, name=prefix.name, other=student.name
        )
        return Match(problem=problem)

    def by_name_in_prefix(self, prefix: SiteStudent, file: File) -> Match:
        """The roster lacks the site's ids, and its own numbers have nothing to do with those."""
        named = self.students_called(prefix.name)
        if len(named) > 1:  # The lecturer may have added an id to the file's own name.
            own_name = self.hits_in(file.name.rpartition(f"_{prefix.id}_")[2])
            named = [each for each in self.best_matches(own_name) if each in named] or named
        elif named and len(self.ids_by_name[squeezed(prefix.name)]) > 1:
            return Match(problem=outcome("same_name_twice", file=file.path, name=prefix.name))
        if not named and prefix.site == "moodle":
            return Match(problem=outcome("needs_the_worksheet", file=file.path))
        if not named:  # Only Canvas's prefix is a guess. It may be lab_8_20260001_ada.py.
            named = [
                each for each in self.in_path(file) if self.is_no_canvas_id(prefix, each, file)
            ]
        return the_only_one(named, file)

    def students_called(self, name: str) -> list[Student]:
        """The students whose identifiers make up the whole of a prefix's name."""
        covered = self.words_covered(self.hits_in(name))
        length = len(paths.words_of(name))
        return [student for student, positions in covered.items() if len(positions) == length]

    def is_no_canvas_id(self, prefix: SiteStudent, student: Student, file: File) -> bool:
        """Whether there is a sign that the number which matched is the roster's, and not Canvas's.

        Either the file has the student's name too, or its prefix is a word that names nobody.
        """
        if set(paths.words_of(student.name)) & set(paths.words_of(file.path)):
            return True
        prefixes = [each for each in self.prefixes.values() if each]
        is_everyones = len(prefixes) > 1 and len(self.ids_by_name) == 1
        return is_everyones or bool(paths.GENERIC_NAME.fullmatch(prefix.name))

    # A file with none.

    def hits_in(self, text: str) -> Hits:
        hits: Hits = {}
        for run, positions in word_runs(paths.words_of(text)):
            if run in self.by_identifier:
                hits.setdefault(run, set()).update(positions)
        return hits

    def accidental_identifiers(self, all_hits: Iterable[Hits]) -> set[str]:
        """Return the identifiers that are in every student's path, as the 8 of "Lab 8" may be.

        There are none unless the paths also name two or more students in other ways. Otherwise all
        of the files may really be one student's.
        """
        per_path = [set(hits) for hits in all_hits if hits]
        if not per_path:
            return set()
        everywhere = set.intersection(*per_path)
        named_otherwise = set()
        for identifier in set.union(*per_path) - everywhere:
            named_otherwise.update(self.by_identifier[identifier])
        return everywhere if len(named_otherwise) > 1 else set()

    def words_covered(self, hits: Hits) -> dict[Student, set[int]]:
        """Return the positions of the words that match each student."""
        covered: dict[Student, set[int]] = {}
        for identifier, positions in hits.items():
            for student in self.by_identifier[identifier]:
                covered.setdefault(student, set()).update(positions)
        return covered

    def best_matches(self, hits: Hits) -> list[Student]:
        """Return the students that are hit, except those whose match lies within another's.

        Ann Lee Smith's path also holds Ann Lee, and a namesake's holds the name but not the id.
        """
        covered = self.words_covered(hits)
        return [
            student
            for student, positions in covered.items()
            if not any(positions < other for other in covered.values())
        ]

    def in_path(self, file: File) -> list[Student]:
        hits = self.hits[file]
        return self.best_matches({key: hits[key] for key in hits if key not in self.accidental})


def matches(roster: Roster, files: Sequence[File]) -> dict[File, Match]:
    matcher = Matcher(roster, files)
    return {file: matcher.match(file) for file in files}
