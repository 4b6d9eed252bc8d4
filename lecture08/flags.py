"""The command line of a lesson: every knob is a flag, and its comment is the help text."""

import argparse
import inspect
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import Field
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from lecture08.errors import LessonError, Parser
from lecture08.knobs import (
    NEGATIVE,
    K,
    as_words,
    default_of,
    flag,
    item_type,
    knobs_of,
    value_count,
    without_none,
)

CONSOLES = r"ipython|kernel|pydevconsole"  # programs that run pasted code


def started_by_console(script: Path) -> bool:
    """Whether the process is a notebook's kernel or an editor's console, and not the script."""
    program = Path(sys.argv[0])
    folder_and_name = str(program.parts[-2:])
    return program.name != script.name and bool(re.search(CONSOLES, folder_and_name))


def own_arguments(script: Path) -> list[str]:
    """The command line, without what a notebook's kernel or PyCharm's console was started with."""
    words = [] if started_by_console(script) else sys.argv[1:]
    if "--mode=client" in words:  # PyCharm's console
        return [word for word in words if not re.match("--(mode|host|port)=", word)]
    return words


def parse(knobs: type[K], script: Path, argv: Sequence[str]) -> K:
    """The knobs as written in the script, with the flags applied."""
    check_annotations(knobs)
    given = knobs.with_course(script, vars(parser_for(knobs, script).parse_args(argv)))
    names = {field.name for field in knobs_of(knobs)}  # a student may have removed one
    presets = {name: value for name, value in knobs.presets(given).items() if name in names}
    return knobs(**(presets | set_on_the_class(knobs) | given))


def set_on_the_class(knobs: type[K]) -> dict[str, Any]:
    """Knobs that were set later, as in `Knobs.low = 0.1`. A dataclass would ignore them."""
    return {
        field.name: vars(knobs)[field.name]
        for field in knobs_of(knobs)
        if vars(knobs).get(field.name, field.default) is not field.default
    }


def check_annotations(knobs: type) -> None:
    """A dataclass silently ignores a field that has no type, so refuse such a knob."""
    if inspect.get_annotations(knobs) and "__dataclass_fields__" not in vars(knobs):
        raise LessonError(f"class {knobs.__name__} needs the line @dataclass(frozen=True) above it")
    for name, value in vars(knobs).items():
        is_a_method = hasattr(value, "__get__")
        looks_like_a_knob = name.islower() and not name.startswith("_") and not is_a_method
        if looks_like_a_knob and name not in inspect.get_annotations(knobs):
            example = f"{name}: float = {value}" if type(value) is float else f"{name}: int = 1"
            raise LessonError(f"knob {name} needs a type, as in `{example}`")


def parser_for(knobs: type[K], script: Path) -> Parser:
    """A flag for each knob. The script's own come first in --help."""
    scripts_knobs = inspect.get_annotations(knobs)
    parser = Parser(
        prog=script.name,
        description=sys.modules["__main__"].__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    parser._negative_number_matcher = NEGATIVE  # argparse's own would take -1e-3 for a flag
    helps = comments(knobs, script)
    for field in sorted(knobs_of(knobs), key=lambda field: field.name not in scripts_knobs):
        if item_type(field.type) is None:
            continue
        text = helps.get(field.name, "")
        default = " ".join(as_words(default_of(field)))
        if field.type is not bool and default:
            text += f" (default: {default})"
        parser.add_argument(flag(field.name), help=text.replace("%", "%%"), **flag_shape(field))
    return parser


def comments(knobs: type, script: Path) -> dict[str, str]:
    """Each knob's comment, from the script and from the classes that its knobs build on."""
    comment_by_knob: dict[str, str] = {}
    for base in reversed(knobs.__mro__[:-1]):  # all but `object`
        with suppress(OSError, TypeError):  # code typed into a console has no file
            source = (script if base is knobs else Path(inspect.getfile(base))).read_text("utf-8")
            comment_by_knob |= dict(re.findall(r"^    (\w+): .*  # (.*)$", source, re.MULTILINE))
    return comment_by_knob


def flag_shape(field: Field) -> dict[str, Any]:
    """How argparse should read the knob's flag."""
    kind = without_none(field.type)
    item = item_type(field.type)
    if kind is bool:
        return {"action": argparse.BooleanOptionalAction if field.default else "store_true"}
    metavar = {str: "NAME", int: "N"}.get(item, "X")
    if get_origin(item) is Literal:
        metavar = "|".join(map(str, get_args(item)))
    if get_origin(kind) not in (list, tuple):
        return {"metavar": metavar}
    count = value_count(kind)
    if count is None:
        return {"nargs": "+", "metavar": metavar}
    names = {2: ("LO", "HI"), 3: ("START", "STOP", "STEP")}
    return {"nargs": count, "metavar": names.get(count, metavar)}
