"""A digest of code as it is loaded: its bytecode, and every value that it can reach.

The cache key of edited code is such a digest. A digest of the file would not do, since it would
miss `classifiers.BATCH_SIZE = 4` typed into a notebook.

An installed library is described by its name and version. The user's own functions, classes and
plain values are described in full. Any other object may hold state, so it raises Unknown.
In the names here, *local* means the user's own, as opposed to a library's.
"""

import dis
import importlib
import importlib.util
import re
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path, PurePath
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from lecture08.engine.cache import digest

import numpy as np

PACKAGE = Path(__file__).resolve().parents[1]
# These lie inside the package, but are the user's to edit.
EDITABLE = (PACKAGE / "lessons", PACKAGE / "polynomial.py")
LIBRARY_FOLDERS = (
    PACKAGE,
    Path(sysconfig.get_path("stdlib")),
    Path(sys.base_exec_prefix, "DLLs"),  # Windows keeps the compiled standard modules here.
)

PLAIN_TYPES = (type(None), bool, int, float, complex, str, bytes)
# An object of a type with one of these names is immutable, and its repr describes it in full.
DESCRIBED_BY_REPR = {
    # Type annotations
    "GenericAlias",
    "UnionType",
    "Union",
    # Python's own values. `from __future__ import annotations` binds a _Feature.
    "_Feature",
    "ellipsis",
    "range",
    "slice",
    # NumPy's and torch's
    "ufunc",
    "dtype",
    "device",
    # The slots of a class, and the fields of a NamedTuple
    "member_descriptor",
    "getset_descriptor",
    "_tuplegetter",
}
# A function that uses one of these names can reach values that its bytecode does not show.
DYNAMIC_LOOKUPS = {"environ", "getenv", "globals", "import_module", "__import__"}

Definition = ModuleType | FunctionType | type


class Unknown(Exception):
    """What the code will do cannot be known. The message names the part that is in the way."""


@cache
def is_local(file: str | None) -> bool:
    """Whether the file is the user's own, and not a library's."""
    if not file:
        return False
    if file.startswith("<frozen") or file in ("built-in", "frozen"):  # a part of Python itself
        return False
    path = Path(file).resolve()
    if any(path.is_relative_to(editable) for editable in EDITABLE):
        return True
    if "site-packages" in path.parts or "dist-packages" in path.parts:
        return False
    return not any(path.is_relative_to(folder.resolve()) for folder in LIBRARY_FOLDERS)


def is_local_module(module: ModuleType | None) -> bool:
    """Whether the module is the user's own, as a running script or notebook is.

    None stands for a module that is no longer in sys.modules, and counts as the user's too.
    """
    if module is None or module.__name__ == "__main__":
        return True
    file = vars(module).get("__file__")
    if file:
        return is_local(file)
    folders = list(vars(module).get("__path__") or [])  # A namespace package has only folders.
    return bool(folders) and is_local(folders[0])


def members(owner: ModuleType | type) -> dict[str, Any]:
    """What is defined in a module or a class, without Python's own bookkeeping."""
    defined = {}
    for name, value in vars(owner).items():
        is_bookkeeping = name.startswith(("__", "_abc_"))
        is_method = isinstance(owner, type) and isinstance(value, FunctionType)
        # Methods such as __init__ count, but not the __annotate__ that Python 3.14 adds.
        is_written_method = is_method and "annotate" not in name
        if is_written_method or not is_bookkeeping:
            defined[name] = value
    return defined


def nested(code: CodeType) -> Iterator[CodeType]:
    """Yield the code object, and those of all the functions and classes inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def bytecode(code: CodeType) -> object:
    """What the code does, without its file name and line numbers. Results compare with ==."""
    constants = []
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            constants.append(bytecode(constant))
        else:
            constants.append(Description().of(constant))
    arguments = (code.co_argcount, code.co_kwonlyargcount, code.co_varnames)
    return code.co_code, code.co_exceptiontable, code.co_names, arguments, constants


class Description:
    """Describes an object as nested plain values, whose repr can be hashed.

    Use a new Description for each object, since it remembers what it has already described.
    """

    def __init__(self) -> None:
        self.modules: dict[str, ModuleType] = {}  # the user's modules that were met, by name
        # The definitions that were met, in order. Holding on to each keeps Python from giving its
        # id to another object.
        self.seen: list[Definition] = []
        self.position_by_id: dict[int, int] = {}  # where each definition is in `seen`

    def digest(self, value: object) -> str:
        """The digest of the value's description. Raises Unknown if there can be none."""
        try:
            return digest(self.of(value))
        except RecursionError:
            raise Unknown("a value that contains itself") from None

    def digest_or_none(self, value: object) -> str | None:
        try:
            return self.digest(value)
        except Unknown:
            return None

    def of(self, value: Any) -> object:
        """Describe any value, or raise Unknown."""
        kind = type(value)
        if kind in PLAIN_TYPES:
            return value
        if kind in (list, tuple, dict):
            items = value.items() if kind is dict else value
            return kind.__name__, [self.of(item) for item in items]
        if kind in (set, frozenset):
            return "set", sorted(repr(self.of(item)) for item in value)
        if isinstance(value, Definition):
            return self.of_definition(value)
        if isinstance(value, MethodType):
            return self.of((value.__func__, value.__self__))
        if isinstance(value, BuiltinFunctionType):
            # It may be bound to an object with state, as random.random is to its generator.
            return self.of((value.__qualname__, value.__self__))
        if isinstance(value, staticmethod | classmethod):
            return kind.__name__, self.of(value.__func__)
        if isinstance(value, property):
            return self.of((value.fget, value.fset))
        if isinstance(value, partial):
            return self.of((value.func, value.args, value.keywords))
        if isinstance(value, re.Pattern):
            return value.pattern, value.flags
        immutable = kind.__name__ in DESCRIBED_BY_REPR or isinstance(value, PurePath | np.generic)
        if immutable or kind.__module__ == "typing":
            return repr(value)
        raise Unknown(f"an object of type {kind.__name__}")

    def of_definition(self, value: Definition) -> object:
        """Describe a module, function or class. One that was met before is only referred to."""
        if id(value) in self.position_by_id:
            return "again", self.position_by_id[id(value)]
        self.position_by_id[id(value)] = len(self.seen)
        self.seen.append(value)

        module = defining_module(value)
        if not is_local_definition(value, module):
            return self.of_library_definition(value, module)
        if module and module.__name__ != "__main__":
            self.modules[module.__name__] = module
        if isinstance(value, FunctionType):
            return self.of_users_function(value)
        bases = value.__bases__ if isinstance(value, type) else ()
        return self.of((bases, sorted(members(value).items())))

    def of_library_definition(self, value: Definition, module: ModuleType | None) -> object:
        """Describe a part of a library by its name and the library's version."""
        module_name = module.__name__ if module else ""
        library = sys.modules.get(module_name.partition(".")[0])
        version = str(getattr(library, "__version__", ""))
        wrapped = None
        if isinstance(value, FunctionType):  # A library's decorator may hold the user's function.
            wrapped = self.of(getattr(value, "__wrapped__", None) or closure(value))
        name = vars(value).get("__name__", value.__name__)
        return module_name, version, name, wrapped

    def of_users_function(self, function: FunctionType) -> object:
        """Describe a function by its bytecode and every value that it can reach."""
        reached = globals_and_imports(function)
        defaults = (function.__defaults__, function.__kwdefaults__)
        instructions = bytecode(function.__code__)
        return instructions, self.of((defaults, closure(function), vars(function), reached))


def defining_module(value: Definition) -> ModuleType | None:
    if isinstance(value, ModuleType):
        return value
    return sys.modules.get(value.__module__ or "")


def is_local_definition(value: Definition, module: ModuleType | None) -> bool:
    """Whether a module, function or class that was defined in `module` is the user's own."""
    if not isinstance(value, FunctionType):
        return is_local_module(module)
    file = value.__code__.co_filename
    if file.startswith("<") and module:  # It was made by exec or typed in, so it has no real file.
        return is_local_module(module)
    return is_local(file)


def globals_and_imports(function: FunctionType) -> dict[str, object]:
    """The global variables that a function reads, and the user's modules that it imports."""
    reached: dict[str, object] = {}
    for code in nested(function.__code__):
        lookups = DYNAMIC_LOOKUPS.intersection(code.co_names)
        if lookups:
            raise Unknown(f"{min(lookups)} in {function.__qualname__}")
        for instruction in dis.get_instructions(code):
            name = instruction.argval
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME") and name in function.__globals__:
                reached[name] = function.__globals__[name]
            elif instruction.opname == "IMPORT_NAME":
                reached |= local_imports(name, code.co_names)
    return reached


def closure(function: FunctionType) -> list[object]:
    """The values that a function has captured from the functions around it."""
    try:
        return [cell.cell_contents for cell in function.__closure__ or ()]
    except ValueError:
        raise Unknown(f"a variable of {function.__qualname__} that is not set yet") from None


def local_imports(module_name: str, names_used: tuple[str, ...]) -> dict[str, ModuleType]:
    """Import now, and return, the user's modules that an import inside a function would load.

    `names_used` are all the names in that function. Some may be submodules, as `helper` is in
    `from mine import helper`.
    """
    top_level_name = module_name.partition(".")[0]
    if not top_level_name:
        raise Unknown("a relative import inside a function")
    if not names_local_module(top_level_name):
        return {}

    modules = {f"import {module_name}": importlib.import_module(module_name)}
    is_package = hasattr(sys.modules[module_name], "__path__")
    if is_package:
        for name in names_used:
            submodule = f"{module_name}.{name}"
            if "." not in name and importlib.util.find_spec(submodule):
                modules[submodule] = importlib.import_module(submodule)
    return modules


def names_local_module(name: str) -> bool:
    """Whether `import name` would give one of the user's modules. This imports nothing."""
    if name in sys.modules:
        return is_local_module(sys.modules[name])
    spec = importlib.util.find_spec(name)
    if spec is None:
        return False
    if spec.origin:
        return is_local(spec.origin)
    folders = list(spec.submodule_search_locations or [])  # A namespace package has only folders.
    return bool(folders) and is_local(folders[0])
