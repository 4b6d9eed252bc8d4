"""A digest of code as it is really loaded: its bytecode, and every value that it can reach.

A file says nothing of `classifiers.BATCH_SIZE = 4` typed into a notebook, so this is what the
cache trusts. Installed libraries are known by name and version; the user's own code in full.
"""

import copyreg
import dis
import hashlib
import importlib
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from lecture08.engine.cache import digest

import numpy as np

PACKAGE = Path(__file__).resolve().parents[1]
EDITABLE = PACKAGE / "lessons", PACKAGE / "polynomial.py"  # in the package, but the user's to edit
STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()
# Code that uses one of these depends on something that is not in memory.
READERS = {"read", "read_text", "read_bytes", "readline", "readlines", "read_csv", "load"}
READERS |= {"loadtxt", "genfromtxt", "from_pretrained", "input", "import_module", "__import__"}
WRITE_MODES = "w", "a", "wb", "ab"


class Unknown(Exception):
    """What the code will do cannot be known. The argument names the part that is in the way."""


@cache
def is_local(file: str | None) -> bool:
    """Whether the file is the user's own, not a library's."""
    if not file or file.startswith("<frozen") or file in ("built-in", "frozen"):
        return False
    path = Path(file).resolve()
    if any(map(path.is_relative_to, EDITABLE)):
        return True
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return not (installed or path.is_relative_to(PACKAGE) or path.is_relative_to(STANDARD_LIBRARY))


def is_local_module(module: ModuleType | None) -> bool:
    """Also true of a script, a notebook, and a module that is no longer registered."""
    if module is None or module.__name__ == "__main__":
        return True
    folders = vars(module).get("__path__") or [None]  # a package need not have a file
    return is_local(vars(module).get("__file__") or next(iter(folders)))


def members(owner: ModuleType | type) -> dict[str, Any]:
    """What is defined in a module or a class, without Python's own bookkeeping."""
    return {
        name: value
        for name, value in vars(owner).items()
        if not name.startswith(("__", "_abc_"))
        or (isinstance(owner, type) and isinstance(value, FunctionType) and "annotate" not in name)
    }


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def bytecode(code: CodeType) -> object:
    """What the code does, without its file and line numbers."""
    constants = [
        bytecode(each) if isinstance(each, CodeType) else Description().of(each)
        for each in code.co_consts
    ]
    arguments = code.co_argcount, code.co_kwonlyargcount, code.co_varnames
    return code.co_code, code.co_exceptiontable, code.co_names, arguments, constants


class Description:
    """Turns objects into nested plain values. `modules` collects the user's modules on the way."""

    def __init__(self) -> None:
        self.modules: dict[str, ModuleType] = {}
        self.seen: dict[int, tuple[int, object]] = {}

    def digest(self, value: object) -> str:
        try:
            return digest(self.of(value))
        except RecursionError:
            raise Unknown("a value that contains itself") from None

    def of(self, value: Any) -> object:
        kind = type(value)
        if kind in (type(None), bool, int, float, complex, str, bytes):
            return value
        if kind in (list, tuple, dict):
            parts = value.items() if kind is dict else value
            return kind.__name__, [self.of(part) for part in parts]
        if kind in (set, frozenset):
            return "set", sorted(repr(self.of(part)) for part in value)
        if isinstance(value, ModuleType | FunctionType | type):
            return self.definition(value)
        if isinstance(value, BuiltinFunctionType) and not isinstance(value.__self__, list | dict):
            return value.__module__, value.__qualname__
        if isinstance(value, MethodType):
            return self.of((value.__func__, value.__self__))
        if isinstance(value, property):
            return self.of((value.fget, value.fset))
        if hasattr(value, "__wrapped__"):  # a static method, or a cached function
            return self.of((kind, value.__wrapped__))
        if kind.__name__ in ("member_descriptor", "getset_descriptor", "_tuplegetter"):
            return kind.__name__
        return self.state(value)

    def state(self, value: Any) -> object:
        """An object's class and contents, as pickle would take it apart."""
        torch = sys.modules.get("torch")
        try:
            if torch and isinstance(value, torch.Tensor):
                value = value.detach().cpu().numpy()
            if isinstance(value, np.ndarray) and value.dtype != object:
                return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
            reducer = copyreg.dispatch_table.get(type(value))
            parts = reducer(value) if reducer else value.__reduce_ex__(4)
        except Exception:
            raise Unknown(f"a {type(value).__name__}") from None
        if isinstance(parts, str):
            return parts
        return [self.of(list(part) if isinstance(part, Iterator) else part) for part in parts]

    def definition(self, value: ModuleType | FunctionType | type) -> object:
        if id(value) in self.seen:
            return "again", self.seen[id(value)][0]
        self.seen[id(value)] = len(self.seen), value  # held, so that its id is not used again
        home = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__ or "")
        if isinstance(value, FunctionType):
            local = is_local(value.__code__.co_filename)
            if value.__code__.co_filename.startswith("<") and home:  # made by exec, or typed in
                local = is_local_module(home)
        else:
            local = is_local_module(home)
        if not local:
            return self.library(value, home)
        if home and home.__name__ != "__main__":
            self.modules[home.__name__] = home
        if isinstance(value, FunctionType):
            return self.function(value)
        bases = value.__bases__ if isinstance(value, type) else ()
        return self.of((bases, sorted(members(value).items())))

    def library(self, value: ModuleType | FunctionType | type, home: ModuleType | None) -> object:
        name = home.__name__ if home else ""
        version = str(getattr(sys.modules.get(name.partition(".")[0]), "__version__", ""))
        inner = None
        if isinstance(value, FunctionType):  # a library's decorator may hold the user's function
            inner = self.of(getattr(value, "__wrapped__", None) or closure(value))
        return name, version, vars(value).get("__name__", value.__name__), inner

    def function(self, value: FunctionType) -> object:
        reached: dict[str, object] = {}
        for code in nested(value.__code__):
            names = set(code.co_names)
            texts = [each for each in code.co_consts if isinstance(each, str)]
            if names & READERS or ("open" in names and set(texts).isdisjoint(WRITE_MODES)):
                raise Unknown(f"what {value.__qualname__} reads")
            if names & {"environ", "getenv"}:
                reached |= {
                    f"${text}": os.environ.get(text) for text in texts if text.isprintable()
                }
            for step in dis.get_instructions(code):
                if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in value.__globals__:
                    reached[step.argval] = value.__globals__[step.argval]
                elif step.opname == "IMPORT_NAME":
                    reached |= local_imports(step.argval, code.co_names)
        defaults = value.__defaults__, value.__kwdefaults__
        return bytecode(value.__code__), self.of((defaults, closure(value), reached))


def closure(function: FunctionType) -> list[object]:
    try:
        return [cell.cell_contents for cell in function.__closure__ or ()]
    except ValueError:
        raise Unknown(f"a variable of {function.__qualname__} that is not set yet") from None


def local_imports(name: str, others: tuple[str, ...]) -> dict[str, ModuleType]:
    """The user's modules that an import inside a function would load, loaded now."""
    top = name.partition(".")[0]
    if not top:
        raise Unknown("a relative import inside a function")
    if top in sys.modules:
        local = is_local_module(sys.modules[top])
    else:
        spec = importlib.util.find_spec(top)
        local = bool(
            spec and is_local(spec.origin or next(iter(spec.submodule_search_locations or [""])))
        )
    if not local:
        return {}
    found = {f"import {name}": importlib.import_module(name)}
    if hasattr(sys.modules[name], "__path__"):  # as in `from mine import helper`
        inside = (f"{name}.{other}" for other in others if "." not in other)
        found |= {
            full: importlib.import_module(full) for full in inside if importlib.util.find_spec(full)
        }
    return found
