"""A course site's gradebook: who is in the class, whose file is which, and the marks put back."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lecture08.errors import LessonError
from lecture08.files import cells, tables
from lecture08.lab import paths
from lecture08.lab.handed_in import File

# Headings, without case, accents and spaces.
COLUMNS = {
    "id": r"(sis|orgdefined|integration)?(student|user|participant)?(id|identifier)(number)?"
    r"|student(number|no)|matrikelnummer|学号|学生(编号|id)|编号|识别码|标识符",
    "user": r"(sis)?(username|user|login(id|name)?|netid)|e?mail(add?resse?)?"
    r"|用户名|账号|(电子)?(邮箱|邮件)(地址)?",
    "name": r"(student|full|first|given|last|family|sur|vor|nach)?name|student"
    r"|(pre)?nom|nombre|apellidos?|(学生)?姓名|全名|姓氏?|名字?",
}
MOST_WORDS = 12  # in a name
Found = dict["Student", dict[str, set[int]]]  # each sign of a student, and the words that it covers


class Student(NamedTuple):
    row: int  # among the roster's rows
    name: str
    id: str
    signs: frozenset[str]  # ids, user names and spellings of the name, without spaces


def kind_of(heading: str) -> str | None:
    plain = "".join(paths.words_of(heading))
    return next((kind for kind, pattern in COLUMNS.items() if re.fullmatch(pattern, plain)), None)


def student_in(row: int, kinds: Sequence[str | None], texts: Sequence[str]) -> Student:
    def values(kind: str) -> list[str]:
        return [cell for each, cell in zip(kinds, texts, strict=True) if each == kind and cell]

    # Moodle writes an id as "Participant 4711", and Brightspace as "#4711".
    ids = [re.sub(rf"^(#|\D+ |[{paths.HAN}]+)(?=\w)", "", each) for each in values("id")]
    ids = [each.removesuffix(".0") for each in ids]  # as a spreadsheet may save a whole number
    users = [each.lstrip("#") for each in values("user")]
    names = values("name")
    name = max(names, key=len) if len(names) > 2 else " ".join(names)  # three hold a full name
    words = paths.words_of(name)  # either name may come first
    signs = {"".join(words[i:] + words[:i]) for i in range(len(words))}
    signs |= {"".join(paths.words_of(each)) for each in ids + users}
    # An address begins with a user name, unless that is just a first name, which others share.
    signs |= {"".join(paths.words_of(each.partition("@")[0])) for each in users} - set(words)
    id = next(iter(ids + users), "")
    return Student(row, name or id, id, frozenset(signs - {""}))


def spans_of(file: File) -> Iterator[tuple[str, set[int]]]:
    """Every run of whole words in the path. Two numbers do not make a longer one."""
    words = paths.words_of("/".join(paths.steps(file)))
    for start in range(len(words)):
        for end in range(start + 1, min(start + MOST_WORDS, len(words)) + 1):
            run = "".join(words[start:end])
            if end == start + 1 or not run.isdigit():
                yield run, set(range(start, end))


def best_matches(found: Found) -> list[Student]:
    """Ann Lee Smith's path also holds Ann Lee, and a namesake's holds the name but not the id."""
    covered = {student: set().union(*signs.values()) for student, signs in found.items() if signs}
    return [s for s in covered if not any(covered[s] < other for other in covered.values())]


class Roster:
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
        except LessonError as error:
            raise LessonError(f"--roster {path} {error}") from None
        students = (student_in(i, kinds, row.cells) for i, row in enumerate(self.rows))
        self.students = [student for student in students if student.signs]

    def column_called(self, name: str) -> int:
        """Sites add to a heading, so `Lab 8` will do for `Lab 8 (5050)`."""
        free = {i: heading for i, heading in enumerate(self.header) if not kind_of(heading)}
        asked = paths.words_of(name)
        found = [i for i in free if free[i] == name]
        found = found or [i for i in free if asked and paths.words_of(free[i]) == asked]
        found = found or [
            i for i in free if asked and paths.words_of(free[i])[: len(asked)] == asked
        ]
        if len(found) != 1:
            choices = ", ".join(repr(free[i]) for i in found or free) or "none, so add one"
            many = "several columns" if found else "no column"
            raise LessonError(f"has {many} for marks called {name!r}; it has {choices}")
        return found[0]

    def matches(self, files: Sequence[File]) -> dict[File, list[Student]]:
        """The students whose id, user name or name stands whole in each file's path."""
        having = defaultdict(list)
        for student in self.students:
            for sign in student.signs:
                having[sign].append(student)
        found: dict[File, Found] = {file: {} for file in files}
        for file in files:
            for run, span in spans_of(file):
                for student in having.get(run, []):
                    found[file].setdefault(student, {}).setdefault(run, set()).update(span)

        # The 8 of "Lab 8" is in every student's path, and so is nobody's id.
        signs = [{s for own in each.values() for s in own} for each in found.values() if each]
        everywhere = set.intersection(*signs) if signs else set()
        others = {student for each in signs for s in each - everywhere for student in having[s]}
        for own in (own for each in found.values() for own in each.values() if len(others) > 1):
            for sign in everywhere:
                own.pop(sign, None)
        matches = {file: best_matches(each) for file, each in found.items()}

        # Two ids from the site are two people, even if the roster has only one of that name.
        ids = defaultdict(set)
        sites = {file: paths.in_moodle(file) or paths.like_canvas(file) for file in files}
        on_site = {file: site[1] for file, site in sites.items() if site}
        for file, id in on_site.items():
            ids[tuple(matches[file])].add(id)
        for file, id in on_site.items():
            if len(ids[tuple(matches[file])]) > 1:
                matches[file] = [student for student in matches[file] if id in student.signs]
        return matches

    def with_marks(self, marks: Mapping[Student, float]) -> bytes:
        """The file as it was, byte for byte, but for these marks. A workbook becomes a CSV file."""
        assert self.column is not None
        if self.raw.startswith(tables.WORKBOOK) or re.match(tables.JSON, tables.as_text(self.raw)):
            rows = [list(row.cells) for row in self.rows]
            for student, mark in marks.items():
                rows[student.row][self.column] = str(mark)
            table = io.StringIO()
            csv.writer(table).writerows(map(cells.inert, row) for row in [self.header, *rows])
            return table.getvalue().encode("utf-8-sig")
        values = {self.rows[student.row].line: str(mark) for student, mark in marks.items()}
        return cells.replaced(self.raw, self.column, values)
