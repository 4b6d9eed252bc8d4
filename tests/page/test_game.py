"""The tuning game: its tables, and playing it in a browser."""

from lecture08.lab import challenge, curves
from lecture08.page import game
from page_helpers import IN_A_BROWSER, has_focus, is_in_view

import numpy as np
import pytest

CONTROLS = "#one-more", "#to-the-end", "#drop", "#choose", "#start-trial"


def in_a_browser(test):
    for mark in IN_A_BROWSER:
        test = mark(test)
    return test


def start(page, rate):
    page.fill("#knob-lr", str(rate))
    page.click("#start-trial")


def rows(page):
    return page.locator("#trials tbody tr").all_inner_texts()


@in_a_browser
def test_the_game_keeps_its_budget_and_reports_the_recorded_run(visit):
    page = visit("en", "#game")
    best = page.evaluate("TABLES.games[game.number].best")
    start(page, best)
    page.click("#to-the-end")
    cell = game.BEST, 2, 1, 1
    assert f"validation {1 - curves.load().dev[cell][-1]:.1%}" in page.inner_text("#selected")
    best_so_far = f"Best so far: {1 - curves.load().dev[cell].min():.1%} (trial 1)"
    assert page.inner_text("#best-so-far") == best_so_far
    for rate in [rate for rate in range(9) if rate != best][:7]:
        start(page, rate)
        page.click("#to-the-end" if len(rows(page)) < 7 else "#one-more")
    page.click("#to-the-end")
    assert page.inner_text("#epochs-left") == "Epochs left: 0" and page.is_disabled("#start-trial")

    page.click("#trials tbody tr >> nth=0")
    page.click("#choose")
    assert has_focus(page.locator("#expect input")) and is_in_view(page.locator("#test-it"))
    assert page.is_disabled("#test-it")  # until a score is predicted
    page.fill("#expect input", "1000")
    page.click("#test-it")
    error, result = challenge.outcomes().test[cell], page.locator("#game-result")
    assert has_focus(result) and is_in_view(result.locator(".takeaway"))
    assert f"Trial 1 tests at {1 - error:.1%}" in result.inner_text()
    assert f"{100 * error:.1f} points too optimistic" in result.inner_text()
    assert result.inner_text().count("You beat") == 3 and "★" in rows(page)[0]
    lengths = page.eval_on_selector_all("#curves > *", "all => all.map(x => x.points.length - 1)")
    assert len(lengths) == 9 and lengths.count(9) >= 7  # whole curves, unless a run diverged

    page.click("#new-game")
    assert page.evaluate("TABLES.games[game.number].best") != best and rows(page) == []
    assert has_focus(page.locator("#knob-lr")) and is_in_view(page.locator("#board"))
    assert f"{1 - error:.1%}" in page.inner_text("#earlier-games")


@in_a_browser
@pytest.mark.parametrize(("lang", "width"), [("en", 320), ("en", 360), ("zh", 320), ("en", 390)])
def test_on_a_phone_the_board_is_in_view_and_no_control_moves(visit, lang, width):
    page = visit(lang, "#game", size=(width, 664))
    start(page, 0)
    places = [page.locator(control).bounding_box() for control in CONTROLS]
    for rate in range(1, 19):
        start(page, rate)
        row, box = (page.locator(part).bounding_box() for part in ("tr.selected", "#trials"))
        assert box["y"] < row["y"] < row["y"] + row["height"] <= box["y"] + box["height"] + 1
    before = rows(page)
    for curves_drawn in (18, 20):
        page.click("#drop")
        assert page.locator("#curves > *").count() == curves_drawn
        assert has_focus(page.locator("#drop"))
        assert rows(page) == before and len(before) == 19
        assert [page.locator(control).bounding_box() for control in CONTROLS] == places
    assert is_in_view(page.locator("#board")) and page.is_disabled("#start-trial")
    assert page.eval_on_selector("#trials", "list => list.scrollWidth <= list.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.eval_on_selector("#trials", "list => list.scrollTop = 0")
    page.fill("#knob-lr", "3")
    assert page.eval_on_selector("#trials", "list => list.scrollTop") == 0


@in_a_browser
def test_a_blow_up_costs_its_own_epochs_and_the_end_shows_whole_curves(visit):
    dev = curves.load().dev
    sound = np.isfinite(dev).sum(axis=-1)
    rate, *others = map(int, np.argwhere((sound > 0) & (sound < 8))[0])
    page = visit("en", "#game")
    page.evaluate(
        """([rate, others]) => play(() => {
            game.number = 1;
            game.stops = [TABLES.games[1].rows.indexOf(rate), ...others];
        })""",
        [rate, others],
    )
    page.click("#start-trial")
    page.click("#to-the-end")
    assert page.inner_text("#epochs-left") == f"Epochs left: {62 - sound[(rate, *others)]}"
    assert page.is_disabled("#one-more")
    page.click("#choose")
    page.fill("#expect input", "600")
    page.click("#not-yet")

    start(page, game.BEST_POSITIONS[1])  # for one epoch only
    page.click("#choose")
    assert page.inner_text("#expect output") == "?" and page.is_disabled("#test-it")
    page.fill("#expect input", "900")
    page.click("#test-it")
    assert page.eval_on_selector("#selected", "words => !overflows(words)")
    best = f"{1 - np.nanmin(dev[(game.BEST, *others)]):.1%}"
    assert rows(page)[1].endswith(best) and best in page.inner_text("#best-so-far")


@in_a_browser
def test_a_game_survives_a_reload_a_second_tab_and_one_tap_on_new_game(visit):
    page = visit("en", "#game")
    start(page, 3)
    other = visit("en", "#game", beside=page)
    start(other, 5)
    page.wait_for_selector("#trials tbody tr >> nth=1")
    start(page, 7)
    page.click("#new-game")
    page.click("#confirm .close")
    page.fill("#knob-lr", "15")
    page.reload()
    assert [row.split()[1] for row in rows(page)] == ["0.00001", "0.000046", "0.00022"]
    assert page.input_value("#knob-lr") == "15" and page.inner_text("#new-trial output") == "0.1"
    page.click("#new-game")
    page.click("#confirmed")
    assert rows(page) == [] and has_focus(page.locator("#knob-lr"))


def test_a_good_fit_is_good_along_its_whole_curve():
    accuracies = 1 - curves.load().dev[game.shapes() == "good"]
    assert len(accuracies) > 40 and accuracies[:, -1].min() > 0.8
    for curve in accuracies:
        assert all(later > max(curve[: i + 1]) - 0.051 for i, later in enumerate(curve))


@pytest.mark.slow
def test_the_games_ranks_and_examples_are_what_they_claim():
    tables = game.tables()
    for rival in (rival for each in tables["games"] for rival in each["rivals"].values()):
        scores = np.repeat(tables["scores"], rival["level"])  # of all its searches
        assert len(scores) == tables["searches"] and sorted(scores)[49] == rival["median"]
        assert rival["beaten"] == [np.sum(scores < score) for score in tables["scores"]]
    good, low, flat, high, overfit = game.examples().values()
    assert good["dev"][-1] > 900 and abs(good["train"][-1] - good["dev"][-1]) < 30
    assert low["lr"] < challenge.BEST_RATE < high["lr"] and low["train"][0] < low["train"][-1] < 800
    assert np.diff(high["train"]).min() < -50
    assert overfit["train"][-1] > 950 and overfit["dev"][-1] < overfit["train"][-1] - 60
    assert max(flat["dev"]) < 560 and flat["lr"] < low["lr"]
