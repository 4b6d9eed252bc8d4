"""Which {fields} a lecturer's sentence may have. They are checked before anything is trained."""

import re
import string
from collections.abc import Iterable, Mapping
from typing import Any

from lecture08.show.sentences import Text

# Python's usual formats for a number, and those of ours that suit any number.
NUMBER_FORMAT = re.compile(r"\+?,?(\.\d)?[efg%]|,|g%|plain|rough|\+?pts|times|score|mse|[#~]\w+")
DECIMALS_FROM_THE_RUN = re.compile(r"\.\{\w+\}[f%]")
KNOB = re.compile(r"(\w+)(\[\d+\])?")  # the knob, or one of its values

Formats = dict[str, set[str]]  # a field -> the formats that it has in the shipped sentence


def formats_in(templates: Iterable[str]) -> Formats:
    found: Formats = {}
    for template in templates:
        for _, field, spec, _ in string.Formatter().parse(template):
            if field:
                found.setdefault(field, set()).add(spec or "")
    return found


def may_be_a_number(formats: set[str]) -> bool:
    return any(
        not spec or NUMBER_FORMAT.fullmatch(spec) or DECIMALS_FROM_THE_RUN.fullmatch(spec)
        for spec in formats
    )


def problem_in(template: str, shipped: Formats, knobs: Mapping[str, Any]) -> str:
    """What keeps the sentence from being filled, or "" if nothing does."""
    try:
        parts = list(string.Formatter().parse(template))
    except ValueError:
        return "has a brace that is not paired; write {{ or }} for the brace itself"
    for _, field, spec, conversion in parts:
        if field is None:
            continue
        spec = spec or ""
        written = f"{{{field}:{spec}}}" if spec else f"{{{field}}}"
        knob = KNOB.fullmatch(field)
        if conversion or not (field in shipped or (knob and knob[1] in knobs)):
            allowed = ", ".join(f"{{{name}}}" for name in {**shipped, **knobs}) or "none"
            return f"cannot fill {written}; allowed: {allowed}. Write {{{{ for a brace itself"
        formats = shipped.get(field, {""})
        is_number_format = bool(NUMBER_FORMAT.fullmatch(spec))
        if spec and spec not in formats and not (is_number_format and may_be_a_number(formats)):
            others = "".join(f", or {{{field}:{each}}}" for each in sorted(formats) if each)
            return f"cannot fill {written}, as that format does not fit; write {{{field}}}{others}"
        if field not in shipped and knob and knobs[knob[1]] is not None:
            try:
                Text("en").fill(written, knobs)
            except (LookupError, TypeError, ValueError):
                return f"cannot fill {written}, as {knob[1]} is {knobs[knob[1]]!r}"
    return ""
