"""Renders the page from its Jinja templates. They escape all text, so none can become markup."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lecture08.page import game
from lecture08.page.lessons import Lesson, with_page_words
from lecture08.page.pictures import Picture
from lecture08.show.sentences import Text

import jinja2
from latex2mathml.converter import convert
from markupsafe import Markup, escape
from rich.cells import cell_len

FOLDER = Path(__file__).parent
STYLES = "page.css", "game.css", "slides.css", "print.css"
SCRIPTS = [  # in this order, since each may use those before it
    "shared.js",
    "place.js",
    "guesses.js",
    "what_ifs.js",
    "glossary.js",
    "board.js",
    "game.js",
    "deck.js",
    "slides.js",
    "book.js",
    "printing.js",
]
FLAG_OR_EXPONENT = r"(?<![\w-])--[a-z][a-z-]*|\d[\d.]*e-\d+"
LETTERS_ACROSS_A_PHONE = 32
TALL_RATIO = 1.3  # of a figure's height to its width


def inline_html(text: object) -> Markup:
    """Text as HTML, in which what stands between backticks is code.

    A flag, or a number such as 1e-5, is kept whole: a browser would break a line at its hyphen.
    """
    marked = re.sub(FLAG_OR_EXPONENT, r'<span class="whole">\g<0></span>', str(escape(text)))
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", marked))


def mathml(tex: str) -> Markup:
    return Markup(convert(tex, display="block"))


def is_wide(table: dict[str, Any]) -> bool:
    """Whether a table is too wide for a phone, even once its cells break at every space."""
    width = 0
    for column in zip(table["header"], *table["rows"], strict=True):
        words = " ".join(column).split()
        width += 1 + max(map(cell_len, words), default=0)
    return width > LETTERS_ACROSS_A_PHONE


def is_tall(picture: Picture) -> bool:
    """Whether the figure is so tall on a phone that it pushes its question off the screen."""
    narrow = picture.whole.narrow
    return narrow is not None and narrow.height > TALL_RATIO * narrow.width


def environment(lang: str) -> jinja2.Environment:
    text = with_page_words(Text(lang))
    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters |= dict(inline_html=inline_html, mathml=mathml)
    jinja.tests |= dict(wide=is_wide, tall=is_tall)
    jinja.globals |= dict(text=text, lang=lang)
    return jinja


def joined_files(names: Sequence[str]) -> Markup:
    return Markup("\n".join((FOLDER / name).read_text("utf-8") for name in names))


def page(lessons: Sequence[Lesson], lang: str, title: str = "") -> str:
    """The whole page's HTML. Its checklist and glossary hold only what these lessons teach."""
    text = with_page_words(Text(lang))
    chapters = {lesson.chapter for lesson in lessons}
    checklist = []
    for line in text.entries["checklist"]:
        if any(number in chapters for number in line["lessons"].split()):
            checklist.append(line[lang])
    sources = [(lesson.record, lesson.text.entries.get("formula")) for lesson in lessons]
    all_their_words = str(sources).lower()  # good enough to search
    glossary = []
    for entry in text.entries["glossary"]:
        if any(term.lower() in all_their_words for term in entry["term"] + entry.get("forms", [])):
            glossary.append(entry)
    template = environment(lang).get_template("page.html")
    return template.render(
        title=title or text("handout_title"),
        lessons=lessons,
        checklist=checklist,
        field=text.entries["field"],
        glossary=glossary,
        game=game.tables() | {"readings": game.readings_in_words(text)},
        examples=game.examples(),
        words={key: entry[lang] for key, entry in text.entries["live"].items()},
        style=joined_files(STYLES),
        script=joined_files(SCRIPTS),
    )
