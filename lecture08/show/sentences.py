"""A lesson's sentences, from its chapter's NN.toml, with their numbers filled in."""

import copy
import math
import string
import tomllib
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from lecture08.errors import LessonError, printable
from lecture08.search.space import label_of

FOLDER = Path(__file__).parents[1]
MOST_DECIMALS = 6
TRANSLATED_KNOBS = "lr", "hidden", "dropout", "weight_decay", "width", "batch_size", "epochs"


@cache
def load(name: str) -> dict[str, Any]:
    """A file of sentences, with those of the file that it `extends`."""
    paths = [*FOLDER.glob(f"*/{name}.toml"), *FOLDER.glob(f"chapters/*/{name}.toml")]
    if len(paths) != 1:
        raise LessonError(f"one chapter must have a {name}.toml, and {len(paths)} do")
    entries = tomllib.loads(paths[0].read_text("utf-8"))
    if "extends" in entries:
        return load(entries.pop("extends")) | entries
    return entries


def percent(share: float) -> str:
    """A share as a percentage. Only 0 prints as 0%, and only 1 as 100%."""
    if 0 < share < 0.001:
        return f"{100 * share:.2g}%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def points(gap: float, sign: str = "") -> str:
    """A difference of two shares, in percentage points."""
    digits = 2 if 0 < abs(gap) < 0.001 else 1
    return f"{100 * gap:{sign}z.{digits}f}"  # z turns -0.0 into 0.0


def interval_in_points(interval: Mapping[str, float]) -> str:
    value, low, high = (points(interval[part], "+") for part in ("value", "low", "high"))
    return f"{value} [{low}, {high}]"


def ratio(value: float) -> str:
    if 0.1 <= value < 2:
        return f"{value:.2f}"
    if 2 <= value < 20:
        return f"{value:.1f}"
    return f"{value:,.0f}" if 20 <= value < 1e6 else f"{value:.3g}"


def score(value: float) -> str:
    """A score of any size, to four digits."""
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"


def squared_error(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e9 else f"{value:.3g}"


def decimals(*values: float, least: int = 0) -> int:
    """The fewest decimals that print unequal values as unequal, for a field such as {x:.{d}f}."""
    for count in range(least, MOST_DECIMALS):
        if len({round(value, count) for value in values}) == len(set(values)):
            return count
    return MOST_DECIMALS


def percent_decimals(*shares: float) -> int:
    """Like `decimals`, for {x:.{d}%}. It also keeps each share apart from 0% and 100%."""
    return decimals(0, 100, *(100 * share for share in shares))


def plain(value: float, digits: int = 4) -> str:
    """A number as it is read aloud, 0.00001 and not 1e-05, unless that takes too many zeros."""
    rounded = float(f"{value:.{digits}g}")
    if not 1e-6 <= abs(rounded) < 1e9:
        return f"{rounded:g}"
    if rounded >= 1000:
        return f"{rounded:,.0f}"
    return f"{rounded:,.12f}".rstrip("0").removesuffix(".")


def first_few(items: Sequence[str], most: int) -> list[str]:
    """The first `most` items, followed by … if there are more."""
    return [*items[:most], "…"] if len(items) > most else list(items)


# The formats that are the same in both languages, such as the `pts` of {gap:pts}.
FORMATS: dict[str, Callable[[Any], str]] = {
    "%": percent,
    "g%": lambda share: f"{100 * share:g}%",
    "pts": points,
    "+pts": lambda gap: points(gap, "+"),
    "tenths": lambda gap: f"{100 * gap:z.1f}",  # points, for a column that should line up
    "ci": interval_in_points,
    "plain": plain,
    "rough": lambda value: plain(value, 2),
    "times": ratio,
    "score": score,
    "mse": squared_error,
    "exact": lambda value: printable(label_of(value)),
}


class Text(string.Formatter):
    """`text("key", n=3)` is a sentence in one language. docs/architecture.md lists the formats."""

    def __init__(
        self,
        lang: str,
        lesson: str = "",
        knobs: Mapping[str, Any] | None = None,
        strict: bool = False,
    ) -> None:
        self.lang, self.strict = lang, strict
        self.entries = load("common") | load("reviews")
        if lesson:
            self.entries |= load(lesson)
        self.knobs = dict(knobs or {})
        self.reworded: dict[str, Any] = {}  # the entries that a lecturer's file has changed
        self.file = ""  # that file's path
        self.unknown_keys: dict[str, str] = {}  # in that file, each with the nearest known key

    def reword(self, entries: dict[str, Any], file: str, unknown_keys: dict[str, str]) -> None:
        self.entries = self.entries | entries
        self.reworded, self.file, self.unknown_keys = entries, file, unknown_keys

    def __call__(self, key: str, /, **values: Any) -> str:
        """The sentence with this key.

        A key that has no entry is taken for a script's own sentence, unless the text is `strict`.
        """
        if key in self.entries and self.lang in self.entries[key]:
            try:
                return self.fill(self.entries[key][self.lang], values)
            except (LookupError, TypeError, ValueError) as error:
                if key not in self.reworded:
                    raise
                message = f"{self.file}: {key}.{self.lang} cannot be filled: {error}"
                raise LessonError(message) from None
        if self.strict:
            raise KeyError(f"there is no sentence {key}.{self.lang}")
        return printable(self.fill(key, values) if values else str(key))

    def caption(self, figure: str) -> str:
        """A figure with no sentence of its own goes by its name."""
        key = f"figure_{figure}"
        return self(key) if key in self.entries else printable(figure)

    def speaking(self, lang: str) -> "Text":
        """A copy in another language."""
        other = copy.copy(self)
        other.lang = lang
        return other

    def knob(self, name: str, title: bool = False) -> str:
        """A hyperparameter's name. One that a student added stays as they wrote it."""
        if name not in TRANSLATED_KNOBS:
            return printable(str(name))
        word = self(name)
        return word.capitalize() if title and self.lang == "en" else word

    def duration(self, seconds: float) -> str:
        if seconds < 100:
            return self("n_seconds", n=max(round(seconds), 1))
        if seconds < 6000:
            return self("n_minutes", n=round(seconds / 60))
        return self("n_hours", n=seconds / 3600)

    def fill(self, template: str, values: Mapping[str, Any]) -> str:
        return self.vformat(template, (), {**self.knobs, **values})

    def format_field(self, value: Any, spec: str) -> str:
        """string.Formatter calls this for each {value:spec} of a sentence."""
        if value is None or (isinstance(value, float) and not math.isfinite(value)):
            return "–"
        if isinstance(value, list | tuple):
            return self.format_list(value, spec)
        if spec in FORMATS:
            return FORMATS[spec](value)
        if spec == "word":
            return self(value)
        if spec == "name":  # of a method, inside a sentence
            return self(f"{value}_name")
        if spec == "knob":
            return self.knob(value)
        if spec == "duration":
            return self.duration(value)
        if spec.startswith(("#", "~")):  # "#trial" gives "2 trials", and "~trial" only "trials"
            noun = spec[1:] if value == 1 else f"{spec[1:]}s"
            return f"{value:,} {noun}" if spec.startswith("#") else noun
        if not spec and isinstance(value, int | float):
            spec = "," if isinstance(value, int) else ".4g"
        return printable(format(value, spec))

    def format_list(self, values: Sequence[Any], spec: str) -> str:
        if spec.startswith("#") and len(values) > 1:  # "#seed" gives "3, 5 seeds"
            return f"{self.format_list(values, '')} {spec[1:]}s"
        if spec.startswith("and"):  # "and plain" gives "1, 4 and 14"
            item_spec = spec.removeprefix("and").strip()
            *others, last = (self.format_field(value, item_spec) for value in values)
            return self("listed", others=others, last=last) if others else last
        comma = "、" if self.lang == "zh" else ", "
        return comma.join(self.format_field(value, spec) for value in values)
