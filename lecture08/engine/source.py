"""Reading source files as syntax trees: their fingerprints, their imports and their constants."""

import ast
import os
from collections import Counter
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from lecture08.engine.cache import digest


class Import(NamedTuple):
    """A dotted name in an import statement, which may or may not be a module."""

    level: int  # the number of leading dots in a relative import, and otherwise 0
    name: str


def parse(path: Path) -> ast.Module:
    return ast.parse(path.read_bytes(), path)


def structure(node: object) -> object:
    """A syntax tree as nested lists, without docstrings, and the same in every Python version.

    Newer versions of Python add fields to the nodes, so a field that is not in use is left out.
    The stored fingerprints of the releases depend on this result, so it must never change.
    """
    if isinstance(node, list):
        return [structure(child) for child in node if not is_docstring(child)]
    if isinstance(node, ast.AST):
        parts = [(key, value) for key, value in ast.iter_fields(node) if value not in (None, [])]
        parts = [part for part in parts if part != ("is_lazy", 0)]  # on imports, from Python 3.15
        return [type(node).__name__, *((key, structure(value)) for key, value in parts)]
    return node


def is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def fingerprint(source: Path) -> str:
    """A digest of the file's code. Comments, docstrings and layout do not change it."""
    return digest(structure(parse(source)))


@lru_cache(64)
def imports_in(text: bytes, path: Path) -> list[Import]:
    """Every name that a file's imports may mean as a module: `from a import b` gives a and a.b."""
    imports = []
    for node in ast.walk(ast.parse(text, path)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            # A plain `import b` has neither a level nor a package. It gives "" and ".b".
            level = getattr(node, "level", 0)
            package = getattr(node, "module", None) or ""
            imports.append(Import(level, package))
            for alias in node.names:
                imports.append(Import(level, f"{package}.{alias.name}"))
    return imports


def imported(path: Path, text: bytes, root: Path) -> list[Path]:
    """The files under `root` that a file imports directly. `text` is the file's content."""
    candidates = []
    for level, name in imports_in(text, path):
        folder = path.parents[level - 1] if level else root
        stem = os.path.join(folder, *name.split("."))
        candidates += [f"{stem}.py", os.path.join(stem, "__init__.py")]
    return [Path(candidate) for candidate in candidates if os.path.isfile(candidate)]


def sources(
    source: Path, *roots: Path, follow: Callable[[Path], bool] = lambda _: True
) -> dict[Path, bytes]:
    """The content of a file, and of every file under the `roots` that it imports, directly or not.

    An imported file is left out, and its own imports too, if `follow` is false for it.
    """
    texts = {}
    waiting = [source]
    while waiting:
        path = waiting.pop()
        if path not in texts and path.is_file():
            texts[path] = path.read_bytes()
            for root in roots:
                waiting += filter(follow, imported(path, texts[path], root))
    return texts


def constants(tree: ast.Module) -> dict[str, Any]:
    """The module's UPPER_CASE names that are set once, to a literal such as a number or string."""
    times_set: Counter[str] = Counter()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            times_set[node.id] += 1

    values = {}
    for statement in tree.body:
        if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Constant):
            name = ast.unparse(statement.targets[0])
            if name.isupper() and times_set[name] == 1:
                values[name] = statement.value.value
    return values


def set_constants(tree: ast.Module, values: Mapping[str, int]) -> None:
    """Change the tree in place, so that it gives the module's constants these values."""
    for statement in tree.body:
        if isinstance(statement, ast.Assign):
            name = ast.unparse(statement.targets[0])
            if name in values:
                statement.value = ast.copy_location(ast.Constant(values[name]), statement.value)
