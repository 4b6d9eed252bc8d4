"""Which guess is ticked, and the slider that a number is guessed on."""

from lecture08.page.guesses import Guess, guess_for, look_up, number_guess
from lecture08.page.lessons import with_page_words
from lecture08.show.sentences import Text

import numpy as np
import pytest

TEXT = with_page_words(Text("en", "10"))


@pytest.mark.parametrize(
    ("a", "b", "right"), [(0.9, 0.7, "a"), (0.7, 0.9, "b"), (0.8, 0.8, "level"), (0.2, -0.5, "b")]
)
def test_the_largest_in_size_is_ticked(a, b, right):
    guess = guess_for("which_rates", {"best_lr": {"a": a, "b": b}}, [], TEXT)
    assert [option.id for option in guess.options if option.right] == [right]


def test_a_share_is_guessed_in_points():
    guess = guess_for("reseeded", {"shared": {"spread": 0.123}}, [], TEXT)
    assert (guess.result, guess.scale) == ("12.3", (0, 30, 0, 1, ""))


def test_a_star_takes_the_largest():
    assert look_up({"rows": [{"x": 2}, {"x": 5}, {"x": 3}]}, "rows.*.x") == 5


def test_a_slider_reaches_its_answer_and_starts_away_from_it():
    rule = {"number": "a.-1.b", "range": [0, 200], "format": "{:.0f}"}
    for value in [-3, 0, 200, 10**6, *np.random.default_rng(0).integers(-50, 900, 50).tolist()]:
        scale = number_guess(rule, {"a": [{}, {"b": value}]}, "").scale
        assert scale.low <= value <= scale.high
        assert abs(scale.start - value) >= (scale.high - scale.low) / 10
    assert number_guess(rule, {"a": []}, "") == Guess()


@pytest.mark.parametrize("share", [0.02, 0.5, 0.97])
def test_a_slider_of_percentages_stays_between_0_and_100(share):
    scale = number_guess(
        {"number": "a", "range": [0.3, 0.9], "format": "{:.1%}"}, {"a": share}, ""
    ).scale
    assert 0 <= scale.low <= 100 * share <= scale.high <= 100
