"""Which of one student's files is marked, and which helper modules go with it.

`main` is the file that is marked. A *helper* is another of the student's files, which it imports.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lecture08.lab import paths
from lecture08.lab.handed_in import File
from lecture08.lab.source import Cell
from lecture08.lab.tasks import Outcome, outcome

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


def attempts_among(code: list[File]) -> list[File]:
    """Leave out blank labs and helper modules, unless nothing else would be left."""
    begun = [file for file in code if file.outline.begun]
    with_a_task = [file for file in code if file.outline.defined]
    candidates = begun or with_a_task or code
    imported = {helper for file in candidates for helper in helpers_of(file, candidates).values()}
    return [file for file in candidates if file not in imported] or candidates


def numbers_in(file: File) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,18}", file.path)]


def file_to_mark(files: Sequence[File]) -> File | None:
    """Return the file of the latest attempt that has the most tasks begun.

    The time in a path says which attempt is later. Among paths that differ only in their numbers,
    as lab.py and lab-1.py do, the higher number is later.
    """
    code = [file for file in files if file.is_code and file.cells]
    if not code:
        return None
    if len(code) == 1:
        return code[0]
    attempts = attempts_among(code)
    last_time = max(paths.time_of(file) for file in attempts)
    attempts = [file for file in attempts if paths.time_of(file) == last_time]

    latest = {}  # By the letters of the path.
    for file in sorted(attempts, key=numbers_in):
        letters_only = re.sub(r"LATE|[\W\d_]", "", file.path)
        latest[letters_only] = file  # A higher number replaces a lower one.
    return max(
        latest.values(), key=lambda file: (len(file.outline.begun), numbers_in(file), file.path)
    )


def work_in(main: File, importable: Sequence[File]) -> Work:
    helpers = helpers_of(main, importable)
    code = {path: file.cells[0].code for path, file in helpers.items() if file.cells}
    return Work(main.cells, code)


def notes_on(files: Sequence[File]) -> list[Outcome]:
    """Return notes on which of one student's files were not marked, and why."""
    main = file_to_mark(files)
    unreadable = [file for file in files if file.problem]
    notes = [outcome("unreadable", file=file.path, cause=file.problem) for file in unreadable]
    if main is None:
        first_paths = [file.path for file in files[:MAX_FILES_NAMED]]
        return notes or [outcome("no_code_file", files=first_paths)]
    labs = [file for file in files if file.outline.defined]
    if len(labs) > 1:
        notes.append(outcome("several_files", n=len(labs), file=main.path))
    if not main.outline.defined:
        notes.append(outcome("defines_no_task", file=main.path))
    return notes
