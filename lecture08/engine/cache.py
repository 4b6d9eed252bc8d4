"""Finished trials on disk, one .npz file each.

An *entry* is one such file. The cache raises no error over a missing or damaged file, or a folder
that it cannot write. The caller then finds no entry, and trains again.
"""

import hashlib
import os
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

FOLDER = ".lecture08-cache"
MAX_BYTES = 1_000_000_000
# `Cache.tidy` runs each time that this share of MAX_BYTES has been written.
TIDY_AFTER_SHARE = 1 / 20
# A temporary file that is older than this was left behind by a run that was killed.
ABANDONED_AFTER_SECONDS = 60

# What is kept of a trial. An array whose name starts with "_" stays in memory, and is not saved.
Outcome = dict[str, np.ndarray]


def digest(*parts: object) -> str:
    """A hash of the parts' repr, as 32 hexadecimal digits."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


class EntryFile(NamedTuple):
    """An entry's file. These sort by the time when they were last used."""

    last_used: float
    size: int
    path: str


class Cache:
    """Stores arrays under a key. `context` is everything else that an entry depends on."""

    def __init__(self, context: object, folder: str = FOLDER) -> None:
        self.context = digest(context)
        self.folder = Path(folder)
        self.bytes_since_tidy = 0

    def path(self, key: object) -> Path:
        return self.folder / f"{digest(self.context, key)}.npz"

    def load(self, key: object) -> Outcome | None:
        """The arrays that were saved under the key, or None if they are missing or damaged."""
        path = self.path(key)
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as entry:
                arrays = {name: entry[name] for name in entry["names"].tolist()}
        except Exception:  # An .npz file is a zip file, whose checksums reveal any damage.
            return None
        with suppress(OSError):
            os.utime(path)  # Mark the entry as just used, so that `tidy` drops it last.
        return arrays

    def save(self, key: object, arrays: Outcome) -> None:
        """Save the arrays under the key.

        They go to a temporary file, which is then renamed, so that no reader sees half an entry.
        """
        arrays = {name: value for name, value in arrays.items() if not name.startswith("_")}
        temporary = self.folder / f"{uuid.uuid4().hex}.tmp"
        try:
            with suppress(OSError):
                self.folder.mkdir(exist_ok=True)
                with temporary.open("wb") as file:
                    np.savez(file, names=list(arrays), **arrays)  # type: ignore[arg-type]
                os.replace(temporary, self.path(key))
        finally:
            with suppress(OSError):
                temporary.unlink()
        self.bytes_since_tidy += sum(array.nbytes for array in arrays.values())
        if self.bytes_since_tidy > MAX_BYTES * TIDY_AFTER_SHARE:
            self.tidy()

    def tidy(self) -> None:
        """Delete abandoned temporary files, and the least recently used entries over MAX_BYTES."""
        self.bytes_since_tidy = 0
        abandoned_before = time.time() - ABANDONED_AFTER_SECONDS
        entries = []
        with suppress(OSError), os.scandir(self.folder) as files:
            for file in files:
                with suppress(OSError):  # Another lesson may have just deleted the file.
                    stat = file.stat()
                    if file.name.endswith(".npz"):
                        entries.append(EntryFile(stat.st_mtime, stat.st_size, file.path))
                    elif file.name.endswith(".tmp") and stat.st_mtime < abandoned_before:
                        os.unlink(file)

        total_bytes = 0
        for entry in sorted(entries, reverse=True):
            total_bytes += entry.size
            if total_bytes > MAX_BYTES:
                with suppress(OSError):
                    os.unlink(entry.path)
