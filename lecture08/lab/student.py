"""The student's commands: `lecture08 lab` and `lecture08 check`.

`marks` lists the course's tasks, with what each is worth. `key` is the lecturer's secret, which
seeds the checks. It is "" when a student checks their own file.
"""

import json
import os
from collections.abc import Collection, Sequence
from pathlib import Path

from lecture08.errors import LessonError, printable, replacing, write_if_new, writing
from lecture08.lab import best, handed_in, runner, source, words, work
from lecture08.lab.handed_in import File
from lecture08.lab.runner import Marked
from lecture08.lab.tasks import MARKS, TASKS, Marks, outcome
from lecture08.lab.work import Work
from lecture08.show.sentences import Text


def start(
    folder: Path,
    lang: str,
    marks: Marks = MARKS,
    title: str = "",
    taught: Collection[str] | None = None,
) -> None:
    """Write lab.py and worksheet.md into `folder`. A file that is already there is kept.

    `title` is the course's name, and `taught` has the numbers of its lessons.
    """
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
    """Return the marks and the feedback in the format of Gradescope's results.json.

    With a `key` the feedback quotes the secret cases, so it is hidden until marks are published.
    """
    visibility = "after_published" if key else "visible"
    tests = [
        {
            "name": name,
            "score": result["marks"],
            "max_score": marked.out_of[name],
            "output": "\n".join(map(printable, words.feedback(text, name, marked, key))),
            "output_format": "text",
            "visibility": visibility,
        }
        for name, result in marked.outcomes.items()
    ]
    return {
        "score": marked.total,
        "output": "\n".join(words.notes_on(text, marked)),
        "visibility": visibility,
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def write_json(path: Path | None, results: dict[str, object]) -> None:
    if path:
        with writing(f"--json {path}"):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                draft.write_text(json.dumps(results | {"output_format": "text"}, indent=1), "ascii")


def write_failure(path: Path | None, error: LessonError) -> None:
    """Write the error as results.json, since Gradescope shows the student nothing else."""
    write_json(path, {"score": 0, "output": printable(str(error)), "tests": []})


def find_lab(given: str | None, asked: Sequence[str]) -> tuple[Path, Sequence[str]]:
    """Return the file and the tasks to check. In `check grid`, the first word is not a file."""
    if given:
        could_be_a_task = given in TASKS or given.isdecimal()
        if not could_be_a_task or Path(given).exists():
            return Path(given), asked
        asked = [given, *asked]
    for name in "lab.py", "lab.ipynb":
        if os.path.exists(name):
            return Path(name), asked
    raise LessonError("there is no lab.py here; go into its folder, or give the file's name")


def tasks_named(asked: Sequence[str], marks: Marks) -> list[str]:
    """Return the names of the tasks, which may be given by their numbers in the lab."""
    numbered = {str(number): name for number, name in enumerate(marks, start=1)}
    tasks = [numbered.get(name, name) for name in asked]
    for name in tasks:
        if name not in marks:
            raise LessonError(f"there is no task {name!r}; allowed: {', '.join(marks)}")
    return tasks


def modules_beside(file: Path) -> list[File]:
    """List the other Python files in a file's folder, and one level below it."""
    folder = file.parent
    nearby = [*folder.glob("*.py"), *folder.glob("[!.]*/*.py")]
    others = [path for path in nearby if path.name != file.name and os.path.isfile(path)]
    return [handed_in.on_disk(path, folder) for path in others]


def works_at(place: Path) -> tuple[dict[File, Work], list[File]]:
    """Read a file, or the labs in one student's folder or zip. Also return all that it holds."""
    try:
        if place.is_dir() or place.suffix.lower() == ".zip":
            files = importable = handed_in.files_in(place)
            labs = work.labs_of_latest_attempt(files) or files[:1]
        else:
            files, importable = [], modules_beside(place)
            labs = [handed_in.on_disk(place, place.parent)]
        if not labs[0].cells and labs[0].problem:
            raise LessonError(labs[0].problem)
    except LessonError as error:  # Its message has no subject, as in "has no .py or .ipynb file".
        raise LessonError(f"{place} {error}") from None
    except OSError as error:
        raise LessonError(f"{place} cannot be read: {error.strerror}") from None
    return work.distinct_works(labs, importable), files


def tasks_to_do(marked: Marked) -> list[str]:
    return [name for name, result in marked.outcomes.items() if result["id"] != "passed"]


def report(text: Text, marked: Marked, key: str, hint: bool, explain_all: bool) -> list[str]:
    """Return what `check` prints: the marks, and feedback on the next task to do or on them all."""
    to_do = tasks_to_do(marked)
    lines = words.notes_on(text, marked) + words.status_lines(text, marked)
    if "tune" in marked.outcomes and "tune" not in to_do:  # Even a pass has a score to show.
        lines += words.section(text, "about_task", "tune", marked, key)
    heading = "about_task" if explain_all else "next_task"
    explained = to_do if explain_all else to_do[:1]
    for name in explained:
        lines += words.section(text, heading, name, marked, key)
        last_line = text("hint", hint=f"{name}_hint") if hint else text("ask_for_a_hint")
        lines.append(f"  {last_line}")
    return lines


def check(
    given: str | None,
    asked: Sequence[str],
    key: str,
    lang: str | None,
    hint: bool,
    json_file: Path | None,
    marks: Marks | None = None,
) -> bool:
    """Check the tasks that were asked for, or else all, and return whether they have full marks.

    Without the course's `marks`, those in the file's own COURSE_MARKS are used. A `key` means that
    a lecturer is marking, and then COURSE_MARKS is ignored, since the student could change it.
    """
    try:
        place, asked = find_lab(given, asked)
        works, files = works_at(place)
        notes = []
        if marks is None:
            marks = MARKS
            listed_in_file = source.course_marks(next(iter(works)).cells)
            if listed_in_file and key:
                notes.append(outcome("needs_the_course"))
            elif listed_in_file:
                marks = listed_in_file
        asked = tasks_named(asked, marks)
        tasks = [name for name in marks if name in asked] if asked else list(marks)
        results = {}
        for file in best.to_mark(works):
            first_try = runner.mark(works[file], tasks, key)
            results[file] = runner.second_try(works[file], first_try, key).in_course(marks)
    except LessonError as error:
        write_failure(json_file, error)
        raise
    main, marked = best.best_of(works, results)
    if files:
        notes += work.notes_on(files, main)
    marked = marked._replace(notes=notes + marked.notes)
    text = words.text_in(lang or words.language_of(main.cells))
    write_json(json_file, for_gradescope(text, marked, key))
    lines = report(text, marked, key, hint, explain_all=bool(asked))
    print("\n".join(map(printable, lines)))
    return not tasks_to_do(marked)
