"""A course site's gradebook: who is in the class, what the lab is out of, and the marks put back.

An *identifier* is anything that may stand for a student in a file's path: an id, a user name, or a
spelling of their name. Moodle's *worksheet* is the gradebook of one assignment, and is the only
export that has the ids in Moodle's file names.
"""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lecture08.errors import LessonError
from lecture08.files import cells, tables
from lecture08.lab import paths
from lecture08.lab.paths import Site, squeezed

# The usual headings of each kind of column, written without case, accents and spaces.
COLUMNS = {
    "id": r"(sis|orgdefined|integration)?(student|user|participant)?(id|identifier)(number)?"
    r"|student(number|no)|matrikelnummer|学号|学生(编号|id)|编号|识别码|标识符",
    "user": r"(sis)?(username|user|login(id|name)?|netid)|e?mail(add?resse?)?"
    r"|用户名|账号|(电子)?(邮箱|邮件)(地址)?",
    "name": r"(student|full|first|given|last|family|sur|vor|nach)?name|student"
    r"|(pre)?nom|nombre|apellidos?|(学生)?姓名|全名|姓氏?|名字?",
    "group": r"(group|team)(name|s)?|gruppe|groupe|grupo|小组|组|组名",
}
# Moodle writes an id as "Participant 4711", or the same in Chinese, and Brightspace as "#4711".
ID_PREFIX = re.compile(rf"^(#|\D+ |[{paths.HAN}]+)(?=\w)")
# The worksheet's first cell is a word for "participant", and digits. The S of S1234 is no word.
PARTICIPANT = re.compile(r"(?P<word>\D{6,}|\D*[^\x00-\x7f]\D*)(?P<id>\d+)")
# Blackboard writes "Lab 8 [Total Pts: 10 Score]", and Brightspace "Lab 8 <Numeric MaxPoints:10>".
MAXIMUM_IN_HEADING = re.compile(r"(?:Total Pts|MaxPoints): ?(?:up to )?(\d[\d.,]*)")
DECIMAL_NUMBER = re.compile(r"(?P<whole>\d+|\d{1,3}([., ]\d{3})+)((?P<mark>[.,])(?P<part>\d+))?")
DECIMALS = 2  # A scaled mark is rounded to this many, as the sites do by default.


class Student(NamedTuple):
    row: int  # The index among the roster's rows.
    name: str
    id: str
    identifiers: frozenset[str]  # Ids, user names and spellings of the name, as `squeezed`.
    site_id: str = ""  # The id that the roster's site puts in a file's name, as `squeezed`.


def kind_of(heading: str) -> str | None:
    """Return which of the `COLUMNS` a heading names, if any."""
    plain = squeezed(heading)
    for kind, pattern in COLUMNS.items():
        if re.fullmatch(pattern, plain):
            return kind
    return None


def spellings_of(name: str) -> set[str]:
    """The given name or the family name may come first, so take every rotation of the words."""
    words = paths.words_of(name)
    return {"".join(words[i:] + words[:i]) for i in range(len(words))}


def identifiers_of(name: str, ids: list[str], users: list[str]) -> frozenset[str]:
    """Return all that may stand for a student in a path."""
    identifiers = spellings_of(name) | {squeezed(text) for text in ids + users}
    for user in users:
        before_the_at = squeezed(user.partition("@")[0])
        # The "ann" of ann@example.org would fit any Ann.
        if before_the_at not in paths.words_of(name):
            identifiers.add(before_the_at)
    return frozenset(identifiers - {""})


def student_in(row: int, kinds: Sequence[str | None], texts: Sequence[str]) -> Student:
    """Read one row of the roster. `kinds` has the kind of each column."""
    by_kind = defaultdict(list)
    for kind, text in zip(kinds, texts, strict=True):
        if text:
            by_kind[kind].append(text)
    # A spreadsheet may save the id 4711 as 4711.0.
    site_ids = [re.sub(r"^\D+", "", text.removesuffix(".0")) for text in by_kind["site_id"]]
    ids = [ID_PREFIX.sub("", text).removesuffix(".0") for text in by_kind["id"]]
    users = [text.lstrip("#") for text in by_kind["user"]]
    names = by_kind["name"]
    # Two names are the given and the family name. Of three or more, the longest is the full name.
    name = max(names, key=len) if len(names) > 2 else " ".join(names)
    id = next(iter(site_ids + ids + users), "")
    identifiers = identifiers_of(name, site_ids + ids, users)
    return Student(row, name or id, id, identifiers, squeezed("".join(site_ids)))


def number_in(text: str) -> float | None:
    """Read a number such as 20, 20.00, 20,00 or 1,000.00. None if it is none, or is ambiguous."""
    match = DECIMAL_NUMBER.fullmatch(text)
    if not match or len(match["part"] or "") == 3:  # 1,000 may be one, or a thousand.
        return None
    return float(re.sub(r"\D", "", match["whole"]) + "." + (match["part"] or "0"))


def contains(words: tuple[str, ...], run: tuple[str, ...]) -> bool:
    return any(words[start : start + len(run)] == run for start in range(len(words)))


class Roster:
    """A gradebook as a course site exports it. `column` names the column for the marks.

    `site` is "moodle" or "canvas" if the roster has the ids that the site puts in a file's name.
    `maximum` is what the column is out of, if the roster says.
    """

    def __init__(self, path: Path, column: str | None) -> None:
        self.path = path
        try:
            self.raw = tables.contents(path)
            self.header, self.rows = tables.read(path, kind_of)
            if self.rows and not any(self.header):  # Long headings were taken for a row of prose.
                self.header = self.rows.pop(0).cells
            self.points_possible = self.find_points_possible()
            # The worksheet's column of ids is the first, unless someone has moved it.
            self.participants = self.column_headed("identifier", otherwise=0)
            self.word_for_participant = self.find_word_for_participant()
            self.site = self.find_site()
            self.kinds = self.kinds_of_columns()
            self.column = None if column is None else self.column_called(column)
            self.maximum = None if self.column is None else self.maximum_of(self.column)
        except LessonError as error:  # Its message has no subject, as in "has no column ...".
            raise LessonError(f"--roster {path} {error}") from None
        students = [
            student_in(index, self.kinds, row.cells)
            for index, row in enumerate(self.rows)
            if row is not self.points_possible
        ]
        self.students = [student for student in students if student.identifiers]
        self.groups = self.members_by_group()

    def cells_in(self, column: int) -> list[str]:
        """The column's cells that are not empty."""
        return [row.cells[column] for row in self.rows if row.cells[column]]

    def column_headed(self, heading: str, otherwise: int) -> int:
        headings = [squeezed(text) for text in self.header]
        return headings.index(heading) if heading in headings else otherwise

    # Which site it is from.

    def find_points_possible(self) -> tables.Row | None:
        """Canvas's row of maxima, which stands above the students."""
        rows = (row for row in self.rows if "pointspossible" in map(squeezed, row.cells))
        return next(rows, None)

    def find_word_for_participant(self) -> str | None:
        """If this is Moodle's worksheet, the word before every id. Its headings are translated."""
        if kind_of(self.header[self.participants]) not in ("id", None):
            return None
        texts = self.cells_in(self.participants)
        matches = filter(None, map(PARTICIPANT.fullmatch, texts))
        counts = Counter(squeezed(match["word"]) for match in matches)
        # A stray row, such as a total, does not make it another kind of file.
        return next((word for word, count in counts.items() if count > len(texts) / 2), None)

    def find_site(self) -> Site | None:
        if self.word_for_participant:
            return "moodle"
        headings = set(map(squeezed, self.header))
        if "id" in headings and (self.points_possible or "sisloginid" in headings):
            return "canvas"
        return None

    def kinds_of_columns(self) -> list[str | None]:
        kinds = [kind_of(heading) for heading in self.header]
        if self.site == "canvas":
            kinds[self.column_headed("id", otherwise=1)] = "site_id"
        elif self.site == "moodle":
            kinds[self.participants] = "site_id"
            if "name" not in kinds and len(kinds) > 1 and self.holds_names(1):
                kinds[1] = "name"
        if not set(kinds) - {None, "group"}:
            raise LessonError(
                "has no column that says who a student is; call one ID, Username or Name"
            )
        return kinds

    def holds_names(self, column: int) -> bool:
        """The worksheet's second column has the names, or with anonymous marking, the status."""
        texts = self.cells_in(column)
        return squeezed(self.header[column]) != "status" and len(set(texts)) > len(texts) / 2

    def members_by_group(self) -> dict[str, list[Student]]:
        """Each group's students, by its squeezed name.

        In the worksheet, a column whose heading we cannot read may be the one with the groups.
        """
        columns = [column for column, kind in enumerate(self.kinds) if kind == "group"]
        if not columns and self.site == "moodle":
            columns = [column for column, kind in enumerate(self.kinds) if kind is None]
        groups = defaultdict(list)
        for student in self.students:
            for name in {squeezed(self.rows[student.row].cells[column]) for column in columns}:
                groups[name].append(student)
        people = {
            identifier for student in self.students for identifier in spellings_of(student.name)
        }
        return {name: members for name, members in groups.items() if name and name not in people}

    # The column for the marks.

    def column_called(self, name: str) -> int:
        """Find the column for the marks. `Lab 8` will do for `Assignment: Lab 8 (Real)`."""
        headings = {i: heading for i, heading in enumerate(self.header) if not self.kinds[i]}
        words = {i: paths.words_of(heading) for i, heading in headings.items()}
        asked = paths.words_of(name)
        # Try the exact heading, then the same words, then those words at the start or anywhere.
        columns = [i for i in headings if headings[i] == name]
        if asked and not columns:
            columns = [i for i in headings if words[i] == asked]
        if asked and not columns:
            columns = [i for i in headings if words[i][: len(asked)] == asked]
        if asked and not columns:
            columns = [i for i in headings if contains(words[i], asked)]
        if len(columns) == 1:
            return columns[0]

        problem = "several columns" if columns else "no column"
        candidates = columns or list(headings)
        choices = ", ".join(repr(headings[i]) for i in candidates) or "none, so add one"
        raise LessonError(f"has {problem} for marks called {name!r}; it has {choices}")

    def stated_maxima(self, column: int) -> set[str]:
        """What the roster says that the column is out of, as it is written."""
        if self.points_possible:
            return {self.points_possible.cells[column]} - {""}
        maxima = self.column_headed("maximumgrade", otherwise=column + 1)
        if self.site == "moodle" and maxima < len(self.header):
            return set(self.cells_in(maxima))
        return set(MAXIMUM_IN_HEADING.findall(self.header[column]))

    def maximum_of(self, column: int) -> float | None:
        stated = self.stated_maxima(column)
        if not stated:
            return None
        maxima = {number_in(text) for text in stated}
        if len(maxima) == 1 and all(maxima):
            return maxima.pop()
        what = " ".join(", ".join(sorted(stated)).split())[:80]
        raise LessonError(
            f"has {self.header[column]!r} out of {what!r}, which is not one number above 0; "
            "grade the lab in points and not on a named scale, and export it again"
        )

    def decimal_mark(self) -> str:
        """The comma if the roster's own numbers have it, and otherwise the point."""
        assert self.column is not None
        every_cell = [cell for row in self.rows for cell in row.cells]
        for texts in (self.stated_maxima(self.column), self.cells_in(self.column), every_cell):
            numbers = [DECIMAL_NUMBER.fullmatch(text) for text in texts if number_in(text)]
            marks = {number["mark"] for number in numbers if number and number["mark"]}
            if marks:
                return "," if marks == {","} else "."
        return "."

    def with_marks(self, totals: Mapping[Student, float], out_of: float) -> bytes:
        """Return the file with these totals and no other change. A workbook or JSON becomes CSV.

        The totals are `out_of` the lab's marks, and are scaled to the column's maximum, if any.
        """
        assert self.column is not None
        decimal_mark = self.decimal_mark()
        marks = {}
        for student, total in totals.items():
            if self.maximum and out_of:
                total = round(total * self.maximum / out_of, DECIMALS)
            marks[student.row] = f"{total:.10g}".replace(".", decimal_mark)

        if self.raw.startswith(tables.WORKBOOK) or re.match(tables.JSON, tables.as_text(self.raw)):
            rows = [list(row.cells) for row in self.rows]
            for index, mark in marks.items():
                rows[index][self.column] = mark
            table = io.StringIO()
            csv.writer(table).writerows(
                map(cells.escape_formula, row) for row in [self.header, *rows]
            )
            return table.getvalue().encode("utf-8-sig")
        by_line = {self.rows[index].line: mark for index, mark in marks.items()}
        return cells.replaced(self.raw, self.column, by_line)
