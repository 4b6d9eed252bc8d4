"""The slides, in a browser."""

from lecture08.page.questions import ABOUT_THE_BUILD
from page_helpers import IN_A_BROWSER, PROJECTOR, follow, has_focus

import pytest

pytestmark = IN_A_BROWSER
MEASURE = """slide => ({
    address: location.hash,
    lesson: one("#slide-lesson").textContent,
    heading: one("h1, h2", slide).textContent,
    text: slide.textContent,
    fits: ![slide, ...all(".words, figcaption", slide)].some(overflows),
    figure: one("img", slide)?.clientHeight,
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


@pytest.mark.parametrize("name", ["en", "zh", "all"])
def test_every_slide_fits_and_a_figure_keeps_its_size(visit, name):
    heights = {}
    title, *slides = every_slide(visit(name, "#slides", PROJECTOR))
    for slide in slides:
        assert slide["fits"] and slide["font"] > 22 and slide["lesson"], slide
        if slide["figure"]:
            assert heights.setdefault(slide["heading"], slide["figure"]) == slide["figure"] > 380
    assert title["fits"] and slides[-1]["address"].startswith("#slides/takeaways")


def test_the_slides_hold_the_whole_lesson(visit, records):
    slides = every_slide(visit("all", "#slides", PROJECTOR))
    for number, record in records.items():
        own = [slide for slide in slides if f"/{number}/" in slide["address"]]
        assert {slide["lesson"] for slide in own} == {f"{number} {record['title']}"}
        said = "".join(slide["text"] for slide in own)
        blocks = [b for b in record["report"] if b["id"] not in ABOUT_THE_BUILD]
        spoken = [b["text"] for b in blocks if "text" in b and not b.get("detail")]
        spoken += [choice["feedback"] for each in record["quiz"] for choice in each["choices"]]
        for text in (record["question"], record["takeaway"], *spoken):
            is_a_caption = any(
                b["kind"] == "figure" and b["text"] == text for b in record["report"]
            )
            assert is_a_caption or text.replace("`", "")[:30] in said
        assert {"The idea", "The formula", "The method"} <= {slide["heading"] for slide in own}
        assert record["takeaway"] in "".join(s["text"] for s in slides if "take" in s["address"])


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

    for key in ("m", "ArrowUp", "Enter"):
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
