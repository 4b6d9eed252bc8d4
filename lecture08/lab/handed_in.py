"""The files that were handed in, from a folder or a zip. A zip is read, never unpacked.

The errors here have no subject, as in "is damaged in the zip". The caller puts the path in front.
"""

import hashlib
import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from lecture08.errors import LessonError
from lecture08.files import tables
from lecture08.knobs import at_most
from lecture08.lab import source

MAX_FILES = 20_000
MAX_TOTAL_BYTES = 2 * 10**9  # Only code and the students' own zips count towards this.
CLUTTER = "__macosx", "__pycache__", "site-packages", "thumbs.db", "desktop.ini"
EARLIER_RESULTS = re.compile(r"feedback|summary\.txt|earlier-\d+")  # `grade` saves these.
ZIP_FLAG_ENCRYPTED = 0x1
ZIP_FLAG_UTF_8 = 0x800  # This says that the entry's name is in UTF-8.


@dataclass(eq=False)
class File:
    """A file that was handed in, on disk or in a zip. It is read only when needed."""

    parts: tuple[str, ...]  # Its path from the top of the class's folder or zip.
    size: int
    read: Callable[[], bytes]
    # These two are set as a side effect of reading `cells`.
    problem: str = ""  # Why it cannot be read.
    digest: str = ""  # The SHA-256 of its bytes.

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def folder(self) -> tuple[str, ...]:
        return self.parts[:-1]

    def is_under(self, folder: tuple[str, ...]) -> bool:
        return self.parts[: len(folder)] == folder

    @property
    def is_code(self) -> bool:
        return bool(source.ENDING.search(self.name))

    @property
    def is_zip(self) -> bool:
        return self.name.lower().endswith(".zip")

    def contents(self) -> bytes:
        source.check_size(self.size)
        try:
            return self.read()
        except LessonError:
            raise
        except Exception:  # Each method of compression raises errors of its own.
            raise LessonError("is damaged in the zip") from None

    @cached_property
    def cells(self) -> list[source.Cell]:
        """Its code. There is none if it cannot be read, and then `problem` says why."""
        try:
            raw = self.contents()
            self.digest = hashlib.sha256(raw).hexdigest()
            return source.cells_of(self.name, raw)
        except LessonError as error:
            self.problem = str(error)
            return []

    @cached_property
    def outline(self) -> source.Outline:
        return source.outline_of(self.cells if self.is_code else [])


def on_disk(path: Path, folder: Path) -> File:
    parts = tuple(unicodedata.normalize("NFC", part) for part in path.relative_to(folder).parts)
    return File(parts, path.stat().st_size, partial(tables.contents, path))


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name.casefold() in CLUTTER


def has_clutter_in_path(file: File) -> bool:
    return any(is_clutter(part) for part in file.parts)


def in_folder(top: Path) -> Iterator[File]:
    """Yield the files under a folder, except links and what an earlier `grade` saved there."""
    for folder, subfolders, names in os.walk(top):
        # os.walk enters only the subfolders that are left in its list.
        subfolders[:] = [name for name in subfolders if not is_clutter(name)]
        if "grades.csv" in names:
            subfolders[:] = [name for name in subfolders if not EARLIER_RESULTS.fullmatch(name)]
            names = [name for name in names if not EARLIER_RESULTS.fullmatch(name)]
        for name in names:
            path = Path(folder, name)
            if path.is_file() and not path.is_symlink():
                yield on_disk(path, top)


def names_in(archive: zipfile.ZipFile) -> dict[zipfile.ZipInfo, str]:
    """Return the name of each file in a zip.

    A name that is not marked as UTF-8 is in the encoding of the computer that made the zip, though
    zipfile decodes it as cp437. We detect that encoding from all such names together.
    """
    entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
    names = {entry: entry.filename for entry in entries}
    unmarked = [entry for entry in entries if not entry.flag_bits & ZIP_FLAG_UTF_8]
    with suppress(ValueError):
        raw = "\n".join(entry.filename for entry in unmarked).encode("cp437")
        names |= dict(zip(unmarked, tables.as_text(raw).split("\n"), strict=True))
    return names


def in_zip(file: Path | io.BytesIO, above: tuple[str, ...] = ()) -> list[File]:
    """List the files in a zip. `above` is the path of a zip that a student handed in."""

    def read(entry: zipfile.ZipInfo) -> bytes:
        if entry.flag_bits & ZIP_FLAG_ENCRYPTED:
            raise LessonError("is encrypted; zip it again without a password")
        with archive.open(entry) as opened:
            return opened.read(source.MAX_BYTES + 1)  # One more, so that too large a file shows.

    try:
        archive = zipfile.ZipFile(file)  # It stays open for as long as one of its files is kept.
    except Exception as error:
        cause = getattr(error, "strerror", None) or "it is not a whole zip"
        raise LessonError(f"cannot be read: {cause}") from None
    files = []
    for entry, name in names_in(archive).items():
        parts = re.split(r"[/\\]", unicodedata.normalize("NFC", name))
        parts = [part for part in parts if part not in ("", ".", "..")] or ["_"]
        files.append(File((*above, *parts), entry.file_size, partial(read, entry)))
    return files


def unzipped(file: File) -> list[File]:
    """Return what a student's zip holds. Any other file, or an empty or broken zip, stays as is."""
    if not file.is_zip:
        return [file]
    try:
        inside = in_zip(io.BytesIO(file.contents()), file.parts)
    except LessonError as error:
        file.problem = str(error)
        return [file]
    return [inner for inner in inside if not has_clutter_in_path(inner)] or [file]


def require_code(files: list[File]) -> None:
    """Raise a `LessonError` unless at least one file of code can be read."""
    for file in files:
        # Reading `cells` sets `problem`. A notebook with no code has neither, and counts as read.
        if file.is_code and (file.cells or not file.problem):
            return
    for file in files:
        if file.problem:
            raise LessonError(f"has no code that can be read: {file.path} {file.problem}")
    raise LessonError("has no .py or .ipynb file")


def files_in(place: Path) -> list[File]:
    """List the files in a folder or a zip, by path. The limits are checked before code is read."""
    files = []
    total_bytes = 0
    outer_files = in_folder(place) if place.is_dir() else in_zip(place)
    for outer in outer_files:
        if has_clutter_in_path(outer):
            continue
        inside = unzipped(outer)
        files += inside
        for file in {outer, *inside}:
            if file.is_code or file.is_zip:
                total_bytes += min(file.size, source.MAX_BYTES)
        at_most(len(files), MAX_FILES, "has too many files: their number")
        at_most(total_bytes, MAX_TOTAL_BYTES, "has too much code: its size in bytes")
    require_code(files)
    return sorted(files, key=lambda file: file.parts)
