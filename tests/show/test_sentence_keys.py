"""Every sentence in a TOML file can be shown by some run, as far as the source can tell.

A key counts as used if code that reads its file has it as a string, or has an f-string that gives
it when each {hole} is filled with a word of that code.
"""

import ast
import functools
import re
import tomllib
from typing import NamedTuple

from helpers import ROOT

import pytest

PACKAGE = ROOT / "lecture08"
FILES = sorted(set(PACKAGE.glob("*/**/*.toml")) - {PACKAGE / "page" / "released_labels.toml"})
HOLE = None


class Names(NamedTuple):
    keys: set  # the strings that may be a whole key
    words: set  # those that may fill a hole
    patterns: set  # each f-string, as its fixed parts and its holes


def names_in_python(text):
    names = Names(set(), set(), set())
    for parent in ast.walk(ast.parse(text)):
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.Constant) and not isinstance(parent, ast.JoinedStr):
                names.words.add(str(node.value))
                if not isinstance(parent, ast.Subscript | ast.Compare):  # as in row["share"]
                    names.keys.add(node.value)
            elif isinstance(node, ast.keyword):
                names.words.add(node.arg)
            elif isinstance(node, ast.JoinedStr):
                parts = [
                    each.value if isinstance(each, ast.Constant) else HOLE for each in node.values
                ]
                if re.fullmatch(r"\w*_\w*", "".join(filter(None, parts))):
                    names.patterns.add(tuple(parts))
    return names


@functools.cache
def names_in(path):
    text = path.read_text("utf-8")
    if path.suffix == ".py":
        return names_in_python(text)
    if path.suffix == ".toml":  # which names the choices of the page's guesses
        return Names(set(), set(" ".join(re.findall(r'choices = "(.*)"', text)).split()), set())
    strings = set(re.findall(r"""["'](\w+)["']""", text))  # a template or a script of the page
    return Names(strings, strings, {(start, HOLE) for start in strings if start.endswith("_")})


def readers_of(file):
    """The files that may name a key of this one. Shared sentences may be named anywhere."""
    code = [path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".html", ".js")]
    if file.stem in ("common", "reviews", "page"):
        return [*code, *ROOT.glob("*.py"), *FILES]
    shared = ["", "show", "search", "engine", "files", "chapters/reviews"]
    if file.stem in ("09", "audit"):  # Lesson 09 rewords the audit.
        shared += ["audit", "chapters/own_search"]
    folders = [file.parent, *(PACKAGE / name for name in shared)]
    readers = [path for path in code if path.parent in folders]
    return [*readers, *ROOT.glob(f"{file.stem}_*.py"), PACKAGE / "page" / "lesson.html"]


def can_give(pattern, key, names):
    """Whether the f-string gives this key. A hole may hold what another f-string has given."""
    if not pattern:
        return key == ""
    first, *rest = pattern
    if first is not HOLE:
        return key.startswith(first) and can_give(rest, key.removeprefix(first), names)
    fillings = [key[:cut] for cut in range(1, len(key) + 1) if can_give(rest, key[cut:], names)]
    return any(word in names.words or is_built(word, names) for word in fillings)


def is_built(key, names):
    return any(can_give(pattern, key, names) for pattern in names.patterns)


def unused_keys(file, entries):
    by_file = [names_in(path) for path in readers_of(file)]
    names = Names(*(set().union(*sets) for sets in zip(*by_file, strict=True)))
    keys = [key for key, entry in entries.items() if isinstance(entry, dict) and "en" in entry]
    used_as = {key: key.removeprefix("model_") for key in keys}  # model_KEY stands in for KEY
    return [
        key for key, name in used_as.items() if name not in names.keys and not is_built(name, names)
    ]


@pytest.mark.parametrize("file", FILES, ids=lambda path: path.name)
def test_no_sentence_is_unused(file):
    assert unused_keys(file, tomllib.loads(file.read_text("utf-8"))) == []


def test_an_unused_key_is_found():
    keys = ["needed", "good_tie", "linear_axis", "good_sideways", "above_exact"]
    entries = dict.fromkeys(keys, {"en": ""})
    assert unused_keys(PACKAGE / "chapters/log_scale/02.toml", entries) == keys[2:]
