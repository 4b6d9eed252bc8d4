"""Code that has no file: it was run in a notebook's cells, or pasted into a console.

A notebook keeps the source of each function. A console keeps only its bytecode.
"""

import ast
import dis
import inspect
import os
import sys
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import FunctionType
from typing import Any

from lecture08.engine import fingerprints, loaded, source
from lecture08.files import catalogue

Namespace = Mapping[str, Any]


def source_of(value: object) -> str:
    """A function as it was typed. Empty for anything else, or if its source was not kept."""
    if not isinstance(value, FunctionType) or value.__code__.co_name == "<lambda>":
        return ""
    try:
        return textwrap.dedent(inspect.getsource(value.__code__)).rstrip()
    except OSError:
        return ""


def is_typed_in(value: object, namespace: Namespace) -> bool:
    return isinstance(value, FunctionType) and value.__globals__ is namespace


def functions_in_use(namespace: Namespace, chapter: str) -> list[str]:
    """The names of the lesson's functions, and of any other typed-in ones that those call.

    So what a student tries out in a spare cell is no edit. With no chapter, every function counts.
    """
    if not chapter:
        return [name for name, value in namespace.items() if is_typed_in(value, namespace)]
    names = [name for name in fingerprints.CURRENT.get(chapter, {}) if name in namespace]
    for name in names:  # The list grows as the loop finds more.
        for other in globals_read_by(namespace[name]):
            if other not in names and is_typed_in(namespace.get(other), namespace):
                names.append(other)
    return names


def globals_read_by(function: object) -> Iterable[str]:
    if isinstance(function, FunctionType):
        for code in loaded.nested(function.__code__):
            for instruction in dis.get_instructions(code):
                if instruction.opname == "LOAD_GLOBAL":
                    yield instruction.argval


def text_of(namespace: Namespace, chapter: str) -> bytes:
    """The functions in use, and the CONSTANTS that they read, as if they stood in one file."""
    lines = []
    for name in functions_in_use(namespace, chapter):
        lines.append(source_of(namespace[name]))
        constants = filter(str.isupper, globals_read_by(namespace[name]))
        lines += [f"{each} = {str(namespace.get(each))!r}" for each in constants]
    return "\n".join(lines).encode()


def fingerprints_of(namespace: Namespace, chapter: str) -> dict[str, str]:
    """The fingerprint of each function in use. It is empty for one that cannot be the shipped."""
    found = {}
    for name in functions_in_use(namespace, chapter):
        if written := source_of(namespace[name]):
            found[name] = fingerprints.of_functions(ast.parse(written)).get(name, "")
        elif is_compiled_from(catalogue.script(chapter), name, namespace[name]):
            found[name] = fingerprints.CURRENT[chapter][name]
        else:
            found[name] = ""
    return found


def is_compiled_from(script: Path, name: str, function: object) -> bool:
    """Whether a function has the bytecode of the script's function of that name.

    That depends on whether it was compiled along with the script's imports, so both are tried.
    """
    if not isinstance(function, FunctionType):
        return False
    tree = source.parse(script)
    alone = ast.Module([node for node in tree.body if getattr(node, "name", "") == name], [])
    codes = [code for each in (tree, alone) for code in loaded.nested(compile(each, "", "exec"))]
    candidates = [loaded.bytecode(code) for code in codes if code.co_name == name]
    return loaded.bytecode(function.__code__) in candidates


def imported_files() -> list[Path]:
    """The user's own modules that have been imported from the current folder."""
    folder = os.getcwd()
    files = []
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        is_here = isinstance(file, str) and file.startswith(folder) and file.endswith(".py")
        if is_here and name != "__main__" and loaded.is_local(file):
            files.append(Path(str(file)))
    return files
