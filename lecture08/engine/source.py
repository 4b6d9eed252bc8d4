"""Source files as syntax trees, in which comments and layout do not count."""

import ast
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lecture08.engine.cache import digest


def parse(path: Path) -> ast.Module:
    return ast.parse(path.read_bytes(), path)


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
    return digest(structure(parse(source)))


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


def set_constants(tree: ast.Module, values: Mapping[str, int]) -> dict[str, Any]:
    """Give the module's constants these values. Returns those that were written as literals."""
    written = {}
    for node in tree.body:
        if isinstance(node, ast.Assign) and (name := ast.unparse(node.targets[0])) in values:
            if isinstance(node.value, ast.Constant):
                written[name] = node.value.value
            node.value = ast.copy_location(ast.Constant(values[name]), node.value)
    return written
