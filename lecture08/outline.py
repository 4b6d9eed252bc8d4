"""What can be read from a lesson's script without running it."""

import ast
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from lecture08.files import catalogue
from lecture08.show import sentences

# The functions of show/report.py that take a sentence or its key.
SENTENCE_FUNCTIONS = "setting", "ask", "say", "why", "note"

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
MOST_OF_THE_KNOBS = 0.6  # a script must have more than this share of a lesson's FIRST_KNOBS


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
        tree = ast.parse(script.read_bytes())
    except (OSError, SyntaxError, ValueError):
        tree = ast.Module([], [])
    knobs = knobs_in(tree)
    fields_by_sentence = sentences_in(tree)
    chapter = chapter_presenting(tree) or first_release_chapter(knobs, fields_by_sentence)
    return Outline(chapter, ast.get_docstring(tree) or "", knobs, fields_by_sentence)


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


def first_release_chapter(knobs: Collection[str], sentence_keys: Collection[str] | None) -> str:
    """The chapter of a script of commit 71240bd, or "" for any other script.

    The script must have most of that lesson's knobs, and say one of its sentences. A pasted script
    has None for its `sentence_keys`, and is known by its knobs alone.
    """

    def share(number: str) -> float:
        names = FIRST_KNOBS[number].split()
        return sum(name in knobs for name in names) / len(names)

    best = max(FIRST_KNOBS, key=share)
    if share(best) <= MOST_OF_THE_KNOBS:
        return ""
    if sentence_keys is not None and not any(key in sentences.load(best) for key in sentence_keys):
        return ""
    return best
