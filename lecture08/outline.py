"""What can be read from a lesson's script without running it."""

import ast
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from lecture08.files import catalogue
from lecture08.show import sentences

SPEAKERS = "setting", "ask", "say", "why", "note"  # the functions that take a sentence or its key

# A script of commit 71240bd names no chapter. It is known by its knobs and its sentences' keys.
FIRST_KNOBS = {
    "01": "peak grid_range sides top",
    "02": "low high good samples",
    "03": "grid_lr grid_hidden budget retrains repeats",
    "04": "accuracy dev_sizes candidates draws pool theory_only",
    "05": "widths learning_rates batch_sizes seeds",
    "06": "eta max_epochs warmup recorded replays",
    "07": "objective budget initial width",
    "08": "rows features informative signal chosen folds",
}


class Outline(NamedTuple):
    chapter: str  # the number of the chapter whose sentences it uses, or "" if it has its own
    docstring: str
    knobs: dict[str, Any]  # their defaults, with None for one that is computed
    sentences: dict[str, set[str]]  # what it says itself, with the names of the values given


def outline_of(script: Path) -> Outline:
    """A script that cannot be read has an empty outline. Running it will say what is wrong."""
    try:
        tree = ast.parse(script.read_bytes())
    except (OSError, SyntaxError, ValueError):
        tree = ast.Module([], [])
    knobs, said = knobs_in(tree), sentences_in(tree)
    chapter = chapter_presenting(tree) or first_release_chapter(knobs, said)
    return Outline(chapter, ast.get_docstring(tree) or "", knobs, said)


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
    said: dict[str, set[str]] = {}
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name(name), [ast.Constant(str(key))], keywords) if name in SPEAKERS:
                said.setdefault(key, set()).update(each.arg for each in keywords if each.arg)
    return said


def chapter_presenting(tree: ast.Module) -> str:
    """The number of the chapter that the script imports and hands over to with `present`."""
    modules, words = [], set()
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                modules += [alias.name for alias in names]
            case ast.ImportFrom(module, names):
                modules += [f"{module}.{alias.name}" for alias in names]
            case ast.Attribute(attr=word) | ast.Name(word):
                words.add(word)
    if "present" not in words:
        return ""
    for module in modules:
        if module.startswith("lecture08.chapters."):
            folder = catalogue.PACKAGE / "chapters" / module.split(".")[2]
            for file in folder.glob("[0-9][0-9].toml"):
                return file.stem
    return ""


def first_release_chapter(knobs: Collection[str], said: Collection[str] | None) -> str:
    """The chapter of a script of commit 71240bd, or "" for any other script.

    It must have most of that lesson's knobs, and say one of its sentences. `said` is None for a
    script that was pasted, so that only its knobs can tell.
    """

    def share(number: str) -> float:
        names = FIRST_KNOBS[number].split()
        return sum(name in knobs for name in names) / len(names)

    best = max(FIRST_KNOBS, key=share)
    if share(best) <= 0.6:
        return ""
    if said is not None and not any(key in sentences.load(best) for key in said):
        return ""
    return best
