"""The page as a book, in a browser: finding one's way, the figures and the what-ifs."""

import re
import shlex
from pathlib import Path

from lecture08.files import catalogue
from lecture08.record import record_of
from page_helpers import IN_A_BROWSER, PROJECTOR, follow, guess, has_focus, is_in_view, verdict

import pytest

pytestmark = IN_A_BROWSER


def test_one_lesson_shows_at_a_time_and_the_contents_say_what_is_done(visit):
    page = visit("en")
    assert page.locator(".view:visible").get_attribute("id") == "contents"
    follow(page, "#contents a[href='#lesson-02']")
    assert page.url.endswith("#lesson-02") and page.locator(".view:visible").count() == 1
    assert has_focus(page.locator("#lesson-02 h2"))
    assert page.locator(".counter:visible").all_inner_texts() == ["Question 1 of 2"]
    guess(page, "q-02-where", "20")
    follow(page, "#lesson-02 .next")
    assert page.url.endswith("#lesson-07") and page.evaluate("scrollY") == 0
    for question, value in [("where_next", "0.5"), ("finds_bottom", "no"), ("does_it_pay", "tie")]:
        guess(page, f"q-07-{question}", value)
    follow(page, "#lesson-07 .onward a")
    assert page.locator(".progress").all_inner_texts() == ["1 of 2", "✓ done", "", ""]


def test_nothing_further_down_shows_while_a_question_is_open(visit):
    page = visit("all")
    for lesson in page.locator(".lesson").all():
        page.evaluate("id => goTo('#' + id)", lesson.get_attribute("id"))
        lesson.wait_for()
        for step in lesson.locator(".steps > .step").all():
            counter = step.locator(".counter").inner_text()
            assert lesson.locator(".counter:visible").last.inner_text() == counter
            hidden = ".fine, .takeaway, .part, .function, .tasks, .more"
            assert not lesson.locator(hidden).locator("visible=true").count()
            assert not step.locator(".answer:visible, .tick:visible").count()
            step.locator(".give-up").click()
        parts = ".takeaway, .formula, .method, .in-practice, .quiz, .exercises"
        order = [part.get_attribute("class").split()[0] for part in lesson.locator(parts).all()]
        assert order == ["takeaway", "formula", "method", "in-practice", "quiz", "exercises"]
        assert lesson.locator(".takeaway").is_visible()
    assert not re.search(r"from the cache|\d\.\d{9}", page.inner_html("main"))


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_phone_gets_narrow_figures_and_no_sideways_scroll(visit, lang):
    page = visit(lang, "#lesson-02")
    image = page.locator("#q-02-where img:visible")
    hidden, box = image.evaluate("image => image.currentSrc"), image.bounding_box()
    assert image.evaluate("image => image.naturalWidth") < 800 and box["width"] == 390
    page.click(".locked .show-all")
    assert image.evaluate("image => image.currentSrc") != hidden
    assert image.bounding_box()["height"] == box["height"]
    page.evaluate("all('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator("math:visible").count() == 2
    function = page.locator("#lesson-02 .function").last.inner_text()
    assert "10**exponents" in function and ("指数" in function) == (lang == "zh")


@pytest.mark.parametrize(("lang", "term"), [("en", "learning rate"), ("zh", "学习率")])
def test_a_term_opens_its_entry_and_closing_that_returns_to_it(visit, lang, term):
    page = visit(lang, "#lesson-02")
    link = page.locator(".current .term", has_text=term).first
    link.click()
    assert page.inner_text("#term dt").startswith(term) and page.url.endswith("#lesson-02")
    page.click("#term .close")
    assert has_focus(link) and is_in_view(link)


def test_the_languages_link_to_each_other_once_both_are_made(visit):
    page = visit("en", "#lesson-02")
    guess(page, "q-02-where", "20")
    page.click("#other-language")
    page.wait_for_url("**/handout-zh.html#lesson-02")
    assert verdict(page, "q-02-where") == "你猜的是 20%。" and page.is_visible("#other-language")
    assert not visit("all").is_visible("#other-language")


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_each_stop_says_what_its_command_says_under_that_figure(visit, lang):
    page, images = visit(lang, "#lesson-02"), set()
    page.click(".locked .show-all")
    what_if = page.locator("#what-if-02-1")
    what_if.locator("input").press("Home")
    for _ in range(5):
        flags = shlex.split(what_if.locator("pre:visible").inner_text())[2:]
        real = record_of(catalogue.script("02"), *flags)["observations"][0]["text"]
        assert what_if.locator(".observation:visible").inner_text() == real
        assert what_if.locator("output").inner_text() == flags[-1]
        images.add(what_if.locator("img:visible").get_attribute("src"))
        what_if.locator("input").press("ArrowRight")
    assert len(images) == 5 and (lang == "zh" or page.locator("#what-if-07-1 .stop").count() == 12)


def test_after_back_a_slider_shows_the_value_that_it_uses(visit, pages):
    page = visit("en", "#lesson-02")
    page.click(".locked .show-all")
    page.fill("#what-if-02-1 input", "3")
    page.goto(pages["all"].as_uri())
    page.go_back()
    what_if = page.locator("#what-if-02-1")
    stop = what_if.locator(".stop").nth(int(what_if.locator("input").input_value()))
    assert stop.is_visible()
    assert stop.get_attribute("data-value") == what_if.locator("output").inner_text()


def test_without_a_script_and_by_its_print_button_it_is_whole(visit):
    plain, printed = visit("en", java_script_enabled=False), visit("en", size=PROJECTOR)
    printed.evaluate("() => { print = () => {} }")
    printed.click("#print-book")
    printed.emulate_media(media="print")
    for page in (plain, printed):
        assert not page.locator("input:visible, button:visible, .before:visible").count()
        parts = ".answer > .observation", ".stop", ".earned .takeaway", ".after img", ".feedback"
        for part in parts:
            assert page.locator(f"{part}:visible").count() == page.locator(part).count() > 0
    notice = plain.locator("#needs-script")
    assert is_in_view(notice) and "download" in notice.inner_text()
    assert not printed.is_visible("#needs-script") and not visit("en").is_visible("#needs-script")
    printed.evaluate("dispatchEvent(new Event('afterprint'))")
    assert printed.locator(".view:visible, details[open]").count() == 1


def test_the_browsers_print_gives_what_is_in_view(visit):
    page = visit("en", "#lesson-02")
    guess(page, "q-02-where", "20")
    page.emulate_media(media="print")
    assert page.locator(".view:visible").get_attribute("id") == "lesson-02"
    assert page.is_visible("#q-02-where .why") and page.is_visible("#q-02-how_many .before img")
    assert not page.locator("#q-02-how_many .after:visible, .takeaway:visible").count()
    page.evaluate("goTo('#slides/02/1')")
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf())) == 1 and page.is_visible("#slide img")


def test_terms_are_linked_in_headings_choices_and_feedback(visit):
    page = visit("all", "#lesson-01")
    choice = page.locator("#q-01-one_budget li", has_text="Random search")
    choice.locator(".term").click()
    assert page.inner_text("#term dt").startswith("random search")
    page.click("#term .close")
    assert not choice.locator("input").is_checked()
    choice.locator(".label").click(position={"x": 9, "y": 9})
    assert choice.locator("input").is_checked()
    assert page.locator(".step h3 .term").count() > 5 < page.locator(".feedback .term").count()
    linked = " ".join(page.locator(".term").all_text_contents())
    assert all(term in linked for term in ("batch size", "momentum", "variance", "95% interval"))


@pytest.mark.parametrize("attribute", ["src", "srcdoc"])
def test_it_works_in_a_frame_that_allows_only_scripts(visit, pages, attribute):
    Path("site.html").write_text('<link rel="icon" href="data:,"><iframe sandbox="allow-scripts">')
    page = visit(Path("site.html"), size=PROJECTOR)
    source = pages["en"].as_uri() if attribute == "src" else pages["en"].read_text("utf-8")
    page.eval_on_selector("iframe", f"(frame, source) => frame.{attribute} = source", source)
    frame = page.frame_locator("iframe")
    frame.locator("#contents a[href='#lesson-02']").click()
    frame.locator("#q-02-where [type=number]").fill("20")
    frame.locator("#q-02-where .submit").click()
    assert frame.locator("#q-02-where .verdict").inner_text() == "You guessed 20%."
    assert frame.locator("#not-saved").is_visible()
    frame.locator("#top a").first.click()
    frame.locator("#contents a[href='#game']").click()
    frame.locator("#start-trial").click()
    assert frame.locator("#epochs-left").inner_text() == "Epochs left: 62"


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_revision_sheet_has_the_rules_and_formulas_on_two_pages(visit, records, paper):
    page = visit("all", "#revision")
    sheet = page.inner_text("#revision")
    assert sheet.startswith("Hyperparameter search: revision sheet")
    for record in records.values():
        assert all(rule.replace("`", "") in sheet for rule in record["advice"])
        assert record["takeaway"] not in sheet
    assert page.locator("#revision .formula").count() == len(records)
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 2
