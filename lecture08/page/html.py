"""The page's templates. Escaping is on, so every text stays text."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lecture08.page import game
from lecture08.page.lessons import Lesson, text_of
from lecture08.show.sentences import Text

import jinja2
from latex2mathml.converter import convert
from markupsafe import Markup, escape
from rich.cells import cell_len

FOLDER = Path(__file__).parent
SCRIPTS = "guesses.js", "sliders.js", "game.js", "slides.js"


def unbroken(text: object) -> Markup:
    """A browser would break a line at the hyphens of a flag, or of a number such as 1e-5.

    What stands between backticks is code.
    """
    whole = r"(?<![\w-])--[a-z][a-z-]*|\de-\d+"
    marked = re.sub(whole, r'<span class="whole">\g<0></span>', str(escape(text)))
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", marked))


def is_wide(table: dict[str, Any]) -> bool:
    """Too wide for a phone, even once its cells break at every space."""
    columns = zip(table["header"], *table["rows"], strict=True)
    return sum(1 + max(map(cell_len, " ".join(c).split()), default=0) for c in columns) > 32


def environment(lang: str) -> jinja2.Environment:
    text = text_of("", lang)
    found = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    found.filters |= dict(
        unbroken=unbroken, mathml=lambda tex: Markup(convert(tex, display="block"))
    )
    found.tests["wide"] = is_wide
    found.globals |= dict(text=text, entries=text.entries, lang=lang)
    return found


def parts(text: Text) -> Any:
    """The macros of lesson.html, as functions."""
    return environment(text.lang).get_template("lesson.html").module


def page(lessons: Sequence[Lesson], lang: str, title: str = "") -> str:
    def own(*names: str) -> Markup:
        return Markup("\n".join((FOLDER / name).read_text("utf-8") for name in names))

    entries = text_of("", lang).entries
    words = {key: entry[lang] for key, entry in entries["live"].items()}
    chapters = {lesson.chapter for lesson in lessons}
    checklist = [line for line in entries["checklist"] if chapters & set(line["lessons"].split())]
    said = str([lesson.record for lesson in lessons]).lower()
    glossary = [e for e in entries["glossary"] if any(t.lower() in said for t in e["term"])]
    template = environment(lang).get_template("page.html")
    return template.render(
        title=title or entries["handout_title"][lang],
        lessons=lessons,
        checklist=checklist,
        glossary=glossary,
        game=game.tables(),
        examples=game.examples(),
        words=words,
        style=own("page.css"),
        script=own(*SCRIPTS),
    )
