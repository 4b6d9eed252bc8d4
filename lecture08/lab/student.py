"""The student's commands: `lecture08 lab` and `lecture08 check`."""

import json
import os
from collections.abc import Collection, Sequence
from pathlib import Path

from lecture08.errors import LessonError, printable, replacing, write_if_new, writing
from lecture08.lab import handed_in, runner, source, words, work
from lecture08.lab.runner import Marked
from lecture08.lab.tasks import MARKS, TASKS, Marks, Outcome, outcome
from lecture08.lab.work import Work
from lecture08.show.sentences import Text


def start(
    folder: Path,
    lang: str,
    marks: Marks = MARKS,
    title: str = "",
    taught: Collection[str] | None = None,
) -> None:
    text = words.text_in(lang)
    files = {
        "lab.py": words.starter(text, marks),
        "worksheet.md": words.worksheet(text, marks, title, taught),
    }
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            written = write_if_new(folder / name, content.replace("\n", os.linesep).encode())
            print(text("wrote" if written else "kept", file=str(folder / name)))
        worksheet = (folder / "worksheet.md").read_text("utf-8", errors="replace")
    if worksheet != files["worksheet.md"]:
        print(text("other_worksheet"))
    print(text("begin", folder=str(folder)))


def for_gradescope(text: Text, marked: Marked, key: str) -> dict[str, object]:
    tests = [
        {
            "name": name,
            "score": found["marks"],
            "max_score": marked.out_of[name],
            "output": "\n".join(map(printable, words.feedback(text, name, marked, key))),
            "output_format": "text",
        }
        for name, found in marked.outcomes.items()
    ]
    return {
        "score": marked.total,
        "output": "\n".join(words.notes_on(text, marked)),
        "tests": tests,
    }


def write_json(path: Path | None, results: dict[str, object]) -> None:
    if path:
        with writing(f"--json {path}"):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                draft.write_text(json.dumps(results | {"output_format": "text"}, indent=1), "ascii")


def write_failure(path: Path | None, error: LessonError) -> None:
    """Gradescope shows the student nothing but this file."""
    write_json(path, {"score": 0, "output": printable(str(error)), "tests": []})


def find_lab(given: str | None, asked: Sequence[str]) -> tuple[Path, Sequence[str]]:
    """The file and the tasks. The file may be left out, even before a task."""
    if given and (given in TASKS or given.isdecimal()) and not Path(given).exists():
        asked = [given, *asked]
        given = None
    given = given or next(filter(os.path.exists, ["lab.py", "lab.ipynb"]), None)
    if given is None:
        raise LessonError("there is no lab.py here; go into its folder, or give the file's name")
    return Path(given), asked


def tasks_named(asked: Sequence[str], marks: Marks) -> list[str]:
    """A task may be given by its number in the lab."""
    numbered = {str(number): name for number, name in enumerate(marks, start=1)}
    tasks = [numbered.get(name, name) for name in asked]
    if unknown := [name for name in tasks if name not in marks]:
        raise LessonError(f"there is no task {unknown[0]!r}; allowed: {', '.join(marks)}")
    return tasks


def work_at(place: Path) -> tuple[Work, list[Outcome]]:
    """A file with the modules beside it, or one student's folder or zip."""
    try:
        if place.is_dir() or place.suffix.lower() == ".zip":
            files = handed_in.files_in(place)
            main, notes = work.chosen(files) or files[0], work.notes_on(files)
        else:
            beside = [*place.parent.glob("*.py"), *place.parent.glob("[!.]*/*.py")]
            others = [path for path in beside if path.name != place.name and os.path.isfile(path)]
            files = [handed_in.on_disk(path, place.parent) for path in others]
            main, notes = handed_in.on_disk(place, place.parent), []
        if not main.cells and main.problem:
            raise LessonError(main.problem)
    except LessonError as error:
        raise LessonError(f"{place} {error}") from None
    except OSError as error:
        raise LessonError(f"{place} cannot be read: {error.strerror}") from None
    return work.work_in(main, files), notes


def check(
    given: str | None,
    asked: Sequence[str],
    key: str,
    lang: str | None,
    hint: bool,
    json_file: Path | None,
    marks: Marks | None = None,
) -> bool:
    """Whether every task that was asked for, or else every task, has full marks.

    Without the course's `marks`, a student sees those that stand in their own file. A `key` means
    that a lecturer is marking, and then the file has no say.
    """
    try:
        place, asked = find_lab(given, asked)
        lab, notes = work_at(place)
        if marks is None:
            marks = source.course_marks(lab.cells)
            if marks and key:
                notes.append(outcome("needs_the_course"))
            if not marks or key:
                marks = MARKS
        asked = tasks_named(asked, marks)
        marked = runner.mark(lab, [name for name in marks if name in asked or not asked], key)
        marked = runner.second_try(lab, marked, key).in_course(marks)
    except LessonError as error:
        write_failure(json_file, error)
        raise
    marked = marked._replace(notes=notes + marked.notes)
    text = words.text_in(lang or words.language_of(lab.cells))
    write_json(json_file, for_gradescope(text, marked, key))
    to_do = [name for name, found in marked.outcomes.items() if found["id"] != "passed"]

    lines = words.notes_on(text, marked) + words.status_lines(text, marked)
    if "tune" in marked.outcomes and "tune" not in to_do:
        lines += words.section(text, "about_task", "tune", marked, key)
    for name in to_do if asked else to_do[:1]:
        lines += words.section(text, "about_task" if asked else "next_task", name, marked, key)
        lines.append("  " + (text("hint", hint=f"{name}_hint") if hint else text("ask_for_a_hint")))
    print("\n".join(map(printable, lines)))
    return not to_do
