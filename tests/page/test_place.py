"""The page returns to the same thing, and not to the same height."""

from page_helpers import IN_A_BROWSER, PROJECTOR, follow

from pytest import approx

pytestmark = IN_A_BROWSER
PART = "#more-06 .step >> nth=0"


def top_of(page, selector):
    page.wait_for_function("isLoaded")
    return page.locator(selector).bounding_box()["y"]


def test_back_a_reload_reopening_and_turning_the_phone_keep_the_part_and_the_folds(visit):
    page = visit("all", "#lesson-06")
    page.click("#lesson-06 .show-all")
    for fold in ("#lesson-06 .fine", "#more-06"):
        page.click(f"{fold} summary >> nth=0")
    page.locator(PART).evaluate("part => part.scrollIntoView()")
    page.wait_for_function("placeNow().marks['lesson-06']?.id.startsWith('q-06')")
    before = top_of(page, PART)

    page.reload()
    assert top_of(page, PART) == approx(before, abs=2)
    page.evaluate("goTo('#game')")
    page.go_back()
    page.wait_for_selector("#lesson-06")
    assert top_of(page, PART) == approx(before, abs=2)
    reopened = visit("all", beside=page)
    assert top_of(reopened, PART) == approx(before, abs=2)
    assert reopened.locator("details[open]").count() == 2
    reopened.set_viewport_size({"width": 800, "height": 390})
    reopened.wait_for_function("lastWidth === 800")
    assert top_of(reopened, PART) == approx(before, abs=30)


def test_a_what_if_keeps_its_position(visit):
    page = visit("en", "#lesson-02")
    page.click("#lesson-02 .show-all")
    page.fill("#what-if-02-1 input", "4")
    for again in (page, visit("en", beside=page)):
        again.reload()
        assert again.inner_text("#what-if-02-1 output") == "0.01"
        assert again.get_attribute("#what-if-02-1 .current", "data-value") == "0.01"


def test_the_last_slide_is_kept(visit):
    page = visit("en", "#slides/07/4", PROJECTOR)
    reopened = visit("en", beside=page)
    assert reopened.url.endswith("#slides/07/4")
    reopened.keyboard.press("Escape")
    reopened.reload()
    follow(reopened, "#start-slides")
    assert reopened.url.endswith("#slides/07/4")


def test_what_the_page_of_c72be81_stored_is_kept_and_meets_no_changed_question(visit):
    page = visit("all")
    guessed = ["06 q-06-many_runs", "06 exercise-06-1", "06 exercise-06-2", "00 quiz-00-1"]
    stored = {f"guess {key}": dict(guess="yes", open=True) for key in guessed}
    stored[page.evaluate("PLACE")] = dict(view="lesson-06", heights={"lesson-06": 500})
    stored["guesses en"] = {"exercise-01-2": "Yes"}  # as the page of 8488681 had it
    page.evaluate("stored => Object.entries(stored).forEach(each => save(...each))", stored)
    reopened = visit("all", beside=page)
    reopened.wait_for_function("isLoaded && location.hash === '#lesson-06' && scrollY === 500")
    opened = reopened.eval_on_selector_all(".guessable.open", "all => all.map(each => each.id)")
    assert opened == ["q-06-many_runs", "exercise-06-2"]
