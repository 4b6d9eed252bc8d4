"""Finished trials on disk, one .npz file each. Any failure here only means training again."""

import hashlib
import os
import time
import uuid
from contextlib import suppress
from pathlib import Path

import numpy as np

FOLDER = ".lecture08-cache"
MAX_BYTES = 1_000_000_000
STRAY = 60  # seconds after which a draft has no writer any more

Outcome = dict[str, np.ndarray]  # what is kept of a trial; names that start with "_" are not saved


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


class Cache:
    """`context` is everything besides its key that an entry depends on."""

    def __init__(self, context: object, folder: str = FOLDER) -> None:
        self.context = digest(context)
        self.folder = Path(folder)
        self.written = 0  # bytes since the folder was last tidied

    def path(self, key: object) -> Path:
        return self.folder / f"{digest(self.context, key)}.npz"

    def load(self, key: object) -> Outcome | None:
        path = self.path(key)
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as entry:
                found = {name: entry[name] for name in entry["names"].tolist()}
        except Exception:  # missing, or damaged in any way: the zip's checksums find that out
            return None
        with suppress(OSError):
            os.utime(path)  # it is in use, so it is not among the oldest
        return found

    def save(self, key: object, arrays: Outcome) -> None:
        """Write under another name and rename, so that no reader sees half an entry."""
        arrays = {name: value for name, value in arrays.items() if not name.startswith("_")}
        draft = self.folder / f"{uuid.uuid4().hex}.tmp"
        try:
            with suppress(OSError):
                self.folder.mkdir(exist_ok=True)
                with draft.open("wb") as file:
                    np.savez(file, names=list(arrays), **arrays)  # type: ignore[arg-type]
                os.replace(draft, self.path(key))
        finally:
            with suppress(OSError):
                draft.unlink()
        self.written += sum(array.nbytes for array in arrays.values())
        if self.written > MAX_BYTES / 20:
            self.tidy()

    def tidy(self) -> None:
        """Drop stray drafts, and the entries that were used longest ago, down to MAX_BYTES."""
        self.written, entries = 0, []
        with suppress(OSError), os.scandir(self.folder) as files:
            for file in files:
                with suppress(OSError):  # another lesson may be tidying too
                    facts = file.stat()
                    if file.name.endswith(".npz"):
                        entries.append((facts.st_mtime, facts.st_size, file.path))
                    elif file.name.endswith(".tmp") and facts.st_mtime < time.time() - STRAY:
                        os.unlink(file)
        kept = 0
        for _, size, path in sorted(entries, reverse=True):
            kept += size
            if kept > MAX_BYTES:
                with suppress(OSError):
                    os.unlink(path)
