"""Which of one student's files is marked, and which helper modules go with it."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from lecture08.lab import paths
from lecture08.lab.handed_in import File
from lecture08.lab.source import Cell
from lecture08.lab.tasks import Outcome, outcome


class Work(NamedTuple):
    cells: list[Cell]
    helpers: dict[str, str]  # the code of the modules that it may import, by their paths


def site_prefix(file: File, main: File, module: str) -> str | None:
    """What a course site put before a module's name, if `file` is that module of `main`."""
    found = re.fullmatch(rf"(.*_)?{re.escape(module)}(-\d+)?\.py", file.parts[-1])
    if not found or file.parts[:-1] != main.parts[:-1]:
        return None
    prefix = found[1] or ""
    without_file_id = re.sub(r"(LATE_)?(\d+_)+$", "", prefix)  # Canvas numbers every file
    same_student = paths.like_canvas(file) == paths.like_canvas(main)
    fits = not prefix or (same_student and main.parts[-1].startswith(without_file_id))
    return prefix if fits else None


def helpers_of(main: File, files: Sequence[File]) -> dict[str, File]:
    """Those of `files` that `main` imports, or that those do, by the path that Python expects."""
    folder = main.parts[:-1]
    near = [f for f in files if f.is_code and f is not main and f.parts[: len(folder)] == folder]
    found: dict[str, File] = {}
    modules = sorted(main.outline.imports)
    for module in modules:  # which grows
        named = {f: p for f in near if (p := site_prefix(f, main, module)) is not None}
        new = {
            "/".join(file.parts[len(folder) :]): file
            for file in near
            if file.parts[len(folder)] == module
            and all(step.isidentifier() for step in paths.steps(file)[len(folder) :])
        }
        if named:  # of several attempts' helpers, the one whose name is most like the lab's
            alike = {f: len(os.path.commonprefix([named[f], main.parts[-1]])) for f in named}
            new[f"{module}.py"] = max(named, key=lambda file: (alike[file], file.path))
        found |= new
        modules += sorted({m for file in new.values() for m in file.outline.imports} - {*modules})
    return found


def chosen(files: Sequence[File]) -> File | None:
    """The latest attempt, and within it the file with the most tasks begun.

    Attempts differ by the time in their paths, or else only by their numbers, as lab.py and
    lab-1.py do. A file with no task begun is no attempt, and nor is one that the lab imports.
    """
    code = [file for file in files if file.is_code and file.cells]
    if len(code) < 2:
        return code[0] if code else None
    begun = [f for f in code if f.outline.begun] or [f for f in code if f.outline.defined] or code
    imported = {helper for file in begun for helper in helpers_of(file, begun).values()}
    begun = [file for file in begun if file not in imported] or begun
    last = max(map(paths.time_of, begun))

    def numbers(file: File) -> list[int]:
        return [int(number) for number in re.findall(r"\d{1,18}", file.path)]

    attempts = sorted((file for file in begun if paths.time_of(file) == last), key=numbers)
    latest = {re.sub(r"LATE|[\W\d_]", "", file.path): file for file in attempts}
    return max(
        latest.values(), key=lambda file: (len(file.outline.begun), numbers(file), file.path)
    )


def work_in(main: File, importable: Sequence[File]) -> Work:
    helpers = helpers_of(main, importable)
    return Work(main.cells, {path: f.cells[0].code for path, f in helpers.items() if f.cells})


def notes_on(files: Sequence[File]) -> list[Outcome]:
    """What was not marked, and why."""
    main = chosen(files)
    notes = [outcome("unreadable", file=f.path, cause=f.problem) for f in files if f.problem]
    if main is None:
        return notes or [outcome("no_code_file", files=[file.path for file in files[:5]])]
    if (count := sum(bool(file.outline.defined) for file in files)) > 1:
        notes.append(outcome("several_files", n=count, file=main.path))
    if not main.outline.defined:
        notes.append(outcome("defines_no_task", file=main.path))
    return notes
