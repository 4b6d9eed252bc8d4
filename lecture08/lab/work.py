"""Which of one student's files are marked, and which helper modules go with each.

`main` is a file that is marked. A *helper* is another of the student's files, which it imports.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lecture08.lab import paths
from lecture08.lab.handed_in import File
from lecture08.lab.source import Cell
from lecture08.lab.tasks import Outcome, outcome
from lecture08.show.sentences import first_few

MAX_FILES_NAMED = 5  # If a student handed in no code, the note names this many of their files.


class Work(NamedTuple):
    """All that a worker needs of one student's files."""

    cells: list[Cell]
    helpers: dict[str, str]  # The code of the modules that it may import, by their paths.


def site_prefix(file: File, main: File, module: str) -> str | None:
    """Return what a course site put before the name of `module`, if `file` is that module.

    Beside bo_1_10_lab.py, the module `helpers` may be bo_1_11_helpers.py, with the prefix
    "bo_1_11_". The result is "" for a plain helpers.py, and None for a classmate's or another file.
    """
    match = re.fullmatch(rf"(.*_)?{re.escape(module)}(-\d+)?\.py", file.name)
    if not match or file.folder != main.folder:
        return None
    prefix = match[1]
    if not prefix:
        return ""
    without_file_id = re.sub(r"(LATE_)?(\d+_)+$", "", prefix)  # Canvas numbers every file.
    same_student = paths.like_canvas(file) == paths.like_canvas(main)
    if same_student and main.name.startswith(without_file_id):
        return prefix
    return None


def shared_start(first: str, second: str) -> int:
    """Return how many characters two texts begin with alike."""
    return max(length for length in range(len(first) + 1) if second.startswith(first[:length]))


def files_of_module(module: str, main: File, nearby: Sequence[File]) -> dict[str, File]:
    """Find a module or a package that `main` can import, by the paths that Python expects."""
    depth = len(main.folder)
    files = {}
    for file in nearby:
        is_importable = all(part.isidentifier() for part in paths.bare_parts(file)[depth:])
        if file.parts[depth] == module and is_importable:  # It lies in a package of that name.
            files["/".join(file.parts[depth:])] = file

    # Several attempts may each have the module. Take the one whose name starts most like the lab's.
    shared_length = {}
    for file in nearby:
        prefix = site_prefix(file, main, module)
        if prefix is not None:
            shared_length[file] = shared_start(prefix, main.name)
    if shared_length:
        files[f"{module}.py"] = max(
            shared_length, key=lambda file: (shared_length[file], file.path)
        )
    return files


def helpers_of(main: File, files: Sequence[File]) -> dict[str, File]:
    """Find the files that `main` imports, directly or not, by the paths that Python expects."""
    nearby = [
        file for file in files if file.is_code and file is not main and file.is_under(main.folder)
    ]
    helpers: dict[str, File] = {}
    seen = set(main.outline.imports)
    to_find = sorted(seen)
    while to_find:
        module_files = files_of_module(to_find.pop(0), main, nearby)
        helpers |= module_files
        imports = {module for file in module_files.values() for module in file.outline.imports}
        to_find += sorted(imports - seen)
        seen |= imports
    return helpers


def labs_of_latest_attempt(files: Sequence[File]) -> list[File]:
    """Return those of one student's files that may hold their answers, the fullest first.

    Only the course site says which attempt is later. The student's own names for the files say
    nothing: lab_old.py may be the one that works.
    """
    code = [file for file in files if file.is_code and file.cells]
    begun = [file for file in code if file.outline.begun]
    labs = begun or [file for file in code if file.outline.defined] or code
    if not labs:
        return []
    latest = max(map(paths.attempt_of, labs))
    labs = [file for file in labs if paths.attempt_of(file) == latest]
    labs.sort(key=lambda file: (-len(file.outline.begun), len(file.parts), len(file.path)))
    return labs if begun else labs[:1]


def distinct_works(labs: Sequence[File], importable: Sequence[File]) -> dict[File, Work]:
    """Return the work in each file. Of files that hold the same, only the first is kept."""
    works: dict[File, Work] = {}
    for file in labs:
        its_work = work_in(file, importable)
        if its_work not in works.values():
            works[file] = its_work
    return works


def work_in(main: File, importable: Sequence[File]) -> Work:
    helpers = helpers_of(main, importable)
    code = {path: file.cells[0].code for path, file in helpers.items() if file.cells}
    return Work(main.cells, code)


def notes_on(files: Sequence[File], main: File | None) -> list[Outcome]:
    """Return notes on one student's files that could not be marked. `main` is the one that was."""
    unreadable = [file for file in files if file.problem]
    notes = [outcome("unreadable", file=file.path, cause=file.problem) for file in unreadable]
    if main is None:
        first_paths = [file.path for file in files[:MAX_FILES_NAMED]]
        return notes or [outcome("no_code_file", files=first_paths)]
    labs = [file for file in files if file.outline.begun]
    earlier = [file.path for file in labs if paths.attempt_of(file) < paths.attempt_of(main)]
    if earlier:
        notes.append(outcome("earlier_attempts", files=first_few(earlier, MAX_FILES_NAMED)))
    if not main.outline.defined:
        notes.append(outcome("defines_no_task", file=main.path))
    return notes
