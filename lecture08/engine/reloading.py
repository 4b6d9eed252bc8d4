"""Reloading the user's modules when their files have been edited.

A notebook keeps its modules between runs, so it would otherwise go on running the old code.
A value that was set by hand, as in `toy_reviews.LABEL_NOISE = 0.4`, survives the reload.

Throughout, `texts` maps each of the user's files to its present content.
"""

import ast
import inspect
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from lecture08.engine import events, loaded, source

# What each file held when a lesson last began in this process.
previous_texts: dict[Path, bytes] = {}


def refresh(texts: Mapping[Path, bytes], script: dict[str, Any]) -> None:
    """Reload the module of each edited file, and then the modules that import it.

    `script` holds the global variables of the running script, which are updated too.
    """
    modules = modules_of(texts)
    reloaded: set[Path] = set()
    visited: set[Path] = set()

    def visit(file: Path) -> None:
        if file in visited or file not in modules:
            return
        visited.add(file)
        module = modules[file]
        imported_files = source.imported(file, texts[file], import_root(module, file))
        for imported_file in imported_files:
            visit(imported_file)
        imports_a_reloaded_file = bool(reloaded.intersection(imported_files))
        if imports_a_reloaded_file or has_changed(module, file, texts[file]):
            reloaded.add(file)
            reload(module, file, texts[file], script)
            events.listener.notice("reloaded", file=file.name)

    for file in modules:
        visit(file)
    previous_texts.update(texts)


def modules_of(files: Iterable[Path]) -> dict[Path, ModuleType]:
    """The loaded modules that come from these files, apart from the running script."""
    files_by_real_path = {file.resolve(): file for file in files}
    file_names = tuple(path.name for path in files_by_real_path)
    modules = {}
    for module in list(sys.modules.values()):
        if not isinstance(module, ModuleType):
            continue
        module_file = vars(module).get("__file__")
        # Compare the names first, since resolving the paths of thousands of modules is slow.
        if not isinstance(module_file, str) or not module_file.endswith(file_names):
            continue
        real_path = Path(module_file).resolve()
        if module.__name__ != "__main__" and real_path in files_by_real_path:
            modules[files_by_real_path[real_path]] = module
    return modules


def import_root(module: ModuleType, file: Path) -> Path:
    """The folder that the module was imported from: `root`, if a.b is in root/a/b.py."""
    depth = module.__name__.count(".")
    if file.name == "__init__.py":
        depth += 1
    return file.parents[depth]


def has_changed(module: ModuleType, file: Path, text: bytes) -> bool:
    """Whether the file, which now holds `text`, has been edited since the module was loaded."""
    if file in previous_texts:
        if previous_texts[file] != text:
            return True
    elif is_newer_than_its_pyc(module, file):  # It may have been imported before any lesson ran.
        return True

    # The file has also changed if some loaded function is no longer in it.
    compiled = compile(text, file, "exec", dont_inherit=True)
    in_file = [loaded.bytecode(code) for code in loaded.nested(compiled)]
    return any(loaded.bytecode(code) not in in_file for code in functions_defined_in(module))


def is_newer_than_its_pyc(module: ModuleType, file: Path) -> bool:
    """Whether the file was saved after the .pyc file that Python wrote on importing it."""
    pyc = Path(vars(module).get("__cached__") or "")
    if sys.dont_write_bytecode or not pyc.is_file():
        return False
    return pyc.stat().st_mtime < file.stat().st_mtime


def functions_defined_in(module: ModuleType) -> list[CodeType]:
    """The loaded code of the functions and methods that come from the module's own file."""
    values = list(vars(module).values())
    classes = [value for value in values if isinstance(value, type)]
    for cls in classes:
        values += vars(cls).values()

    codes = []
    for value in values:
        if not isinstance(value, FunctionType):
            continue
        function = inspect.unwrap(value)  # without its decorators
        if isinstance(function, FunctionType) and function.__code__.co_filename == module.__file__:
            codes.append(function.__code__)
    return codes


def reload(module: ModuleType, file: Path, text: bytes, script: dict[str, Any]) -> None:
    """Run the file's new `text` in the module, and keep the values that were set by hand."""
    old_members = loaded.members(module)
    by_hand = {}
    if file in previous_texts:
        by_hand = set_by_hand(module, previous_texts[file])
    old_constants = source.constants(ast.parse(previous_texts.get(file, text)))
    new_constants = source.constants(ast.parse(text))

    namespace = vars(module)
    exec(compile(text, module.__file__ or file, "exec", dont_inherit=True), namespace)
    for name, value in by_hand.items():
        # If the constant has since been edited in the file, that later edit wins.
        if old_constants.get(name) == new_constants.get(name):
            namespace[name] = value

    # The script has just taken the old functions, classes and constants with `from ... import`.
    for name, value in script.items():
        was_imported = name in old_members and value is old_members[name]
        is_code_or_constant = callable(value) or name.isupper()
        if was_imported and is_code_or_constant and name in namespace:
            script[name] = namespace[name]


def set_by_hand(module: ModuleType, text: bytes) -> dict[str, Any]:
    """The module's members that do not come from its source `text`.

    Those are constants with another value, and anything that a script or a notebook has defined.
    """
    members = loaded.members(module)
    by_hand = {}
    for name, value_in_file in source.constants(ast.parse(text)).items():
        if name in members and repr(members[name]) != repr(value_in_file):
            by_hand[name] = members[name]
    for name, value in members.items():
        if getattr(value, "__module__", "") == "__main__":
            by_hand[name] = value
    return by_hand


def constants_in_use(texts: Mapping[Path, bytes]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The constants as the files have them, and those that were set by hand, by "module.NAME"."""
    written: dict[str, Any] = {}
    by_hand: dict[str, Any] = {}
    modules = modules_of(texts)
    for file, text in texts.items():
        constants = source.constants(ast.parse(text))
        for name, value in constants.items():
            written[f"{file.stem}.{name}"] = value
        if file in modules:
            for name, value in set_by_hand(modules[file], text).items():
                if name in constants:
                    by_hand[f"{file.stem}.{name}"] = value
    return written, by_hand
