"""`lecture08 handout`: run the lessons and their what-ifs, and write the page."""

import sys
import tempfile
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from lecture08.errors import NO_TORCH, prepare, replacing, writing
from lecture08.files import catalogue
from lecture08.outline import outline_of
from lecture08.page import html, lessons, what_ifs
from lecture08.page.jobs import Job, run_all
from lecture08.page.order import Order
from lecture08.show.plotting import chinese_font
from lecture08.show.sentences import Text
from lecture08.wording import text_for, warn_of_unknown_keys

# Without torch, these chapters are left out, and these run with a flag that trains nothing.
NEED_TORCH = "03", "05", "10", "11"
WITHOUT_TORCH = {"04": ["--theory-only"], "06": ["--schedule-only"]}
HIDDEN_LINK, SHOWN_LINK = b'<a id="other-language" hidden ', b'<a id="other-language" '


def orders_for(texts: Mapping[Path, Text], flags: Sequence[str], scratch: Path) -> list[Order]:
    """What to run for each script. Each gets a folder for its results inside `scratch`."""
    has_torch = bool(find_spec("torch"))
    if not has_torch:
        print(f"The handout is shorter: {NO_TORCH}.", file=sys.stderr)
    orders = []
    for script, text in texts.items():
        chapter = outline_of(script).chapter
        lesson_flags = list(flags)
        if not has_torch:
            if chapter in NEED_TORCH:
                continue
            lesson_flags += WITHOUT_TORCH.get(chapter, [])
        has_what_if = "--schedule-only" not in lesson_flags
        stops = what_ifs.stops_to_run(text, lesson_flags) if has_what_if else []
        figure = text.entries.get("what_if", {}).get("figure", "")
        folder = Path(tempfile.mkdtemp(dir=scratch))
        orders.append(Order(script.absolute(), lesson_flags, stops, figure, folder))
    return orders


def lessons_of(jobs: Sequence[Job], lang: str, answers: bool) -> list[lessons.Lesson]:
    """Arrange the finished jobs' results as the page shows them."""
    page_lessons = []
    for job in jobs:
        order = job.order
        shot = job.lesson()
        if not shot:
            continue
        shot_by_stop = job.stops()
        stops = []
        # A lesson that has nothing to draw for this model has no what-if either.
        for stop in order.stops if shot.pictures else []:
            command = job.command(stop.flags)
            if stop.value in shot_by_stop:
                stops.append(what_ifs.stop_of(stop.value, shot_by_stop[stop.value], command))
            else:
                print(f"Left out, as it did not run: {command}", file=sys.stderr)
        number = order.script.name[:2]
        command = job.command(order.flags)
        page_lessons.append(
            lessons.lesson_of(number, shot, stops, lang, answers, order.script, command)
        )
    return page_lessons


def link_languages(out: str) -> None:
    """Unhide each page's link to the other language, once both pages exist."""
    files = [Path(out, f"handout-{lang}.html") for lang in ("en", "zh")]
    if all(file.is_file() for file in files):
        for file in files:
            with replacing(file) as draft:
                draft.write_bytes(file.read_bytes().replace(HIDDEN_LINK, SHOWN_LINK))


def write(
    out: str,
    lang: str,
    flags: Sequence[str],
    answers: bool = True,
    scripts: Mapping[str, Path] | None = None,
    title: str = "",
) -> Path:
    """Write DIR/handout-LANG.html, from these `scripts` or else from the shipped ones."""
    # Reading every lesson's sentences first finds a mistake in them before anything is trained.
    texts = {path: text_for(path, lang) for path in (scripts or catalogue.scripts()).values()}
    for text in texts.values():
        warn_of_unknown_keys(text)
    prepare(out)
    if lang == "zh" and not chinese_font():
        print(Text(lang)("no_font"))
    if lang != "en":
        flags = [*flags, "--lang", lang]
    with tempfile.TemporaryDirectory() as scratch:
        jobs = [Job(order) for order in orders_for(texts, flags, Path(scratch))]
        run_all(jobs, lang)
        page = html.page(lessons_of(jobs, lang, answers), lang, title)
    target = Path(out, f"handout-{lang}.html")
    with writing(f"--out {out}"):
        with replacing(target) as draft:
            draft.write_text(page, "utf-8")
        link_languages(out)
    return target
