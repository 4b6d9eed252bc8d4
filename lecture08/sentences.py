"""A lesson's sentences, from text/NN.toml, with their numbers filled in."""

import math
import string
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lecture08.errors import printable

FOLDER = Path(__file__).parent / "text"


def load(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{name}.toml").read_text("utf-8"))


def percent(share: float) -> str:
    """A share that never rounds to none or all unless it is."""
    if 0 < share < 0.001:
        return f"{100 * share:.2g}%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def points(gap: float, sign: str = "") -> str:
    """A difference of two shares, in percentage points."""
    return f"{100 * gap:{sign}z.{2 if 0 < abs(gap) < 0.001 else 1}f}"


class Text(string.Formatter):
    """`text("key", n=3)` is a sentence in one language. docs/architecture.md lists the formats."""

    def __init__(self, lang: str, lesson: str = "", knobs: Mapping[str, Any] | None = None) -> None:
        self.lang = lang
        self.entries = load("common") | load("reviews") | (load(lesson) if lesson else {})
        self.knobs = dict(knobs or {})

    def __call__(self, key: str, /, **values: Any) -> str:
        return self.fill(self.entries[key][self.lang], values)

    def fill(self, template: str, values: Mapping[str, Any]) -> str:
        return self.vformat(template, (), {**self.knobs, **values})

    def format_field(self, value: Any, spec: str) -> str:
        if value is None or (isinstance(value, float) and not math.isfinite(value)):
            return "–"
        if isinstance(value, list | tuple):
            comma = "、" if self.lang == "zh" else ", "
            return comma.join(self.format_field(each, spec) for each in value)
        if spec == "word":  # a knob that a student added has no translation
            return self(value) if value in self.entries else printable(value)
        if spec == "name":  # a method, inside a sentence
            return self(f"{value}_name")
        if spec == "%":
            return percent(value)
        if spec == "g%":
            return f"{100 * value:g}%"
        if spec == "mse":
            spec = ",.0f" if 100 <= value < 1e9 else ".3g"
        if spec in ("pts", "+pts"):
            return points(value, spec.removesuffix("pts"))
        if spec == "ci":
            ends = (points(value[part], "+") for part in ("value", "low", "high"))
            return "{} [{}, {}]".format(*ends)
        if spec.startswith("#"):
            return f"{value:,} {spec[1:]}{'' if value == 1 else 's'}"
        if not spec and isinstance(value, int | float):
            spec = "," if isinstance(value, int) else ".4g"
        return printable(format(value, spec))
