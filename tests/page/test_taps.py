"""No tap undoes another, and no press hides or opens more than it says."""

from page_helpers import IN_A_BROWSER, double_tap, guess

pytestmark = IN_A_BROWSER
PHONE = dict(hurried=False, has_touch=True)


def test_a_double_tap_does_what_one_tap_does(visit):
    page = visit("en", "#lesson-02", **PHONE)
    page.fill("#q-02-where [type=number]", "20")
    double_tap(page, "#q-02-where .submit")
    assert page.locator(".guessable.open").count() == 1 and not page.is_visible("#term")
    double_tap(page, "#q-02-where .again")
    assert not page.locator(".guessable.open").count()
    assert page.input_value("#q-02-where [type=number]") == "20"
    double_tap(page, "#lesson-02 .lead .term")
    assert page.is_visible("#term")
    double_tap(page, "#term .close")
    page.evaluate("goTo('#contents')")
    double_tap(page, "#show-all")
    assert page.is_visible("#all-shown")


def test_a_double_tap_in_the_game(visit):
    page = visit("en", "#game", **PHONE)
    page.fill("#knob-lr", str(page.evaluate("TABLES.games[game.number].best")))
    double_tap(page, "#start-trial")
    double_tap(page, "#one-more")  # which is meant to be pressed again and again
    assert page.inner_text("#epochs-left") == "Epochs left: 60"
    page.fill("#knob-lr", "0")
    for button in ("#choose", "#not-yet", "#drop"):
        double_tap(page, button)
    assert page.inner_text("#epochs-left") == "Epochs left: 60"
    assert page.inner_text("#drop") == "Take back"
    for button in ("#drop", "#choose", "#expect input", "#test-it"):
        double_tap(page, button)
    number = page.evaluate("game.number")
    double_tap(page, "#new-game")
    assert page.evaluate("[game.number, game.trials]") == [(number + 1) % 9, []]


def test_trying_a_question_again_hides_only_its_own_answer(visit):
    page = visit("en", "#lesson-02")
    guess(page, "q-02-where", "20")
    guess(page, "q-02-how_many", "7")
    assert page.locator(".fine:visible").count() and not page.locator(".steps details").count()
    for question in ("where", "how_many"):
        page.click(f"#q-02-{question} .again")
        page.fill(f"#q-02-{question} [type=number]", "9")
        assert not page.is_visible(f"#q-02-{question} .answer")
    page.reload()
    assert page.is_visible("#q-02-how_many") and page.is_visible("#lesson-02 .takeaway")
    assert page.text_content("#contents [href='#lesson-02'] .progress") == "✓ done"


def test_showing_a_lessons_answers_leaves_the_other_lessons_alone(visit):
    page = visit("en", "#lesson-02")
    page.click("#lesson-02 .show-all")
    assert page.is_visible("#lesson-02 .takeaway") and page.is_visible("#all-shown")
    page.evaluate("goTo('#lesson-07')")
    assert not page.locator("#lesson-07 .open").count() and not page.is_visible("#all-shown")
