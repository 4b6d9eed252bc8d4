"""The slides, in a browser."""

from lecture08.page.questions import ABOUT_THE_BUILD
from page_helpers import IN_A_BROWSER, PROJECTOR, follow, has_focus, is_in_view

import pytest

pytestmark = IN_A_BROWSER
MEASURE = """slide => ({
    address: location.hash,
    lesson: one("#slide-lesson").textContent,
    heading: one("h1, h2", slide).textContent,
    text: slide.textContent,
    fits: ![slide, ...all(".words, figcaption", slide)].some(overflows),
    figure: one("img", slide)?.clientHeight,
    kind: slide.firstChild.dataset.kind,
    onlyWords: !one("img, table, pre, .field, .summary", slide),
    font: Math.min(99, ...all(".words > p", slide).map(
        paragraph => parseFloat(getComputedStyle(paragraph).fontSize))),
})"""


def address(page):
    return page.evaluate("location.hash")


def every_slide(page):
    slides = [page.eval_on_selector("#slide", MEASURE)]
    while True:
        page.keyboard.press(["PageDown", "ArrowRight", " "][len(slides) % 3])
        slide = page.eval_on_selector("#slide", MEASURE)
        if slide["address"] == slides[-1]["address"]:
            return slides
        slides.append(slide)


def the_aside(page, number):
    page.evaluate(f"goTo('#slides/{number}-more/1')")
    slides = []
    while "-more" in address(page):
        slides.append(page.eval_on_selector("#slide", MEASURE))
        page.keyboard.press(" ")
    return slides


@pytest.mark.parametrize("name", ["en", "zh", "all"])
def test_every_slide_fits_and_none_on_the_main_path_is_only_words(visit, name):
    heights = {}
    page = visit(name, "#slides", PROJECTOR)
    title, *slides = every_slide(page)
    for slide in slides:
        assert slide["fits"] and slide["font"] > 22 and slide["lesson"], slide
        assert not slide["onlyWords"], slide
        if slide["figure"]:
            same = slide["lesson"], slide["heading"]
            assert heights.setdefault(same, slide["figure"]) == slide["figure"] > 360
    assert title["fits"] and slides[-1]["address"].startswith("#slides/takeaways")
    assert all(slide["fits"] for slide in the_aside(page, "02"))


def test_the_main_path_is_short_and_the_rest_is_a_key_away(visit, records):
    page = visit("all", "#slides", PROJECTOR)
    slides = every_slide(page)
    for number, record in records.items():
        own = [slide for slide in slides if f"/{number}/" in slide["address"]]
        assert {slide["lesson"] for slide in own} == {f"{number} {record['title']}"}
        blocks = [b for b in record["report"] if b["id"] not in ABOUT_THE_BUILD]
        blocks = [b for b in blocks if "text" in b and not b.get("detail")]
        assert len(own) + 1 <= 14 or number == "09"  # with the what-if, which this page lacks
        [picture] = [block for block in blocks if block["id"] == "method"]
        assert picture["text"] in own[0]["text"] and record["takeaway"] in own[-1]["text"]
        said = "".join(slide["text"] for slide in own)
        for text in (record["question"], *(block["text"] for block in blocks)):
            assert text.replace("`", "")[:30] in said
        assert record["takeaway"] in "".join(s["text"] for s in slides if "take" in s["address"])

        aside = the_aside(page, number)
        assert {slide["kind"] for slide in aside} == {"idea", "formula", "code", "quiz"}
        said = "".join(slide["text"] for slide in aside)
        assert all(c["feedback"][:30] in said for each in record["quiz"] for c in each["choices"])

    page.evaluate("goTo('#slides/06/5')")
    for key, heading in dict(e="The formula", c="The method", q="Check yourself").items():
        page.keyboard.press(key)
        assert page.inner_text("#slide h2") == heading
    page.keyboard.press("q")
    assert address(page) == "#slides/06/5"


def test_the_takeaways_are_of_the_lessons_that_were_shown(visit, records):
    page = visit("all", "#slides/02/1", PROJECTOR)
    while "/03/2" not in address(page):  # a press or two too many shows no answer
        page.keyboard.press(" ")
    page.keyboard.press("t")
    page.reload()
    assert page.locator("#slide .summary p").all_inner_texts() == [records["02"]["takeaway"]]
    page.keyboard.press("m")
    page.check("#menu [value='06']")
    page.uncheck("#menu [value='02']")
    page.click("#menu .close")
    assert page.locator("#slide .summary p").all_inner_texts() == [records["06"]["takeaway"]]
    page.keyboard.press(" ")
    left_out = page.locator("#slide .left-out strong").all_inner_texts()
    assert len(left_out) == 4 and "Evolutionary search" in left_out
    assert not visit("all", "#slides/takeaways", beside=page).locator(".summary").count()
    assert "Halving" in visit("en").inner_text("#field .left-out >> nth=-5")  # which it lacks


def test_a_slide_fits_any_screen_after_it_was_made(visit):
    page = visit("all", "#slides/05/1", (700, 420))
    page.set_viewport_size({"width": 1920, "height": 1080})
    page.wait_for_function("one('#slide').getBoundingClientRect().width > 1880")
    assert is_in_view(page.locator("#slide")) and all(s["fits"] for s in every_slide(page)[:14])


def test_on_an_upright_phone_it_can_be_read_and_tapped(visit):
    page = visit("en", "#slides/02/1", (360, 740), has_touch=True)
    for button in page.locator("#slide-bar button:visible").all():
        box = button.bounding_box()
        assert min(box["width"], box["height"]) >= 44 and is_in_view(button)
        assert button.evaluate("each => parseFloat(getComputedStyle(each).fontSize)") >= 15
    assert page.locator("#slide .words p").first.bounding_box()["width"] > 300
    assert page.eval_on_selector("#slide img", "image => image.naturalWidth") < 800
    for x, expected in [(300, 2), (300, 3), (30, 2)]:
        page.touchscreen.tap(x, 200)
        page.wait_for_function(f"location.hash === '#slides/02/{expected}'")


def test_the_keys_the_menu_and_the_address(visit):
    page = visit("en", "#lesson-07", PROJECTOR)
    follow(page, "#start-slides")
    for key in (" ", " ", " ", "Shift+Space"):
        page.keyboard.press(key)
    page.click("#previous-slide")
    page.keyboard.press(" ")
    assert address(page) == "#slides/07/3" and has_focus(page.locator("#slide"))
    shown = page.inner_text("#slide")
    page.reload()
    assert address(page) == "#slides/07/3" and page.inner_text("#slide") == shown

    for key in ("m", "PageDown", "PageUp", "ArrowLeft", " "):
        page.keyboard.press(key)
    page.wait_for_function("location.hash === '#slides/02/1'")
    page.keyboard.press("f")
    page.wait_for_function("document.fullscreenElement")
    page.click("#leave-slides")
    page.wait_for_selector("#lesson-02")
    assert has_focus(page.locator("#lesson-02 h2")) and not page.locator(".open").count()


def test_a_what_if_is_a_slide(visit):
    page = visit("en", "#slides/02", PROJECTOR)
    while not page.locator("#slide [type=range]").count():
        page.keyboard.press(" ")
    here, image = address(page), page.get_attribute("#slide img", "src")
    assert "40% of log-uniform" in page.inner_text("#slide")  # 2 of the 5 factors of ten
    page.keyboard.press("ArrowDown")
    assert "50% of log-uniform" in page.inner_text("#slide") and address(page) == here
    assert page.get_attribute("#slide img", "src") != image
    page.click("#slide [type=range]")
    page.keyboard.press(" ")
    assert page.locator("#slide .takeaway").count()


def test_down_moves_a_slider_that_starts_at_its_end(visit):
    page = visit("en", "#lesson-02", PROJECTOR)
    page.evaluate("one('#what-if-02-1 input').defaultValue = 4; goTo('#slides/02/99')")
    page.keyboard.press("ArrowLeft")
    here, values = address(page), []
    for _ in range(4):
        page.keyboard.press("ArrowDown")
        values.append(page.input_value("#slide input"))
    page.keyboard.press("ArrowDown")
    assert values == list("0123") and address(page) != here
