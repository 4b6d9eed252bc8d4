"""Which guess is ticked, and the number that a slider is held against."""

from lecture08.page.guesses import guess_for, look_up, number
from lecture08.show.sentences import Text

import pytest

TEXT = Text("en", "10")
TEXT.entries |= {f"choice_{name}": {"en": name} for name in ("a", "b", "level")}


@pytest.mark.parametrize(
    ("a", "b", "right"), [(0.9, 0.7, "a"), (0.7, 0.9, "b"), (0.8, 0.8, "level"), (0.2, -0.5, "b")]
)
def test_the_largest_in_size_is_ticked(a, b, right):
    assert guess_for("which_rates", {"best_lr": {"a": a, "b": b}}, [], TEXT).result == right


def test_a_share_is_guessed_in_points():
    guess = guess_for("reseeded", {"shared": {"spread": 0.123}}, [], TEXT)
    assert (guess.result, guess.options[0], guess.options[-1]) == ("12.3", "0.0", "30.0")


def test_a_star_takes_the_largest():
    assert look_up({"rows": [{"x": 2}, {"x": 5}, {"x": 3}]}, "rows.*.x") == 5


@pytest.mark.parametrize("value", [-3, 0, 59, 1000])
def test_a_slider_reaches_its_answer_without_ending_on_it(value):
    rule = {"number": "a.-1.b", "range": [0, 200], "format": "{:.0f}"}
    guess = number(rule, {"a": [{}, {"b": value}]}, "")
    assert int(guess.options[0]) <= int(guess.result) == value < int(guess.options[-1])
    assert number(rule, {"a": []}, "") is None
