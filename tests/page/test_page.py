"""The page in a browser, with the network off, and what it is made of."""

import re
import shlex
import shutil
from html import escape
from pathlib import Path

from helpers import edit
from lecture08.files import catalogue
from lecture08.lab import challenge, curves
from lecture08.page import game, handout, html, lessons
from lecture08.record import record_of
from lecture08.show import sentences

import numpy as np
import pytest
from pytest import approx

pytestmark = pytest.mark.xdist_group("page")  # which is then made once
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
PHONE, PROJECTOR = dict(width=390, height=800), dict(width=1280, height=720)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    scripts = {number: catalogue.script(number) for number in ("02", "07")}
    return {
        "en": handout.write(str(folder), "en", ["--quick"], scripts=scripts),
        "zh": handout.write(str(folder), "zh", ["--quick"], scripts={"02": scripts["02"]}),
    }


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not BROWSER:
        pytest.skip("needs Chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=BROWSER, args=quiet)


@pytest.fixture
def visit(browser, pages):
    contexts, problems = [], []

    def open_page(lang, size, **options):
        contexts.append(browser.new_context(viewport=size, offline=True, has_touch=True, **options))
        page = contexts[-1].new_page()
        page.on("console", problems.append)
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
        page.goto(pages[lang].as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_guess_comes_before_the_answer_and_survives_a_reload(visit, lang):
    page = visit(lang, PHONE)
    step = page.locator("#q-02-where")
    hidden = step.locator("img:visible").get_attribute("src")
    assert not page.locator(".observation:visible, .takeaway:visible").count()
    step.locator("input").press("End")
    step.locator("form button").tap()
    page.reload()
    assert re.findall(r"\d+%", step.locator(".verdict").inner_text()) == ["100%", "10%"]
    assert step.locator("img:visible").get_attribute("src") != hidden
    step.locator("img:visible").tap()
    assert page.locator("#zoom img").bounding_box()["width"] >= 900
    page.keyboard.press("Escape")

    page.tap("#show-all")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator("math:visible").count() and "10**exponents" in page.inner_text(
        "#lesson-02 .code"
    )
    page.tap("#clear")
    page.reload()
    assert step.locator("img:visible").get_attribute("src") == hidden


def test_a_why_follows_its_result_and_a_setting_comes_before_its_question(visit):
    step = visit("en", PHONE).locator("#q-02-where")
    assert "two ways to draw" in step.inner_text() and "Why" not in step.inner_text()
    step.locator("form button").tap()
    assert re.search(
        r"two ways.*What share.*Only 10%.*Why: A uniform", step.inner_text(), re.DOTALL
    )


def test_a_choice_is_held_against_the_run(visit):
    page = visit("en", PROJECTOR)
    page.click("#q-07-where_next form button")
    page.click("#q-07-finds_bottom form button")
    page.check("#q-07-does_it_pay input >> nth=1")
    page.keyboard.press("Enter")
    verdict = record_of(catalogue.script("07"), "--quick")["results"]["against"]["random"][
        "verdict"
    ]
    assert page.inner_text("#q-07-does_it_pay .verdict").startswith(
        "✓" if verdict == "higher" else "✗"
    )


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_each_stop_says_what_its_command_says(visit, lang):
    page, images = visit(lang, PHONE), set()
    page.click("#show-all")
    what_if = page.locator("#what-if-02-1")
    what_if.locator("input").press("Home")
    for _ in range(5):
        flags = shlex.split(what_if.locator("pre:visible").inner_text())[2:]
        real = record_of(catalogue.script("02"), *flags)["takeaway"]
        assert what_if.locator(".observation:visible").inner_text() == real
        images.add(what_if.locator("img:visible").get_attribute("src"))
        what_if.locator("input").press("ArrowRight")
    assert len(images) == 5 and (lang == "zh" or page.locator("#what-if-07-1 .stop").count() == 12)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_every_slide_fits_the_projector(visit, lang):
    page = visit(lang, PROJECTOR)
    page.click("#start-slides")
    count = int(page.inner_text("#slides output").split("/")[1])
    measure = """slide => [
        slide.scrollHeight - slide.clientHeight, slide.scrollWidth - slide.clientWidth,
        slide.querySelector("img")?.clientHeight ?? 720,
        parseFloat(getComputedStyle(slide).fontSize)]"""
    for number in range(1, count + 1):
        taller, wider, image, font = page.eval_on_selector("#slide", measure)
        assert (taller, wider) == (0, 0) and image > 340 and font > 26
        assert page.inner_text("#slides output") == f"{number} / {count}"
        page.keyboard.press(["PageDown", "ArrowRight", " "][number % 3])
    assert count > 5 and page.locator("#slide .takeaway").count()


def test_the_game_keeps_its_budget_and_reports_the_recorded_run(visit):
    page = visit("en", PHONE)
    best = page.evaluate("game.best")
    page.fill("#knob-lr", str(best))
    page.tap("#new-trial button")
    page.tap("#trials [data-epochs='9']")
    cell = game.BEST, 2, 1, 1
    assert f"validation {1 - curves.load().dev[cell][-1]:.1%}" in page.inner_text("#trials")
    page.tap("#trials .choose")
    for rate in [rate for rate in range(9) if rate != best][:6]:
        page.fill("#knob-lr", str(rate))
        page.click("#new-trial button")
        page.click("#trials [data-epochs='9'] >> nth=0")
    assert page.inner_text("#epochs-left") == "Epochs left: 0 of 63"
    assert page.is_disabled("#new-trial button")
    page.fill("#expect input", "1000")
    page.tap("#expect button")
    error, result = challenge.outcomes()[1][cell], page.inner_text("#game-result")
    assert (
        f"tests at {1 - error:.1%}" in result
        and f"{100 * error:.1f} points too optimistic" in result
    )
    assert (
        result.count("You beat") == 3
        and page.evaluate("document.documentElement.scrollWidth") <= 390
    )
    page.tap("#new-game")
    assert page.evaluate("game.best") != best and not page.locator("#trials .card").count()


def test_without_a_script_and_in_print_it_is_whole(visit):
    plain, printed = visit("en", PHONE, java_script_enabled=False), visit("en", PROJECTOR)
    printed.emulate_media(media="print")
    for page in (plain, printed):
        assert not page.locator("input:visible, .before:visible").count()
        for part in (".answer > .observation", ".stop", ".earned .takeaway", ".after img"):
            assert page.locator(f"{part}:visible").count() == page.locator(part).count() > 0
    assert not printed.locator(
        "img:not([alt]), main input:not([aria-label], [id], [type=radio])"
    ).count()


def test_a_what_if_that_fails_costs_its_own_stop_only(tmp_path, capsys):
    script = Path(shutil.copy(catalogue.script("02"), tmp_path))
    start = re.search(r"def experiment\(.*\n", script.read_text("utf-8"))[0]
    trouble = "    assert knobs.high != 0.1\n    knobs.high == 10 and __import__('os')._exit(3)\n"
    edit(script, start, start + trouble)
    page = handout.write("out", "en", ["--quick"], scripts={"02": script}).read_text("utf-8")
    assert re.findall(r'data-value="(.*?)"', page) == ["0.3", "1", "100"]
    assert capsys.readouterr().err.count("Left out") == 2


def test_the_pages_own_words_hide_no_lessons():
    lessons_words = sentences.Text("en").entries.keys()
    assert not lessons_words & {*sentences.load("page"), "guesses", "formula", "what_if"}


def test_a_copy_from_the_first_release_makes_a_page_by_its_old_names(released_files):
    from lecture08 import handout as old

    scripts = {"02": next(released_files("71240bd").glob("02_*.py"))}
    page = old.write("out", "en", ["--quick"], scripts=scripts).read_text("utf-8")
    assert page.count('class="step ') == 2 and page.count('class="stop"') == 5
    assert "<td" in old.table(["a"], [["<"]]) and old.tag("p", "<") == "<p>&lt;</p>"


def test_every_text_stays_text():
    bad = "<script>\"&'"
    blocks = [dict(kind=kind, id="x", text=bad) for kind in ("question", "observation", "code")]
    record = dict.fromkeys(["title", "question", "takeaway"], bad) | dict(
        knobs={bad: bad},
        results={},
        report=[*blocks, dict(kind="table", header=[bad], rows=[[bad]])],
        advice=[bad],
        exercises=[dict(question=bad, command=bad, answer=bad)],
    )
    shot = {"record": record, "pictures": {"f": {"caption": bad, "whole": bad}}}
    page = html.page([lessons.lesson_of("01", shot, [lessons.Stop(*[bad] * 5)], "en")], "en")
    assert page.count("<script") == 4 and page.count(escape("<script>")) > 20


def test_the_games_ranks_and_examples_are_what_they_claim():
    tables = game.tables()
    for rival in (rival for each in tables["games"] for rival in each["rivals"].values()):
        counts = -np.diff([tables["searches"], *rival["beaten"]])  # of searches with each score
        assert counts @ tables["scores"] / tables["searches"] == approx(rival["mean"], abs=0.51)
    low, high, overfit = game.examples().values()
    assert low["lr"] < challenge.BEST_RATE < high["lr"] and low["train"][0] < low["train"][-1] < 800
    assert np.diff(high["train"]).min() < -50
    assert overfit["train"][-1] > 950 and overfit["dev"][-1] < max(overfit["dev"]) - 30
