"""A course folder: the scripts that `lecture08 copy` wrote, and the lecturer's course.toml."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lecture08.errors import LessonError, printable, write_and_tell, writing
from lecture08.files import catalogue
from lecture08.files.toml_file import TomlFile
from lecture08.lab.tasks import MARKS, MOST_MARKS, TASKS, is_a_mark
from lecture08.show.sentences import Text

TEMPLATE = Path(__file__).with_name("course.toml")


def copy(folder: Path) -> None:
    """Copy the shipped scripts and course.toml into a folder, and keep any that are there.

    A script whose number is taken is left out, or it would replace the lecturer's own lesson.
    """
    helpers = [catalogue.FOLDER / name for name in catalogue.HELPERS]
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        taken = catalogue.numbered_scripts(folder)
        for shipped in [*catalogue.scripts().values(), *helpers, TEMPLATE]:
            target = folder / shipped.name
            others = [path.name for path in taken.get(shipped.name[:2], []) if path != target]
            if others and not target.exists():
                line = f"skipped {target} ({others[0]} already has its number)"
                print(printable(line))
            else:
                write_and_tell(target, shipped.read_bytes(), verb="copied")


class Course:
    """A course's title, its lessons and its lab's marks. With no folder, they are as shipped."""

    def __init__(self, folder: Path | None = None) -> None:
        if folder and not folder.is_dir():
            raise LessonError(f"--from {folder} is not a folder; `lecture08 copy DIR` makes one")
        self.folder = folder or catalogue.FOLDER
        self.scripts_by_number = catalogue.numbered_scripts(self.folder)
        self.file = file = TomlFile(folder / TEMPLATE.name if folder else TEMPLATE)
        if not file.path.exists():
            catalogue.scripts(self.folder)  # which refuses a folder that has no script either
        hint = "allowed: title, lessons, model, and marks under a line [lab]"
        given = file.table("", file.content, ["title", "lessons", "model", "lab"], hint)
        hint = "allowed: marks (title, lessons and model must stand above [lab])"
        lab = file.table("lab", given.get("lab", {}), ["marks"], hint)

        self.title = file.new_text("title", given["title"]) if "title" in given else {}
        if "model" in given and self.scripts_by_number:
            file.file_named("model")  # The lessons read it themselves.
        if "lessons" in given:
            self.lessons = self.read_lessons(given["lessons"])
        else:
            self.lessons = list(self.scripts_by_number)
        self.marks = self.read_marks(lab["marks"]) if "marks" in lab else MARKS
        self.check_file_names()

    def read_lessons(self, names: Any) -> list[str]:
        if not isinstance(names, list) or not names:
            self.file.refuse("lessons", 'must list one or more numbers, as in ["00", "02"]')
        numbers = [catalogue.number_in(str(name).strip()) for name in names]
        for name, number in zip(names, numbers, strict=True):
            if numbers.count(number) > 1:
                self.file.refuse("lessons", f"has {number} twice")
            # For marking a lab, a course.toml is enough, without the scripts.
            if self.scripts_by_number and number not in self.scripts_by_number:
                known = ", ".join(self.scripts_by_number)
                self.file.refuse("lessons", f"has {name!r}, but the folder's scripts are {known}")
        return numbers

    def read_marks(self, marks: Any) -> Mapping[str, float]:
        for task, worth in self.file.table("lab.marks", marks, TASKS).items():
            if not is_a_mark(worth):
                self.file.refuse(f"lab.marks.{task}", f"must be a number from 0 to {MOST_MARKS:,}")
        if not marks:
            self.file.refuse("lab.marks", f"needs one or more of the tasks: {', '.join(TASKS)}")
        return marks

    def check_file_names(self) -> None:
        """Refuse a TOML file that is so misnamed that no lesson would read it."""
        for path in self.folder.glob("*.toml.txt"):  # as Notepad may save it
            raise LessonError(f"{path} is read by nothing; rename it {path.stem}")
        numbers = {*self.scripts_by_number, *catalogue.scripts()}
        for path in self.folder.glob("[0-9]*.toml"):
            number = catalogue.number_in(path.stem)
            if number in numbers and path.stem != number:
                raise LessonError(f"{path} is read by no lesson; rename it {number}.toml")
            is_named_for_a_lesson = len(path.stem) == 2
            if self.scripts_by_number and is_named_for_a_lesson and number not in numbers:
                raise LessonError(f"{path} is read by no lesson, as there is no {number}_*.py")

    def script(self, name: str, lang: str = "en") -> Path:
        """The script of a lesson that is taught. A line says so if others have its number."""
        path = catalogue.script(name, self.folder)
        number = path.name[:2]
        if number not in self.lessons:
            self.file.refuse("lessons", f"does not have {number}; it has {', '.join(self.lessons)}")
        others = [other.name for other in self.scripts_by_number[number][1:]]
        if others:
            line = Text(lang)("shared_number", number=number, script=path.name, others=others)
            print(line, file=sys.stderr)
        return path

    def scripts(self, lang: str) -> dict[str, Path]:
        """The lessons in their order. A line names the lecturer's own scripts that are left out."""
        catalogue.scripts(self.folder)  # which refuses a folder without any
        left_out = [
            paths[0].name for n, paths in self.scripts_by_number.items() if n not in self.lessons
        ]
        lecturers_scripts = [name for name in left_out if name not in catalogue.SHIPPED]
        if lecturers_scripts:
            print(Text(lang)("not_in_lessons", scripts=lecturers_scripts), file=sys.stderr)
        return {number: self.script(number, lang) for number in self.lessons}
