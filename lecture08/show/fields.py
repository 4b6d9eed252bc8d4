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
    formats: Formats = {}
    for template in templates:
        for _, field, spec, _ in string.Formatter().parse(template):
            if field:
                formats.setdefault(field, set()).add(spec or "")
    return formats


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
        knob_name = knob[1] if knob else None
        is_known = field in shipped or knob_name in knobs
        if conversion or not is_known:
            allowed = ", ".join(f"{{{name}}}" for name in {**shipped, **knobs}) or "none"
            return f"cannot fill {written}; allowed: {allowed}. Write {{{{ for a brace itself"
        formats = shipped.get(field, {""})
        suits_a_number = NUMBER_FORMAT.fullmatch(spec) and may_be_a_number(formats)
        format_fits = not spec or spec in formats or suits_a_number
        if not format_fits:
            others = "".join(f", or {{{field}:{other}}}" for other in sorted(formats) if other)
            return f"cannot fill {written}, as that format does not fit; write {{{field}}}{others}"
        # A knob's default is known, unless it is None, so the field can be tried out on it.
        if field not in shipped and knob_name and knobs[knob_name] is not None:
            try:
                Text("en").fill(written, knobs)
            except (LookupError, TypeError, ValueError):
                return f"cannot fill {written}, as {knob_name} is {knobs[knob_name]!r}"
    return ""
