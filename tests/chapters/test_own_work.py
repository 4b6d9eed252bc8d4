"""What leads from a lesson to a student's own work: its snippet and its quiz."""

import re

from helpers import NUMBERS
from lecture08.show import sentences
from lecture08.show.closing import quiz_of, snippet_of

import pytest


@pytest.mark.slow
@pytest.mark.parametrize("number", NUMBERS)
def test_the_snippet_runs_by_itself(number, capsys):
    code = snippet_of(sentences.Text("en", number))
    if "optuna" in code:
        pytest.importorskip("optuna")
    assert len(code.splitlines()) <= 19 and re.search("sklearn|scipy|optuna", code)
    exec(compile(code, "snippet", "exec"), {})
    printed = capsys.readouterr().out
    assert re.search(r"\d", printed) and "nan" not in printed


def test_the_snippet_is_in_the_file_and_printed_on_request(lesson, no_figures, capsys):
    found, short = lesson("02"), capsys.readouterr().out
    lesson("02", "--details")
    assert found["in_practice"] in capsys.readouterr().out and found["in_practice"] not in short
    assert "RandomizedSearchCV" in short and found["quiz"] == quiz_of(sentences.Text("en", "02"))


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_each_quiz_has_one_right_choice_whose_place_gives_nothing_away(lang):
    places = []
    for number in NUMBERS:
        quiz = quiz_of(sentences.Text(lang, number))
        assert len(quiz) == 2
        for choices in (question["choices"] for question in quiz):
            assert len(choices) in (3, 4) and all(c["text"] and c["feedback"] for c in choices)
            [place] = [place for place, choice in enumerate(choices) if choice["right"]]
            places.append(place)
    assert max(map(places.count, places)) < len(places) / 2
