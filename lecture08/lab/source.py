"""A student's file as code: a script or a notebook, read one top-level statement at a time.

The errors here have no subject, as in "is larger than the limit". The caller adds the file's name.
"""

import ast
import importlib.util
import json
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from lecture08.errors import LessonError
from lecture08.files import tables
from lecture08.lab.tasks import TASKS, Marks, is_a_mark

MAX_BYTES = 20_000_000  # This is large because a notebook holds its pictures too.
MAX_CODE = 500_000  # A file may have this many characters of code.
MAX_ERRORS = 30  # After this many syntax errors, the rest of a cell is not read.
# One statement, such as a long string, may have this many lines that begin at the left margin.
MAX_MARGIN_LINES = 200
MAX_QUOTED = 200  # The feedback quotes this many characters of a line.
ENDING = re.compile(r"\.(py|ipynb)(\.json|\.txt)?$", re.I)  # A browser may add the second part.
# A line at the left margin begins a statement, unless it is a comment or continues the last one.
BEGINS_A_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
# Python's messages for code that stops inside a bracket or a string.
UNFINISHED = re.compile("never closed|unterminated triple|unexpected EOF")
# A line that is valid only in Jupyter: %magic, !command, help with a ?, or a bare `pip install`.
JUPYTER_ONLY = re.compile(
    r"""^([ \t]*)(
        ([\w, ]+=[ ]*)? (%(?![= ]) | !(?!=)) .*  # %magic or !command, perhaps assigned
      | \?.* | [\w.*]+\?\??[ ]* | pip[ ]install[ ].*
    )$""",
    re.MULTILINE | re.VERBOSE,
)
# When Colab exports a script, it comments out every cell that begins with a %%magic.
COMMENTED_BY_COLAB = re.compile(r"(?m)^(# Commented out IPython magic.*\n)(# %%.*\n(?:#.*\n?)*)")


class Cell(NamedTuple):
    number: int  # A notebook's code cells count from 1. A script is one cell, numbered 0.
    code: str


class Statement(NamedTuple):
    """A top-level statement, or the syntax error that stands in its place."""

    cell: int
    line: int
    name: str  # The function that it defines, or "".
    node: ast.stmt | SyntaxError


class Part(NamedTuple):
    """Some lines of a cell that are parsed together."""

    lines_above: int
    code: str
    tree: ast.Module | SyntaxError


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise LessonError(f"is larger than the limit of {MAX_BYTES // 10**6} MB")


def decoded(raw: bytes) -> str:
    try:
        return importlib.util.decode_source(raw)
    except (SyntaxError, ValueError, LookupError):
        # Python would refuse the file, but editors do save in UTF-16 or in a local encoding.
        return tables.as_text(raw)


def with_unix_newlines(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def notebook_cells(text: str) -> list[Cell]:
    cells: list[Cell] = []
    try:
        for cell in json.loads(text)["cells"]:
            if cell["cell_type"] == "code":
                code = with_unix_newlines("".join(cell["source"]))
                cells.append(Cell(len(cells) + 1, textwrap.dedent(code)))
    except (ValueError, KeyError, TypeError, RecursionError):
        raise LessonError("is not a Jupyter notebook that can be read; save it again") from None
    return cells


def uncommented(colab_cell: re.Match[str]) -> str:
    notice, commented = colab_cell.groups()
    return notice + re.sub(r"(?m)^# ?", "", commented)


def cells_of(name: str, raw: bytes) -> list[Cell]:
    """Return the code in a file. Its name says whether it is a script or a notebook."""
    check_size(len(raw))
    text = with_unix_newlines(decoded(raw))
    ending = ENDING.search(name)
    if ending and ending[1].lower() == "ipynb":
        cells = notebook_cells(text)
    else:
        cells = [Cell(0, COMMENTED_BY_COLAB.sub(uncommented, text))]
    if sum(len(cell.code) for cell in cells) > MAX_CODE:
        raise LessonError(f"has more code than the limit of {MAX_CODE:,} characters")
    return cells


def parsed(code: str) -> ast.Module | SyntaxError:
    """Parse the code, or return its error. Jupyter's own lines are replaced with `pass`.

    The code is first tried as it is, because a line of valid Python may begin with % too.
    """
    for attempt in code, JUPYTER_ONLY.sub(r"\1pass", code):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(attempt)
        except SyntaxError as error:
            failure = error
        except (ValueError, RecursionError, MemoryError):
            failure = SyntaxError("the code is nested too deeply, or is not text")
    return failure


def possible_starts(lines: Sequence[str]) -> list[int]:
    """Return the indices of the lines at which a top-level statement may begin."""
    starts = [0]
    for index in range(1, len(lines)):
        follows_a_decorator = lines[index - 1].startswith("@")
        if BEGINS_A_STATEMENT.match(lines[index]) and not follows_a_decorator:
            starts.append(index)
    return starts


def end_of_statement(lines: Sequence[str], bounds: Sequence[int], first: int) -> int:
    """Return the index in `bounds` at which the statement that begins at bounds[first] ends.

    `bounds` are the lines at which a statement may begin. It usually ends at the next bound, but a
    bracket or a string may go on at the left margin. A statement that cannot be parsed at any
    length is cut off at the next bound.
    """
    for end in range(first + 1, min(first + MAX_MARGIN_LINES, len(bounds))):
        tree = parsed("\n".join(lines[bounds[first] : bounds[end]]))
        if isinstance(tree, ast.Module):
            return end
        if not UNFINISHED.search(tree.msg):
            break
    return first + 1


def may_be_a_fragment(part: Part) -> bool:
    """Whether a part looks like the remains of a statement above it, such as a row of a list."""
    if re.match(r"def |class |@", part.code):
        return False
    return isinstance(part.tree, SyntaxError) or part.code.rstrip().endswith(",")


def parts_of(code: str) -> Iterator[Part]:
    """Parse a cell whole, or else a statement at a time, so a syntax error spoils only one."""
    whole = parsed(code)
    if isinstance(whole, ast.Module):
        yield Part(0, code, whole)
        return

    lines = code.split("\n")
    bounds = [*possible_starts(lines), len(lines)]
    first = 0
    errors = 0
    after_an_error = False
    while first < len(bounds) - 1 and errors < MAX_ERRORS:
        end = end_of_statement(lines, bounds, first)
        statement = "\n".join(lines[bounds[first] : bounds[end]])
        part = Part(bounds[first], statement, parsed(statement))
        is_broken = isinstance(part.tree, SyntaxError)
        if is_broken:
            errors += 1
        # The remains of a broken statement are dropped, so that one error is reported once.
        is_remains = after_an_error and may_be_a_fragment(part)
        if not is_remains:
            yield part
            after_an_error = is_broken
        first = end


def code_in_magic(method: str, arguments: Sequence[ast.expr]) -> str:
    """Return the code in get_ipython().run_cell_magic(name, line, code), or "" for another call."""
    if method == "run_cell_magic":
        with suppress(ValueError, IndexError):
            return str(ast.literal_eval(arguments[2]))
    return ""


def without_ipython(node: ast.stmt) -> list[ast.stmt]:
    """Replace a call on get_ipython() with the statements that it holds, if any.

    When Jupyter exports a script, it turns each magic into such a call.
    """
    match getattr(node, "value", None):
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            statements = []
            for part in parts_of(code_in_magic(method, arguments)):
                if isinstance(part.tree, ast.Module):
                    for inner in ast.walk(part.tree):
                        ast.copy_location(inner, node)
                    statements += part.tree.body
            return statements
    return [node]


def name_of(node: ast.stmt) -> str:
    """Return the name of the function that a `def` or an assigned lambda defines, or else ""."""
    match node:
        case ast.FunctionDef(name) | ast.Assign([ast.Name(name)], ast.Lambda()):
            return name
    return ""


def statements_of(cells: Sequence[Cell]) -> list[Statement]:
    statements = []
    for cell in cells:
        for lines_above, code, tree in parts_of(cell.code):
            if isinstance(tree, SyntaxError):
                definition = re.search(r"(?m)^ ?def\s+(\w+)", code)
                name = definition[1] if definition else ""
                line = lines_above + (tree.lineno or 1)
                statements.append(Statement(cell.number, line, name, tree))
                continue
            ast.increment_lineno(tree, lines_above)
            for top_level_node in tree.body:
                for node in without_ipython(top_level_node):
                    statements.append(Statement(cell.number, node.lineno, name_of(node), node))
    return statements


def is_stub(statement: Statement) -> bool:
    """Whether it is a function of only a docstring, `pass`, `...` or NotImplementedError."""

    def is_filler(node: ast.stmt) -> bool:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()):
                return True
            case ast.Raise(ast.Name(error) | ast.Call(ast.Name(error))):
                return error == "NotImplementedError"
        return False

    return isinstance(statement.node, ast.FunctionDef) and all(map(is_filler, statement.node.body))


class Outline(NamedTuple):
    """What can be told about a file without running it."""

    defined: set[str]  # The tasks whose function the file defines.
    begun: set[str]  # Those of them whose function is no longer blank.
    imports: set[str]  # Every word in the dotted names of the modules that it imports.


def modules_imported_in(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module or ""


def outline_of(cells: Sequence[Cell]) -> Outline:
    outline = Outline(defined=set(), begun=set(), imports=set())
    for statement in statements_of(cells):
        if statement.name in TASKS:
            outline.defined.add(statement.name)
            if not is_stub(statement):
                outline.begun.add(statement.name)
        if isinstance(statement.node, ast.stmt):
            for module in modules_imported_in(statement.node):
                outline.imports.update(module.split("."))
    return outline


def course_marks(cells: Sequence[Cell]) -> Marks | None:
    """Return the file's COURSE_MARKS, if it has valid ones.

    `lecture08 lab --from` writes them, but the student may have changed them since.
    """
    for statement in statements_of(cells):
        match statement.node:
            case ast.Assign([ast.Name("COURSE_MARKS")], ast.Dict() as written):
                try:
                    marks = ast.literal_eval(written)
                except (ValueError, TypeError):
                    continue
                is_valid = all(name in TASKS and is_a_mark(marks[name]) for name in marks)
                if marks and is_valid:
                    return marks
    return None


def place(cells: Sequence[Cell], number: int, line: int | None) -> dict[str, Any]:
    """Return the fields for a sentence that quotes one line of the cell with this number."""
    code_by_number = {cell.number: cell.code for cell in cells}
    lines = code_by_number[number].split("\n")
    quoted = ""
    if line and line <= len(lines):
        quoted = lines[line - 1].strip()[:MAX_QUOTED]
    return {"cell": number, "line": line or 1, "code": quoted}
