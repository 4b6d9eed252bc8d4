"""The files that were handed in, from a folder or a zip. A zip is read, never unpacked."""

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

MAX_FILES, MAX_TOTAL = 20_000, 2 * 10**9  # in all; the bytes are those of code and students' zips
CLUTTER = "__macosx", "__pycache__", "site-packages", "thumbs.db", "desktop.ini"
ENCRYPTED, UTF_8 = 0x1, 0x800  # flags of a zip's entry; the second is the encoding of its name


@dataclass(eq=False)
class File:
    parts: tuple[str, ...]
    size: int
    read: Callable[[], bytes]
    problem: str = ""  # why it cannot be read
    digest: str = ""

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_code(self) -> bool:
        return bool(source.ENDING.search(self.parts[-1]))

    @property
    def is_zip(self) -> bool:
        return self.parts[-1].lower().endswith(".zip")

    def contents(self) -> bytes:
        source.check_size(self.size)
        try:
            return self.read()
        except LessonError:
            raise
        except Exception:  # each way to compress has errors of its own
            raise LessonError("is damaged in the zip") from None

    @cached_property
    def cells(self) -> list[source.Cell]:
        """Its code. There is none if it cannot be read, and then `problem` says why."""
        try:
            raw = self.contents()
            self.digest = hashlib.sha256(raw).hexdigest()
            return source.cells_of(self.parts[-1], raw)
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


def in_folder(top: Path) -> Iterator[File]:
    """Without links, and without what an earlier `grade` wrote there."""
    for folder, folders, names in os.walk(top):
        ours = r"feedback|summary\.txt|earlier-\d+" if "grades.csv" in names else ""
        folders[:] = [
            name for name in folders if not (is_clutter(name) or re.fullmatch(ours, name))
        ]
        for path in (Path(folder, name) for name in names if not re.fullmatch(ours, name)):
            if path.is_file() and not path.is_symlink():
                yield on_disk(path, top)


def in_zip(file: Path | io.BytesIO, above: tuple[str, ...] = ()) -> list[File]:
    def read(entry: zipfile.ZipInfo) -> bytes:
        if entry.flag_bits & ENCRYPTED:
            raise LessonError("is encrypted; zip it again without a password")
        with archive.open(entry) as opened:
            return opened.read(source.MAX_BYTES + 1)

    try:
        archive = zipfile.ZipFile(file)  # it closes when the last of its files is dropped
    except Exception as error:
        cause = getattr(error, "strerror", None) or "it is not a whole zip"
        raise LessonError(f"cannot be read: {cause}") from None
    names = {e: e.filename for e in archive.infolist() if not e.filename.endswith(("/", "\\"))}
    unmarked = [entry for entry in names if not entry.flag_bits & UTF_8]
    with suppress(ValueError):  # those are in whatever encoding the zipping computer had
        text = tables.as_text("\n".join(names[entry] for entry in unmarked).encode("cp437"))
        names |= dict(zip(unmarked, text.split("\n"), strict=True))
    files = []
    for entry, name in names.items():
        parts = re.split(r"[/\\]", unicodedata.normalize("NFC", name))
        parts = [part for part in parts if part not in ("", ".", "..")] or ["_"]
        files.append(File((*above, *parts), entry.file_size, partial(read, entry)))
    return files


def opened(file: File) -> list[File]:
    """What a student's zip holds, or else the file itself."""
    if file.is_zip:
        try:
            inside = in_zip(io.BytesIO(file.contents()), file.parts)
            return [each for each in inside if not any(map(is_clutter, each.parts))] or [file]
        except LessonError as error:
            file.problem = str(error)
    return [file]


def files_in(place: Path) -> list[File]:
    """Every file, in order of name. The limits are checked before any code is read."""
    files, total = [], 0
    for outer in in_folder(place) if place.is_dir() else in_zip(place):
        if any(map(is_clutter, outer.parts)):
            continue
        inside = opened(outer)
        sizes = [file.size for file in {outer, *inside} if file.is_code or file.is_zip]
        total += sum(min(size, source.MAX_BYTES) for size in sizes)
        files += inside
        at_most(len(files), MAX_FILES, "has too many files: their number")
        at_most(total, MAX_TOTAL, "has too much code: its size in bytes")
    code = [file for file in files if file.is_code or file.problem]
    if not any(file.is_code and (file.cells or not file.problem) for file in code):
        if code:
            raise LessonError(f"has no code that can be read: {code[0].path} {code[0].problem}")
        raise LessonError("has no .py or .ipynb file")
    return sorted(files, key=lambda file: file.parts)
