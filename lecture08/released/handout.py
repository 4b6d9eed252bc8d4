"""The parts of commit 71240bd's handout, on today's templates."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

from lecture08.changes import COSMETIC as NOT_KNOBS
from lecture08.page import html, lessons
from lecture08.page.handout import write
from lecture08.page.order import Shot
from lecture08.page.pictures import Images, Picture, from_png
from lecture08.show.sentences import Text

__all__ = ["NOT_KNOBS", "STYLE", "block", "page", "section", "table", "tag", "write"]
STYLE = html.FOLDER / "page.css"


def tag(name: str, text: object, attributes: str = "") -> str:
    return f"<{name}{attributes}>{escape(str(text))}</{name}>"


def block(content: dict[str, Any]) -> str:
    return str(html.lesson_macros(Text("en")).block(content))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return block({"kind": "table", "header": header, "rows": list(rows)})


def lesson_of(number: str, record: dict[str, Any], folder: Path, lang: str) -> lessons.Lesson:
    pictures = {}
    for figure in record["figures"]:
        name = Path(figure["file"]).stem.rpartition("_")[2]
        images = Images(from_png((folder / figure["file"]).read_bytes()))
        pictures[name] = Picture(figure["caption"], figure["caption"], images)
    return lessons.lesson_of(number, Shot(record, pictures), [], lang)


def section(number: str, record: dict[str, Any], folder: Path, text: Text) -> Iterator[str]:
    yield str(html.lesson_macros(text).lesson(lesson_of(number, record, folder, text.lang)))


def page(records: dict[str, Any], folder: Path, lang: str) -> str:
    return html.page([lesson_of(n, record, folder, lang) for n, record in records.items()], lang)
