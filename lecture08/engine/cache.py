"""Finished trials on disk, one .npz file each. Any failure here only means training again."""

import hashlib
import os
import uuid
from contextlib import suppress
from pathlib import Path

import numpy as np

FOLDER = ".lecture08-cache"

Outcome = dict[str, np.ndarray]  # what is kept of a trial; names that start with "_" are not saved


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


class Cache:
    """`context` is everything besides its key that an entry depends on."""

    def __init__(self, context: object, folder: str = FOLDER) -> None:
        self.context = digest(context)
        self.folder = Path(folder)

    def path(self, key: object) -> Path:
        return self.folder / f"{digest(self.context, key)}.npz"

    def load(self, key: object) -> Outcome | None:
        path = self.path(key)
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as entry:
                return {name: entry[name] for name in entry["names"].tolist()}
        except Exception:  # missing, or damaged in any way: the zip's checksums find that out
            return None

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
