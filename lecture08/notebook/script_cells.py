"""Cutting a lesson's script into the pieces that become code cells."""

import ast
from collections.abc import Collection
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from lecture08.errors import LessonError

MAIN_GUARD = "__name__ == '__main__'"
RUNNERS = "run", "lesson.run", "lecture08.lesson.run", "present"


class Piece(NamedTuple):
    name: str  # of the function or class, or "" for other statements
    code: str


class Pieces(NamedTuple):
    docstring: str  # as it is written, with its quotes
    definitions: list[Piece]  # everything between the docstring and the ending
    ending: str  # the statements that run the lesson, or "" if there are none


def statements_of(text: str) -> list[tuple[ast.stmt, str]]:
    """Each statement with its code, which takes in the comments above it.

    Those under `if __name__ == "__main__"` count like any others.
    """
    lines = text.split("\n")
    statements = []
    start = 0
    for node in ast.parse(text).body:
        if isinstance(node, ast.If) and ast.unparse(node.test) == MAIN_GUARD:
            statements += [(inner, ast.unparse(inner)) for inner in node.body]
        else:
            statements.append((node, "\n".join(lines[start : node.end_lineno])))
        start = node.end_lineno or start
    return statements


def runs_the_lesson(node: ast.stmt, runners: Collection[str]) -> bool:
    """Whether a statement calls one of these functions, or a chapter's `present`."""
    calls = [each for each in ast.walk(node) if isinstance(each, ast.Call)]
    names = [ast.unparse(call.func) for call in calls]
    return any(name in runners or name.endswith(".present") for name in names)


def pieces_of(script: Path) -> Pieces:
    try:
        statements = statements_of(decode_source(script.read_bytes()))
    except (SyntaxError, ValueError) as error:
        raise LessonError(f"{script} is not valid Python: {error}") from None
    runners = set(RUNNERS)
    docstring = ""
    definitions: list[Piece] = []
    for position, (node, code) in enumerate(statements):
        name = getattr(node, "name", "")
        if isinstance(node, ast.ImportFrom):  # as in `from lecture08.lesson import run as go`
            runners |= {each.asname for each in node.names if each.asname and each.name in RUNNERS}
        if runs_the_lesson(node, runners):
            if not name:
                ending = "\n".join(code for _, code in statements[position:])
                return Pieces(docstring, definitions, ending.lstrip("\n"))
            runners.add(name)  # A script may run its lesson inside a function of its own.
        if position == 0 and ast.get_docstring(ast.Module([node], [])):
            docstring = code
        elif not name and definitions and not definitions[-1].name:
            definitions[-1] = Piece("", f"{definitions[-1].code}\n{code}")
        else:
            definitions.append(Piece(name, code.lstrip("\n")))
    return Pieces(docstring, definitions, "")
