"""A student's file as code: a script or a notebook, read one top-level statement at a time."""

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

MAX_BYTES = 20_000_000  # a notebook holds its pictures too
MAX_CODE = 500_000  # characters
MOST_ERRORS = 30  # in a cell. What follows them is not read
MOST_PIECES = 200  # lines at the left margin within one statement, such as a long string
ENDING = re.compile(r"\.(py|ipynb)(\.json|\.txt)?$", re.I)  # a browser may add the second part
BEGINS_A_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
UNFINISHED = "never closed|unterminated triple|unexpected EOF"  # in a SyntaxError's message
JUPYTER_ONLY = re.compile(
    r"""^([ \t]*)(
        ([\w, ]+=[ ]*)? (%(?![= ]) | !(?!=)) .*  # %magic or !command, perhaps assigned
      | \?.* | [\w.*]+\?\??[ ]* | pip[ ]install[ ].*
    )$""",
    re.MULTILINE | re.VERBOSE,
)
COMMENTED_BY_COLAB = re.compile(r"(?m)^(# Commented out IPython magic.*\n)(# %%.*\n(?:#.*\n?)*)")


class Cell(NamedTuple):
    number: int  # from 1, counting a notebook's code cells. A script is one cell, numbered 0
    code: str


class Statement(NamedTuple):
    cell: int
    line: int
    name: str  # of the function that it defines, if it does
    node: ast.stmt | SyntaxError


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise LessonError(f"is larger than the limit of {MAX_BYTES // 10**6} MB")


def decoded(raw: bytes) -> str:
    try:
        return importlib.util.decode_source(raw)
    except (SyntaxError, ValueError, LookupError):  # Python would refuse it, but editors save so
        return tables.as_text(raw)


def cells_of(name: str, raw: bytes) -> list[Cell]:
    check_size(len(raw))
    text = re.sub(r"\r\n?", "\n", decoded(raw))
    ending = ENDING.search(name)
    if ending and ending[1].lower() == "ipynb":
        try:
            sources = [c["source"] for c in json.loads(text)["cells"] if c["cell_type"] == "code"]
            codes = [textwrap.dedent(re.sub(r"\r\n?", "\n", "".join(each))) for each in sources]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise LessonError("is not a Jupyter notebook that can be read; save it again") from None
        cells = [Cell(number, code) for number, code in enumerate(codes, start=1)]
    else:
        text = COMMENTED_BY_COLAB.sub(lambda m: m[1] + re.sub(r"(?m)^# ?", "", m[2]), text)
        cells = [Cell(0, text)]
    if sum(len(cell.code) for cell in cells) > MAX_CODE:
        raise LessonError(f"has more code than the limit of {MAX_CODE:,} characters")
    return cells


def parsed(code: str) -> ast.Module | SyntaxError:
    """A line of valid Python may begin with % too, so only code that needs it loses such lines."""
    for attempt in code, JUPYTER_ONLY.sub(r"\1pass", code):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(attempt)
        except SyntaxError as error:
            failure = error
        except (ValueError, RecursionError, MemoryError):
            failure = SyntaxError("the code is nested too deeply, or is not text")
    return failure


def parts_of(code: str) -> Iterator[tuple[int, str, ast.Module | SyntaxError]]:
    """The code in parts, each with the number of lines above it, so an error spoils only one."""
    if isinstance(whole := parsed(code), ast.Module):
        yield 0, code, whole
        return
    lines = code.split("\n")
    starts = [i for i, line in enumerate(lines) if i == 0 or BEGINS_A_STATEMENT.match(line)]
    starts = [i for i in starts if i == 0 or not lines[i - 1].startswith("@")] + [len(lines)]
    first, errors, after_an_error = 0, 0, False
    while first < len(starts) - 1 and errors < MOST_ERRORS:
        # A bracket or a string may go on at the left margin. If it never ends, it is the error.
        for last in range(first + 1, min(first + MOST_PIECES, len(starts))):
            tree = parsed("\n".join(lines[starts[first] : starts[last]]))
            if isinstance(tree, ast.Module) or not re.search(UNFINISHED, tree.msg):
                break
        last = last if isinstance(tree, ast.Module) else first + 1
        part = "\n".join(lines[starts[first] : starts[last]])
        tree = parsed(part)
        is_broken = isinstance(tree, SyntaxError)
        # What is left of a broken statement is no second error.
        is_loose = is_broken or part.rstrip().endswith(",")
        is_the_rest = after_an_error and is_loose and not re.match(r"def |class |@", part)
        if not is_the_rest:
            yield starts[first], part, tree
        first, errors, after_an_error = last, errors + is_broken, is_broken or is_the_rest


def without_ipython(node: ast.stmt) -> list[ast.stmt]:
    """An exported notebook calls get_ipython() for each magic. Only a cell's own code is kept."""
    call = getattr(node, "value", None)
    match call:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            body = ""
            with suppress(ValueError, IndexError):
                body = str(ast.literal_eval(arguments[2])) if method == "run_cell_magic" else ""
            trees = [tree for _, _, tree in parts_of(body) if isinstance(tree, ast.Module)]
            for inner in (inner for tree in trees for inner in ast.walk(tree)):
                ast.copy_location(inner, node)
            return [statement for tree in trees for statement in tree.body]
    return [node]


def name_of(node: ast.stmt) -> str:
    match node:
        case ast.FunctionDef(name) | ast.Assign([ast.Name(name)], ast.Lambda()):
            return name
    return ""


def statements_of(cells: Sequence[Cell]) -> list[Statement]:
    found = []
    for cell in cells:
        for above, part, tree in parts_of(cell.code):
            if isinstance(tree, SyntaxError):
                defined = re.search(r"(?m)^ ?def\s+(\w+)", part)
                line = above + (tree.lineno or 1)
                found.append(Statement(cell.number, line, defined[1] if defined else "", tree))
                continue
            for exported in ast.increment_lineno(tree, above).body:
                nodes = without_ipython(exported)
                found += [Statement(cell.number, n.lineno, name_of(n), n) for n in nodes]
    return found


def is_stub(statement: Statement) -> bool:
    """A function with only a docstring, `pass`, `...` or `raise NotImplementedError`."""

    def is_filler(node: ast.stmt) -> bool:
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()):
                return True
            case ast.Raise(ast.Name(error) | ast.Call(ast.Name(error))):
                return error == "NotImplementedError"
        return False

    return isinstance(statement.node, ast.FunctionDef) and all(map(is_filler, statement.node.body))


class Outline(NamedTuple):
    defined: set[str]  # tasks
    begun: set[str]
    imports: set[str]  # every word of a module's dotted name


def outline_of(cells: Sequence[Cell]) -> Outline:
    statements = statements_of(cells)
    tasks = [each for each in statements if each.name in TASKS]
    modules = []
    for tree in (each.node for each in statements if isinstance(each.node, ast.stmt)):
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                modules += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                modules.append(node.module or "")
    return Outline(
        defined={each.name for each in tasks},
        begun={each.name for each in tasks if not is_stub(each)},
        imports={word for module in modules for word in module.split(".")},
    )


def course_marks(cells: Sequence[Cell]) -> Marks | None:
    """The marks that `lecture08 lab --from` wrote into the file, or the student's change."""
    for statement in statements_of(cells):
        match statement.node:
            case ast.Assign([ast.Name("COURSE_MARKS")], ast.Dict() as written):
                with suppress(ValueError, TypeError):
                    marks = ast.literal_eval(written)
                    if (
                        marks
                        and marks.keys() <= TASKS.keys()
                        and all(map(is_a_mark, marks.values()))
                    ):
                        return marks
    return None


def place(cells: Sequence[Cell], number: int, line: int | None) -> dict[str, Any]:
    """The fields of a sentence about one line."""
    lines = next(cell.code for cell in cells if cell.number == number).split("\n")
    code = lines[line - 1].strip()[:200] if line and line <= len(lines) else ""
    return {"cell": number, "line": line or 1, "code": code}
