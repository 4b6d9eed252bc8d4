"""A course site's gradebook: who is in the class, whose file is which, and the marks put back.

An *identifier* is anything that may stand for a student in a file's path: an id, a user name, or a
spelling of their name.
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lecture08.errors import LessonError
from lecture08.files import cells, tables
from lecture08.lab import paths
from lecture08.lab.handed_in import File

# The usual headings of each kind of column, written without case, accents and spaces.
COLUMNS = {
    "id": r"(sis|orgdefined|integration)?(student|user|participant)?(id|identifier)(number)?"
    r"|student(number|no)|matrikelnummer|学号|学生(编号|id)|编号|识别码|标识符",
    "user": r"(sis)?(username|user|login(id|name)?|netid)|e?mail(add?resse?)?"
    r"|用户名|账号|(电子)?(邮箱|邮件)(地址)?",
    "name": r"(student|full|first|given|last|family|sur|vor|nach)?name|student"
    r"|(pre)?nom|nombre|apellidos?|(学生)?姓名|全名|姓氏?|名字?",
}
MAX_NAME_WORDS = 12  # An identifier may span this many words of a path.
# Moodle writes an id as "Participant 4711", or the same in Chinese, and Brightspace as "#4711".
ID_PREFIX = re.compile(rf"^(#|\D+ |[{paths.HAN}]+)(?=\w)")
# The identifiers that stand in a path, each with the positions of the words that it covers.
Hits = dict[str, set[int]]


class Student(NamedTuple):
    row: int  # The index among the roster's rows.
    name: str
    id: str
    identifiers: frozenset[str]  # Ids, user names and spellings of the name, as `squeezed`.


def squeezed(text: str) -> str:
    """Return a text without case, accents, punctuation and spaces."""
    return "".join(paths.words_of(text))


def kind_of(heading: str) -> str | None:
    """Return which of the `COLUMNS` a heading names, if any."""
    plain = squeezed(heading)
    for kind, pattern in COLUMNS.items():
        if re.fullmatch(pattern, plain):
            return kind
    return None


def identifiers_of(name: str, ids: list[str], users: list[str]) -> frozenset[str]:
    """Return all that may stand for a student in a path."""
    words = paths.words_of(name)
    # The given name or the family name may come first, so take every rotation of the words.
    identifiers = {"".join(words[i:] + words[:i]) for i in range(len(words))}
    identifiers |= {squeezed(text) for text in ids + users}
    for user in users:
        before_the_at = squeezed(user.partition("@")[0])
        if before_the_at not in words:  # The "ann" of ann@example.org would fit any Ann.
            identifiers.add(before_the_at)
    return frozenset(identifiers - {""})


def student_in(row: int, kinds: Sequence[str | None], texts: Sequence[str]) -> Student:
    """Read one row of the roster. `kinds` has the kind of each column."""
    by_kind = defaultdict(list)
    for kind, text in zip(kinds, texts, strict=True):
        if text:
            by_kind[kind].append(text)
    # A spreadsheet may save the id 4711 as 4711.0.
    ids = [ID_PREFIX.sub("", text).removesuffix(".0") for text in by_kind["id"]]
    users = [text.lstrip("#") for text in by_kind["user"]]
    names = by_kind["name"]
    # Two names are the given and the family name. Of three or more, the longest is the full name.
    name = max(names, key=len) if len(names) > 2 else " ".join(names)
    ids_and_users = ids + users
    id = ids_and_users[0] if ids_and_users else ""
    return Student(row, name or id, id, identifiers_of(name, ids, users))


def word_runs(file: File) -> Iterator[tuple[str, range]]:
    """Yield every run of consecutive words in the path, joined up, with the words' positions."""
    words = paths.words_of("/".join(paths.bare_parts(file)))
    for start in range(len(words)):
        for end in range(start + 1, min(start + MAX_NAME_WORDS, len(words)) + 1):
            run = "".join(words[start:end])
            is_one_word = end == start + 1
            if is_one_word or not run.isdigit():  # 30 and 3 do not make the id 303.
                yield run, range(start, end)


def namesakes_kept_apart(matches: Mapping[File, list[Student]]) -> dict[File, list[Student]]:
    """Keep two people apart if the course site gives them two ids, though they match one row.

    Such a file stays matched only if the roster has the site's id for that student.
    """
    site_id = {}
    ids_matching = defaultdict(set)  # The site's ids in the files that match the same students.
    for file, students in matches.items():
        person = paths.in_moodle(file) or paths.like_canvas(file)
        if person:
            site_id[file] = person.id
            ids_matching[tuple(students)].add(person.id)

    kept = dict(matches)
    for file, id in site_id.items():
        if len(ids_matching[tuple(matches[file])]) > 1:
            kept[file] = [student for student in matches[file] if id in student.identifiers]
    return kept


class Roster:
    """A gradebook as a course site exports it. `column` names the column for the marks."""

    def __init__(self, path: Path, column: str | None) -> None:
        try:
            self.raw = tables.contents(path)
            self.header, self.rows = tables.read(path, kind_of)
            kinds = [kind_of(heading) for heading in self.header]
            if not any(kinds):
                raise LessonError(
                    "has no column that says who a student is; call one ID, Username or Name"
                )
            self.column = None if column is None else self.column_called(column)
        except LessonError as error:  # Its message has no subject, as in "has no column ...".
            raise LessonError(f"--roster {path} {error}") from None
        students = [student_in(i, kinds, row.cells) for i, row in enumerate(self.rows)]
        self.students = [student for student in students if student.identifiers]
        self.by_identifier: dict[str, list[Student]] = {}
        for student in self.students:
            for identifier in student.identifiers:
                self.by_identifier.setdefault(identifier, []).append(student)

    def column_called(self, name: str) -> int:
        """Find the column for the marks. `Lab 8` will do for `Lab 8 (5050)`, as sites add an id."""
        headings = {i: heading for i, heading in enumerate(self.header) if not kind_of(heading)}
        words = {i: paths.words_of(heading) for i, heading in headings.items()}
        asked = paths.words_of(name)
        # Try the exact heading, then one with the same words, then one that starts with them.
        columns = [i for i in headings if headings[i] == name]
        if asked and not columns:
            columns = [i for i in headings if words[i] == asked]
        if asked and not columns:
            columns = [i for i in headings if words[i][: len(asked)] == asked]
        if len(columns) == 1:
            return columns[0]

        problem = "several columns" if columns else "no column"
        candidates = columns or list(headings)
        choices = ", ".join(repr(headings[i]) for i in candidates) or "none, so add one"
        raise LessonError(f"has {problem} for marks called {name!r}; it has {choices}")

    def hits_in(self, file: File) -> Hits:
        """Find the roster's identifiers in a file's path."""
        hits: Hits = {}
        for run, positions in word_runs(file):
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

    def best_matches(self, hits: Hits, ignored: set[str]) -> list[Student]:
        """Return the students in a path, except those whose match lies within another's.

        Ann Lee Smith's path also holds Ann Lee, and a namesake's holds the name but not the id.
        """
        covered: dict[Student, set[int]] = {}  # The positions of the words that match each one.
        for identifier, positions in hits.items():
            for student in self.by_identifier[identifier]:
                covered.setdefault(student, set())
                if identifier not in ignored:
                    covered[student] |= positions
        best = []
        for student, positions in covered.items():
            lies_within_another = any(positions < other for other in covered.values())
            if positions and not lies_within_another:
                best.append(student)
        return best

    def matches(self, files: Sequence[File]) -> dict[File, list[Student]]:
        """Return the students whose id, user name or name stands whole in each file's path."""
        hits = {file: self.hits_in(file) for file in files}
        ignored = self.accidental_identifiers(hits.values())
        return namesakes_kept_apart(
            {file: self.best_matches(hits[file], ignored) for file in files}
        )

    def with_marks(self, marks: Mapping[Student, float]) -> bytes:
        """Return the file with these marks and no other change. A workbook or JSON becomes CSV."""
        assert self.column is not None
        if self.raw.startswith(tables.WORKBOOK) or re.match(tables.JSON, tables.as_text(self.raw)):
            rows = [list(row.cells) for row in self.rows]
            for student, mark in marks.items():
                rows[student.row][self.column] = str(mark)
            table = io.StringIO()
            csv.writer(table).writerows(
                map(cells.escape_formula, row) for row in [self.header, *rows]
            )
            return table.getvalue().encode("utf-8-sig")
        by_line = {self.rows[student.row].line: str(mark) for student, mark in marks.items()}
        return cells.replaced(self.raw, self.column, by_line)
