"""A lesson's knobs: a frozen dataclass whose fields are also its flags, checked either way."""

import argparse
import inspect
import numbers
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import Field, dataclass, fields, replace
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, TypeVar, get_args, get_origin

from lecture08.errors import LessonError, Parser

Range = tuple[float, float]  # low, high
Steps = tuple[float, float, float]  # start, stop, step
MAX_VALUES = 32  # in a knob that lists values


@dataclass(frozen=True)
class BaseKnobs:
    """The flags of every lesson."""

    lang: Literal["en", "zh"] = "en"  # language of the text and the figures
    seed: int = 0  # the same seed gives the same numbers
    quick: bool = False  # small sizes; explicit flags still win
    out: str = "out"  # folder for the figures and the JSON file
    no_show: bool = False  # save the figures without opening them
    step: bool = False  # pause before each result, so that the class can guess
    answers: bool = False  # show the answers to the exercises

    LIMITS: ClassVar[dict[str, Range]] = {"seed": (0, 2**32 - 1)}  # merged with the bases'
    QUICK: ClassVar[dict[str, Any]] = {}  # what --quick sets

    def __init_subclass__(cls) -> None:
        for name, value in list(vars(cls).items()):
            if isinstance(value, list):  # [3, 4] typed for (3, 4): a dataclass would refuse it
                setattr(cls, name, tuple(value))

    def __post_init__(self) -> None:
        limits = self.limits()
        for field in fields(self):
            value = checked(field, getattr(self, field.name), limits.get(field.name))
            object.__setattr__(self, field.name, value)
        self.check()

    @classmethod
    def limits(cls) -> dict[str, Range]:
        tables = (vars(base).get("LIMITS", {}) for base in reversed(cls.__mro__))
        return {name: limits for table in tables for name, limits in table.items()}

    @classmethod
    def presets(cls, given: dict[str, Any]) -> dict[str, Any]:
        """The defaults that the given flags change."""
        return cls.QUICK if given.get("quick", cls.quick) else {}

    def check(self) -> None:
        """Raise LessonError if knobs that are each allowed do not fit together."""

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def flags(self, **changes: Any) -> str:
        """The flags that repeat this run, with some knobs changed."""
        words = []
        for field in fields(self):
            value = changes.get(field.name, getattr(self, field.name))
            if value != field.default and not isinstance(value, bool) and field.name != "out":
                values = value if isinstance(value, tuple) else (value,)
                words += [flag(field.name), *map(str, values)]
        return shell(words)


K = TypeVar("K", bound=BaseKnobs)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def shell(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def at_most(size: float, limit: int, what: str) -> None:
    """Refuse a job that is too large, before any of it is built."""
    if size > limit:
        raise LessonError(f"{what} is {size:,.0f}; at most {limit:,} is allowed")


def checked(field: Field, value: Any, limits: Range | None) -> Any:
    """The value as its field's type, whether it came from a flag or was typed into the script."""
    name, kind, parts = flag(field.name), field.type, get_args(field.type)
    if get_origin(kind) is Literal:
        if value not in parts:
            raise LessonError(f"{name} is {value!r}; allowed: {', '.join(parts)}")
        return value
    if kind is bool or kind is str:
        if not isinstance(value, (kind, os.PathLike)):
            raise LessonError(f"{name} is {value!r}; it must be a {kind.__name__}")
        return kind(value)
    if not parts:
        return number(name, kind, value, limits)

    values = list(value) if hasattr(value, "__len__") and not isinstance(value, str) else [value]
    listed = parts[-1] is Ellipsis
    if not (1 <= len(values) <= MAX_VALUES if listed else len(values) == len(parts)):
        count = f"1 to {MAX_VALUES}" if listed else len(parts)
        raise LessonError(f"{name} takes {count} values, not {len(values)}")
    values = [number(name, parts[0], each, limits) for each in values]
    if listed:
        return tuple(sorted(set(values)))
    if values[0] >= values[1]:
        raise LessonError(f"{name} runs from {values[0]:g} to {values[1]:g}; put the smaller first")
    return tuple(values)


def number(name: str, kind: Any, value: Any, limits: Range | None) -> float:
    low, high = limits or (-1e300, 1e300)
    try:
        if isinstance(value, (str, numbers.Real)) and low <= float(value) <= high:
            if kind is float:
                return float(value)
            if float(value).is_integer():
                return int(float(value))
    except (ValueError, OverflowError):
        pass
    allowed = f"a whole number from {low:,.0f} to {high:,.0f}"
    if kind is float:
        allowed = f"a number from {low:g} to {high:g}"
    raise LessonError(f"{name} is {value}; it must be {allowed}")


def parse(knobs: type[K], script: Path, argv: Sequence[str]) -> K:
    """Read the flags. Each knob's comment in the source is its help text."""
    for name, value in vars(knobs).items():
        plain = name.islower() and not name.startswith("_") and not hasattr(value, "__get__")
        if plain and name not in inspect.get_annotations(knobs):  # a dataclass would ignore it
            raise LessonError(f"knob {name} needs a type, as in `{name}: int = 1`")
    bases = [Path(inspect.getfile(base)) for base in knobs.__mro__[1:-1]]
    source = "\n".join(path.read_text("utf-8") for path in [*bases, script])
    comments = dict(re.findall(r"^    (\w+): .*  # (.*)$", source, re.MULTILINE))
    parser = Parser(
        prog=script.name,
        description=sys.modules["__main__"].__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    parser._negative_number_matcher = re.compile(r"-(\.?\d|inf)")  # -1e-3 is a value, not a flag
    own = inspect.get_annotations(knobs)
    for field in sorted(fields(knobs), key=lambda field: field.name not in own):
        text, options = comments.get(field.name, ""), flag_shape(field)
        if field.type is not bool and field.default != "":
            text += f" (default: {field.default})"
        parser.add_argument(flag(field.name), help=text.replace("%", "%%"), **options)
    given = vars(parser.parse_args(argv))
    return knobs(**(knobs.presets(given) | given))


def flag_shape(field: Field) -> dict[str, Any]:
    parts = get_args(field.type)
    if field.type is bool:
        return {"action": "store_true"}
    if get_origin(field.type) is Literal:
        return {"metavar": "|".join(parts)}
    if not parts:
        return {"metavar": "NAME" if field.type is str else "N" if field.type is int else "X"}
    if parts[-1] is Ellipsis:
        return {"nargs": "+", "metavar": "N" if parts[0] is int else "X"}
    names = ("LO", "HI") if len(parts) == 2 else ("START", "STOP", "STEP")
    return {"nargs": len(names), "metavar": names}


@dataclass(frozen=True)
class TrainingKnobs(BaseKnobs):
    """The flags of every lesson that trains."""

    device: Literal["auto", "cpu", "cuda"] = "auto"  # auto takes CUDA where there is one
    jobs: int = min(os.cpu_count() or 1, 4)  # threads; the numbers do not depend on it
    no_cache: bool = False  # neither read nor write .lecture08-cache
    engine: Literal["auto", "stacked", "plain"] = "auto"  # many trials at once, or one by one

    LIMITS: ClassVar[dict[str, Range]] = {"jobs": (1, 256)}
