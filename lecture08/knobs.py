"""A lesson's knobs: a frozen dataclass whose values are checked, however they were given."""

import numbers
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import KW_ONLY, MISSING, Field, dataclass, fields, replace
from pathlib import Path
from types import NoneType, UnionType
from typing import (
    Any,
    ClassVar,
    Literal,
    NamedTuple,
    Self,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from lecture08.errors import LessonError

Range = tuple[float, float]  # low, high
Steps = tuple[float, float, float]  # start, stop, step
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
MAX_VALUES = 32  # in a knob that lists values
NEGATIVE = re.compile(r"-(\.?\d|inf)")  # -1e-3 is a value, not a flag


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
    _: KW_ONLY
    details: bool = False  # print second-order results and intervals

    LIMITS: ClassVar[dict[str, Range]] = {"seed": (0, 2**32 - 1)}  # merged with the bases'
    QUICK: ClassVar[dict[str, Any]] = {}  # what --quick sets

    def __init_subclass__(cls) -> None:
        for name, value in list(vars(cls).items()):
            if isinstance(value, list):  # [3, 4] typed for (3, 4): a dataclass would refuse it
                setattr(cls, name, tuple(value))

    def __post_init__(self) -> None:
        limits = self.limits()
        for field in knobs_of(type(self)):
            value = checked(field, getattr(self, field.name), limits.get(field.name))
            object.__setattr__(self, field.name, value)
        self.check()

    @classmethod
    def limits(cls) -> dict[str, Range]:
        """The LIMITS of this class, and of those that it builds on."""
        limits: dict[str, Range] = {}
        for base in reversed(cls.__mro__):
            limits |= vars(base).get("LIMITS", {})
        return limits

    @classmethod
    def with_course(cls, script: Path, given: dict[str, Any]) -> dict[str, Any]:
        """The given flags, and any that the script's course folder adds."""
        return given

    @classmethod
    def presets(cls, given: dict[str, Any]) -> dict[str, Any]:
        """The defaults that the given flags change."""
        return cls.QUICK if given.get("quick", cls.quick) else {}

    def check(self) -> None:
        """Raise LessonError if knobs that are each allowed do not fit together."""

    def sets_exercises(self) -> bool:
        """Whether the run ends with exercises. An audit of a student's own log does not."""
        return True

    def but(self, **changes: Any) -> Self:
        """A copy with some knobs changed."""
        return replace(self, **changes)

    def flags(self, **changes: Any) -> str:
        """The flags that repeat this run, with some knobs changed."""
        words = []
        for field in fields(self):
            value = changes.get(field.name, getattr(self, field.name))
            has_no_flag = item_type(field.type) is None
            if field.name == "out" or isinstance(value, bool) or has_no_flag:
                continue
            if as_words(value) != as_words(default_of(field)):
                words += as_flag(field.name, value)
        return shell(words)


class Planned(NamedTuple):
    """Some trials that a run will train, with their typical hidden size and epochs."""

    trials: int
    width: float
    epochs: float


@dataclass(frozen=True)
class TrainingKnobs(BaseKnobs):
    """The flags of every lesson that trains."""

    device: Literal["auto", "cpu", "cuda"] = "auto"  # auto takes CUDA where there is one
    jobs: int = min(CORES, 8)  # processes that train; the numbers do not depend on it
    no_cache: bool = False  # neither read nor write .lecture08-cache
    engine: Literal["auto", "stacked", "plain"] = "auto"  # many trials at once, or one by one

    LIMITS: ClassVar[dict[str, Range]] = {"jobs": (1, 256)}
    # Whether a hyperparameter that training never reads stops the run, or only brings a warning.
    EVERY_KEY_COUNTS: ClassVar[bool] = False

    def planned(self) -> list[Planned]:
        """Roughly what the run will train. It only serves to tell the time left."""
        return []


K = TypeVar("K", bound=BaseKnobs)


def knobs_of(knobs: type[BaseKnobs]) -> tuple[Field, ...]:
    """The class's fields, with types that were written as strings resolved."""
    for field in fields(knobs):
        if isinstance(field.type, str):
            field.type = get_type_hints(knobs)[field.name]
    return fields(knobs)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_flag(name: str, value: object) -> list[str]:
    """The words that set a knob. A value that looks like a flag itself needs an equals sign."""
    words = as_words(value)
    if len(words) == 1 and looks_like_a_flag(words[0]):
        return [f"{flag(name)}={words[0]}"]
    return [flag(name), *words]


def looks_like_a_flag(word: str) -> bool:
    return word.startswith("-") and not NEGATIVE.match(word)


def shell(words: Sequence[str]) -> str:
    """The words as a command line, quoted for this system's shell."""
    return " ".join(map(quoted_for_windows if os.name == "nt" else shlex.quote, words))


def quoted_for_windows(word: str) -> str:
    """Quote a word for cmd and PowerShell.

    subprocess would quote only for spaces, but those shells also act on & ( ; and more.
    """
    if re.fullmatch(r"[\w./\\:=+-]+", word):
        return word
    doubled = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word)  # backslashes count only before a quote
    return '"' + doubled.replace('"', '""') + '"'


def as_words(value: object) -> list[str]:
    """A knob's value as it is typed after its flag."""
    values = list(value) if is_listlike(value) else [value]  # type: ignore[call-overload]
    return [str(v).removesuffix(".0") if isinstance(v, float) else str(v) for v in values]


def is_listlike(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)


def default_of(field: Field) -> Any:
    return field.default if field.default_factory is MISSING else field.default_factory()


def at_most(size: float, limit: int, what: str) -> None:
    """Refuse a job that is too large, before any of it is built."""
    if size > limit:
        raise LessonError(f"{what} is {size:,.0f}; at most {limit:,} is allowed")


def without_none(kind: Any) -> Any:
    """`float` for `float | None`."""
    if get_origin(kind) in (Union, UnionType):
        others = [member for member in get_args(kind) if member is not NoneType]
        return others[0] if len(others) == 1 else kind
    return kind


def item_type(kind: Any) -> Any:
    """The type of each of a knob's values. None if it cannot be typed on a command line."""
    kind = without_none(kind)
    if get_origin(kind) in (list, tuple):
        kind = get_args(kind)[0]
    return kind if kind in (bool, int, float, str) or get_origin(kind) is Literal else None


def value_count(kind: Any) -> int | None:
    """How many values a list or a tuple takes. None stands for any number."""
    parts = get_args(kind)
    return None if get_origin(kind) is list or parts[-1] is Ellipsis else len(parts)


def checked(field: Field, value: Any, limits: Range | None) -> Any:
    """The value as its field's type, whether it came from a flag or was typed into the script."""
    name = flag(field.name)
    kind = without_none(field.type)
    item = item_type(field.type)
    if item is None:
        return value
    may_be_none = kind is not field.type
    if may_be_none and as_words(value) in (["None"], ["none"]):
        return None
    if get_origin(kind) not in (list, tuple):
        return checked_value(name, item, value, limits)

    values = list(value) if is_listlike(value) else [value]
    if value_count(kind) is not None:
        return checked_tuple(field, values, limits)
    if limits and not 1 <= len(values) <= MAX_VALUES:
        raise LessonError(f"{name} takes 1 to {MAX_VALUES} values, not {len(values)}")
    values = [checked_value(name, item, one_value, limits) for one_value in values]
    if get_origin(kind) is list:
        return values
    # A shipped knob has limits, and is a set of values to try, so it is sorted. A knob that a
    # student has added has none, and its order may matter.
    return tuple(sorted(set(values)) if limits else values)


def checked_tuple(field: Field, values: Sequence[Any], limits: Range | None) -> tuple:
    """The checked values of a knob such as a range, whose type says how many it takes."""
    name = flag(field.name)
    items = get_args(without_none(field.type))  # the type of each value
    if len(values) != len(items):
        raise LessonError(f"{name} takes {len(items)} values, not {len(values)}")
    values = [
        checked_value(name, item, value, limits) for item, value in zip(items, values, strict=True)
    ]
    is_range = field.name.endswith("_range")
    if len(values) > 1 and (is_range or limits):
        low, high = values[:2]
        # Only a range may have equal ends, which hold its hyperparameter fixed.
        if low > high or (low == high and not is_range):
            raise LessonError(f"{name} runs from {low:g} to {high:g}; put the smaller first")
    return tuple(values)


def checked_value(name: str, kind: Any, value: Any, limits: Range | None) -> Any:
    """One value of the flag `name`, as the type `kind`."""
    if get_origin(kind) is Literal:
        allowed = {str(choice): choice for choice in get_args(kind)}
        if str(value) not in allowed:
            raise LessonError(f"{name} is {value!r}; allowed: {', '.join(allowed)}")
        return allowed[str(value)]
    if kind is bool and value in (True, False, "True", "False"):
        return value in (True, "True")
    if kind is str and isinstance(value, str | os.PathLike):
        return str(value)
    if kind is bool or kind is str:
        raise LessonError(f"{name} is {value!r}; it must be a {kind.__name__}")
    return number(name, kind, value, limits)


def number(name: str, kind: type, value: object, limits: Range | None) -> float:
    """One value of the flag `name`, as an int or a float within its limits."""
    low, high = limits or (-1e300, 1e300)
    try:
        if isinstance(value, (str, numbers.Real)) and low <= float(value) <= high:
            if kind is float:
                return float(value)
            if float(value).is_integer():
                return int(float(value))
    except (ValueError, OverflowError):
        pass
    allowed = "a number" if kind is float else "a whole number"
    if limits:
        spec = "g" if kind is float else ",.0f"
        allowed += f" from {low:{spec}} to {high:{spec}}"
    raise LessonError(f"{name} is {value}; it must be {allowed}")
