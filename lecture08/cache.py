"""Finished trials on disk, one .npz file each. Any failure here only means training again."""

import ast
import hashlib
import os
import uuid
from contextlib import suppress
from pathlib import Path

import numpy as np

FOLDER = ".lecture08-cache"


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def structure(node: object) -> object:
    """A syntax tree as nested lists, without docstrings and alike in every Python version."""
    if isinstance(node, list):
        return [structure(each) for each in node if not is_docstring(each)]
    if isinstance(node, ast.AST):
        parts = [(key, value) for key, value in ast.iter_fields(node) if value not in (None, [])]
        return [type(node).__name__, *((key, structure(value)) for key, value in parts)]
    return node


def is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def fingerprint(source: Path) -> str:
    """Changes with the file's code, but not with its comments or layout."""
    return digest(structure(ast.parse(source.read_bytes())))


def sources(source: Path, root: Path) -> dict[Path, bytes]:
    """The file, and every file under `root` that it imports, directly or not."""
    found, waiting = {}, [source]
    while waiting:
        path = waiting.pop()
        if path in found or not path.is_file():
            continue
        found[path] = path.read_bytes()
        for node in ast.walk(ast.parse(found[path])):
            if isinstance(node, ast.Import | ast.ImportFrom):
                package = getattr(node, "module", None) or ""
                level = getattr(node, "level", 0)
                base = path.parents[level - 1] if level else root
                for name in (package, *(f"{package}.{alias.name}" for alias in node.names)):
                    stem = base.joinpath(*name.split("."))
                    waiting += [Path(f"{stem}.py"), stem / "__init__.py"]
    return found


class Cache:
    """`context` is everything besides its key that an entry depends on."""

    def __init__(self, context: object, folder: str = FOLDER) -> None:
        self.context = digest(context)
        self.folder = Path(folder)

    def path(self, key: object) -> Path:
        return self.folder / f"{digest(self.context, key)}.npz"

    def load(self, key: object) -> dict[str, np.ndarray] | None:
        path = self.path(key)
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as entry:
                return {name: entry[name] for name in entry["names"].tolist()}
        except Exception:  # missing, or damaged in any way: the zip's checksums find that out
            return None

    def save(self, key: object, arrays: dict[str, np.ndarray]) -> None:
        """Write under another name and rename, so that no reader sees half an entry."""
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
