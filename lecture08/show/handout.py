"""The handout: every lesson's JSON file and figures, as one self-contained HTML page."""

import base64
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

from lecture08.errors import prepare, writing
from lecture08.files import catalogue
from lecture08.show.plotting import chinese_font
from lecture08.show.sentences import Text

STYLE = Path(__file__).with_name("handout.css")
NOT_KNOBS = {"lang", "out", "no_show", "step", "answers", "live", "jobs", "no_cache"}


def tag(name: str, text: object, attributes: str = "") -> str:
    """An element that holds text. Every text on the page passes through here or `escape`."""
    return f"<{name}{attributes}>{escape(str(text))}</{name}>"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(tag("th", title) for title in header)
    body = "".join(f"<tr>{''.join(tag('td', cell) for cell in row)}</tr>" for row in rows)
    return f'<div class="table"><table><thead><tr>{head}</tr></thead>{body}</table></div>'


def block(content: dict[str, Any]) -> str:
    if content["kind"] == "table":
        return table(content["header"], content["rows"])
    name = {"question": "h3", "command": "pre"}.get(content["kind"], "p")
    return tag(name, content["text"], f' class="{escape(content["kind"])}"')


def section(number: str, record: dict[str, Any], folder: Path, text: Text) -> Iterator[str]:
    yield f'<section id="lesson-{number}">'
    yield tag("h2", f"{number} {record['title']}")
    yield tag("p", record["question"], ' class="lead"')
    yield from map(block, record["report"])
    for figure in record["figures"]:
        picture = base64.b64encode((folder / figure["file"]).read_bytes()).decode()
        yield f'<img alt="{escape(figure["caption"])}" src="data:image/png;base64,{picture}">'
    yield tag("h3", text("advice_heading"))
    yield f"<ul>{''.join(tag('li', line) for line in record['advice'])}</ul>"
    yield tag("h3", text("exercises_heading")) + "<ol>"
    for exercise in record["exercises"]:
        answer = tag("summary", text("answer")) + tag("p", exercise["answer"])
        question = tag("p", exercise["question"]) + tag("pre", exercise["command"])
        yield f"<li>{question}<details>{answer}</details></li>"
    yield "</ol>" + tag("h3", text("knobs_heading")) + '<p class="knobs">'
    for name, value in record["knobs"].items():
        if name not in NOT_KNOBS and value != "" and value is not False:
            yield tag("code", f"{name} = {json.dumps(value, ensure_ascii=False)}")
    yield "</p></section>"


def page(records: dict[str, Any], folder: Path, lang: str) -> str:
    text = Text(lang)
    links = [tag("a", f"{n} {r['title']}", f' href="#lesson-{n}"') for n, r in records.items()]
    parts = [
        f'<!doctype html><html lang="{"zh-CN" if lang == "zh" else "en"}"><head>',
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<link rel="icon" href="data:,">' + tag("title", text("handout_title")),
        f"<style>{STYLE.read_text('utf-8')}</style></head><body>",
        tag("h1", text("handout_title")) + tag("p", text("handout_intro")),
        f"<nav>{''.join(links)}</nav>",
        *(part for n, record in records.items() for part in section(n, record, folder, text)),
        "</body></html>",
    ]
    return "\n".join(parts)


def write(out: str, lang: str, flags: Sequence[str]) -> Path:
    """Run the lessons and write DIR/handout-LANG.html. A lesson that fails ends the command."""
    prepare(out)
    if lang == "zh" and not chinese_font():
        print(Text(lang)("no_font"))
    records = {}
    with tempfile.TemporaryDirectory() as scratch:
        for number, path in catalogue.scripts().items():
            options = [*flags, "--lang", lang, "--out", scratch, "--no-show"]
            if status := catalogue.launch(
                path, options, f"python {path.name}", stdout=subprocess.DEVNULL
            ):
                sys.exit(status)
            records[number] = json.loads(Path(scratch, f"{number}.json").read_text("utf-8"))
            print(number, records[number]["title"], file=sys.stderr, flush=True)
        html = page(records, Path(scratch), lang)
    target = Path(out, f"handout-{lang}.html")
    with writing(f"--out {out}"):
        target.write_text(html, "utf-8")
    return target
