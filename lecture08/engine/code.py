"""Finding out whether the training code has been edited, and giving it a cache key.

The training code has two parts: a module (classifiers.py or polynomial.py), and one function of
the script (`train_one` or `make_mlp`). The stacked engine is a fast copy of both as they were
shipped, so it must not be used after an edit that it cannot follow.

A *fingerprint* is a hash of source code that ignores its comments, docstrings and layout.
"""

import ast
import importlib
import importlib.util
import inspect
import sys
import textwrap
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from lecture08.engine import loaded, source
from lecture08.engine.cache import Outcome, digest
from lecture08.errors import LessonError
from lecture08.files import catalogue


@dataclass
class Code:
    """One version of the training code, and what it has trained in this run."""

    key: str  # stands for this version in the cache
    edited: list[str]  # the names of the file and the function, where they are not as shipped
    stackable: bool  # whether the stacked engine would train exactly what this code does
    # The values of the module's constants that the stacked engine follows, such as BATCH_SIZE.
    constants: dict[str, int] = field(default_factory=dict)
    function: Callable[..., Any] | None = None  # the script's part of the code
    function_edited: bool = False
    # Hyperparameters that only the plain engine can follow, such as `layers`.
    unstackable_names: list[str] = field(default_factory=list)
    # After an edit, the module and the function. A trial must leave them as it found them.
    watched: object = ()
    why_uncacheable: str = ""  # names what the code reaches that may hold state, if anything
    # The outcome of each (trial, task) so far. A task is training, or scoring on some reviews.
    done: dict[tuple[Hashable, str], Outcome] = field(default_factory=dict)


def examine(
    module: ModuleType | str,
    module_fingerprint: str,
    shipped_constants: Mapping[str, int],
    function: Callable[..., Any] | None = None,
    function_fingerprint: str = "",
) -> Code:
    """Compare the module and a script's function, as they are loaded now, with those shipped.

    The module is unedited if it has `module_fingerprint`. Giving another value to one of
    `shipped_constants` is not an edit.
    """
    edited = []
    constants = constants_if_unedited(module, module_fingerprint, shipped_constants)
    if constants is None:
        edited.append(file_of(module).name)
        constants = {}
    function_edited = function is not None and not as_shipped(function, function_fingerprint)
    if function_edited:
        edited.append(getattr(function, "__name__", "the training function"))

    code = Code(
        key=digest(sorted(constants.items())),
        edited=edited,
        stackable=not edited,
        constants=constants,
        function=function,
        function_edited=function_edited,
    )
    if edited:
        edited_function = function if function_edited else None
        code.watched = (module_of(module), edited_function)
        try:
            code.key = loaded.Description().digest(code.watched)
        except loaded.Unknown as unknown:
            code.key = digest("unknown", id(function))
            code.why_uncacheable = str(unknown)
    return code


def module_of(module: ModuleType | str) -> ModuleType:
    """The module itself. If only its name is given, it is imported now."""
    return importlib.import_module(module) if isinstance(module, str) else module


def is_imported(module: ModuleType | str) -> bool:
    return not isinstance(module, str) or module in sys.modules


def file_of(module: ModuleType | str) -> Path:
    """The module's file, found without importing the module."""
    if is_imported(module):
        return Path(inspect.getfile(module_of(module)))
    spec = importlib.util.find_spec(str(module))
    if not spec or not spec.origin:
        raise LessonError(
            f"{module}.py must be beside the script; `lecture08 copy .` puts it there"
        )
    return Path(spec.origin)


def constants_if_unedited(
    module: ModuleType | str, fingerprint: str, shipped_constants: Mapping[str, int]
) -> dict[str, int] | None:
    """The values of the module's constants, or None if anything but those has been edited.

    Importing the module would load torch, so that is avoided where its file gives the answer.
    """
    path = file_of(module)
    tree = source.parse(path)
    in_file = source.constants(tree)
    source.set_constants(tree, shipped_constants)  # so that their values do not count as an edit
    if digest(source.structure(tree)) != fingerprint:
        return None

    if not is_imported(module) and all(name in in_file for name in shipped_constants):
        constants = {name: in_file[name] for name in shipped_constants}
    else:
        live_module = module_of(module)
        constants = {name: vars(live_module).get(name) for name in shipped_constants}
        if is_patched(live_module, tree, path, constants):
            return None

    # The stacked engine can follow only positive whole numbers. Any other value counts as an edit.
    if all(type(value) is int and value > 0 for value in constants.values()):
        return constants
    return None


def is_patched(
    module: ModuleType, shipped_tree: ast.Module, path: Path, constants: Mapping[str, Any]
) -> bool:
    """Whether the loaded module differs from its source in more than these constants.

    It does after `classifiers.evaluate = my_evaluate` in a notebook, say.
    """
    fresh = ModuleType(module.__name__)
    # The tree has our own fingerprint, so running it is harmless.
    exec(compile(shipped_tree, path, "exec"), vars(fresh))
    vars(fresh).update(constants)
    for name, shipped_value in loaded.members(fresh).items():
        if not known_to_be_equal(vars(module).get(name), shipped_value):
            return True
    return False


def known_to_be_equal(first: object, second: object) -> bool:
    """Whether two objects are known to hold the same code and values."""
    if first is second:
        return True
    first_digest = loaded.Description().digest_or_none(first)
    second_digest = loaded.Description().digest_or_none(second)
    return first_digest is not None and first_digest == second_digest


def as_shipped(function: Callable[..., Any], fingerprint: str) -> bool:
    """Whether the function's source has this fingerprint, and was compiled into what is loaded."""
    if not isinstance(function, FunctionType) or function.__defaults__:
        return False
    for tree in possible_sources(function):
        if digest(source.structure(tree)) == fingerprint:
            return compiles_to(tree, function)
    return False


def possible_sources(function: FunctionType) -> Iterator[ast.Module]:
    """Yield the function's source, or where Python has none, every statement of the lessons.

    An interactive console keeps no source of what is pasted into it, and that may well be a
    lesson's own function.
    """
    try:
        yield ast.parse(textwrap.dedent(inspect.getsource(function.__code__)))
    except (OSError, SyntaxError):
        for script in catalogue.scripts().values():
            with suppress(SyntaxError):
                for statement in source.parse(script).body:
                    yield ast.Module([statement], [])


def compiles_to(tree: ast.Module, function: FunctionType) -> bool:
    """Whether the one function that the tree defines has the bytecode of `function`."""
    # CPython compiles `module.name()` differently if the file also imports that module at the
    # top. So try the function alone, and then below a copy of the imports that it contains.
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    for statements in (tree.body, [*imports, *tree.body]):
        compiled = compile(ast.Module(statements, []), "", "exec", dont_inherit=True)
        functions = [value for value in compiled.co_consts if isinstance(value, CodeType)]
        if loaded.bytecode(functions[-1]) == loaded.bytecode(function.__code__):
            return True
    return False
