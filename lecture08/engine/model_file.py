"""A model file: the user's `load` and `train`, checked against the contract in docs/models.md."""

import hashlib
import importlib.util
import inspect
import os
import re
import sys
from collections.abc import Callable, Generator, Mapping
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from lecture08.engine import loaded, source, watch
from lecture08.engine.cache import digest
from lecture08.errors import LessonError
from lecture08.files import catalogue

SIGNATURES = {"load": [], "train": ["config", "x", "y", "seed", "device"]}
WANTED = {
    "load": "load(), which returns x, y: every example, and its class",
    "train": "train(config, x, y, seed, device), which yields a function predict after each epoch",
}
CHINESE = re.compile("[\u3400-\u9fff]")


class ModelFile:
    """The file, freshly imported. `name` is its path as the user gave it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.path = find(name)
        if str(self.path.parent) not in sys.path:  # where it finds the user's other modules
            sys.path.insert(0, str(self.path.parent))
        self.sources = sources_of(self.path)
        forget_modules(self.sources)

        self.module = ModuleType(f"model_file_{self.path.stem}")
        self.module.__file__ = str(self.path)
        sys.modules[self.module.__name__] = self.module
        with watch.seeded(0), watch.opened_files() as self.opened:
            exec(compile(self.sources[self.path], self.path, "exec"), vars(self.module))
        for function, parameters in SIGNATURES.items():
            try:
                inspect.signature(vars(self.module)[function]).bind(*parameters)
            except (KeyError, TypeError):
                raise self.error(f"needs a function {WANTED[function]}") from None

    def error(self, problem: str) -> LessonError:
        return LessonError(f"--model {self.name} {problem}")

    @property
    def knobs(self) -> Mapping[str, Any]:
        knobs = vars(self.module).get("KNOBS", {})
        if not isinstance(knobs, Mapping):
            raise self.error('must give KNOBS as a dict, such as {"hidden_range": (4, 32)}')
        return knobs

    def introduction(self, lang: str) -> str:
        """The docstring's first paragraph. In Chinese, its first Chinese one, if it has one."""
        paragraphs = re.split(r"\n\s*\n", inspect.getdoc(self.module) or "")
        if lang == "zh":
            paragraphs.sort(key=lambda paragraph: not CHINESE.search(paragraph))
        paragraph = " ".join(paragraphs[0].split())
        needs_a_space = lang == "zh" and paragraph.endswith(".")  # Chinese sentences have none.
        return f"{paragraph} " if needs_a_space else paragraph

    @cached_property
    def data(self) -> tuple[Any, Any]:
        """What `load` returns."""
        with watch.seeded(0), watch.opened_files() as opened:
            data = self.module.load()
        self.opened += opened
        if not isinstance(data, tuple | list) or len(data) != 2:
            raise self.error(f"needs a function {WANTED['load']}")
        return data[0], data[1]

    def epochs(self, *arguments: Any) -> Generator[Callable[[Any], Any], None, None]:
        """Call `train`, and yield its `predict` after each epoch."""
        training = self.module.train(*arguments)
        if not inspect.isgenerator(training):
            raise self.error(
                f"has a train that returns a {type(training).__name__}; it must `yield predict` "
                "after each epoch, or once if the model has no epochs"
            )
        has_yielded = False
        for predict in training:
            if not callable(predict):
                raise self.error(
                    f"has a train that yields a {type(predict).__name__}; it must yield a "
                    "function predict(x), which gives a class for each example"
                )
            has_yielded = True
            yield predict
        if not has_yielded:
            raise self.error("has a train that ends without `yield predict`")

    @cached_property
    def key(self) -> str:
        """A digest of all that a trial depends on: code, data, other files and libraries."""
        import joblib

        data = joblib.hash(without_tensors(self.data))
        code = sorted(self.sources.values())
        # A constant may come from outside the file, such as from the environment.
        members = sorted(loaded.members(self.module).items())
        constants = [loaded.Description().digest_or_none(value) for _, value in members]
        files = [checksum(file) for file in sorted(set(self.opened)) if os.path.isfile(file)]
        return digest(data, code, constants, files, libraries_of(self.sources))


@cache
def opened(name: str) -> ModelFile:
    """The file, imported once in a run. Each run begins by clearing this cache."""
    return ModelFile(name)


def find(name: str) -> Path:
    """The file itself. A shipped one, such as digits.py, is found from any folder."""
    path = Path(name).expanduser()
    if not path.exists() and name in catalogue.HELPERS:
        path = catalogue.FOLDER / name
    if not path.is_file():
        raise LessonError(f"--model {name} was not found; try --model digits.py")
    if path.suffix.casefold() != ".py":
        raise LessonError(f"--model {name} is not a Python file; try --model digits.py")
    return path.resolve()


def sources_of(path: Path) -> dict[Path, bytes]:
    """The content of the file, and of all the user's own files that it imports, directly or not."""
    roots = [Path(folder).resolve() for folder in sys.path]
    return source.sources(path, *roots, follow=lambda file: loaded.is_local(str(file)))


def forget_modules(files: Mapping[Path, bytes]) -> None:
    """Have these files imported afresh. A notebook would otherwise keep their old code."""
    paths = set(map(str, files))
    for name, module in list(sys.modules.items()):
        if name != "__main__" and getattr(module, "__dict__", {}).get("__file__") in paths:
            del sys.modules[name]


def library_imports(files: Mapping[Path, bytes]) -> dict[str, Path]:
    """Each name that the files import from a library, with that library's main file."""
    origins = {}
    for path, text in files.items():
        for level, dotted_name in source.imports_in(text, path):
            name = dotted_name.strip(".")
            spec = importlib.util.find_spec(name.partition(".")[0]) if name and not level else None
            if spec and spec.origin and spec.has_location and not loaded.is_local(spec.origin):
                origins[name] = Path(spec.origin)
    return origins


def libraries_of(files: Mapping[Path, bytes]) -> list[str]:
    """When each imported library was written, and the version of every package beside one."""
    libraries = set()
    for origin in set(library_imports(files).values()):
        libraries.add(f"{origin} {origin.stat().st_mtime_ns}")
        folder = origin.parents[1] if origin.stem == "__init__" else origin.parent
        libraries.update(entry for entry in os.listdir(folder) if entry.endswith("-info"))
    return sorted(libraries)


def checksum(file: str) -> str:
    with open(file, "rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def without_tensors(value: Any) -> Any:
    """The value with arrays in place of its tensors, whose pickles differ from run to run."""
    if hasattr(value, "detach"):
        return value.detach().cpu().numpy()
    if isinstance(value, list | tuple):
        return [without_tensors(item) for item in value]
    if isinstance(value, dict):
        return {key: without_tensors(item) for key, item in value.items()}
    return value
