"""What can be read from a lesson's script without running it."""

import ast
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from lecture08 import typed_in
from lecture08.files import catalogue

# The functions of show/report.py that take a sentence or its key.
SENTENCE_FUNCTIONS = "setting", "ask", "say", "why", "note"


class Outline(NamedTuple):
    chapter: str  # the number of the chapter whose sentences it uses, or "" if it has its own
    docstring: str
    knobs: dict[str, Any]  # their defaults, with None for one that is computed
    sentences: dict[str, set[str]]  # what it says itself, with the names of the values given


def outline_of(script: Path) -> Outline:
    """Parse a script for its outline.

    A script that cannot be read has an empty outline. Running it will say what is wrong.
    """
    try:
        tree = ast.parse(script.read_bytes() if script.is_file() else typed_in_code())
    except (OSError, SyntaxError, ValueError):
        tree = ast.Module([], [])
    docstring = ast.get_docstring(tree) or ""
    return Outline(chapter_presenting(tree), docstring, knobs_in(tree), sentences_in(tree))


def typed_in_code() -> bytes:
    """In place of a script: the docstring and the functions of the running notebook or console."""
    namespace = vars(sys.modules["__main__"])
    docstring = repr(namespace.get("__doc__") or "").encode()
    return docstring + b"\n" + typed_in.text_of(namespace, chapter="")


def knobs_in(tree: ast.Module) -> dict[str, Any]:
    lines = []
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and node.name.endswith("Knobs"):
            lines += node.body
    knobs: dict[str, Any] = {}
    for line in lines:
        match line:
            case ast.AnnAssign(target=ast.Name(name), value=ast.expr() as default):
                knobs[name] = None
                with suppress(ValueError, TypeError):
                    knobs[name] = ast.literal_eval(default)
    return knobs


def sentences_in(tree: ast.Module) -> dict[str, set[str]]:
    """The sentences in calls such as say("key", n=3), each with the names of its values."""
    fields_by_sentence: dict[str, set[str]] = {}
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name(name), [ast.Constant(str(key))], keywords):
                if name in SENTENCE_FUNCTIONS:
                    fields = [keyword.arg for keyword in keywords if keyword.arg]
                    fields_by_sentence.setdefault(key, set()).update(fields)
    return fields_by_sentence


def chapter_presenting(tree: ast.Module) -> str:
    """The number of the chapter that the script imports and hands over to with `present`."""
    modules = []
    names_used = set()
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                modules += [alias.name for alias in names]
            case ast.ImportFrom(module, names):
                modules += [f"{module}.{alias.name}" for alias in names]
            case ast.Attribute(attr=word) | ast.Name(word):
                names_used.add(word)
    if "present" not in names_used:
        return ""
    for module in modules:
        if module.startswith("lecture08.chapters."):
            folder = catalogue.PACKAGE / "chapters" / module.split(".")[2]
            for file in folder.glob("[0-9][0-9].toml"):
                return file.stem
    return ""
