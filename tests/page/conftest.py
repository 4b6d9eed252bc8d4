"""Pages to test, and a browser with the network off."""

import shutil

from lecture08.files import catalogue
from lecture08.page import handout, html, lessons
from lecture08.page.order import Shot
from lecture08.page.pictures import Image, Images, Picture

import pytest

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
NO_DOUBLE_TAPS = """addEventListener("DOMContentLoaded", () => {
    if (typeof DOUBLE_TAP === "object") DOUBLE_TAP.milliseconds = -1;
})"""


def blank_pictures(record):
    """Stand-ins of the figures' usual size, which need no drawing."""
    address = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"
    images = Images(Image(address, 1260, 540))
    figures = [block for block in record["report"] if block["kind"] == "figure"]
    return {block["id"]: Picture(block["text"], block["text"], images) for block in figures}


@pytest.fixture(scope="session")
def pages(tmp_path_factory, records):
    """Two lessons in English, one in Chinese, and all of them with blank figures, no what-ifs."""
    folder = tmp_path_factory.mktemp("pages")
    scripts = {number: catalogue.script(number) for number in ("02", "07")}
    every = [
        lessons.lesson_of(number, Shot(record, blank_pictures(record)), [], "en")
        for number, record in records.items()
    ]
    (folder / "all.html").write_text(html.page(every, "en"), "utf-8")
    return {
        "en": handout.write(str(folder), "en", ["--quick"], scripts=scripts),
        "zh": handout.write(str(folder), "zh", ["--quick"], scripts={"02": scripts["02"]}),
        "all": folder / "all.html",
    }


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not BROWSER:
        pytest.skip("needs Chromium on the PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=BROWSER, args=quiet)


@pytest.fixture
def visit(browser, pages):
    """Opens a page, by its name or its path. It may log nothing and request nothing."""
    contexts, problems = [], []

    def open_page(name, address="", size=(390, 800), beside=None, hurried=True, **options):
        if not beside:  # another tab, whose storage it then shares
            viewport = dict(width=size[0], height=size[1])
            contexts.append(browser.new_context(viewport=viewport, offline=True, **options))
        page = (beside.context if beside else contexts[-1]).new_page()
        if hurried:  # A test clicks so fast that two clicks would pass for a double tap.
            page.add_init_script(NO_DOUBLE_TAPS)
        page.set_default_timeout(10_000)
        page.on("console", problems.append)
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
        page.goto(pages.get(name, name).absolute().as_uri() + address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
